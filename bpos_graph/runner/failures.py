"""Count the failures in a check's output, to tell whether repairs are getting anywhere."""

import re

from bpos_graph.runner.sandbox import Ran

_NEVER_RAN = re.compile(r"errors? during collection|\[build failed\]|could not compile|unittest\.loader\._FailedTest")
_TOTALS = re.compile(
    r"(?i)\b(\d+) (?:failed|failing|failures?|errors?|problems?)\b|\b(?:failures|errors|fail)[=: ]+(\d+)"
)
_EACH = re.compile(r"^\s*(?:--- FAIL|FAIL\b|not ok\b)", re.MULTILINE)


def count_failures(ran: Ran) -> int | None:
    """None if the check hung or never got to its tests, which is worse than any count."""
    if ran.code == 0:
        return 0
    if ran.code is None or _NEVER_RAN.search(ran.output):
        return None
    lines = [line for line in ran.output.splitlines() if line.strip()]
    for line in reversed(lines[-10:]):
        if total := sum(int(before or after) for before, after in _TOTALS.findall(line[:500])):
            return total
    return len(_EACH.findall(ran.output)) or max(len(lines), 1)


def is_shrinking(before: int | None, after: int | None) -> bool:
    return after is not None and (before is None or after < before)
