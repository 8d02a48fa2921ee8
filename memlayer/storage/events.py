"""Queries across the histories of all a user's cards."""

from collections.abc import Sequence

import sqlalchemy as sa

from memlayer.schema.requests.cards import ListDoubtsRequest, TimelineRequest
from memlayer.storage import filtering, paging
from memlayer.storage.cards import StoredCard, has_status
from memlayer.storage.tables import USER, Record, Selection, card_events, cards
from memlayer.storage.users import StoredUser

EVENTS = sa.select(card_events, cards.c.id.label("card_id")).join(cards)
_is_active = (cards.c.user_pk == USER) & has_status("active")
_answer = card_events.alias()
# Both cards are active, and the user has not since confirmed or edited the earlier.
OPEN_DOUBTS = EVENTS.where(
    _is_active,
    card_events.c.action == "doubted",
    card_events.c.other_card_id.in_(sa.select(cards.c.id).where(_is_active).correlate(None)),
    ~sa.exists().where(
        _answer.c.card_pk == card_events.c.card_pk,
        _answer.c.pk > card_events.c.pk,
        _answer.c.action.in_(["confirmed", "edited"]),
    ),
)
NEWEST_DOUBTS = OPEN_DOUBTS.order_by(card_events.c.pk.desc()).limit(200)


def timeline(connection: sa.Connection, user: StoredUser, request: TimelineRequest) -> Sequence[Record]:
    return _page(connection, user, EVENTS.where(cards.c.user_pk == USER), request)


def doubts(connection: sa.Connection, user: StoredUser, request: ListDoubtsRequest) -> Sequence[Record]:
    return _page(connection, user, OPEN_DOUBTS, request)


def newest_doubts(connection: sa.Connection, user: StoredUser) -> Sequence[Record]:
    return connection.execute(NEWEST_DOUBTS, {"user": user.pk}).all()


def links(connection: sa.Connection, card: StoredCard, other: StoredCard) -> bool:
    """Whether the card's history names the other card."""
    naming = sa.exists().where(card_events.c.card_pk == card.pk, card_events.c.other_card_id == other.id)
    return bool(connection.scalar(sa.select(naming)))


def was_worded(connection: sa.Connection, card: StoredCard, text: str) -> bool:
    """Whether the card ever had this text, or a fact with this text merged into it."""
    worded = sa.exists().where(card_events.c.card_pk == card.pk, card_events.c.text == text)
    return bool(connection.scalar(sa.select(worded)))


def _page(
    connection: sa.Connection, user: StoredUser, query: Selection, request: TimelineRequest | ListDoubtsRequest
) -> Sequence[Record]:
    """With one row more than the page, which shows whether another follows."""
    query = query.where(filtering.in_namespace(cards, request.namespace))
    return connection.execute(
        paging.newest_first(query, card_events.c.pk, request.cursor).limit(request.limit + 1), {"user": user.pk}
    ).all()
