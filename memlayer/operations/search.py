"""The past messages for a question."""

from collections.abc import Iterable, Iterator

from memlayer import clock
from memlayer.extraction.language import is_foreign
from memlayer.operations.recall import Ask
from memlayer.retrieval.blend import shipped_blend
from memlayer.retrieval.packing import pack
from memlayer.retrieval.passage_ranking import Rerank, passage_signals, rank_passages
from memlayer.retrieval.reranker import rerank
from memlayer.retrieval.shelves import PassageShelf
from memlayer.retrieval.speakers import named_speakers, without_names
from memlayer.runtime import Runtime
from memlayer.storage.users import Owner, Scope
from memlayer.tokens import estimate_tokens
from memlayer.transcripts.spans import BLANK
from memlayer.values import FoundMessage, Search

SPARE = 200  # many of the best passages may belong to one long message, or not fit the budget


def search(runtime: Runtime, scope: Scope, ask: Ask) -> Search:
    owner = runtime.owner(scope)
    if not owner or not (shelf := runtime.shelves.passages(owner)).rows:
        return Search(messages=[])
    reranker = None if is_foreign(ask.query) else rerank  # it reads English alone
    ranked = ranked_passages(runtime, owner, shelf, ask, SPARE + 10 * ask.k, reranker)
    return Search(
        messages=pack(_messages(shelf, ranked), ask.k, ask.max_tokens, lambda found: estimate_tokens(found.content))
    )


def ranked_passages(
    runtime: Runtime, owner: Owner, shelf: PassageShelf, ask: Ask, count: int, reranker: Rerank | None = None
) -> list[tuple[int, float]]:
    subject = runtime.encoder().question(without_names(ask.query, named_speakers(shelf.names, ask.query)))
    cosines = runtime.cosines(owner, shelf, subject.vector)
    signals = passage_signals(shelf, ask.query, subject, cosines, ask.as_of or clock.now())
    blends = shipped_blend("search"), shipped_blend("search-reranked")
    return rank_passages(shelf, ask.query, signals, blends, reranker, count, ask.as_of)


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
