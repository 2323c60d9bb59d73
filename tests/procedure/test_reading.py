import pytest

from bpos_graph import PageError
from bpos_graph.paths import SHIPPED
from bpos_graph.procedure.document import MAX_BYTES
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.procedure.shipped import SCHEMAS
from bpos_graph.procedure.skillset import Instrument, Skillset
from tests.pages import write_pages

MODELS = "models: {fast: claude-haiku-5-5, strong: claude-sonnet-5-6}"


def read(folder):
    [skillset] = read_skillsets(folder)
    return skillset


def problem(folder):
    with pytest.raises(PageError) as raised:
        read_skillsets(folder)
    return str(raised.value).replace(f"{folder}/", "")


def test_only_start_is_required(pages, name):
    skillset = read(pages(skillset="start: a", a=""))
    assert (skillset.name, skillset.worth, skillset.half_life) == (name, 20, 30)
    assert skillset.links == [("start", "a"), ("a", "end")]
    assert (skillset.stages["a"].model, skillset.pages["a"].schema) == (None, None)


def test_every_key_is_read(pages):
    own = "instruments:\n  lint: {description: Lint, run: ruff check .}\n  jira: {description: Read a ticket}"
    head = f"description: Code.\n{MODELS}\nstart: review  # the first\nworth: 5\nhalf_life: 0.5\n{own}"
    fix = "reads: [files, tests]\ninstruments: jira\nuntil: lint\nwhen: review.findings\noutput: edits\nwas: mend"
    skillset = read(pages(skillset=(head, "Rules."), review="next: fix", fix=(f"{fix}\nsource: 2026-09-14", "Fix.")))
    page = skillset.pages["fix"]
    assert (skillset.description, skillset.rules, skillset.worth, skillset.half_life) == ("Code.", "Rules.", 5, 0.5)
    assert skillset.instruments == {
        "lint": Instrument("Lint", "ruff check ."),
        "jira": Instrument("Read a ticket", None),
    }
    assert (page.reads, page.instruments, page.until) == (["files", "tests"], ["jira"], "lint")
    assert (page.when, page.schema, page.was) == ("review.findings", SCHEMAS["edits"], ["mend"])
    assert (page.source, page.text) == ("2026-09-14", "Fix.")
    assert Skillset.from_json(skillset.to_json()) == skillset


def test_a_stage_is_a_page_on_a_model(pages):
    skillset = read(pages(skillset=f"{MODELS}\nstart: b", b="next: a", a="model: [strong, 'openai:gpt-4o']"))
    assert {name: stage.model for name, stage in skillset.stages.items()} == {
        "b@fast": "claude-haiku-5-5",
        "a@strong": "claude-sonnet-5-6",
        "a@openai:gpt-4o": "openai:gpt-4o",
    }
    assert skillset.links[:3] == [("start", "b@fast"), ("b@fast", "a@strong"), ("b@fast", "a@openai:gpt-4o")]


def test_names_that_yaml_would_convert_stay_text(pages):
    assert set(read(pages(skillset="start: [no, 1.10, 007]", **{"no": "", "1.10": "", "007": ""})).pages) == {
        "no",
        "1.10",
        "007",
    }


def test_a_schema_keeps_its_numbers_and_booleans(pages):
    output = "output: {type: object, additionalProperties: false, properties: {n: {enum: [1, '2', no, null]}}}"
    schema = read(pages(skillset="start: a", a=output)).pages["a"].schema
    assert schema["additionalProperties"] is False
    assert schema["properties"]["n"]["enum"] == [1, "2", "no", None]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"---\n", b"--- \n"),
        lambda data: b"\n" + data.rstrip(),
    ],
)
def test_pages_read_the_same_however_they_were_saved(pages, save):
    folder = pages(skillset=("start: a\nworth: 3", "Café rules."), a=("until: tests", "One.\n\nTwo."))
    clean = read(folder)
    for path in folder.iterdir():
        path.write_bytes(save(path.read_bytes()))
    assert read(folder) == clean


def test_a_page_needs_no_front_matter_and_may_hold_a_rule(pages):
    folder = pages(skillset="start: a", a=("next: b", "Above\n---\nBelow"))
    (folder / "b.md").write_text("Only prose.")
    assert [page.text for page in read(folder).pages.values()] == ["Above\n---\nBelow", "Only prose."]


def test_readmes_and_editors_files_are_no_pages(pages):
    folder = pages(skillset="start: a", a="")
    for name in ("README.md", ".a.md", "~$a.md", "a.md~", "notes.txt"):
        (folder / name).write_text("---")
    assert list(read(folder).pages) == ["a"]


def test_a_version_follows_the_content_alone(pages, tmp_path):
    version = read(pages(skillset="start: a", a="")).version
    assert read(write_pages(tmp_path / "elsewhere", skillset="start: a  # first", a="")).version == version
    assert read(pages(skillset="start: a", a=("", "Other prose."))).version != version


def test_a_new_default_model_is_a_new_version(pages):
    before = read(pages(skillset="start: a\nmodels: {x: claude-x, y: claude-y}", a="", judge="model: x"))
    after = read(pages(skillset="start: a\nmodels: {y: claude-y, x: claude-x}", a="", judge="model: x"))
    assert (list(before.stages), list(after.stages)) == (["a@x"], ["a@y"])
    assert before.version != after.version


def test_the_judge_is_shipped_may_be_replaced_and_has_no_stage(pages):
    assert "criterion" in read(pages(skillset="start: a", a="")).judge.text
    skillset = read(pages(skillset="start: a", a="", judge=("", "Be strict.")))
    assert (skillset.judge.text, list(skillset.stages)) == ("Be strict.", ["a"])


def test_the_shipped_pages_pass_their_checks():
    assert "coding" in [skillset.name for skillset in read_skillsets(SHIPPED / "pages")]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"a": "nxt: end"}, "a.md:2: unknown key 'nxt'. Did you mean 'next'?"),
        ({"a": "next: end\nnext: end"}, "a.md:3: duplicate key 'next', also on line 2"),
        ({"a": "next:\n  - end\n  - implment", "implement": ""}, "a.md:4: next stage 'implment' has no page. Did you"),
        ({"a": "next: b", "b": "next: a"}, "b.md:2: the links form a cycle: a → b → a"),
        ({"a": "next: a"}, "a.md:2: the links form a cycle: a → a"),
        ({"b": ""}, "b.md:1: page 'b' is unreachable"),
        ({"a": "instruments: serch"}, "a.md:2: unknown instrument 'serch'. Did you mean 'search'?"),
        ({"a": "reads: read_file"}, "a.md:2: 'read_file' needs arguments"),
        ({"a": "until: diff"}, "a.md:2: 'diff' can't pass or fail"),
        ({"a": "model: fast"}, "a.md:2: unknown model 'fast'"),
        ({"a": "output: edit"}, "a.md:2: unknown output 'edit'. Did you mean 'edits'?"),
        ({"a": "output: {type: objet}"}, "a.md:2: output isn't a JSON Schema"),
        ({"a": "output: {$ref: other.json}"}, "a.md:2: output isn't a JSON Schema: $ref 'other.json'"),
        ({"a": "output: {required: [x], $ref: '#/required/x'}"}, "a.md:2: output isn't a JSON Schema"),
        ({"a": "when: findings"}, "a.md:2: when 'findings' should be PAGE.FIELD"),
        ({"a": "next: b\nwhen: b.x", "b": ""}, "a.md:3: when names 'b', which isn't an earlier page"),
        ({"a": "next: b\noutput: plan", "b": "when: a.step"}, "b.md:2: the answer of 'a' has no field 'step'"),
        ({"a": "was: a"}, "a.md:2: 'a' is still in use"),
        ({"a": "next: b\nwas: x", "b": "was: x"}, "b.md:2: 'a' was 'x' too"),
        ({"a": "next: judge"}, "a.md:2: the judge scores every job"),
        ({"judge": "next: a"}, "judge.md:2: the judge has no links"),
        ({"a": "next: b@c", "b@c": ""}, "b@c.md:1: a page's name can't"),
        ({"a": "source: Postmortem: May"}, "a.md:2: this isn't valid YAML"),
        ({"a": "next: [end"}, "a.md:2: this isn't valid YAML"),
        ({"a": "source: Ticket #12"}, "a.md:2: YAML would drop all from the #"),
        ({"a": "reads: &x [diff]\ninstruments: *x"}, "a.md:3: aliases"),
        ({"a": "- next"}, "a.md:1: the YAML should be `key: value` pairs"),
        ({"a": "source: " + "[" * 5000}, "a.md:2: "),
        (
            {"skillset": "start: a\ninstruments:\n  clean:\n    run: ! grep TODO"},
            "skillset.md:5: YAML would drop the !",
        ),
        ({"skillset": "start: a\ninstruments: {tests: {run: x}}"}, "skillset.md:3: 'tests' is a shipped instrument"),
        ({"skillset": "start: a\nmodels: {fast: gpt-4o}"}, "skillset.md:3: unknown model 'gpt-4o'"),
        ({"skillset": "start: a\nmodels: {'': claude-x}"}, "skillset.md:3: '' can't be a model's alias"),
        ({"skillset": "start: a\nworth: 0"}, "skillset.md:3: worth should be greater than 0"),
        ({"skillset": "start: a\nhalf_life: nan"}, "skillset.md:3: half_life should be a finite number"),
        ({"skillset": "start: []"}, "skillset.md:2: start is empty"),
        ({"skillset": "worth: 1"}, "skillset.md:1: 'start' is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_gets_one_line_with_its_file_and_line(pages, changes, expected):
    message = problem(pages(**{"skillset": "start: a", "a": ""} | changes))
    assert message.startswith(expected)
    assert "\n" not in message


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("One\ncafé".encode("cp1252"), "a.md:2: this isn't UTF-8"),
        ("---\n---\n".encode("utf-16"), "a.md:1: this isn't UTF-8"),
        (b"---\nnext: end\nProse", "a.md:1: the front matter isn't closed"),
        (b"x" * (MAX_BYTES + 1), "a.md:1: the file is larger than the limit"),
    ],
    ids=["cp1252", "utf-16", "unclosed", "large"],
)
def test_a_file_that_cannot_be_read_is_named(pages, data, expected):
    folder = pages(skillset="start: a")
    (folder / "a.md").write_bytes(data)
    assert problem(folder).startswith(expected)


def test_one_run_names_the_problems_of_every_skillset(tmp_path):
    write_pages(tmp_path / "one", skillset="start: a", a="nxt: b", b="modl: x")
    write_pages(tmp_path / "two", a="")
    assert [line.split(":")[0] for line in problem(tmp_path).splitlines()] == [
        "one/a.md",
        "one/b.md",
        "two/skillset.md",
    ]


def test_a_missing_or_empty_folder_says_how_to_make_one(tmp_path):
    assert "bpos init" in problem(tmp_path)
    assert "no such folder" in problem(tmp_path / "absent")
