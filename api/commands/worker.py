import signal
import time
from collections.abc import Callable

from api.commands.options import open_runtime
from api.commands.output import say


def worker() -> None:
    """Run jobs until stopped. Any number of workers and servers may share one store."""
    from api.logs import start_logging
    from workers import worker_for

    with open_runtime() as runtime:
        start_logging(runtime.settings.log_level)
        runtime.prepare()
        running, signals = worker_for(runtime), list[bool]()
        on_stop_signal(lambda: signals.append(True))  # not an Event: a handler that takes a lock can deadlock
        running.start()
        say("memlayer is running jobs. Stop it with Ctrl-C or SIGTERM.")
        while not signals:
            time.sleep(0.2)
        running.stop()


def on_stop_signal(stop: Callable[[], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
