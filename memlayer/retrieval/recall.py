"""What an agent gets for a request: standing cards, the cards that bear on it, and the user's own words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from memlayer import clock
from memlayer.arrays import Floats, Ints
from memlayer.index.search_index import SearchIndex
from memlayer.index.snapshots import ABOUT_SELF, CardSnapshot, OpenDoubt
from memlayer.models.needs import LOOKUP
from memlayer.retrieval.answers import CARD_ANSWERS, answer_signals
from memlayer.retrieval.blend import shipped_blend
from memlayer.retrieval.card_ranking import SPEAK_ABOVE, CardRanking, Ranked
from memlayer.retrieval.card_signals import Signals
from memlayer.retrieval.eligibility import Eligibility
from memlayer.retrieval.excerpts import ExcerptFinder
from memlayer.retrieval.packing import ContextWriter, card_line, excerpt_line
from memlayer.retrieval.profile import write_profile
from memlayer.retrieval.profile_requests import asks_for_profile
from memlayer.retrieval.readings import read_request
from memlayer.schema.requests.recall import PROFILE_TOKENS, RecallRequest
from memlayer.schema.results import Excerpt, Recall, RecalledCard, TokenCounts
from memlayer.schema.scope import Scope
from memlayer.storage.store import Store
from memlayer.storage.users import StoredUser
from memlayer.text.tokens import estimate_tokens

STANDING_TOKENS, STANDING_CARDS = 150, 40
NEAR_MISSES = 5
LOOKUP_OF_SELF = 0.25  # the chance of a look-up that is enough for excerpts, when the question says "my"


def recall(store: Store, index: SearchIndex, scope: Scope, request: RecallRequest) -> Recall:
    user = store.user(scope)
    if not user:
        near_misses: list[RecalledCard] | None = [] if request.explain else None
        return Recall(cards=[], context="", tokens=TokenCounts(total=0, full_replay=0), near_misses=near_misses)
    return _Recaller(index, user, request).recall()


@dataclass
class _Chosen:
    standing: list[Ranked] = field(default_factory=list)
    cards: list[Ranked] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)

    @property
    def places(self) -> list[int]:
        return [one.place for one in self.standing + self.cards]


class _Recaller:
    def __init__(self, index: SearchIndex, user: StoredUser, request: RecallRequest) -> None:
        self._index, self._user, self._request = index, user, request
        self._snapshot: CardSnapshot = index.snapshots.cards(user)
        self._eligibility = Eligibility(clock.now(), request.as_of, request.namespace, request.filter)
        self._current = self._eligibility.current_cards(self._snapshot)
        self._standing = self._current & self._snapshot.standing & request.standing
        cosines = partial(index.cosines, user, self._snapshot)
        self._readings = read_request(
            index.encoder(), cosines, self._snapshot, self._current, request.query, request.history or ()
        )
        self._ranking = CardRanking(self._snapshot, self._readings, shipped_blend("recall"), self._eligibility, self)
        self._writer = ContextWriter(request.max_tokens)

    def doubts(self, likely: Ints) -> Sequence[OpenDoubt]:
        return self._index.snapshots.doubts(self._user, self._snapshot, likely)

    def answer_signals(self, relevance: Floats, places: Ints) -> Signals:
        passages = self._index.snapshots.passages(self._user)
        return answer_signals(self._index.encoder(), self._snapshot, passages, self._readings[0], relevance, places)

    def recall(self) -> Recall:
        request, chosen = self._request, self._choose()
        if chosen.cards and not request.as_of:
            used = [one.place for one in chosen.cards]
            self._snapshot.fresh_at[used] = self._eligibility.now.timestamp()
            self._index.uses.note(self._user, (self._snapshot.rows[place].pk for place in used))
        near_misses = None
        if request.explain:
            left_out = np.ones(len(self._current), bool)
            left_out[chosen.places] = False
            near_misses = self._shown(self._ranking.best_of(left_out, NEAR_MISSES))
        context = self._writer.text
        return Recall(
            cards=self._shown(chosen.cards),
            standing=self._shown(chosen.standing),
            excerpts=chosen.excerpts,
            near_misses=near_misses,
            context=context,
            tokens=TokenCounts(total=estimate_tokens(context), full_replay=self._user.replay_tokens),
        )

    def _choose(self) -> _Chosen:
        chosen = _Chosen()
        if self._standing.any():
            standing = self._ranking.best_of(self._standing, STANDING_CARDS)
        else:
            standing = []
        # Half of a tight budget is kept for the cards. What they leave of it goes back to the standing ones.
        waiting = [one for one in standing if not self._write(one, min(STANDING_TOKENS, self._writer.max_tokens / 2))]
        wants_profile = self._request.min_score is None and asks_for_profile(
            self._index.encoder(), self._readings[0].question
        )
        chosen.cards = self._profile() if wants_profile else self._cards()
        given = {one.place for one in chosen.cards}
        unwritten = {one.place for one in waiting if one.place not in given and not self._write(one, STANDING_TOKENS)}
        chosen.standing = [one for one in standing if one.place not in unwritten]
        wants_kinds = self._request.filter and self._request.filter.kinds
        if self._request.excerpts and not wants_profile and not wants_kinds:
            chosen.excerpts = [one for one in self._excerpts(chosen) if self._writer.add(excerpt_line(one))]
        return chosen

    def _cards(self) -> list[Ranked]:
        cards: list[Ranked] = []
        room = self._request.k
        for ranked in self._ranking.relevant(room, self._request.min_score):
            if self._write(ranked):
                cards.append(ranked)
                room -= not self._standing[ranked.place]
            if not room:
                break
        return cards

    def _profile(self) -> list[Ranked]:
        snapshot = self._snapshot
        # A pinned fact is in the context already, with its date.
        among = self._current & ~(self._standing & (snapshot.kinds != "instruction"))
        places = write_profile(self._writer, self._index.encoder(), snapshot, among, PROFILE_TOKENS)
        return [Ranked(place, {"profile": 1.0}) for place in places]

    def _excerpts(self, chosen: _Chosen) -> list[Excerpt]:
        request = self._request
        best_card = float(self._ranking.relevance.max(initial=-np.inf))
        question = self._readings[0].question
        if self._readings[-1].from_history and self._readings[-1].chance > 0.5:
            question = self._readings[-1].question
        least = LOOKUP_OF_SELF if ABOUT_SELF.search(question.text) else 0.5
        may_be_lookup = request.min_score is not None or question.need.purposes[LOOKUP] >= least
        if not may_be_lookup or best_card > CARD_ANSWERS:
            return []
        passages = self._index.snapshots.passages(self._user)
        if not passages.rows:
            return []
        seen = [request.query, *(message.content for message in request.history or ())]
        eligible = self._eligibility.passages(passages)
        # A card that the filter leaves out is no less true, and one that it hides may still overtake an excerpt.
        current = self._eligibility.unfiltered.current_cards(self._snapshot)
        known = self._snapshot.labels.seen_from(request.namespace)
        finder = ExcerptFinder(
            self._index.encoder(), passages, eligible, self._snapshot, known, current, chosen.places, seen
        )
        cosines = self._index.cosines(self._user, passages, question.vector)
        bar = SPEAK_ABOVE if request.min_score is None else request.min_score
        return finder.find(question, cosines, shipped_blend("excerpts"), best_card, bar)

    def _write(self, ranked: Ranked, within: float = np.inf) -> bool:
        return self._writer.add(card_line(self._snapshot.rows[ranked.place], self._current[ranked.place]), within)

    def _shown(self, cards: Iterable[Ranked]) -> list[RecalledCard]:
        shown = []
        for ranked in cards:
            explanation = None
            if self._request.explain:
                explanation = {name: round(part, 3) + 0.0 for name, part in self._ranking.explained(ranked).items()}
            fields = self._snapshot.rows[ranked.place].shown(self._user)
            shown.append(RecalledCard(**fields, score=round(ranked.score, 3), explanation=explanation))
        return shown
