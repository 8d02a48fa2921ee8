"""The past messages for a question."""

from collections.abc import Iterable, Iterator

from memlayer import clock
from memlayer.operations.recall import Ask
from memlayer.retrieval.packing import pack
from memlayer.retrieval.passage_ranking import rank_passages
from memlayer.retrieval.shelves import PassageShelf
from memlayer.runtime import Runtime
from memlayer.storage.users import Scope
from memlayer.tokens import estimate_tokens
from memlayer.transcripts.spans import BLANK
from memlayer.values import FoundMessage, Search


def search(runtime: Runtime, scope: Scope, ask: Ask) -> Search:
    owner = runtime.owner(scope)
    if not owner or not (shelf := runtime.shelves.passages(owner)).rows:
        return Search(messages=[])
    question = runtime.encoder().question(ask.query)
    ranked = rank_passages(
        shelf, question, runtime.cosines(owner, shelf, question.vector), ask.k, clock.now(), ask.as_of
    )
    return Search(
        messages=pack(_messages(shelf, ranked), ask.k, ask.max_tokens, lambda found: estimate_tokens(found.content))
    )


def _messages(shelf: PassageShelf, ranked: Iterable[tuple[int, float]]) -> Iterator[FoundMessage]:
    """Each message once, by its best passage."""
    seen = set()
    for place, score in ranked:
        passage = shelf.rows[place]
        if (passage.transcript_id, passage.position) not in seen and passage.text.strip(f"{BLANK} \n.,!?"):
            seen.add((passage.transcript_id, passage.position))
            yield FoundMessage(
                transcript_id=passage.transcript_id,
                index=passage.position,
                role=passage.role,
                name=passage.name,
                content=passage.text.strip(),
                occurred_at=passage.occurred_at,
                score=round(score, 3),
            )
