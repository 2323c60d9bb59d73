from bpos_graph.memory import lessons
from tests.lessoning import store_lessons
from tests.service.calls import error, get, ok, post


def test_lessons_are_paged_and_a_decision_is_signed_by_the_token(service, runner, reviewer, start, memory, name):
    store_lessons(memory, name, "draft")
    first = get(runner, "/lessons", skillset=name, status="held", limit=1)
    last = get(runner, "/lessons", skillset=name, status="held", after=first["next"])
    assert [each["id"] for each in first["items"] + last["items"]] == [f"{name}-new", f"{name}-held"]
    assert error(post(reviewer, f"/lessons/{name}-new/approve", by="ana")) == (422, "InputError")
    approved = ok(reviewer, f"/lessons/{name}-new/approve", keep_both=True)
    assert (approved["decided_by"], approved["supersedes"]) == (service.names["reviewer"], [])
    assert error(post(reviewer, f"/lessons/{name}-stale/approve")) == (409, "ConflictError")
    assert ok(reviewer, f"/proposals/{name}-proposal/reject")["proposal"]["status"] == "rejected"
    assert get(runner, "/proposals", skillset=name, status="open") == {"items": [], "next": None}


def test_an_approval_that_meets_a_contradiction_asks_again(reviewer, start, memory, name):
    old = lessons.add(memory, name, "Always use tabs to indent the code.")
    new = lessons.add(memory, name, "Never use tabs to indent the code.", status="kept")
    first, second = (ok(reviewer, f"/lessons/{new.id}/approve") for _ in range(2))
    assert (first["status"], first["contradicts"]) == ("held", [old.id])
    assert (second["status"], second["supersedes"]) == ("promoted", [old.id])
