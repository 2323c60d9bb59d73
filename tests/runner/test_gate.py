from dataclasses import replace

import pytest

from bpos_graph.runner.gate import reason_to_hold
from bpos_graph.runner.judge import Judgement


def graded(first, second):
    return [[{"met": mark == "y"} for mark in marks] for marks in (first, second)]


GOOD = Judgement("a diff", [], compiled=True, tests="passed", test_output="OK", grades=graded("yy", "yy"))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({}, None),
        ({"tests": None}, None),
        ({"grades": graded("yyynn", "yyynn")}, None),
        ({"grades": graded("yyy", "yyn")}, None),
        ({"grades": graded("yn", "yn")}, "its score of 0.50 is under 0.60"),
        ({"grades": graded("yyyn", "nyyy")}, "the graders disagree"),
        ({"grades": []}, "the judge's answer couldn't be read"),
        ({"tests": "failed"}, "its tests failed"),
        ({"compiled": False}, "it doesn't compile"),
        ({"saw_whole_diff": False}, "its diff is too long for the judge to see whole"),
    ],
)
def test_the_gate_holds_a_job_only_for_a_reason(change, reason):
    assert reason_to_hold(replace(GOOD, **change)) == reason


def test_a_review_holds_even_good_work():
    assert reason_to_hold(GOOD, review=True) == "a review was asked for"
