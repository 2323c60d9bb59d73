"""Goals and sprints as a ledger's file holds them, for tests that need no job to run."""

import json

AT = "2025-03-03T00:00:00+00:00"


def sprint(id, events, **more):
    plan = json.dumps({"name": "one", "jobs": [{"name": "a", "objective": "Write a", "skillset": "coding"}]})
    log = [{"at": AT, **each} for each in [{"kind": "begin", "commit": "abc"}, *events]]
    own = {"id": id, "name": "one", "position": 1, "status": "finished", "review": False, "updated_at": AT}
    return own | {"plan": plan, "events": log} | more


def goal(id, *sprints, **more):
    return {"kind": "goal", "id": id, "text": "Ship", "repo": "/shop", "at": AT, "sprints": list(sprints)} | more
