"""Each shipped query, against answers worked out by hand from this ledger.

job  day  route        turns' costs              cost  outcome
a    0    plan, write  1 (asked), 2, 3, judge 2  8     1, a score of 0.2 superseded
b    0    plan, write  1, 1                      2     0: scored 0.9, refused by ana, approved by bo
c    1    plan, write  2                         2     0: failed at plan
         -- write is edited on day 30, and so is plan --
d    31   write        unknown (asked), 4        ?     0: scored 0.8, tests failed
e    31   write        1                         5     0.5, with the cost stated; a failure and a refusal retracted
f    32   write        1                         1     none: abandoned
g    32   plan, write  1                         1     0: failed at plan

The twin skillset has the same pages and one job, of unknown cost, which a person approved.

sprint  review  jobs                        landed
one     asked   a, b (refused)              a as c1 for SHOP-7; b with no change
two     no      the twin's job (approved)   as c2
three   no      d, e                        nothing
"""

import secrets
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace
from unittest.mock import ANY

import pytest

from bpos_graph import InputError, Memory
from bpos_graph.graph import queries
from tests.goals import goal, sprint
from tests.pages import write_pages

PAGES = {"skillset": "start: [plan, write]\nhalf_life: 100", "plan": "next: write", "write": ""}
LONG, SHORT = ["plan", "write"], ["write"]


def day(number, hour=0):
    return datetime(2025, 3, 3, tzinfo=UTC) + timedelta(days=number, hours=hour)


def write_ledger(memory, folder):
    def start(id, number, route, repo="shop", **more):
        more = more or {"context": {"repo": repo}}
        return memory.start(folder.name, f"Do {id}", route=route, id=f"{folder.name}-{id}", at=day(number), **more)

    def say(job, position, cost, reply="Done.", model="small", **more):
        job.record(job.agent(position), reply, cost=cost, model=model, at=job.at, **more)

    memory.sync(write_pages(folder, **PAGES), at=day(-1))
    a = start("a", 0, LONG)
    say(a, 1, 1, "", outcome="asked", tool_calls=[{"name": "search"}], prompt="Long. " * 500)
    say(a, 1, 2, prompt="Short.", reasoning="Because.")
    say(a, 2, 3, model="large", prompt="Long. " * 500, input_tokens=10, output_tokens=5, cache_read_tokens=100)
    a.record(a.graders()[0], "Met.", model="large", cost=2, reasoning="", input_tokens=4, output_tokens=1)
    a.observe(0.2, graders=[0.0, 0.4], at=day(0, 1))
    a.observe(1.0, tests="passed", graders=[1.0, 1.0], gate="commit", commit="abc", at=day(0, 2))
    b = start("b", 0, LONG)
    say(b, 1, 1)
    say(b, 2, 1)
    b.observe(0.9, tests="passed", graders=[1.0, 0.8], gate="commit", at=day(0, 1))
    b.refuse("bo", "Misread", at=day(0, 2))
    b.approve("bo", at=day(0, 3))
    b.refuse("ana", "Drops digits", at=day(0, 4))
    c = start("c", 1, LONG)
    say(c, 1, 2, "", outcome="rejected")
    c.fail("No schema", at=day(1, 1))

    memory.sync(write_pages(folder, **PAGES | {"write": ("", "New."), "plan": ("next: write", "New.")}), at=day(30))
    d = start("d", 31, SHORT, "blog")
    say(d, 1, None, outcome="asked")
    say(d, 1, 4)
    d.observe(0.8, tests="failed", gate="person", gate_reason="its tests failed", at=day(31, 1))
    e = start("e", 31, SHORT)
    say(e, 1, 1)
    e.retract(e.fail("Hung", at=day(31, 1)).id, "bo", "An outage", at=day(31, 2))
    e.observe(0.5, cost=5, at=day(31, 3))
    e.retract(e.refuse("ana", at=day(31, 4)).id, "ana", "Wrong job", at=day(31, 5))
    f = start("f", 32, SHORT, runner={"repo": "/srv/docs"})
    say(f, 1, 1)
    f.abandon("An outage", at=day(32, 1))
    g = start("g", 32, LONG)
    say(g, 1, 1, outcome="rejected")
    g.fail("Budget spent", at=day(32, 1))
    return [a, b, c, d, e, g]


def write_sprints(memory, name, twins):
    def said(kind, job, **more):
        return {"kind": kind, "name": job, "job": twins if job == "t" else f"{name}-{job}", "at": day(40), **more}

    def landed(job, **more):
        return said("commit", job, branch="main", **more)

    one = [said("job", "a"), said("job", "b"), landed("a", commit="c1", ticket="SHOP-7"), landed("b")]
    two, three = [said("job", "t"), landed("t", commit="c2")], [said("job", "d"), said("job", "e")]
    sprints = [sprint(f"{name}-one", one, review=True), sprint(f"{name}-two", two), sprint(f"{name}-three", three)]
    memory.load([goal(name, *sprints)])


@pytest.fixture(scope="module")
def ledger(address, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages") / f"analysis-{secrets.token_hex(4)}"
    twin = folder.with_name(f"{folder.name}-twin")
    with Memory(address) as memory:
        memory.sync(write_pages(twin, **PAGES))
        job = memory.start(twin.name, "Do it", route=SHORT)
        job.record(job.agent(1), "Done.", outcome="asked")
        job.observe(0.3, gate="person", gate_reason="its score of 0.30 is under 0.60")
        job.approve("ana")
        jobs = write_ledger(memory, folder)
        write_sprints(memory, folder.name, job.id)
        yield SimpleNamespace(memory=memory, name=folder.name, twin=twin.name, jobs=jobs)


@pytest.fixture
def rows(ledger, request):
    """The rows of the query that this test is named after, as tuples without the skillset."""
    [query] = [each.name for each in queries.shipped() if request.node.name.startswith(f"test_{each.name}__")]

    def rows(skillset=ledger.name, **wanted):
        found = ledger.memory.query(query, skillset=skillset, **wanted)
        assert found.columns[0] == "skillset"
        return [tuple(pytest.approx(v) if isinstance(v, float) else v for v in list(row.values())[1:]) for row in found]

    return rows


def test_every_shipped_query_has_a_test_here_a_description_and_a_line_in_the_docs(pytestconfig):
    tested = {name.removeprefix("test_").partition("__")[0] for name in globals() if "__" in name.strip("_")}
    assert tested == {query.name for query in queries.shipped()}
    docs = (pytestconfig.rootpath / "docs/analysis.md").read_text(encoding="utf-8")
    for query in queries.shipped():
        assert query.cypher.startswith("// ")
        assert f"| `{query.name}` | {query.description.removesuffix('.')} |" in docs


def test_reviewed_sprints__tell_what_was_asked_for_from_what_happened(rows, ledger):
    assert rows() == [(f"{ledger.name}-one", "finished", True, False, 2, 1, ["a"], ["a"])]
    assert rows(ledger.twin) == [(f"{ledger.name}-two", "finished", False, True, 1, 1, [], [])]


def test_sprint_commits__lead_to_the_job_and_its_ticket(rows, ledger):
    assert rows() == [("c1", "SHOP-7", f"{ledger.name}-a", None, f"{ledger.name}-one", "Ship", "main", day(40))]
    assert rows(ledger.twin) == [("c2", None, ANY, "approved", f"{ledger.name}-two", "Ship", "main", day(40))]


def test_best_routes__count_failures_and_leave_out_the_abandoned(rows, ledger):
    assert rows() == [(LONG, 4, 1 / 4, 2, 13 / 4, 0), (SHORT, 2, 1 / 4, 0, 5, 1)]
    assert rows(ledger.twin) == [(SHORT, 1, 1, 0, None, 1)]


def test_fading_links__date_from_the_last_job_that_really_walked_them(rows, ledger):
    weights = {(link.source, link.target) for link in ledger.memory.weights(ledger.name)}
    expected = [("plan", "write", 2, 0), ("start", "write", 2, 31), ("write", "end", 4, 31), ("start", "plan", 4, 32)]
    assert weights == {link[:2] for link in expected}
    for row, (*link, last) in zip(ledger.memory.query("fading_links", skillset=ledger.name), expected, strict=True):
        idle = (datetime.now(UTC) - day(last)) / timedelta(days=1)
        assert [row["source"], row["target"], row["jobs"], row["last_walked"]] == [*link, day(last)]
        assert (row["idle_days"], row["force"]) == (
            pytest.approx(idle, abs=1.1),
            pytest.approx(0.5 ** (idle / 100), rel=1e-3),
        )
    assert rows(ledger.twin) == []


def test_busy_bad_links__blame_a_failure_only_on_the_links_it_walked(rows):
    assert rows() == [("start", "plan", 4, 1 / 4, 3, ANY), ("write", "end", 4, 1.5 / 4, 2.5, ANY)]


def test_spend_by_stage__has_the_judge_and_no_total_where_a_cost_is_unknown(rows, ledger):
    assert rows() == [("write", 6, None, 10, 1), ("plan", 5, 7, 7, 0), ("judge", 1, 2, 2, 0)]
    assert rows(ledger.twin) == [("write", 1, None, None, 1)]


def test_spend_by_model__follows_who_spoke(rows, ledger):
    assert rows() == [("small", 10, None, None, 14, 1), ("large", 2, 120, 5, 5, 0)]
    assert rows(ledger.twin) == [(None, 1, None, None, None, 1)]


def test_spend_by_day__takes_a_stated_cost_and_counts_the_abandoned(rows):
    assert rows() == [
        (date(2025, 3, 3), 2, 6, 10, 10, 0),
        (date(2025, 3, 4), 1, 1, 2, 2, 0),
        (date(2025, 4, 3), 2, 3, None, 5, 1),
        (date(2025, 4, 4), 2, 2, 2, 2, 0),
    ]
    assert rows(day="2025-03-04") == [(date(2025, 3, 4), 1, 1, 2, 2, 0)]


def test_spend_on_reading__is_a_share_of_what_is_known(rows, ledger):
    assert rows() == [(12, 2, None, 1 / 19, 1, 19, 1)]
    assert rows(ledger.twin) == [(1, 1, None, None, None, None, 1)]


def test_what_turns_kept__counts_long_prompts_and_tool_calls_but_not_empty_text(rows):
    assert rows() == [(12, 3 / 12, 11 / 12, 1 / 12)]


def test_liked_but_refused__has_only_standing_refusals(rows, ledger):
    assert rows() == [(f"{ledger.name}-b", 0.9, "passed", "ana", day(0, 4), "Drops digits", "Do b")]


def test_score_against_tests__uses_the_standing_score(rows):
    assert rows() == [("failed", 1, 0.8, 1, 0), ("not run", 1, 0.5, 0, 0.5), ("passed", 2, 0.95, 2, 0.5)]


def test_page_edits__leave_out_jobs_that_failed_before_the_page(rows, ledger):
    assert rows() == [
        ("plan", ANY, day(30), 3, 1, 1 / 3, 0, 4, 1, 0),
        ("write", ANY, day(30), 2, 2, 0.5, 0.25, 5, 5, 1),
    ]
    assert rows(ledger.twin) == []


def test_forecast_against_outcome__compares_costs_on_the_same_jobs(rows, ledger):
    """The forecasts are the learner's, so they are read from the jobs. The outcomes and costs are the table's."""
    bands = {}
    for job, outcome, cost in zip(ledger.jobs, [1, 0, 0, 0, 0.5, 0], [8, 2, None, None, 5, None], strict=True):
        bands.setdefault(int(job.prediction.outcome * 10) / 10, []).append((job.prediction, outcome, cost))

    def mean(values):
        return sum(values) / len(values) if values else None

    def row(band, jobs):
        costed = [(forecast.cost, cost) for forecast, _, cost in jobs if None not in (forecast.cost, cost)]
        means = [mean(each) for each in zip(*[(f.outcome, o, abs(f.outcome - o)) for f, o, _ in jobs], strict=True)]
        return band, len(jobs), *means, len(costed), mean([c[0] for c in costed]), mean([c[1] for c in costed])

    assert rows() == [row(*band) for band in sorted(bands.items())]


def test_receipt__is_for_a_repo_or_any_period(rows, ledger):
    shop = ("shop", date(2025, 3, 3), date(2025, 4, 4), 5, 3, 0.8, 0.3, 1, 1, 1, 2, 9, 18, 18, 0)
    assert rows() == [
        ("/srv/docs", date(2025, 4, 4), date(2025, 4, 4), 1, 0, None, None, 0, 0, 0, 0, 1, 1, 1, 0),
        ("blog", date(2025, 4, 3), date(2025, 4, 3), 1, 1, 0.8, 0, 0, 0, 0, 0, 2, None, None, 1),
        shop,
    ]
    assert rows(repo="shop") == [shop]
    period = queries.find("receipt").cypher.replace("0001-01-01", "2025-03-04").replace("9999-01-01", "2025-04-03")
    found = [row for row in ledger.memory.query(period) if row["skillset"] == ledger.name]
    assert [(row["repo"], row["jobs"], row["cost"]) for row in found] == [("shop", 1, 2)]
    with pytest.raises(InputError, match=r"no column 'rep'.* Did you mean 'repo'"):
        rows(rep="shop")


def test_receipt_by_month__splits_a_repo(rows):
    assert rows(repo="shop") == [
        ("shop", "2025-03", 3, 2, 0.95, 1 / 3, 1, 1, 1, 1, 7, 12, 12, 0),
        ("shop", "2025-04", 2, 1, 0.5, 0.25, 0, 0, 0, 1, 2, 6, 6, 0),
    ]
    assert rows(repo="blog", month="2025-04") == [("blog", "2025-04", 1, 1, 0.8, 0, 0, 0, 0, 0, 2, None, None, 1)]


def test_gate_reasons__show_what_people_then_said(rows, ledger):
    assert rows(ledger.twin) == [("person", "its score is too low", 1, 1, 0, 0)]
    assert rows() == [("commit", None, 2, 0, 1, 0), ("person", "its tests failed", 1, 0, 0, 1)]


def test_where_jobs_fail__leaves_out_a_retracted_failure(rows, ledger):
    assert rows() == [("plan", 2, f"{ledger.name}-g", "Budget spent")]


def test_reviewers__are_held_to_their_standing_verdicts(rows, ledger):
    assert rows() == [("ana", 0, 1, 1, day(0, 4)), ("bo", 1, 0, 0, day(0, 3))]
    assert rows(ledger.twin) == [("ana", 1, 0, 1, ANY)]


def test_corrections__say_what_was_taken_back(rows, ledger):
    assert rows() == [
        (f"{ledger.name}-e", day(31, 5), "ana", "Wrong job", "verdict", 0, "ana"),
        (f"{ledger.name}-e", day(31, 2), "bo", "An outage", "failure", 0, None),
    ]


def test_grader_agreement__forgets_a_superseded_score(rows):
    assert rows() == [(2, 1, 0.9, 1, 0.1, 0.2)]


def test_outcome_by_week__starts_on_monday(rows):
    assert rows() == [(date(2025, 3, 3), 3, 1 / 3, 4, 0), (date(2025, 3, 31), 3, 0.5 / 3, 3, 1)]


def test_outcome_by_context__puts_the_worst_first(rows):
    assert rows() == [("repo=blog", 1, 0, None, 1), ("repo=shop", 5, 0.3, 18 / 5, 0)]
