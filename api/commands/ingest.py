import json
from pathlib import Path
from typing import Annotated

import typer

from api.commands.options import AsJson, Tenant, User, open_memory
from api.commands.output import print_json, say


def ingest(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A JSON list of chat messages.")],
    user: User,
    tenant: Tenant = "default",
    as_json: AsJson = False,
) -> None:
    """Learn from a file of conversations."""
    with open_memory(tenant) as memory:
        receipt = memory.ingest(user, json.loads(file.read_bytes()))
    print_json(receipt) if as_json else say(f"{receipt.transcript_id}: {receipt.status}")
