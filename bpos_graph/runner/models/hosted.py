"""Calling a model over HTTP: when to try again, and whose problem a failure is."""

import json
import random
import re
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

from bpos_graph.errors import SetupError, UnavailableError
from bpos_graph.runner.models.protocol import Reply

KEYLESS = "or use the local model, which needs no key: --model local"

_TRIES = 5
_LONGEST_WAIT = 60
_TOO_LONG = re.compile(r"prompt is too long|context[ _](length|window|size|limit)", re.IGNORECASE)


class RejectedError(SetupError):
    """The endpoint doesn't take the request as it is written."""


def call(send: Callable[[float], Reply], deadline: float, *, sdk: ModuleType, model: str, key: str) -> Reply:
    """Run `send(seconds)` until it replies. The SDKs' own retries are off, since they know of no deadline."""
    failure = "no time was left"
    for attempt in range(_TRIES):
        if (seconds := deadline - time.monotonic()) <= 0:
            break
        wait = 2**attempt * random.uniform(0.5, 1)
        try:
            return send(seconds)
        except sdk.APIConnectionError as error:
            failure = f"{error.request.url.host}: {error.__cause__ or error}"
        except json.JSONDecodeError:
            failure = "its reply was garbled"
        except (AttributeError, TypeError) as error:  # The SDKs don't check the shape of what they are sent.
            failure = f"its reply was garbled: {error}"
        except sdk.APIStatusError as error:
            status, failure = error.status_code, f"HTTP {error.status_code}: {_reason(error)}"
            if status == 413 or (status in (400, 422) and _TOO_LONG.search(error.message)):
                return Reply("", stop="cut off")
            if (status < 500 and status not in (408, 409, 429)) or "insufficient_quota" in error.message:
                raise _refusal(status, failure, model, key) from error
            if re.fullmatch(r"\d+(\.\d+)?", asked := error.response.headers.get("retry-after", "")):
                wait = float(asked)
        if attempt == _TRIES - 1 or wait > min(_LONGEST_WAIT, deadline - time.monotonic()):
            break
        time.sleep(wait)
    raise UnavailableError(f"{model} can't be reached just now ({failure}). Try again later.")


def _refusal(status: int, failure: str, model: str, key: str) -> SetupError:
    if status in (401, 403):
        return SetupError(f"{model} refused the key ({failure}). Check {key}.")
    if status in (402, 429):
        return SetupError(f"{model} is out of credit ({failure}). Check the account behind {key}.")
    if status == 404:
        return SetupError(f"The endpoint has no model {model} ({failure}). Check the id and the endpoint's URL.")
    return RejectedError(f"{model} rejected the request ({failure}). Correct that, or choose another model.")


def _reason(error: Any) -> str:
    """The provider's own words, on one short line: a proxy may have sent a whole page."""
    reason = error.body
    for key in ("error", "message"):
        if isinstance(reason, dict):
            reason = reason.get(key, reason)
    return " ".join(str(reason).split())[:300]
