"""The `memlayer` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import sys

import typer

from memlayer.models.allocator import share_arenas
from memlayer.schema.errors import MemlayerError
from memlayer_api.commands import (
    backup,
    chat,
    compact,
    demo,
    ingest,
    keys,
    mcp,
    memories,
    models,
    portability,
    recall,
    reindex,
    serve,
    users,
    worker,
)
from memlayer_api.commands.output import complain, use_utf8

cli = typer.Typer(
    help="Long-term memory for LLM agents. Commands that touch data work with or without a running server.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
cli.command()(serve.serve)
cli.command()(worker.worker)
cli.command()(demo.demo)
cli.command()(ingest.ingest)
cli.command()(recall.recall)
cli.command()(recall.profile)
cli.command()(memories.memories)
cli.command()(users.users)
cli.command()(chat.chat)
cli.command()(mcp.mcp)
cli.command()(portability.export)
cli.command("import")(portability.import_)
cli.command()(models.models)
cli.command()(reindex.reindex)
cli.command()(compact.compact)
cli.command()(backup.backup)
cli.command()(backup.restore)
cli.command()(backup.copy)
cli.add_typer(keys.keys, name="keys")


def main() -> None:
    share_arenas()
    atexit.register(gc.freeze)  # or the last collections walk every module, for memory that is about to go anyway
    use_utf8()
    try:
        cli(prog_name="memlayer")
    except MemlayerError as error:
        complain(error.message)
        sys.exit(1)


if __name__ == "__main__":
    main()
