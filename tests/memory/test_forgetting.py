import json
import secrets
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from bpos_graph.bridges.runs import import_runs
from bpos_graph.cli import forgetting as command
from bpos_graph.errors import ConflictError, InputError
from bpos_graph.graph.values import from_properties
from bpos_graph.lessons import proposals
from bpos_graph.memory import forgetting, lessons, moving, recent
from bpos_graph.memory.forgotten import TEXT
from bpos_graph.memory.lessons import Source
from bpos_graph.sprints.board import Board
from bpos_graph.sprints.sprint import Sprint
from tests.goals import goal, sprint
from tests.lessoning import store_lessons
from tests.memory.fork import TODAY, ago, weights

LONG = "long " * 500


@pytest.fixture
def word():
    return f"zq{secrets.token_hex(6)}"


def places(memory, name, word):
    """Every property that holds the word, on or around the skillset's nodes, and every index that finds it."""
    rows = memory.database.run_text(
        """
        MATCH (own) WHERE own.skillset = $name OR own.id STARTS WITH $name
        MATCH (own)-[*0..3]->(node) WITH DISTINCT node
        UNWIND [node] + [(node)-[link]->() | link] AS each RETURN labels(node)[0], properties(each)
        """,
        {"name": name},
    )
    found = {f"{label}.{key}" for label, held in rows for key, value in held.items() if word in str(value)}
    for index in ("bpos_text_search", "bpos_lesson_search"):
        search = "CALL db.index.fulltext.queryNodes($index, $word) YIELD node RETURN 1"
        found |= {index} if memory.database.run_text(search, {"index": index, "word": word}) else set()
    return found


def done(job, prompt="Go", reply="Done", **said):
    job.record(job.agent(1), reply, prompt=prompt, input_tokens=7, cost=0.5, **said)
    job.observe(1, at=said.get("at"))
    return job


def recall(memory, job, lesson):
    link = "MATCH (:Job {id: $job})-[:TOOK]->(step {position: 1}), (lesson:Lesson {id: $id})"
    memory.database.run_text(f"{link} MERGE (step)-[:RECALLED {{used: true}}]->(lesson)", {"job": job.id, "id": lesson})


@pytest.fixture
def planted(memory, start, name, word):
    """A job with the word in every place, and everything to which its text can spread."""
    said = f"{word} \ud800"
    runner = {"repo": "/shop", "base": "abc", "contract": {"objective": said, "test": word}, word: word}
    job = start(said, criteria=said, constraints=said, tags={word: word}, runner=runner, at=ago(9))
    job.record(job.agent(1), said, prompt=said, reasoning=said, tool_calls=[f"\n{said}"], cost=1, at=ago(9))
    job.record(job.graders()[0], said, prompt=LONG + said, input_tokens=5, cost=2, at=ago(9))
    job.observe(0.8, gate="person", gate_reason=said, diff=said, test_output=said, findings=[said], at=ago(8))
    job.retract(job.refuse("ana", said, at=ago(5)).id, "ana", said)
    job.refuse("bo", said, at=ago(2))

    drawer, gater = done(start(said), said, said), done(start(said), said)
    lessons.quoted(memory, drawer.id, jobs=[job.id])
    # Not promoted, or the jobs below would recall it by chance.
    lesson = lessons.add(memory, name, word, status="kept", reason=word, source=Source("refusal", ago(5), job=job.id))
    lessons.quoted(memory, gater.id, lessons=[lesson.id])
    later = done(start(), f"{LONG} {word}", "Its own reply")
    recall(memory, later, lesson.id)
    proposal = {"id": name, "skillset": name, "page": "write", "diff": word, "reason": word, "text": word}
    proposal |= {"kind": "page", "target": "write_2", "version": "old", "becomes": "new"}
    memory.database.run("proposal_add", fields=proposal, job=gater.id, lessons=[lesson.id], jobs=[])

    planner, again = done(start("Ship"), reply=word), done(start(word, constraints=word))
    heir, mender = (done(start("Use it", constraints=word)) for _ in range(2))
    other = done(start("Write c"))

    def ordered(name, job, objective, *constraints):
        contract = {"objective": objective, "constraints": constraints}
        return {"kind": "job", "name": name, "job": job.id, "details": json.dumps({"contract": contract})}

    repair = {"name": "repair-1", "objective": "Mend", "constraints": [f"It was to do this:\n{word}"]}
    log = [
        ordered("a", job, word) | {"ticket": word},
        {"kind": "return", "name": "a", "job": job.id, "reason": word, "details": json.dumps({"output": word})},
        ordered("a", again, word, word),
        ordered("b", heir, "Use it", f"The job a answered:\n{word}"),
        ordered("c", other, "Write c"),
        {"kind": "tests", "reason": word},
        {"kind": "checks", "details": json.dumps({"log": word, "failures": 1})},
        {"kind": "repair", "name": "repair-1", "details": json.dumps({"planned": repair})},
        ordered("repair-1", mender, "Mend", *repair["constraints"]),
    ]
    planned = [{"name": "a", "objective": word}, {"name": "b", "objective": "Use it", "after": ["a"]}]
    plan = json.dumps({"name": "one", "jobs": [*planned, {"name": "c", "objective": "Write c"}]})
    memory.load([goal(name, sprint(name, log, plan=plan, reason=word), planned_by=planner.id)])
    quoting = sorted(each.id for each in (drawer, gater, again, heir, mender))
    return SimpleNamespace(job=job, quoting=quoting, lesson=lesson, later=later, other=other)


def figures(memory, name):
    jobs = [(job.id, job.status, job.outcome, job.turns, job.cost, job.awaits) for job in memory.jobs(name)]
    return jobs, [weights(memory, name, at) for at in (ago(7), ago(3), TODAY)]


def test_a_forgotten_jobs_text_is_in_no_property_or_index_and_its_figures_stay(memory, name, word, planted):
    before, found = figures(memory, name), memory.forget(planted.job.id, dry_run=True)
    assert {"Job.exact", "Text.text", "Event.details", "Proposal.text", "Lesson.text"} < places(memory, name, word)
    assert (found.jobs, found.quoting, found.prompts) == ([planted.job.id], planted.quoting, 1)
    assert (found.lessons, found.proposals, found.sprints) == ([planted.lesson.id], [name], [name])

    assert memory.forget(planted.job.id) == found
    assert places(memory, name, word) == set()
    assert figures(memory, name) == before
    assert memory.verify(name) == []
    job = memory.job(planted.job.id)
    assert [(turn.reply, turn.cost) for turn in job.turns] == [(TEXT, 1), (TEXT, 2)]
    assert (job.objective, job.runner) == (TEXT, {"repo": "/shop", "base": "abc", "contract": {"objective": TEXT}})
    assert [(turn.prompt, turn.reply) for turn in planted.later.turns] == [(TEXT, "Its own reply")]
    assert lessons.get(memory, planted.lesson.id).status == "rejected"
    cards = Board.of(Sprint.read(memory, name)).cards.values()
    assert [card.planned.objective for card in cards] == [TEXT, TEXT, "Write c", TEXT]
    assert planted.other.turns[0].reply == "Done"


def test_a_run_that_is_cut_short_at_any_write_is_finished_by_the_next(memory, name, word, planted, monkeypatch):
    write = forgetting._write
    for allowed in range(1, 7):
        writes = iter(range(allowed))
        with monkeypatch.context() as patch, pytest.raises(StopIteration):
            patch.setattr(forgetting, "_write", lambda *a, left=writes, **k: (next(left), write(*a, **k)))
            memory.forget(planted.job.id)
    monkeypatch.setattr(forgetting, "BATCH", 2)
    memory.forget(planted.job.id)
    assert places(memory, name, word) == set()
    assert memory.forget(planted.job.id).turns == 0


def test_a_long_prompt_stays_until_the_last_job_that_heard_it_is_forgotten(memory, start, name, word):
    first, second = done(start(), LONG + word), done(start(), LONG + word)
    assert memory.forget(first.id).shared == 1
    assert [hit.job.id for hit in memory.search(word)] == [second.id]
    assert memory.forget(second.id).shared == 0
    assert places(memory, name, word) == set()


def test_a_lesson_stays_if_the_job_was_only_a_later_source(memory, start, name):
    first, second = done(start()), done(start())
    lesson = lessons.add(memory, name, "Run the tests", source=Source("refusal", ago(2), job=first.id))
    lessons.add_source(memory, lesson.id, Source("refusal", ago(1), job=second.id))
    assert memory.forget(second.id).lessons == []
    assert memory.forget(first.id).lessons == [lesson.id]


def test_a_date_takes_older_turns_and_leaves_contracts_and_running_jobs(memory, start, name, word):
    old, new, running = done(start("Old"), word, word, at=ago(9)), done(start()), start()
    old.record(old.agent(1), "Newer")
    running.record(running.agent(1), "Still needed", at=ago(9))
    found = memory.forget(before=ago(5), skillset=name)
    assert (found.turns, found.running) == (1, [running.id])
    replies = [turn.reply for job in (old, new, running) for turn in job.turns]
    assert (replies, old.summary.objective) == ([TEXT, "Newer", "Done", "Still needed"], "Old")
    assert places(memory, name, word) == set()
    assert [row["reply"] for row in memory.query("what_turns_kept") if row["skillset"] == name] == [3 / 4]


def test_nothing_is_forgotten_while_a_job_or_a_sprint_that_holds_the_text_goes_on(memory, start, name):
    job, running = done(start()), start()
    with pytest.raises(ConflictError, match=f"bpos abandon {running.id}"):
        memory.forget([job.id, running.id])
    log = [{"kind": "job", "name": "a", "job": job.id}]
    memory.load([goal(name, sprint(name, log, status="stopped"), repo=f"/{name}")], resumable=True)
    with pytest.raises(ConflictError, match=f"Sprint {name}"):
        memory.forget(job.id)
    assert job.answer == "Done"


@pytest.mark.parametrize("terms", [{}, {"jobs": "none"}, {"before": "soon"}, {"before": TODAY, "skillset": "none"}])
def test_bad_arguments_are_refused(memory, terms):
    with pytest.raises(InputError):
        memory.forget(**terms)


@pytest.mark.parametrize("by_date", [False, True])
def test_importing_a_log_again_brings_nothing_back(memory, start, name, word, tmp_path, by_date):
    said = [{"role": "user", "content": name}, {"role": "assistant", "content": word}]
    lines = [{"type": each["role"], "sessionId": name, "uuid": each["role"], "message": each} for each in said]
    (tmp_path / "logs").mkdir()
    files = {"many.jsonl": [{"messages": said, "score": 1}], "one.jsonl": said, "session.jsonl": lines}
    for file, values in files.items():
        (tmp_path / "logs" / file).write_text("".join(json.dumps(value) + "\n" for value in values))
    terms = {"skillset": name, "route": ["write"], "report": pytest.fail}
    assert import_runs(memory, tmp_path / "logs", **terms).turns == 3
    everything = {"before": ago(-1), "skillset": name} if by_date else {"jobs": [job.id for job in memory.jobs(name)]}
    memory.forget(**everything)
    assert set(vars(import_runs(memory, tmp_path / "logs", **terms)).values()) == {0}
    assert places(memory, name, word) == set()


def test_a_ledger_keeps_a_job_forgotten_and_an_older_one_brings_nothing_back(memory, start, name, word):
    job = done(start(word), word, word)
    job.refuse("ana", word)
    ledger = {"skillset": name, "since": 0, "until": 2}

    def dumped():
        """Its own records alone, since the tests' whole database is slow to read."""
        rows = memory.database.run("dump_jobs", after=job.id[:-1], limit=1)
        entries = [from_properties(entry) for _, entry in memory.database.run("dump_entries", **ledger)]
        kept = [{key: entry[key] for key in entry.keys() & moving._ENTRY.keys()} for entry in entries]
        return [*moving._jobs(memory.database, rows), *({"kind": "entry", "job": job.id, "entry": e} for e in kept)]

    older = dumped()
    memory.forget(job.id)
    memory.load(older)
    newer = dumped()
    assert word not in str(newer)
    copy = json.dumps(newer, default=str)
    for id in [job.id, *(each.id for each in [*job.turns, *job.entries])]:
        copy = copy.replace(id, f"{id}-copy")
    assert memory.load(json.loads(copy)).jobs == 1
    assert memory.forget(f"{job.id}-copy", dry_run=True).is_empty


def test_a_process_that_held_the_job_stops_giving_it_out_and_can_add_no_turn(memory, start, word, monkeypatch):
    held = recent.Recent()
    job = held.keep(memory, done(start(word)))
    memory.forget(job.id)
    with pytest.raises(ConflictError, match="forgotten"):
        job.record(job.agent(1), word)
    monkeypatch.setattr(recent, "TRUSTED", 0)
    assert word not in held.get(memory, job.id).agent(1).prompt


def test_the_command_removes_nothing_without_a_yes(connected, start, word, monkeypatch):
    job = done(start(word))

    def run(*arguments, **options):
        return CliRunner().invoke(command.forget, [job.id[:10], *arguments], **options)

    assert "add --yes" in run(input="y\n").output
    assert json.loads(run("--json").output)["removed"] is False
    monkeypatch.setattr("bpos_graph.cli.terminal.is_interactive", lambda: True)
    assert word in run(input="n\n").output
    assert job.summary.objective == word
    assert run(input="y\n").exit_code == 0
    assert job.summary.objective == TEXT


def test_the_command_names_the_page_that_an_accepted_proposal_leaves(connected, memory, name, pages):
    memory.sync(pages(skillset="start: a", a=""))
    job = store_lessons(memory, name)
    job.observe(0)

    def run(*arguments):
        return CliRunner().invoke(command.forget, [job.id, *arguments], catch_exceptions=False).output

    assert "Round money up." in run() and "Stays" not in run()
    proposals.accept(memory, f"{name}-proposal", "ana")
    memory.database.run_text("MATCH (p:Proposal {id: $id}) SET p.written_at = datetime()", {"id": f"{name}-proposal"})
    said = run("--yes")
    assert f"{name}/a_2.md" in said.partition("Stays")[2]
    assert "Apart from what stays" in said
