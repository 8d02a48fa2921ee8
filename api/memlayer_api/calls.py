"""What a route knows of its request, and the base of every body."""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Coroutine
from dataclasses import MISSING, fields
from itertools import islice
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator
from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor

from memlayer.admin.access import Caller
from memlayer.runtime import Runtime
from memlayer.schema.errors import InvalidInput
from memlayer.schema.fields import Id, checked, invalid_input
from memlayer.schema.requests.base import Arguments, sent_fields
from memlayer.schema.scope import Scope, TenantScope
from memlayer_api.errors import ErrorBody

M = TypeVar("M", bound="Input")
R = TypeVar("R", bound=Arguments)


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
        return self.caller.scope(self._named(user_id))

    def tenant_scope(self, user_id: str | None) -> TenantScope:
        return self.caller.tenant_scope(self._named(user_id))

    def _named(self, user_id: str | None) -> str | None:
        """`user_id` holds wherever it is given, so a query string's is never passed over for the body's."""
        if self.scope["query_string"]:
            in_query = self.query_params.getlist("user_id")
        else:
            in_query = []
        if len({user_id, *in_query} - {None}) > 1:
            raise InvalidInput("user_id: the request names different users. Give it once.", "user_id")
        if not in_query:
            return user_id
        return _checked_id(in_query[0])


@checked
def _checked_id(user_id: Id) -> str:
    return user_id


class CallRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        if not inspect.iscoroutinefunction(endpoint):
            endpoint = _on_a_thread(endpoint)
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        body_alone = self.body_field is not None and not self.dependant.query_params

        async def with_call(request: Request) -> Response:
            if body_alone and request.scope["query_string"]:
                _refuse_query_fields(request)
            return await handler(Call(request.scope, request.receive))

        return with_call


def _on_a_thread(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """Left to FastAPI, a plain function's answer would make a second trip to a thread, to be checked."""

    @functools.wraps(endpoint)
    async def awaited(**arguments: Any) -> Any:
        return await run_in_threadpool(endpoint, **arguments)

    return awaited


def _refuse_query_fields(request: Request) -> None:
    """FastAPI would ignore them, and `/ingest?extract=false` would make cards."""
    for name in request.query_params:
        if name != "user_id":
            raise invalid_input([name], {"type": "misplaced", "msg": "send it in the JSON body, not the query string"})


class Input(BaseModel):
    """A body or a query string. An unknown field is refused, so that a typo is seen."""

    model_config = ConfigDict(extra="forbid")

    user_id: UserId = None

    @model_validator(mode="before")
    @classmethod
    def _cap_unknown_fields(cls, given: Any) -> Any:
        # An error for each of a million unknown fields takes a gigabyte. The fields that are kept still hold one.
        most = len(cls.model_fields) + 1
        if isinstance(given, dict) and len(given) > most:
            return dict(islice(given.items(), most))
        return given

    def to(self, declared: type[R], scope: Scope | TenantScope, **path_ids: str) -> R:
        """The request that this input stands for. What was left out takes the request's own default."""
        given = {one.name: getattr(self, one.name) for one in fields(declared) if one.name in self.model_fields_set}
        return declared(**given | path_ids | {"user_id": scope.user_id})


def fields_of(declared: type[Arguments], omit: Collection[str] = ()) -> Callable[[type[M]], type[M]]:
    """Give a body or a query string a request's fields. The class itself declares only those that differ over HTTP."""

    def decorate(model: type[M]) -> type[M]:
        descriptions = _described_arguments(declared)
        added: dict[str, Any] = {
            one.name: (one.type, _field(one.default, descriptions.get(one.name)))
            for one in sent_fields(declared)
            if one.name not in model.model_fields and one.name not in omit
        }
        return create_model(model.__name__, __base__=model, __module__=model.__module__, **added)

    return decorate


def _field(default: Any, description: str | None) -> Any:
    if default is MISSING:
        return Field(description=description)
    return Field(default, description=description)


def _described_arguments(declared: type[Arguments]) -> dict[str, str]:
    """The entries of a docstring's sections, such as `k: The most cards to give.`, with their further lines."""
    entries = re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", inspect.getdoc(declared) or "", re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


def new_router(tag: str) -> APIRouter:
    errors: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": ErrorBody, "description": "The request was refused, and nothing was stored."},
        503: {"model": ErrorBody, "description": "A part that memlayer depends on is down."},
    }
    return APIRouter(tags=[tag], route_class=CallRoute, responses=errors)


def named_user(query: Input, body: Input | None) -> str | None:
    """For a route that takes `user_id` in either place. `Call` refuses the two if they differ."""
    if body and body.user_id:
        return body.user_id
    return query.user_id
