"""Tell what a commit's checks say: that it is good, that it is bad, or only that CI had a bad day."""

import re
from typing import Any

from bpos_graph.procedure.skillset import fingerprint
from bpos_graph.runner.cutting import fit
from bpos_graph.runner.failures import count_failures, count_run
from bpos_graph.runner.sandbox import Ran
from bpos_graph.sprints import gh
from bpos_graph.sprints.orders import MOST_QUOTED
from bpos_graph.sprints.sprint import Event, Sprint, event

_HARMLESS = ("SUCCESS", "SKIPPED", "NEUTRAL")
_FAILED = ("FAILURE", "TIMED_OUT")
_INTERRUPTED = ("CANCELLED", "STALE")
_OUTAGE = re.compile(
    r"(?i)runner has received a shutdown signal|lost communication with the server|no space left on device"
    r"|could not resolve host|temporary failure (in name resolution|resolving)|network is unreachable"
    r"|connection (reset by peer|timed out)|tls handshake timeout|ECONNRESET|ETIMEDOUT|EAI_AGAIN"
    r"|rate limit exceeded|too ?many ?requests|bad gateway|service unavailable|gateway time-?out"
)


def read(sprint: Sprint, request: gh.PullRequest) -> Event | None:
    """The checks' result, which is noted once. None while any is pending, or there are none."""
    # A run is often cancelled because a newer one of the same commit has begun.
    ended = {check.name for check in request.checks if check.state not in _INTERRUPTED}
    checks = [check for check in request.checks if check.state not in _INTERRUPTED or check.name not in ended]
    if not checks or any(check.state == "PENDING" for check in checks):
        return None
    # Each attempt at a check has an address of its own.
    seen = fingerprint(sorted([check.name, check.state, check.url] for check in checks))
    earlier = [each for each in sprint.log("checks") if each.commit == request.head]
    if earlier and earlier[-1].details["seen"] == seen:
        return earlier[-1]
    suspects = {url: name for each in earlier for url, name in each.details.get("failed", [])}
    if (result := _classify(sprint, request.repository, checks, suspects)) is None:
        return None
    sprint.note(event("checks", commit=request.head, seen=seen, **result))
    return sprint.events[-1]


def is_outage(log: str) -> bool:
    """Tests that ran to their summary may well print such words themselves."""
    return not log.strip() or (count_run(Ran(1, log, 0)) is None and bool(_OUTAGE.search(log[-3000:])))


def _classify(
    sprint: Sprint, repository: str, checks: list[gh.Check], suspects: dict[str, str]
) -> dict[str, Any] | None:
    """A failure is real once the same check has failed twice on one commit. Until then it may be a flake."""
    bad = [check for check in checks if check.state not in _HARMLESS]
    if not bad:
        if any(check.state == "SUCCESS" for check in checks):
            return {"result": "passed", "reason": "the checks passed"}
        return {"result": "unclear", "reason": "every check was skipped"}
    logs: dict[str | None, str] = {}
    for run in dict.fromkeys(check.run for check in bad if check.run and check.state in _FAILED):
        if (log := gh.failed_log(repository, run)) is None:
            return None
        logs[run] = sprint.memory.mask(log)
    failed = [check for check in bad if check.state in _FAILED and not is_outage(logs.get(check.run, ""))]
    if real := [check for check in failed if check.name in suspects.values() and check.url not in suspects]:
        texts = [logs[run] for run in dict.fromkeys(check.run for check in real)]
        counts = [count_failures(Ran(1, text, 0)) for text in texts]
        failures = None if None in counts else sum(filter(None, counts))
        quoted = "\n".join(fit(texts, MOST_QUOTED))
        return {"result": "real", "reason": f"{_names(real)} failed twice", "failures": failures, "log": quoted}
    runs = sorted({check.run for check in bad if check.run and check.state in (*_FAILED, *_INTERRUPTED)})
    if failed:
        attempts = [[check.url, check.name] for check in failed]
        return {"result": "suspect", "reason": f"{_names(failed)} failed", "runs": runs, "failed": attempts}
    if runs:
        return {"result": "outage", "reason": f"{_names(bad)} met an outage or was cancelled", "runs": runs}
    return {"result": "unclear", "reason": f"{_names(bad)} didn't pass, and can't be run again from here"}


def _names(checks: list[gh.Check]) -> str:
    return ", ".join(dict.fromkeys(check.name for check in checks))
