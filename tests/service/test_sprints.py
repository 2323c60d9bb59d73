from tests.goals import goal, sprint
from tests.service.calls import error, get


def test_goals_and_a_sprints_log_come_in_pages_and_an_unreadable_plan_hides_no_other(runner, memory, name):
    landed = sprint(name, [{"kind": "commit", "name": "a", "commit": "def"}, {"kind": "push"}])
    dates = {"at": "1999-01-01T00:00Z"}
    memory.load([goal(name, landed, **dates), goal(f"{name}-2", sprint(f"{name}-2", [], plan="{}"), **dates)])
    newer = "MATCH (goal:Goal) WHERE goal.at > datetime('2000') OR goal.id < $id RETURN count(*) AS goals"
    total = memory.query(newer, id=name)[0]["goals"]
    found, page = {}, {"next": max(total - 2, 0)}
    while page["next"] is not None:
        page = runner.get("/goals", params={"after": page["next"], "limit": 2}).json()
        found |= {each["id"]: each["sprints"][0]["states"] for each in page["items"]}
    assert (found[name], found[f"{name}-2"]) == ({"landed": 1}, {})
    assert get(runner, f"/sprints/{name}")["commit"] == "def"
    first = runner.get(f"/sprints/{name}/events", params={"limit": 2}).json()
    rest = runner.get(f"/sprints/{name}/events", params={"after": first["next"]}).json()
    assert ([each["kind"] for each in first["items"] + rest["items"]], rest["next"]) == (
        ["begin", "commit", "push"],
        None,
    )
    assert error(runner.get(f"/sprints/{name}-2")) == (409, "ConflictError")
    assert error(runner.get("/sprints/absent")) == (404, "NotFoundError")
