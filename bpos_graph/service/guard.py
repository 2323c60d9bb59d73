"""What every request goes through: its token, its size, safe headers, one shape of error, and the metrics."""

import time
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from prometheus_client import Histogram
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bpos_graph import errors
from bpos_graph.service.access import ForbiddenError, UnauthorizedError
from bpos_graph.service.connection import Connection, log
from bpos_graph.service.tokens import Caller
from bpos_graph.service.wire import Json, Problem

MAX_BYTES = 32 * 2**20
PUBLIC = {"/api/health", "/api/ready", "/api/openapi.json"}
SECONDS = Histogram("bpos_request_seconds", "Time taken to answer.", ["operation", "status"])

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_STATUSES = {
    UnauthorizedError: 401,
    ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.InputError: 422,
    errors.UnavailableError: 503,
}
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Guard:
    """All of /api needs a token unless it is listed as public, and no body is read before that is checked."""

    def __init__(self, app: ASGIApp, connection: Connection) -> None:
        self._app, self._connection = app, connection

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status, size, is_api = time.perf_counter(), 0, 0, scope["path"].startswith("/api/")

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            _check_size(size := size + len(message.get("body", b"")))
            return message

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS, *[(b"cache-control", b"no-store")] * is_api]
            await send(message)

        try:
            headers = Headers(scope=scope)
            _check_size(int(headers.get("content-length", 0)))
            if is_api and scope["path"] not in PUBLIC:
                scope["caller"] = await self._caller(headers)
                if not scope["path"].startswith("/api/explorer/"):
                    # Routed while still encoded, so that a slash in an id stays in it. `Segment` decodes it.
                    scope["path"] = scope["raw_path"].decode(errors="replace")
            await self._app(scope, receive_within_limit, send_safely)
        except Exception as error:
            if status:
                raise
            await problem(error)(scope, receive, send_safely)
        operation = getattr(scope.get("route"), "name", None) or "none"
        SECONDS.labels(operation, status).observe(time.perf_counter() - began)
        return None

    async def _caller(self, headers: Headers) -> Caller:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise UnauthorizedError("Send the header `Authorization: Bearer TOKEN`. `bpos token create` makes a token.")
        if caller := await self._connection.holder(token.strip()):
            return caller
        raise UnauthorizedError("This token is unknown or revoked. `bpos token create` makes another.")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise HTTPException(413, f"A request may hold up to {MAX_BYTES:,} bytes. Send less.")


def _fault(fault: dict[str, Any]) -> str:
    """Without the value at fault, which may be megabytes, or a credential."""
    place = ".".join(map(str, fault["loc"]))[:200]
    if fault["type"] == "json_invalid":
        return f"The body isn't JSON from character {fault['loc'][1] + 1} ({fault['ctx']['error']}). Check its quoting."
    if isinstance(ours := fault.get("ctx", {}).get("error"), errors.InputError):
        return str(ours)
    if place == "body":
        return "Send a JSON object, or {} for no arguments, with the header `Content-Type: application/json`."
    if fault["type"].startswith("datetime") and fault["loc"][0] == "query":
        return f"{place} should be a date such as 2027-01-31T09:00Z. In a URL, write an offset's + as %2B."
    return f"{place}: {fault['msg']}."


def problem(error: Exception) -> Json:
    if isinstance(error, RequestValidationError):
        error = errors.InputError(" ".join(map(_fault, error.errors()[:5])))
    elif isinstance(error, HTTPException) and error.status_code == 400:
        error = errors.InputError("The body can't be read as JSON. Send it in UTF-8, and not nested so deeply.")
    elif isinstance(error, RecursionError):
        error = errors.InputError("A value is nested too deeply. Flatten it, or send it as text.")
    if isinstance(error, HTTPException):
        name = {404: "NotFoundError", 413: "TooLargeError"}.get(error.status_code, "InputError")
        is_bare = error.detail == HTTPStatus(error.status_code).phrase
        detail = f"{error.detail}. /api/openapi.json lists the calls." if is_bare else error.detail
        return Json(Problem(name, detail), error.status_code, error.headers)
    if isinstance(error, errors.BposError):
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
        return Json(Problem(type(error).__name__, str(error)), status, _ADVICE.get(status))
    log.error("A request failed.", exc_info=error)
    return Json(Problem("InternalError", "The service failed. Its log says why."), 500)
