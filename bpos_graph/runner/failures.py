"""Count what a check's output says failed, and ran, to tell whether repairs are getting anywhere."""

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


def count_run(ran: Ran) -> int | None:
    """The tests that passed or failed, and weren't skipped. None if the output has no summary that we know."""
    ending = ran.output[-2000:]
    if unittest := re.search(r"^Ran (\d+) tests? in .*\n\n(?:.*skipped=(\d+))?", ending, re.MULTILINE):
        return int(unittest[1]) - int(unittest[2] or 0)
    summaries = re.findall(
        r"^(?:=* ?|test result: \w+\. |Tests:? +)(\d+ (?:passed|failed|skipped|xfailed).*)", ending, re.MULTILINE
    )
    return sum(map(int, re.findall(r"(\d+) (?:passed|failed)", " ".join(summaries)))) if summaries else None


def is_shrinking(before: int | None, after: int | None) -> bool:
    return after is not None and (before is None or after < before)
