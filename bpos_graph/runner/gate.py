"""Decide whether a job commits on its own, and put that on the record."""

from typing import NamedTuple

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
    if judgement.score is None and judgement.tests != "failed":
        # Passing tests alone would count as a 1, and an unreadable judge must teach nothing.
        job.hold(reason or "", diff=judgement.diff, test_output=judgement.test_output)
    else:
        job.observe(
            judgement.score,
            tests=judgement.tests,
            compiled=judgement.compiled,
            graders=judgement.graders,
            gate="person" if reason else "commit",
            gate_reason=reason,
            diff=judgement.diff,
            test_output=judgement.test_output,
            findings=[finding for findings in judgement.grades for finding in findings],
        )
    return Verdict(reason is None, reason)


def reason_to_hold(judgement: Judgement, review: bool = False) -> str | None:
    """The first reason that applies wins."""
    if judgement.compiled is False:
        return "it doesn't compile"
    if judgement.tests == "failed":
        return "its tests failed"
    if judgement.touched_tests:
        return f"it edits the tests that check it: {', '.join(judgement.touched_tests)}"
    if judgement.score is None:
        return "the judge's answer couldn't be read"
    if judgement.disagreement >= STRONG_DISAGREEMENT:
        return "the graders disagree"
    if round(judgement.score, 9) < MIN_SCORE:
        return f"its score of {judgement.score:.2f} is under {MIN_SCORE:.2f}"
    if not judgement.saw_whole_diff:
        return "its diff is too long for the judge to see whole"
    if not judgement.diff:
        return "it changed nothing"
    return "a review was asked for" if review else None
