from api.commands.options import AsJson, open_runtime
from api.commands.output import print_json, say


def compact(as_json: AsJson = False) -> None:
    """Remove erased text from the store's files now, rather than within a minute."""
    from memlayer.operations.compacting import Compactor
    from memlayer.operations.upkeep import follow_changes

    with open_runtime() as runtime:
        Compactor(runtime).compact()
        follow_changes(runtime)
    if as_json:
        print_json({"compacted": runtime.database.is_sqlite})
    elif runtime.database.is_sqlite:
        say("Compacted. No erased text is left in the store's files.")
    else:
        say("Nothing to do here: PostgreSQL keeps its own files. Its VACUUM FULL rewrites them.")
