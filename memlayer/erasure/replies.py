"""Keep a deleted fact out of replies that are appended to a thread later, by an agent that still has it in its prompt.

The thread keeps keyed hashes of the fact, never its words. A reply that repeats the fact supplies the words itself.
"""

import hmac
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from memlayer.erasure.blanking import card_texts
from memlayer.erasure.echoes import Echoes, Wordings
from memlayer.erasure.identifiers import identifiers_in
from memlayer.erasure.payloads import Blanker
from memlayer.schema.fields import Access
from memlayer.schema.threads import ThreadMessage
from memlayer.storage import threads
from memlayer.storage.tables import Record
from memlayer.storage.users import StoredUser
from memlayer.text.spans import Span, blank
from memlayer.text.words import words

FACT_WORDS = range(2, 9)  # a dictionary would undo the hash of one word, and a longer fact is not repeated whole
MOST_HASHES = 100


class FactHash(NamedTuple):
    size: int  # in words; 0 for a code
    digest: str
    access: Access = "agent"  # of whoever deleted it. A person's deletion reaches only the text of replies


def hashes_of(user: StoredUser, facts: Iterable[Wordings], access: Access) -> list[FactHash]:
    found = []
    for fact in facts:
        for text in (*fact.texts, *fact.quotes):
            stems = [word.stem for word in words(text) if word.stem]
            if len(stems) in FACT_WORDS:
                found.append(FactHash(len(stems), _digest(user, stems)))
            found += [_code_hash(user, code) for code in identifiers_in(text, unique_only=False)]
    return [one._replace(access=access) for one in dict.fromkeys(found)]


def remember_hashes(connection: sa.Connection, user: StoredUser, thread: Record, new: Sequence[FactHash]) -> None:
    threads.update(connection, user, thread.pk, erased=[*(thread.erased or []), *new][-MOST_HASHES:])


def without_deleted_facts(
    connection: sa.Connection, user: StoredUser, thread: Record, messages: Sequence[ThreadMessage]
) -> Sequence[ThreadMessage]:
    """A user who says the fact again wants it back, so the thread stops looking for it."""
    if not thread.erased:
        return messages
    hashes = [FactHash(*row) for row in thread.erased]

    def find(some: Sequence[FactHash], text: str) -> list[Span]:
        repeated = [wording for _, wording in _repeats(user, some, text)]
        if not repeated:
            return []
        echoes = Echoes([Wordings(repeated, [])], list(card_texts(connection, user).values()))
        return echoes.elsewhere(text) + echoes.codes(text)

    kept = []
    for message in messages:
        if message.role == "user":
            said = {(one.size, one.digest) for one, _ in _repeats(user, hashes, message.content)}
            hashes = [one for one in hashes if (one.size, one.digest) not in said]
        else:
            anywhere = partial(find, [one for one in hashes if one.access == "agent"])
            in_text = anywhere
            if message.role == "assistant":
                in_text = partial(find, hashes)
            content = blank(message.content, Blanker(in_text).spans(message.content))
            message = message.rewritten(content, Blanker(anywhere, anywhere).details(message.details))
        kept.append(message)
    if len(hashes) < len(thread.erased):
        threads.update(connection, user, thread.pk, erased=hashes)
    return kept


def _repeats(user: StoredUser, hashes: Sequence[FactHash], text: str) -> Iterator[tuple[FactHash, str]]:
    """Each hash that the text matches, with the words that do."""
    wanted = {FactHash(one.size, one.digest) for one in hashes}
    for code in identifiers_in(text, unique_only=False):
        if _code_hash(user, code) in wanted:
            yield _code_hash(user, code), code
    found = [word for word in words(text) if word.stem]
    for size in {one.size for one in wanted} - {0}:
        for first in range(len(found) - size + 1):
            run = found[first : first + size]
            one = FactHash(size, _digest(user, [word.stem for word in run]))
            if one in wanted:
                yield one, text[run[0].start : run[-1].stop]


def _code_hash(user: StoredUser, code: str) -> FactHash:
    return FactHash(0, _digest(user, ["".join(filter(str.isalnum, code.lower()))]))


def _digest(user: StoredUser, stems: list[str]) -> str:
    """The same in any order of the words."""
    return hmac.digest(user.hash_key, " ".join(sorted(stems)).encode(), "sha256")[:8].hex()
