"""The cards for a request."""

from dataclasses import dataclass, replace
from datetime import datetime

from memlayer import clock
from memlayer.retrieval import packing
from memlayer.retrieval.blend import shipped_blend
from memlayer.retrieval.card_ranking import Ranked, rank_cards
from memlayer.retrieval.encoding import core_request
from memlayer.retrieval.shelves import CardShelf
from memlayer.retrieval.speakers import as_if_asked_by, named_speakers
from memlayer.runtime import Runtime
from memlayer.storage.users import Owner, Scope
from memlayer.tokens import estimate_tokens
from memlayer.values import Recall, RecalledCard, TokenCounts


@dataclass(frozen=True)
class Ask:
    query: str
    k: int
    max_tokens: int | None = None
    as_of: datetime | None = None
    explain: bool = False


def recall(runtime: Runtime, scope: Scope, ask: Ask) -> Recall:
    owner = runtime.owner(scope)
    if not owner or not (shelf := runtime.shelves.cards(owner)).rows:
        return Recall(
            cards=[], context="", tokens=TokenCounts(total=0, full_replay=owner.replay_tokens if owner else 0)
        )
    chosen = _choose(runtime, owner, shelf, ask)
    rows = [shelf.rows[ranked.place] for ranked in chosen]
    if chosen and not ask.as_of:
        shelf.fresh_at[[ranked.place for ranked in chosen]] = clock.now().timestamp()
        runtime.uses.note(owner, (card.pk for card in rows))
    context = packing.context(rows, ask.as_of)
    cards = [
        RecalledCard(
            **card.shown(owner), score=round(ranked.score, 3), explanation=_rounded(ranked) if ask.explain else None
        )
        for card, ranked in zip(rows, chosen, strict=True)
    ]
    return Recall(
        cards=cards,
        context=context,
        tokens=TokenCounts(total=estimate_tokens(context), full_replay=owner.replay_tokens),
    )


def _choose(runtime: Runtime, owner: Owner, shelf: CardShelf, ask: Ask) -> list[Ranked]:
    named = named_speakers(shelf.names, ask.query)
    query = as_if_asked_by(ask.query, named)
    questions = [runtime.encoder().question(text) for text in (query, core_request(query)) if text]
    readings = [(replace(one, speakers=named), runtime.cosines(owner, shelf, one.vector)) for one in questions]
    ranked = rank_cards(shelf, readings, shipped_blend("recall"), ask.k, clock.now(), ask.as_of)
    budget = packing.budget_for_lines(ask.max_tokens)
    return packing.pack(
        ranked, ask.k, budget, lambda one: estimate_tokens(packing.card_line(shelf.rows[one.place], ask.as_of))
    )


def _rounded(ranked: Ranked) -> dict[str, float]:
    return {name: round(part, 3) + 0.0 for name, part in ranked.parts.items()}
