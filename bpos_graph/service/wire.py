"""How values, pages of them and errors travel."""

import json
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import wraps
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import unquote

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import AfterValidator

from bpos_graph.errors import InputError
from bpos_graph.wording import brief, suggest

T = TypeVar("T")

Segment = Annotated[str, Path(description="Percent-encoded, slashes too."), AfterValidator(lambda raw: unquote(raw))]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items to give.")]
After = Annotated[str | None, Query(description="The `next` of the page before.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="The `next` of the page before.")]


@dataclass(frozen=True)
class Paged(Generic[T]):
    """Part of a list. Send `next` as `after` for the rest; it is null at the end."""

    items: list[T]
    next: str | None


@dataclass(frozen=True)
class Problem:
    """An error's class, and a sentence that says what to do next."""

    error: str
    detail: str


def paged(items: Sequence[T], limit: int, cursor: Callable[[T], object]) -> Paged[T]:
    """An item beyond the limit shows that there is another page."""
    return Paged(list(items[:limit]), str(cursor(items[limit - 1])) if len(items) > limit else None)


def sliced(items: Sequence[T], after: int, limit: int) -> Paged[T]:
    return paged(items[after:], limit, lambda _: after + limit)


class Json(JSONResponse):
    """Escaped to ASCII, since UTF-8 can't carry half a character. What JSON has no number for is null."""

    def render(self, content: Any) -> bytes:
        try:
            return json.dumps(content, default=_plain, allow_nan=False, separators=(",", ":")).encode()
        except ValueError:
            return self.render(json.loads(json.dumps(content, default=_plain), parse_constant=lambda _: None))


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return {field.name: getattr(value, field.name) for field in fields(value)}


class Route(APIRoute):
    """Sends the library's records as they are, unchecked a second time, and takes no unknown parameter."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        @wraps(endpoint)
        def answer(**arguments: Any) -> Response:
            value = endpoint(**arguments)
            return value if isinstance(value, Response) else Json(value)

        super().__init__(path, answer, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        known = {each.alias for part in (self.dependant, *self.dependant.dependencies) for each in part.query_params}

        async def handle_known(request: Request) -> Response:
            for name in request.query_params.keys() - known:
                raise InputError(f"There is no parameter {brief(name)}. {suggest(name, known)}")
            return await handle(request)

        return handle_known


_PROBLEMS = {
    401: "No token, or one that is unknown or revoked.",
    403: "The token's role doesn't allow this.",
    404: "No such skillset, job, stage, observation, lesson or proposal.",
    409: "The id was sent with other arguments, or the job has ended.",
    413: "The request is too large.",
    422: "An argument is wrong, and nothing was stored.",
    503: "The database can't be reached. Send it again, with the same id.",
}


def router(tag: str) -> APIRouter:
    problems: Any = {status: {"model": Problem, "description": text} for status, text in _PROBLEMS.items()}
    return APIRouter(prefix="/api", tags=[tag], route_class=Route, responses=problems)
