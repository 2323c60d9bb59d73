import json

import pytest

from bpos_graph import NotFoundError
from bpos_graph.memory import goals
from bpos_graph.sprints import program, reports
from bpos_graph.sprints.sprint import Sprint
from tests.goals import goal, sprint
from tests.sprinting import job


def dumped(memory, id):
    return json.dumps(
        next(each for each in goals.dump(memory.database) if each["id"] == id), default=str, sort_keys=True
    )


def test_a_worked_goal_comes_back_equal_linked_to_its_jobs_and_only_once(memory, work_sprints):
    one, two = work_sprints([job("a", ticket="SHOP-7")], [job("b")], review=True)
    before, report = dumped(memory, one.goal), reports.as_data(one)
    forget = "MATCH (:Goal {id: '%s'})-[:HAS_SPRINT|LOGGED*0..2]->(node) DETACH DELETE node"
    memory.database.run_text(forget % one.goal)
    for _ in range(2):
        memory.load([json.loads(before)], resumable=True)
        assert (dumped(memory, one.goal), reports.read(memory, one.id)) == (before, report)
    linked = memory.query("MATCH (:Sprint {id: $id})-[has:HAS_JOB]->(job) RETURN has.name, job.id", id=one.id)
    assert [tuple(row.values()) for row in linked] == [("a", report.jobs[0].job.id)]
    memory.load([json.loads(before.replace('"waiting"', '"finished"'))], (problems := []).append)
    assert problems == [f"Goal {one.goal} differs from the stored one, in its sprints. What is stored was kept."]
    assert [each.status for each in program.sprints_of(memory, one.goal)] == ["waiting", two.status]


def test_an_imported_sprint_is_resumed_only_if_that_was_allowed(memory, site, name):
    def record(id):
        return goal(id, sprint(id, [], status="running", pages=str(site / "pages"), deliver="push"), repo=str(site))

    memory.load([record(name)])
    memory.load([json.loads(dumped(memory, name).replace(f'"{name}"', f'"{name}-again"'))], resumable=True)
    assert (program.resume(memory, site), Sprint.read(memory, name).options.deliver) == ([], "branch")
    memory.load([record(f"{name}-own")], resumable=True)
    with pytest.raises(NotFoundError, match="began in another clone"):
        program.resume(memory, site)


@pytest.mark.parametrize(
    "damage",
    [{"status": "odd"}, {"plan": "[]"}, {"updated_at": None}, {"events": [{"kind": "job", "at": "2025-01-01T00:00Z"}]}],
)
def test_a_damaged_goal_is_named_and_left_out_whole(memory, name, damage):
    memory.load([goal(name, sprint(name, []), sprint(f"{name}-2", []) | damage)], (problems := []).append)
    assert [name in problem and "was left out" in problem for problem in problems] == [True]
    assert program.sprints_of(memory, name) == []
