import random
import re

import pytest

import bpos_graph as bpos
from bpos_graph.paths import SHIPPED
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.sprints.answers import as_yaml
from bpos_graph.sprints.blueprint import Blueprint, PlannedJob, PlannedSprint
from bpos_graph.sprints.readiness import check_jobs

DOCS = (SHIPPED / "docs/blueprints.md").read_text()
EXAMPLE = re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(*edits, text=EXAMPLE):
        for old, new in edits:
            text = text.replace(old, new, 1)
        (tmp_path / "blueprint.yaml").write_text(text)
        return Blueprint.read("blueprint.yaml")

    return read


def problems(call, *arguments, **terms):
    with pytest.raises(bpos.InputError) as caught:
        call(*arguments, **terms)
    return str(caught.value).splitlines()


def test_the_manuals_example_fits_the_shipped_pages_and_its_mistake_reads_as_shown(read, tmp_path):
    blueprint = read()
    check_jobs(blueprint, read_skillsets(SHIPPED / "pages"), tmp_path, here=False)
    assert [[job.name for job in each.in_order()] for each in blueprint.sprints] == [["model", "total"], ["guide"]]
    [problem] = problems(read, ("after: model", "after: modle"))
    assert f"\n{problem}\n" in DOCS


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("name: manual", "name: The manual!", ":19: the name 'The manual!' .* as in 'the-manual'"),
        ("name: manual", "name: coupons", ":19: another sprint is called 'coupons'"),
        ("name: total", "name: model", ":11: another job of this sprint is called 'model'"),
        ("after: model", "after: total", ":12: 'total' waits for itself"),
        ("after: model", "after: guide", ":12: after: 'guide' is in a later sprint"),
        ("after: total", "after: model, total", r":22: .* brackets: \[model, total\]"),
        ("ticket: SHOP-12", "after: total", ":10: .* each other: model → total → model"),
        ("criteria: A", "critera: A", ":8: unknown key 'critera'. Did you mean 'criteria'"),
        ("after: model", "depends_on: model", ":12: .* Did you mean 'after'"),
        ("test: pytest", "tests: pytest", ":4: unknown key 'tests'. Did you mean 'test'"),
        ("test: pytest", "after: pytest", ":4: unknown key 'after'. It belongs on a job"),
        ('"#31"', "#31", ":25: YAML would drop all from the #"),
        ("- A total without a coupon is unchanged", "-", ":16: an item of criteria is empty"),
        ("Write docs/coupons.md from shop/coupons.py", "", ":24: 'objective' is missing"),
        ("Write docs/coupons.md from shop/coupons.py", '" "', ":24: objective is empty"),
        ("review: true", "budget: $5", ":18: budget should be a valid number"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, old, new, expected):
    assert re.match(f"blueprint.yaml{expected}", problems(read, (old, new))[0])


def test_every_problem_is_given_at_once_in_the_order_of_the_file(read):
    edits = ("skillset:", "skilset:"), ("after: model", "after: modle"), ("name: coupons", "name: a/b")
    assert [line.split(":")[1] for line in problems(read, *edits)] == ["3", "12", "23"]


def test_values_stay_as_people_wrote_them_and_an_empty_one_is_left_out(read):
    first, second = read(("SHOP-12", "007"), ("after: model", "after:"), ("true", "yes")).sprints[0].jobs
    assert (first.ticket, second.after, second.review) == ("007", [], True)


def test_a_blueprint_built_in_python_gets_the_same_checks():
    job = PlannedJob(name="a", objective="Do", after="b", ticket=12)
    assert job.ticket == "12"
    terms = {"goal": "Go", "sprints": [PlannedSprint(name="s", jobs=[job])]}
    assert problems(Blueprint.of, terms)[0].startswith("blueprint.sprints[0].jobs[0].after[0]: after: no job")
    with pytest.raises(ValueError, match="no job is called 'b'"):
        Blueprint(**terms)
    many = {"goal": "Go", "sprints": [{"name": "s", "jobs": [job] * 501}]}
    assert problems(Blueprint.of, many) == ["blueprint.sprints: it has 501 jobs, and the limit is 500. Split the goal."]


def test_what_the_repo_lacks_is_named_with_its_line(read, tmp_path):
    blueprint = read(("writing", "writting"), ("review: true", "avoid: strng"), ("ticket: SHOP-12", "model: gpt"))
    found = problems(check_jobs, blueprint, read_skillsets(SHIPPED / "pages"), tmp_path)
    assert [line.split(":")[1] for line in found] == ["6", "18", "23"]
    assert ("not a model id" in found[0], "'strong'?" in found[1], "'writing'?" in found[2]) == (True, True, True)


PIECES = [
    *"-:#[]{}!&*?|>'\",\n\t ~é\0\x85",
    "\n  - name: x\n",
    ": ",
    " #1",
    "[]",
    "null",
    "tags: [[a]]",
    "name:",
    "1e999",
]


def test_a_mangled_file_is_read_or_refused_by_line(read):
    rng, accepted = random.Random(0), 0
    for _ in range(200):
        lines = EXAMPLE.splitlines()
        for at in rng.sample(range(len(lines)), rng.randint(1, 2)):
            key, piece = lines[at].partition(":")[0], rng.choice(PIECES)
            lines[at] = rng.choice(["", rng.choice(lines), f"{key}: {piece}", f"{key}: [{{}}]", lines[at] + piece])
        try:
            blueprint = read(text="\n".join(lines))
        except bpos.InputError as error:
            assert all(re.match(r"blueprint.yaml:\d+: ", line) for line in str(error).split("\n")), lines
        else:
            accepted += 1
            assert all(len(sprint.in_order()) == len(sprint.jobs) for sprint in blueprint.sprints)
    assert 10 < accepted < 190


def test_any_text_survives_being_written_to_the_file(read):
    rng = random.Random(0)
    for _ in range(60):
        words = "".join(rng.choices([*PIECES, "word " * 15], k=6)) + "."
        job = {"name": "no", "objective": words, "criteria": [words]}
        blueprint = Blueprint.of({"goal": words, "sprints": [{"name": "1", "jobs": [job]}]})
        assert read(text=as_yaml(blueprint)).model_dump() == blueprint.model_dump()
