import gc
import socket
from collections.abc import Callable
from typing import Annotated

import typer

from memlayer.schema.errors import Misconfigured
from memlayer_api.commands.output import say
from memlayer_api.commands.worker import on_stop_signal


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes any free one.")] = 8765,
    worker: Annotated[bool, typer.Option(help="Run jobs here too, or leave them to `memlayer worker`.")] = True,
) -> None:
    """Run the HTTP service and its worker."""

    def ready(address: str, key: object) -> None:
        say(f"memlayer is listening on {address}\n  API docs:    {address}/docs\n  Service key: in {key}")

    run_server(host, port, ready, worker)


def run_server(host: str, port: int, ready: Callable[[str, object], None], worker: bool = True) -> None:
    """Calls `ready` with the address, and where the service key is kept, once connections are taken."""
    import uvicorn

    from memlayer.admin.access import ensure_key_file
    from memlayer.runtime import Runtime
    from memlayer.schema.settings import Settings
    from memlayer_api.addresses import announced
    from memlayer_api.app import create_app
    from memlayer_api.logs import start_logging

    runtime = Runtime(Settings.load())
    start_logging(runtime.settings.log_level)
    runtime.prepare()
    key = "MEMLAYER_API_KEY" if runtime.settings.api_key else ensure_key_file(runtime.store)
    app, listener = create_app(runtime, run_jobs=worker), _listen(host, port)
    url_host = host
    if ":" in host:
        url_host = f"[{host}]"
    address = f"http://{url_host}:{listener.getsockname()[1]}"
    # The access log would hold query strings, and so users' text.
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=10)
    server = uvicorn.Server(config)
    # Uvicorn raises the signal again once it has shut down, which would make a clean stop look like a crash.
    on_stop_signal(lambda: setattr(server, "should_exit", True))
    gc.freeze()  # or each full collection would walk all that was imported, while requests wait
    with announced(runtime.store, address):
        ready(address, key)
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Misconfigured(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
