"""Keep erased words out of new messages that arrive with the history in which they were erased."""

import re
from collections.abc import Callable, Sequence

import sqlalchemy as sa

from memlayer.erasure.blanking import card_texts
from memlayer.erasure.echoes import Echoes, Wordings
from memlayer.erasure.payloads import Blanker
from memlayer.schema.messages import SYSTEM_ROLES, Message
from memlayer.storage import transcripts
from memlayer.storage.tables import HAS_BLANKS, messages
from memlayer.storage.users import StoredUser
from memlayer.text.secrets import find_secrets
from memlayer.text.spans import BLANK, blank

BLANKS = re.compile(f"{BLANK}+")


def without_erased(
    connection: sa.Connection,
    user: StoredUser,
    transcript_pk: int,
    resent_text: Callable[[int, bytes], str],
    new: Sequence[Message],
) -> list[Message]:
    """`resent_text` gives what was resent for a stored message's position and digest, which shows what was erased."""
    query = sa.select(messages.c.position, messages.c.digest, messages.c.content).where(
        transcripts.in_transcript(user, transcript_pk),
        HAS_BLANKS,
        messages.c.tokens > 0,  # retention leaves a message no tokens, and what it dropped was not erased
    )
    passages, deleted = [], []
    for position, digest, stored in connection.execute(query):
        posted = resent_text(position, digest)
        if len(posted) == len(stored):
            posted = blank(posted, find_secrets(posted))  # a secret's echoes have rules of their own
            passages += [posted[slice(*run.span())] for run in BLANKS.finditer(stored)]
        elif stored == BLANK:
            deleted.append(posted)
    passages = [passage for passage in passages if passage.strip(BLANK)]
    if not passages and not deleted:
        return list(new)
    surviving = list(card_texts(connection, user).values())
    erased = Echoes([Wordings(passages, [])], surviving)
    of_deleted = Echoes([Wordings([], deleted)], surviving)
    blanked = []
    for message in new:
        # What the user or the application writes is no echo of the history, unless it is the very fact or its code.
        find = erased.nearby
        if message.role == "user" or message.role in SYSTEM_ROLES:
            find = erased.elsewhere
        spans = Blanker(find).spans(message.content)
        if message.role != "user":
            spans += of_deleted.identifiers(message.content)
        blanked.append(message.model_copy(update={"content": blank(message.content, spans)}))
    return blanked
