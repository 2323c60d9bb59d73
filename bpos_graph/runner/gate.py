"""Decide whether a job commits on its own, and put that on the record."""

from typing import Any, NamedTuple

from bpos_graph.memory.job import Job
from bpos_graph.runner.judge import Judgement

MIN_SCORE = 0.6
STRONG_DISAGREEMENT = 0.4


class Verdict(NamedTuple):
    commits: bool
    reason: str | None
    """Why it goes to a person."""


def gate(job: Job, judgement: Judgement, *, review: bool = False) -> Verdict:
    """Observe the job's score and the gate's verdict, in one write."""
    reason = reason_to_hold(judgement, review)
    if _is_evidence(judgement):
        observe(job, judgement, reason)
    else:
        job.hold(reason or "", tests_passed=judgement.tests == "passed", **_for_reviewer(judgement))
    return Verdict(reason is None, reason)


def observe(job: Job, judgement: Judgement, reason: str | None, **more: Any) -> None:
    """With a `reason`, the job goes to a person. `more` is for `Job.observe`."""
    job.observe(
        judgement.score,
        tests=judgement.tests,
        compiled=judgement.compiled,
        graders=judgement.graders,
        gate="person" if reason else "commit",
        gate_reason=reason,
        **_for_reviewer(judgement),
        **more,
    )


def _for_reviewer(judgement: Judgement) -> dict[str, Any]:
    findings = [each for findings in judgement.grades for each in findings]
    return {"diff": judgement.diff, "test_output": judgement.test_output, "findings": findings}


def _is_evidence(judgement: Judgement) -> bool:
    """A good score that may have come from dodging the tests, or from doing nothing, waits for a person's word."""
    if judgement.tests == "failed" or judgement.score is None:
        return judgement.tests == "failed"
    is_suspect = judgement.touched_tests or judgement.ran_fewer_tests or not (judgement.diff or judgement.answer)
    return judgement.score < MIN_SCORE or not is_suspect


def reason_to_hold(judgement: Judgement, review: bool = False) -> str | None:
    """The first reason that applies wins."""
    if judgement.compiled is False:
        return "it doesn't compile"
    if judgement.tests == "failed":
        return "its tests failed"
    if judgement.governed:
        return f"it changes what only a person may: {', '.join(judgement.governed)}"
    if judgement.forbidden:
        return f"it breaks the policy: {judgement.forbidden}"
    if judgement.touched_tests:
        return f"it edits the tests that check it: {', '.join(judgement.touched_tests)}"
    if judgement.ran_fewer_tests:
        return "fewer tests ran than before, or none"
    if judgement.score is None:
        return "the judge's answer couldn't be read"
    if judgement.disagreement >= STRONG_DISAGREEMENT:
        return "the graders disagree"
    if judgement.score < MIN_SCORE:
        return f"its score of {judgement.score:.2f} is under {MIN_SCORE:.2f}"
    if not judgement.saw_whole_diff:
        return "its diff is too long for the judge to see whole"
    if not (judgement.diff or judgement.answer):
        return "it changed nothing"
    return "a review was asked for" if review else None
