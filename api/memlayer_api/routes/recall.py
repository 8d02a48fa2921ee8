"""The read path."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from memlayer.retrieval.profile import profile
from memlayer.retrieval.recall import recall
from memlayer.retrieval.search import search
from memlayer.schema import limits
from memlayer.schema.requests.recall import PROFILE_TOKENS, ProfileRequest, RecallRequest, SearchRequest
from memlayer.schema.results import Profile, Recall, Search
from memlayer_api.calls import Call, Input, example, fields_of, new_router

router = new_router("recall")


@fields_of(SearchRequest)
class SearchBody(Input):
    model_config = example(user_id="ana", query="What did I say about London?")


@fields_of(RecallRequest)
class RecallBody(Input):
    model_config = example(user_id="ana", query="Suggest a snack for my kids' school trip")


@fields_of(ProfileRequest)
class ProfileQuery(Input):
    max_tokens: int = Field(PROFILE_TOKENS, ge=0, le=limits.TOKEN_BUDGET, description="The most for `context`.")


@router.post("/recall")
def recall_cards(call: Call, body: RecallBody) -> Recall:
    """The cards that bear on a request. An impersonal request gets only the standing ones."""
    scope = call.user(body.user_id)
    return recall(call.runtime.store, call.runtime.index, scope, body.to(RecallRequest, scope))


@router.get("/profile")
def get_profile(call: Call, query: Annotated[ProfileQuery, Query()]) -> Profile:
    """Who the user is, from their current cards."""
    scope = call.user(query.user_id)
    return profile(call.runtime.store, call.runtime.index, scope, query.to(ProfileRequest, scope))


@router.post("/search")
def search_messages(call: Call, body: SearchBody) -> Search:
    """The past messages that best answer a question."""
    scope = call.user(body.user_id)
    return search(call.runtime.store, call.runtime.index, scope, body.to(SearchRequest, scope))
