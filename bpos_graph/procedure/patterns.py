"""A schema's patterns under a limit on their time, since on the wrong text one can run for years."""

import time
from collections.abc import Iterator
from typing import Any

import regex
from jsonschema import ValidationError, validators

from bpos_graph.errors import AgentError
from bpos_graph.wording import brief

MAX_SECONDS = 1


def timed(draft: Any) -> Any:
    """The draft's validator, for one answer: all of its matches share the time."""
    left: float = MAX_SECONDS

    def fits(pattern: str, text: str) -> bool:
        nonlocal left
        began = time.thread_time()
        try:
            return bool(regex.search(pattern, text, timeout=max(left, 0)))
        except TimeoutError:
            raise AgentError(
                f"It can't be checked: its schema's pattern {brief(pattern)} ran past the limit of {MAX_SECONDS} "
                f"second on {brief(text)}. Give shorter text that fits, or ask a person to simplify the pattern."
            ) from None
        except regex.error as error:
            raise AgentError(f"It can't be checked: its schema's pattern {brief(pattern)} is wrong: {error}.") from None
        finally:
            left -= time.thread_time() - began

    def pattern(_: Any, wanted: str, value: Any, __: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not fits(wanted, value):
            yield ValidationError(f"{value!r} does not match {wanted!r}")

    def by_pattern(validator: Any, parts: dict[str, Any], value: Any, _: Any) -> Iterator[ValidationError]:
        for key in value if isinstance(value, dict) else ():
            for part in (part for wanted, part in parts.items() if fits(wanted, key)):
                yield from validator.descend(value[key], part, path=key)

    def additional(validator: Any, part: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
        if isinstance(value, dict):
            fitting = [key for key in value if any(fits(each, key) for each in schema.get("patternProperties", ()))]
            named = {"properties": dict.fromkeys([*schema.get("properties", ()), *fitting])}
            yield from draft.VALIDATORS["additionalProperties"](validator, part, value, named)

    keywords = {"pattern": pattern, "patternProperties": by_pattern, "additionalProperties": additional}
    return validators.extend(draft, keywords)  # type: ignore[no-untyped-call]
