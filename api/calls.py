"""What a route knows of its request, and the base of every body."""

from collections.abc import Callable, Coroutine
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.convertors import PathConvertor, register_url_convertor

from api.errors import ErrorBody
from memlayer.errors import InvalidInput
from memlayer.fields import PAGE, Id, PageSize
from memlayer.operations.access import Caller
from memlayer.runtime import Runtime
from memlayer.storage.users import Reach, Scope


class AnyText(PathConvertor):
    regex = r"[\s\S]+"  # an id that a caller chose may hold slashes and line breaks


register_url_convertor("text", AnyText())
UserId = Annotated[Id | None, Field(description="Required with a service key, unless an id says whose it is.")]


class Call(Request):
    """A route takes this in place of FastAPI's dependencies, which cost a recall a tenth of its time."""

    @property
    def runtime(self) -> Runtime:
        runtime: Runtime = self.app.state.runtime
        return runtime

    @property
    def caller(self) -> Caller:
        caller: Caller = self.scope["memlayer.caller"]
        return caller

    def user(self, user_id: str | None) -> Scope:
        return self.caller.scope(user_id)

    def reach(self, user_id: str | None) -> Reach:
        return self.caller.reach(user_id)


class CallRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def with_call(request: Request) -> Response:
            return await handler(Call(request.scope, request.receive))

        return with_call


class Input(BaseModel):
    """A body or a query string. An unknown field is refused, so that a typo is seen."""

    model_config = ConfigDict(extra="forbid")

    user_id: UserId = None

    @model_validator(mode="before")
    @classmethod
    def _spare_a_flood(cls, fields: Any) -> Any:
        # An error for each of a million unknown fields takes a gigabyte. The fields that are kept still hold one.
        most = len(cls.model_fields) + 1
        return dict(islice(fields.items(), most)) if isinstance(fields, dict) and len(fields) > most else fields


class Listing(Input):
    limit: PageSize = PAGE
    cursor: Id | None = None


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


def new_router(tag: str) -> APIRouter:
    errors: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": ErrorBody, "description": "The request was refused, and nothing was stored."},
        503: {"model": ErrorBody, "description": "A part that memlayer depends on is down."},
    }
    return APIRouter(tags=[tag], route_class=CallRoute, responses=errors)


def named_user(query: Input, body: Input | None) -> str | None:
    """For a route that takes `user_id` in either place."""
    named = {part.user_id for part in (query, body) if part and part.user_id is not None}
    if len(named) > 1:
        raise InvalidInput("user_id: the query string and the body name different users. Give it once.", "user_id")
    return named.pop() if named else None
