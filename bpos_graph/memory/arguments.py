"""Check what callers pass. Each check names the argument, returns its clean value, and lets None through."""

import hashlib
import json
import math
import secrets
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from bpos_graph.errors import InputError
from bpos_graph.graph.values import storable
from bpos_graph.sizes import MAX_JSON_DEPTH, is_too_deep
from bpos_graph.wording import brief

MAX_NAME = 200
MAX_TEXT = 32_000_000
MAX_BYTES = 32_000_000
MAX_ITEMS = 1000
MAX_LABELS = 50
MAX_LABEL = 2000
MAX_LESSON = 10_000
MAX_COUNT = 10**15
MAX_LEAD = timedelta(days=2)
"""How far ahead a write may be dated. A wrong time zone is out by less."""

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

When = datetime | str | None
Scalar = str | int | float | bool


def new_id() -> str:
    return secrets.token_hex(8)


def digest(*arguments: object) -> str:
    """What tells a call sent again from another call with the same id."""
    return hashlib.sha256(json.dumps(arguments, default=str, sort_keys=True).encode()).hexdigest()[:16]


def text(argument: str, value: object, required: bool = False, most: int = MAX_TEXT) -> Any:
    if value is None and not required:
        return None
    if not isinstance(value, str) or (required and not value.strip()):
        raise InputError(f"{argument} should be text{' that is not empty' * required}, not {brief(value)}.")
    if len(value) > most:
        raise InputError(f"{argument} has {len(value):,} characters, and the limit is {most:,}. Shorten it.")
    return str.__str__(value)  # Plain str() gives an enum's name in place of its text.


def name(argument: str, value: object, required: bool = False) -> Any:
    """Short text that serves as a key."""
    if value is None and not required:
        return None
    clean = text(argument, value, required=True, most=MAX_NAME)
    if storable(clean) != clean:
        raise InputError(f"{argument} {brief(clean)} holds half of a character. Use whole ones.")
    return clean


def texts(argument: str, values: object, most: int = MAX_ITEMS) -> list[str]:
    """A list of text, for which a single item may stand."""
    if values is None or isinstance(values, str):
        values = [] if values is None else [values]
    if not isinstance(values, Collection) or isinstance(values, Mapping | bytes):
        raise InputError(f"{argument} should be a list of text, not {brief(values)}.")
    if len(values) > most:
        raise InputError(f"{argument} has {len(values):,} items, and the limit is {most:,}. Keep those that matter.")
    items = [text(f"each of {argument}", value, required=True) for value in values]
    if (size := sum(map(len, items))) > MAX_TEXT:
        raise InputError(f"{argument} has {size:,} characters in all, and the limit is {MAX_TEXT:,}. Shorten it.")
    return sorted(items) if isinstance(values, set | frozenset) else items


def together(what: str, *values: object) -> None:
    """Neo4j takes only so much in one write. Text that holds half of a character is stored twice."""
    parts = [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values if value]
    if 8 * sum(map(len, parts)) > MAX_BYTES:
        size = sum(len(part.encode(errors="surrogatepass")) * (1 + (storable(part) != part)) for part in parts)
        if size > MAX_BYTES:
            raise InputError(f"{what} has {size:,} bytes of text in all, and the limit is {MAX_BYTES:,}. Shorten it.")


def number(argument: str, value: Any, most: float = math.inf) -> float | None:
    if value is None:
        return None
    value = float(value) if isinstance(value, Decimal) else value
    is_number = isinstance(value, float | Real) and not isinstance(value, bool)
    if not is_number or not 0 <= value <= min(most, MAX_COUNT):
        bounds = "that is finite and not negative" if most == math.inf else f"from 0 to {most:g}"
        raise InputError(f"{argument} should be a number {bounds}, not {brief(value)}.")
    return float(value)


def count(argument: str, value: Any, most: int = MAX_COUNT) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | Integral) or not 0 <= int(value) <= most:
        raise InputError(f"{argument} should be a whole number from 0 to {most:.0e}, not {brief(value)}.")
    return int(value)


def choice(argument: str, value: Any, *allowed: object) -> Any:
    if value is None or any(isinstance(value, type(option)) and value == option for option in allowed):
        return value
    raise InputError(f"{argument} should be {' or '.join(map(repr, allowed))}, not {brief(value)}.")


def time(argument: str, value: When) -> datetime | None:
    if value is None:
        return None
    try:
        parsed = datetime.fromisoformat(value) if isinstance(value, str) else value
        if parsed.utcoffset() is not None:
            return parsed.astimezone(UTC)
    except (ValueError, AttributeError, OverflowError):
        raise InputError(f"{argument} should be a time such as 2027-01-31T09:00Z, not {brief(value)}.") from None
    raise InputError(f"{argument} ({value}) has no time zone. Give one, as in datetime.now(UTC) or 2027-01-31T09:00Z.")


def micros(at: datetime) -> int:
    return (at - EPOCH) // timedelta(microseconds=1)


def past(argument: str, value: When) -> datetime | None:
    """The time of a write."""
    at = time(argument, value)
    if at and at > datetime.now(UTC) + MAX_LEAD:
        raise InputError(f"{argument} ({at:%Y-%m-%d %H:%M} UTC) is in the future. Give the time when it happened.")
    return at


def pairs(argument: str, values: object) -> dict[str, Scalar]:
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise InputError(f"{argument} should be a dict such as {{'repo': 'shop'}}, not {brief(values)}.")
    if len(values) > MAX_LABELS:
        raise InputError(f"{argument} has {len(values):,} keys, and the limit is {MAX_LABELS}. Keep those that matter.")
    for key, value in values.items():
        name(f"a key of {argument}", key, required=True)
        if isinstance(value, str):
            text(f"{argument}[{key!r}]", value, most=MAX_LABEL)
        is_vast = isinstance(value, int) and value.bit_length() > 4 * MAX_LABEL  # More than str() will write.
        is_endless = isinstance(value, float) and not math.isfinite(value)
        if not isinstance(value, Scalar) or is_vast or is_endless or len(str(value)) > MAX_LABEL:
            what = f"text of up to {MAX_LABEL:,} characters, a finite number or a boolean"
            raise InputError(f"{argument}[{key!r}] should be {what}, not {brief(value)}.")
    return dict(sorted(values.items()))


def labels(values: Mapping[str, Scalar] | list[str]) -> tuple[str, ...]:
    """Context or tags as the graph shows them: `repo=shop`."""
    items = values if isinstance(values, list) else [f"{key}={value}" for key, value in values.items()]
    return tuple(sorted(set(storable(items))))


def as_json(argument: str, value: Any) -> Any:
    """Nested values, as JSON would give them back."""
    if value is None:
        return None
    if is_too_deep(value):
        raise InputError(f"{argument} nests past the limit of {MAX_JSON_DEPTH} levels. Flatten it.")
    try:
        written = json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{argument} should hold only what JSON can: {error}") from None
    return json.loads(text(argument, written))
