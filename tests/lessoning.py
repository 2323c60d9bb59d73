"""A skillset with one of each thing about lessons, stored without a model."""

from datetime import UTC, datetime, timedelta

from bpos_graph.memory import lessons

DIFF = "--- /dev/null\n+++ b/pages/a_2.md\n@@ -0,0 +1 @@\n+Check the <b>edges</b>.\n"


def store_lessons(memory, name, page="a"):
    """Gives the job that they came from. Each id is the skillset's name and a word."""
    job = memory.start(name, "Add <i>postage</i>", tags=["simulated"], id=f"{name}-origin")
    refusal = job.refuse("ana", "It rounds down", id=f"{name}-refusal")
    source = lessons.Source("refusal", datetime.now(UTC) - timedelta(days=1), "ana", job.id, refusal.id)

    def add(word, text, **more):
        lessons.add(memory, name, text, id=f"{name}-{word}", source=source, scores=[3, 2, 2], **more)

    add("stale", "Prices are floats.")
    add("old", "Round money up.", page=page, drawn_by=[job.id], supersedes=[f"{name}-stale"])
    add("new", "Round money <b>down</b>.", status="held", reason="it may contradict", contradicts=[f"{name}-old"])
    add("held", "Run the script first.", status="held", reason="it came from a tool", context=["repo=shop"])
    version = memory.skillset(name).version
    fields = {"id": f"{name}-proposal", "skillset": name, "page": page, "kind": "page", "target": f"{page}_2"}
    fields |= {"text": "Check.", "diff": DIFF, "reason": "Edges are missed", "version": version, "becomes": "next"}
    memory.database.run("proposal_add", fields=fields, job=job.id, lessons=[f"{name}-old"], jobs=[job.id])
    lessons.quoted(memory, job.id, [job.id], [f"{name}-old"])
    return job


def tried(memory, name, used, **terms):
    """A running job whose first step uses the lesson in use, or goes without it."""
    for seed in range(200):
        job = memory.start(name, "Round the money", seed=seed, id=f"{name}-{used}-{seed}", **terms)
        if bool(job.agent(1).lessons) == used:
            return job
        job.abandon(id=f"{job.id}-end")
    raise AssertionError("No seed gave that.")
