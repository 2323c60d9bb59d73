"""A short history with every kind of record and entry, all at fixed dates."""

from datetime import UTC, datetime, timedelta

from bpos_graph.memory import lessons
from tests.goals import goal, sprint
from tests.lessoning import DIFF
from tests.pages import write_pages


def day(number):
    return datetime(2025, 3, 1, tzinfo=UTC) + timedelta(days=number)


def tell(memory, folder):
    """The skillset has the folder's name, with which each id starts."""
    name = folder.name

    def stamp(word, number):
        return {"id": f"{name}-{word}", "at": day(number)}

    def worked(word, number, route, **terms):
        job = memory.start(name, f"Job {word}", route=route, context={"repo": "shop"}, **stamp(word, number), **terms)
        for agent in job.agents:
            said = {"prompt": agent.prompt, "input_tokens": 100, "output_tokens": 20, "cost": 0.01}
            job.record(agent, f"Réponse to {word}", **said, **stamp(f"{word}-{agent.position}", number))
        return job

    memory.sync(write_pages(folder, skillset="start: [plan, draft]", plan="next: draft", draft=""), **stamp("v1", 0))
    worked("tested", 1, ["draft"]).observe(tests="passed", **stamp("tests", 1))
    judged = worked("judged", 2, ["plan", "draft"], criteria=["It rounds up"], tags=["simulated"])
    said = {"prompt": "Grade it. " * 210, "reasoning": "It does.", "tool_calls": [{"name": "read"}], "cost": 0.02}
    judged.record(judged.graders()[0], "Met", **said, **stamp("grade", 2))
    judged.observe(0.9, graders=[1, 0.8], gate="commit", diff="+up", findings=["None"], **stamp("score", 2))
    judged.committed("c0ffee", "bpos/judged", **stamp("commit", 2))
    refusal = judged.refuse("ana", "It rounds down", **stamp("refusal", 4))
    worked("failed", 5, ["plan", "draft"]).fail("It spent its budget", **stamp("failure", 5))
    worked("abandoned", 6, ["draft"]).abandon("An outage", **stamp("abandonment", 6))

    renamed = write_pages(folder, skillset="start: [plan, write]", plan="next: write", write="was: draft")
    memory.sync(renamed, **stamp("v2", 10))
    held = worked("held", 11, ["write"])
    held.hold("The judge can't be read", **stamp("hold", 11))
    held.approve("ana", **stamp("approval", 12))
    memory.retract(held.refuse("ben", **stamp("mistake", 13)).id, "ben", "Wrong job", **stamp("retraction", 14))
    worked("secret", 15, ["plan", "write"]).observe(0.6, diff="+secret", **stamp("secret-score", 15))
    memory.forget(f"{name}-secret")

    source = lessons.Source("refusal", day(4), "ana", judged.id, refusal.id)
    lesson = lessons.add(memory, name, "Round money up.", page="write", source=source, **stamp("lesson", 16))
    worked("taught", 20, ["write"], seed=0).observe(1, **stamp("taught-score", 20))
    worked("running", 21, ["write"], seed=1)
    draft = memory.draft(name, "Job logged", route=["write"], **stamp("logged", 22))
    draft.add(1, "From a log", at=day(22))
    draft.observe(0.3, **stamp("logged-score", 22))
    memory.write([draft])

    # Made in the usual way, these two would be dated by the server's clock.
    log = [{"kind": "job", "name": "a", "job": judged.id}, {"kind": "commit", "name": "a", "commit": "c0ffee"}]
    proposal = {"skillset": name, "page": "write", "kind": "page", "target": "write_2", "status": "rejected"}
    proposal |= {"diff": DIFF, "reason": "Edges are missed", "version": "one", "becomes": "two"}
    proposal |= {"lessons": [lesson.id], "jobs": [judged.id], "drawn_by": [held.id], **stamp("proposal", 23)}
    memory.load([goal(f"{name}-goal", sprint(f"{name}-sprint", log)), {"kind": "proposal", "proposal": proposal}])


def weights(memory, name):
    """By date, and then by link."""
    return {
        at.isoformat(): {f"{link.source} {link.target}": link.weight for link in memory.weights(name, at=at)}
        for at in map(day, (3, 4.5, 13.5, 25, 120))
    }
