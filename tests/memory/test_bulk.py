from concurrent.futures import ThreadPoolExecutor

from bpos_graph.graph.database import statement
from bpos_graph.memory import bulk, packing
from tests.memory.fork import ago

ALL = """
MATCH (job:Job {id: $id})-[:TOOK]->(step)-[:AT]->(stage), (step)-[:MOUNTED]->(page), (job)<-[:OF]-(entry)
OPTIONAL MATCH (step)-[:SAID]->(turn)-[:HEARD]->(text)
RETURN job {.*, id: 0, revision: 0, predicted_outcome: 0, predicted_cost: 0} AS job, stage.name, page.version,
       turn {.*, id: 0, digest: 0} AS turn, text.hash, labels(entry), entry {.*, id: 0, digest: 0, revision: 0} AS entry
ORDER BY step.position, entry.at
"""


def drafts(memory, name, numbers):
    for number in numbers:
        draft = memory.draft(name, "Go", route=["write"], id=f"{name}-{number}")
        draft.add(1, "Done")
        draft.observe(number % 2)
        yield draft


def test_a_draft_is_stored_as_a_job_written_call_by_call(memory, name, start):
    terms = {"route": ["plan", "write"], "context": {"repo": "shop"}, "at": ago(3)}
    said = {"prompt": "p" * 3000, "model": "claude-haiku-4-5", "input_tokens": 9, "output_tokens": 2, "at": ago(3)}
    job, draft = start("Go", **terms), memory.draft(name, "Go", **terms)
    job.record(job.agent(2), "ghp_" + "a" * 36 + " \ud83d", **said)
    draft.add(2, "ghp_" + "a" * 36 + " \ud83d", **said)
    for each in (job, draft):
        each.observe(0.9, tests="passed", at=ago(2))
        each.refuse("ana", "Wrong", at=ago(1))
    assert memory.write([draft]) == bulk.Written(1, 1, 2)
    assert memory.query(ALL, id=draft.id) == memory.query(ALL, id=job.id)
    assert memory.verify(name) == []


def test_two_imports_and_a_live_writer_store_each_thing_once(memory, name, start, monkeypatch):
    monkeypatch.setattr(packing, "BATCH_NODES", 40)
    with ThreadPoolExecutor() as pool:
        imports = [pool.submit(memory.write, drafts(memory, name, range(40))) for _ in "ab"]
        for _ in range(5):
            start().observe(1)
    assert [sum(getattr(each.result(), what) for each in imports) for what in ("jobs", "entries")] == [40, 40]
    assert memory.query("MATCH (s:Skillset {name: $name}) RETURN s.revision AS n", name=name) == [{"n": 45}]
    assert memory.verify(name) == []


def test_a_write_into_a_fuller_memory_touches_no_more_of_it(memory, name, start, monkeypatch):
    hits = []

    def count(plan):
        return plan.get("dbHits", 0) + sum(map(count, plan.get("children", [])))

    def profiled(what, run=memory.database.run, **given):
        if not what.startswith("bulk_"):
            return run(what, **given)
        with memory.database.session() as session:
            rows = list(result := session.run(f"PROFILE {statement(what)}", given))
            hits[-1] += count(result.consume().profile)
        return rows

    monkeypatch.setattr(memory.database, "run", profiled)
    for numbers in (range(10), range(10, 300), range(300, 310)):
        hits.append(0)
        memory.write(drafts(memory, name, numbers))
    assert 0 < hits[2] <= 1.1 * hits[0]
