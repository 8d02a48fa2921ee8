"""Fit the blend that reorders the cards of a look-up, on cards that the write path made and the reader never saw."""

import tempfile
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

import numpy as np

from memlayer import Memory
from memlayer.arrays import best
from memlayer.models.needs import LOOKUP
from memlayer.retrieval.answers import answer_signals, meaning_in_crowd
from memlayer.retrieval.blend import Blend, shipped_blend
from memlayer.retrieval.card_ranking import CANDIDATES, MAY_BE_A_LOOKUP, CardRanking
from memlayer.retrieval.eligibility import Eligibility
from memlayer.retrieval.readings import read_request
from memlayer.runtime import Runtime
from memlayer.schema.scope import DEFAULT_TENANT, Scope
from memlayer.schema.settings import Settings
from training.blends import Case, fit_blend, ship_blend
from training.learned import Question, chat_questions, conversation_questions, life_questions, noon
from training.life_requests import english_lives

GIVEN = 3


def answer_case(runtime: Runtime, question: Question) -> Case | None:
    """None unless it reads as a look-up, and a wanted card is among the likeliest."""
    index, user = runtime.index, runtime.store.user(Scope(DEFAULT_TENANT, question.user))
    assert user
    snapshot, eligibility = index.snapshots.cards(user), Eligibility(noon(question.day) + timedelta(1))
    cosines, current = partial(index.cosines, user, snapshot), eligibility.current_cards(snapshot)
    readings = read_request(index.encoder(), cosines, snapshot, current, question.text, ())
    ranking = CardRanking(snapshot, readings, shipped_blend("recall"), eligibility)
    relevance = ranking.relevance
    places, reading = best(relevance, GIVEN + CANDIDATES), readings[0]
    wanted = [at for at, place in enumerate(places) if snapshot.rows[place].id in question.wanted]
    if not wanted or reading.question.need.purposes[LOOKUP] <= MAY_BE_A_LOOKUP:
        return None
    signals = answer_signals(index.encoder(), snapshot, index.snapshots.passages(user), reading, relevance, places)
    signals["meaning_in_crowd"] = meaning_in_crowd(reading, relevance)[places]
    return Case(signals | {"relevance": relevance[places]}, wanted, question.user.partition("-")[0])


def report(cases: Sequence[Case], blend: Blend) -> None:
    for group in sorted({case.group for case in cases}):
        own = [case for case in cases if case.group == group]
        before = [min(case.wanted) < GIVEN for case in own]
        orders = [best(case.signals["relevance"] + blend.score(case.signals), GIVEN) for case in own]
        after = [np.isin(case.wanted, order).any() for case, order in zip(own, orders, strict=True)]
        print(f"{group}: {np.mean(before):.3f} before, {np.mean(after):.3f} after, of {len(own)}")


def train() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with Memory(folder) as memory:
            questions = [*conversation_questions(memory), *chat_questions(memory)]
            for number, life in enumerate(english_lives(held_out=True)):
                questions += life_questions(memory, f"life-{number}", life)
        runtime = Runtime(Settings.load(data_dir=folder))
        cases = list(filter(None, (answer_case(runtime, question) for question in questions)))
    weights = fit_blend(cases, may_be_silent=False, never_negative=("meaning", "source", "told_after")).weights
    unit = weights.pop("relevance")  # the parts are added to the recall blend's score, so they take its scale
    blend = Blend({name: round(weight / unit, 4) for name, weight in weights.items()}, 0.0)
    ship_blend("answers", blend)
    print(blend)
    report(cases, blend)
