import re
import shutil
from collections import defaultdict
from pathlib import Path

from bpos_graph import Job, Memory
from bpos_graph.lessons import proposals
from bpos_graph.memory import history, learner, lessons
from bpos_graph.paths import SHIPPED
from bpos_graph.procedure.reading import PageForm, SkillsetForm, read_skillsets
from bpos_graph.procedure.shipped import INSTRUMENTS, SCHEMAS
from bpos_graph.service import tokens
from bpos_graph.sprints import program
from bpos_graph.sprints.blueprint import Blueprint
from bpos_graph.sprints.sprint import event
from tests.goals import goal, sprint
from tests.lessoning import store_lessons, tried
from tests.sprinting import blueprint
from tests.sprinting import job as planned

INTERNAL = {"walked", "last_seen", "record_after"}


def doc(name):
    return (SHIPPED / "docs" / f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", doc(name), re.DOTALL)


def test_the_librarys_example_runs(connected, name, tmp_path, monkeypatch, capsys):
    shutil.copytree(SHIPPED / "pages" / "coding", tmp_path / "pages" / name)
    monkeypatch.chdir(tmp_path)
    names = {"my_model": lambda model, prompt: "Done."}
    exec(examples("library", "python")[0].replace('"coding"', repr(name)), names)
    assert "start plan@fast 0." in capsys.readouterr().out
    with names["bpos"].connect() as memory:
        assert [(job.outcome, job.turns) for job in memory.jobs(name)] == [(0.9, len(names["job"].route))]


def test_every_call_is_documented():
    calls = {name for kind in (Memory, Job) for name in vars(kind) if not name.startswith("_")} - INTERNAL
    assert calls - set(re.findall(r"`(\w+)", doc("library"))) == set()


def test_the_example_pages_pass_and_every_key_instrument_and_schema_is_documented(pages):
    folder = pages(plan="next: implement", review="")
    for file, text in zip(["skillset.md", "implement.md"], examples("pages", "markdown"), strict=True):
        (folder / file).write_text(text, encoding="utf-8")
    assert "implement@strong" in read_skillsets(folder)[0].stages
    rows = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", doc("pages"), re.MULTILINE))))
    assert {*PageForm.model_fields, *SkillsetForm.model_fields, *INSTRUMENTS, *SCHEMAS} - rows == set()


def store_one_of_everything(memory, name, pages):
    memory.sync(pages(skillset="start: old", old=""), id=name)
    memory.sync(pages(skillset="start: a\nmodels: {fast: claude-haiku-5-5}", a="source: A postmortem"))
    job = memory.start(name, "Go", runner={"repo": "shop"})
    usage = dict.fromkeys(["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"], 1)
    job.record(job.agent(1), prompt="long" * 1000, reasoning="", tool_calls=["a\nb"], failures=1, seconds=1, **usage)
    job.record(job.graders()[0], prompt="short", cost=1)
    reviewed = {"gate": "person", "gate_reason": "Asked", "diff": "", "test_output": "", "findings": []}
    job.observe(1, tests="passed", compiled=True, cost=1, graders=[1, 1], **reviewed)
    memory.retract(job.refuse("ana", "Wrong").id, "ana")
    job.approve("ana")
    job.committed("abc", "main")
    memory.start(name, "Fail").fail("Spent")
    memory.start(name, "Wait").hold("Look")
    store_a_sprint(memory, name, job.id)
    store_lessons(memory, name)
    taught = tried(memory, name, used=True)
    taught.record(taught.agent(1))
    taught.observe(1)
    lessons.reject(memory, f"{name}-held", "ana")
    proposals.accept(memory, f"{name}-proposal", "ana")
    memory.database.run("proposal_written", id=f"{name}-proposal")


def store_a_sprint(memory, name, job):
    """Through the code that works sprints, with every option and every field of an event."""
    plan = Blueprint.of(dict(blueprint(name, [planned("a")]).model_dump(exclude_unset=True), planned_by=job))
    program._store(memory, name, Path("/shop"), plan, {"budget": 1, "model": "local", "temporal": "localhost:7233"})
    [one] = program.sprints_of(memory, name)
    texts = dict.fromkeys(["name", "commit", "ticket", "branch", "url", "reason"], "a")
    one.note(event("begin", commit="abc"), event("job", job=job, contract={}, **texts))
    one.save("stopped", "It was interrupted")
    memory.load([goal(f"{name}-old", sprint(f"{name}-old", []))])


def test_the_graph_holds_exactly_the_labels_relationships_and_properties_documented(memory, name, pages, monkeypatch):
    monkeypatch.setattr(learner, "CHECKPOINT_EVERY", 1)
    monkeypatch.setattr(history, "BLOCK", 1)
    store_one_of_everything(memory, name, pages)
    memory.history(name)
    tokens.create(memory.database, name, "viewer")
    tokens.create(memory.database, f"{name}-old", "viewer")
    tokens.revoke(memory.database, f"{name}-old")
    rows = memory.query(
        """
        MATCH (own) WHERE $name IN [own.skillset, own.name, own.id] OR own.holder STARTS WITH $name OR own:BposMigration
          OR (own:Goal AND own.id STARTS WITH $name)
        MATCH (own)-[*0..3]->(node)
        OPTIONAL MATCH (node)-[link]->()
        RETURN DISTINCT labels(node) AS labels, keys(node) AS keys, type(link) AS type, keys(link) AS link_keys
        """,
        name=name,
    )
    stored = defaultdict(set)
    for row in rows:
        for label in set(row["labels"]) - {"Observation"}:
            stored[label] |= set(row["keys"])
        if row["type"]:
            stored[row["type"]] |= set(row["link_keys"])
    documented = {type: set() for type in re.findall(r"\[:(\w+)\]", doc("graph"))}
    for section in doc("graph").split("\n### `")[1:]:
        first_cells = "".join(re.findall(r"^\|[^|]*", section, re.MULTILINE))
        documented[section.partition("`")[0]] = set(re.findall(r"`(\w+)`", first_cells))
    assert stored == documented
