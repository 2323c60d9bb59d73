import json
import os
import re
import subprocess
import sys
from importlib import import_module
from itertools import repeat
from pathlib import Path

import pytest

from bpos_graph.bridges import logs
from bpos_graph.bridges.messages import Talk
from bpos_graph.bridges.skills import text
from bpos_graph.errors import AgentError, InputError
from bpos_graph.memory import arguments as check
from bpos_graph.policy import commands, effort, shell
from bpos_graph.policy.commands import check_command
from bpos_graph.policy.rules import Policy
from bpos_graph.procedure import answers
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.runner import citations
from bpos_graph.runner.files import Files
from bpos_graph.service import tokens
from bpos_graph.sprints.blueprint import Blueprint
from tests.pages import write_pages
from tests.serving import client

# Each row of the doc's tables, in order, as the constants whose values it gives.
ROWS = """
procedure.document MAX_BYTES
procedure.document MAX_DEPTH
procedure.document MAX_NAMES
procedure.skillset MAX_PAGES MAX_STAGES MAX_LINKS procedure.reading MAX_SKILLSET_BYTES
runner.outline MOST_SPRINTS MOST_JOBS sprints.blueprint MOST_TEXT
procedure.document MOST_PROBLEMS
bridges.skills.files MAX_COUNT MAX_FILE MAX_TOTAL
memory.arguments MAX_NAME
memory.arguments MAX_TEXT
memory.arguments MAX_BYTES
memory.arguments MAX_ITEMS
memory.arguments MAX_LABELS MAX_LABEL
sizes MAX_JSON_DEPTH
memory.arguments MAX_LESSON
runner.citations MAX_NOTES
runner.files MAX_FILE_BYTES
procedure.patterns MAX_SECONDS
service.guard MAX_BYTES
memory.listing MAX_WORDS MAX_CHARACTERS
memory.turns MAX_TOOL_TEXT
graph.queries MAX_SECONDS
graph.queries MAX_ROWS MAX_BYTES
bridges.logs MAX_VALUE
bridges.messages MAX_PARTS
sizes MAX_TOML_BYTES MAX_KEY_DEPTH
policy.rules MAX_PATTERNS MAX_PATTERN_BYTES
bridges.hooks MAX_BYTES
policy.shell MAX_COMMAND
policy.shell MAX_SHELLS
policy.words MOST_WORDS MAX_GLOB
policy.files MAX_PATH
policy.effort MAX_STEPS policy.shell PARSING_SECONDS policy.effort MAX_SECONDS
"""


def values(row):
    for word in row.split():
        if word.islower():
            module = import_module(f"bpos_graph.{word}")
        else:
            yield getattr(module, word)


def nested(levels):
    value = []
    for _ in range(levels - 1):
        value = [value]
    return value


def test_the_doc_gives_the_limits_that_the_code_has():
    cells = re.findall(r"(?m)^\| .* \| (.*\d.*) \|$", (Path(__file__).parents[1] / "docs/limits.md").read_text())
    numbers = (re.findall(r"(\d+(?:\.\d+)?)( MiB)?", cell.replace(",", "")) for cell in cells)
    stated = [[float(number) * (2**20 if unit else 1) for number, unit in row] for row in numbers]
    assert stated == [list(values(row)) for row in ROWS.strip().splitlines()]


def on(models):
    return f"model: {[f'claude-{number}' for number in range(models)]}"


@pytest.mark.parametrize(
    ("pages", "said"),
    [
        ({f"p{number}": "" for number in range(200)}, "201 pages, and the limit is 200"),
        ({"a": on(501)}, "501 stages .* limit is 500"),
        ({"a": f"{on(100)}\nnext: b", "b": on(100)}, "10,200 links, and the limit is 1,000"),
        (dict.fromkeys("abcdef", ("", "x" * 900000)), "bytes of pages, and the limit is 5,000,000"),
        ({"a": f"was: [{'x,' * 1001}]"}, "was has 1,001 items, and the limit is 1,000"),
        ({"a": "source: &x long\nwas: [*x, *x]"}, "aliases"),
        ({"a": "? [&x [a, a], &y [*x, *x], *y]\n: b"}, "a key should be text"),
        ({"a": "source: " + "[" * 60 + "]" * 60}, "nesting past 50 levels"),
        ({"a": "source: " + "{" * 200}, "nesting past 50 levels"),
        ({"a": r'source: "\UFFFFFFFF"'}, "an escape that is no character"),
        ({"a": "output: {pattern: 'a{99999999999999999999}'}"}, "isn't a JSON Schema"),
        ({"a": "output: {type: object, $ref: '#/type'}"}, "isn't a schema"),
    ],
)
def test_pages_past_a_limit_are_refused_by_name(tmp_path, pages, said):
    with pytest.raises(InputError, match=said):
        read_skillsets(write_pages(tmp_path, **{"skillset": "start: a", "a": ""} | pages))


def test_a_page_that_is_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(write_pages(tmp_path, skillset="start: a") / "a.md")
    with pytest.raises(InputError, match="is a pipe"):
        read_skillsets(tmp_path)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: check.texts("tags", ["a"] * 1001), "1,001 items, and the limit is 1,000"),
        (lambda: check.texts("criteria", ["a" * 40_000] * 1000), "in all, and the limit is 32,000,000"),
        (lambda: check.together("The turn", "é" * 9_000_000, ["é" * 9_000_000]), "36,000,004 bytes of text in all"),
        (lambda: check.together("The turn", "a" * 17_000_000 + "\ud83d"), "34,000,006 bytes"),
        (lambda: check.as_json("findings", nested(101)), "limit of 100 levels"),
        (lambda: check.pairs("context", {"a": 10**5000}), "up to 2,000 characters"),
        (lambda: check.pairs("context", {"a": "a" * 2001}), "2,001 characters, and the limit is 2,000"),
        (lambda: check.text("reply", nested(5000)), "should be text"),
        (lambda: Blueprint.of({"goal": nested(5000)}), "limit of 100 levels"),
        (lambda: Talk().add({"role": "assistant", "tool_calls": [{}] * 1001}), "limit of 1,000 blocks"),
    ],
)
def test_an_argument_past_a_limit_is_refused_by_name(call, said):
    with pytest.raises(InputError, match=said):
        call()


def test_json_may_nest_up_to_its_limit():
    assert check.as_json("findings", nested(100)) == answers.parse(json.dumps(nested(100))) == nested(100)
    with pytest.raises(AgentError, match="limit of 100 levels"):
        answers.parse(json.dumps(nested(101)))


def test_a_schema_that_leads_to_itself_refuses_the_answer():
    with pytest.raises(AgentError, match="leads to itself"):
        answers.validate({}, {"$ref": "#"})


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("#" * 100_001, "limit of 100,000 bytes"),
        ("a." * 40_000 + "a = 1", "limit of 50 levels"),
        ("a = " + "[" * 5000, "limit of 50 levels"),
        (f"protected = {['a'] * 1001}", "1,001 paths, and the limit is 1,000"),
        (f"protected = {['a' * 256]}", "limit of 255 bytes"),
        (r'protected = ["\u0000"]', "holds a NUL"),
    ],
    ids=range(6),
)
def test_a_policy_past_a_limit_is_refused_by_name(tmp_path, written, said):
    with pytest.raises(InputError, match=said):
        Policy.parse(tmp_path, lambda _: written.encode())


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("x" * 100_001, "limit is 100,000"),
        ("echo $(" * 51 + "a" + ")" * 51, "limit of 50 shells"),
        ("a=b;" + "a=$a$a;" * 60, "steps"),
        ("for a in 1 2 3 4; do " * 30 + "x" + "; done" * 30, "steps"),
        ("echo a{" + "," * 40_000 + "}" + "x" * 50_000, "steps"),
        ("echo " + "x" * 40_000 + " | xargs -I a echo " + "a" * 40_000, "steps"),
        ("echo " + "*" * 1001, "limit of 1,000 characters"),
        ("touch " + "a/" * 3000, "limit is 4,096"),
    ],
    ids=range(8),
)
def test_a_command_past_a_limit_is_blocked_by_name(tmp_path, monkeypatch, command, said):
    monkeypatch.setattr(effort, "MAX_STEPS", 10_000)
    with pytest.raises(AgentError, match=said):
        check_command(Policy(tmp_path), command, tmp_path)


@pytest.mark.parametrize(("module", "limit"), [(shell, "PARSING_SECONDS"), (effort, "MAX_SECONDS")])
def test_a_command_whose_check_runs_out_of_time_is_blocked(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, -1)
    with pytest.raises(AgentError, match="limit of -1 second"):
        check_command(Policy(tmp_path), "ls", tmp_path)


def test_git_is_asked_once_about_each_alias(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(commands, "ask_git", lambda _, *words: asked.append(words[-1]) or "")
    check_command(Policy(tmp_path), "$unknown a; " * 50, tmp_path)
    assert asked == ["alias.a"]


def test_a_path_that_a_command_names_many_times_is_looked_at_once(tmp_path, monkeypatch):
    looked = []
    for name in ("check_write", "check_delete"):
        monkeypatch.setattr(commands, name, lambda *arguments: looked.append(arguments[-1]))
    check_command(Policy(tmp_path), "touch a a; rm -r b b; " * 50, tmp_path)
    assert looked == [tmp_path / "a", "b"]


def test_nested_substitutions_are_each_followed_once(tmp_path):
    with pytest.raises(AgentError, match=r"\.env is protected"):
        check_command(Policy(tmp_path), "rm " + "$(echo " * 40 + ".env" + ")" * 40, tmp_path)


@pytest.mark.parametrize("read", [logs.lines, logs.values])
def test_a_log_is_read_up_to_a_line_that_is_too_long(tmp_path, monkeypatch, read):
    monkeypatch.setattr(logs, "CHUNK", 8)
    monkeypatch.setattr(logs, "MAX_VALUE", 20)
    (tmp_path / "log").write_text(f'{{"a": 1}}\n{{"b": "{"x" * 20}"}}\n{{}}\n')
    problems = []
    assert list(read(tmp_path / "log", lambda *problem: problems.append(problem))) == [(1, {"a": 1})]
    assert problems == [(2, f"{logs.TOO_LONG} The rest of the file was left out.")]


def test_a_skill_keeps_a_bad_escape_and_does_not_multiply_an_alias():
    fields = text.read_fields('a: "\\UFFFFFFFF"\nallowed-tools: [&x Read, *x, *x]\n')
    assert fields == {"a": '"\\UFFFFFFFF"', "allowed-tools": "Read"}


def test_a_document_has_a_limit_on_its_footnotes(tmp_path):
    (tmp_path / "a.md").write_text("So.[^1]\n" + "[^1]: a\n" * 1001)
    assert "1,001 footnotes, and the limit is 1,000" in citations.check(Files(tmp_path), {"a.md": "added"}).output


CAPPED = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

from bpos_graph import settings
from bpos_graph.bridges import hooks, ledger, logs
from bpos_graph.errors import BposError
from bpos_graph.policy.commands import check_command
from bpos_graph.policy.rules import Policy
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.runner.contract import Contract
from bpos_graph.sprints.blueprint import Blueprint

here, file, sys.argv[1:] = Path.cwd(), Path("skillset.md"), ["gate"]
for read in (
    lambda: read_skillsets(here),
    lambda: Blueprint.read(file),
    lambda: Contract.read(file),
    lambda: Policy.read(here),
    lambda: settings._read(file),
    lambda: list(logs.lines(file, print)),
    lambda: list(logs.values(file, print)),
    lambda: ledger.import_ledger(None, file),
    lambda: check_command(Policy(here), "a=b;" + "a=$a$a;" * 60, here),
    lambda: check_command(Policy(here), "echo " + "{a,b}" * 19_000, here),
    hooks.main,
):
    try:
        read()
    except BposError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")
@pytest.mark.parametrize("kind", ["endless", "huge"])
def test_a_vast_file_of_one_line_is_refused_within_a_gigabyte(tmp_path, kind):
    vast = Path("/dev/zero")
    if kind == "huge":
        (vast := tmp_path / "vast").touch()
        os.truncate(vast, 8 * 2**30)
    for name in ("skillset.md", "bpos-policy.toml"):
        (tmp_path / name).symlink_to(vast)
    environment = os.environ | {"BPOS_HOME": str(tmp_path / "home"), "OPENBLAS_NUM_THREADS": "1"}
    with vast.open() as stdin:
        ran = subprocess.run(
            [sys.executable, "-c", CAPPED], cwd=tmp_path, env=environment, stdin=stdin, capture_output=True, text=True
        )
    said = (ran.stdout + ran.stderr).splitlines()
    assert (ran.returncode, [bool(re.search(r"limit of \d", line)) for line in said]) == (0, [True] * 11), said


SERVED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

from bpos_graph.service.server import serving

with serving() as url:
    print(url, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def refusal(connected, memory, name):
    """Posts to a service that has a gigabyte, and gives the status and text of its answer. The service must go on."""
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces RLIMIT_DATA.")
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", SERVED], env=environment, **pipes) as service,
        client(service.stdout.readline().strip(), tokens.create(memory.database, name, "admin")) as admin,
    ):

        def post(path, content=None, **fields):
            answer = admin.post(
                path, content=content or json.dumps(fields), headers={"content-type": "application/json"}
            )
            assert admin.post("/query", json={"query": "RETURN 1"}).status_code == 200
            return f"{answer.status_code} {answer.text}"

        yield post


@pytest.mark.slow
def test_requests_and_queries_past_their_limits_are_refused_within_a_gigabyte(refusal, name):
    assert re.match("413 .*up to 33,554,432 bytes", refusal("/jobs", repeat(b" " * 2**20, 1100)))
    assert re.match("422 .*nested", refusal("/jobs", "[" * 30_000_000))
    assert re.match("422 .*characters, and the limit", refusal("/jobs", skillset=name, objective="x" * 33_000_000))
    assert re.match("422 .*limit is", refusal("/jobs", skillset=name, objective="x", criteria=["x"] * 5_000_000))
    assert re.match("422 .*limit is", refusal("/jobs", skillset=name, objective="x", criteria=[0] * 5_000_000))
    assert re.match("422 .*There is no argument", refusal("/jobs", **dict.fromkeys(map(str, range(2_000_000)), 0)))
    assert re.match("422 .*pages", refusal("/skillsets", pages=dict.fromkeys(map(str, range(2_000_000)), 0)))
    assert re.match("422 .*100,000 rows", refusal("/query", query="UNWIND range(1, 1000000000) AS n RETURN n"))
    wide = f"UNWIND range(1, 20000) AS n RETURN '{'x' * 100_000}' + n AS text"
    assert re.match("422 .*256 MB", refusal("/query", query=wide))


@pytest.mark.slow
def test_a_job_whose_every_answer_is_near_the_limit_is_read_observed_and_forgotten(memory, name, tmp_path):
    memory.sync(write_pages(tmp_path / name, skillset="start: a", a="next: b", b="next: c", c=""))
    job, reply = memory.start(name, "Write at length"), "lorem ipsum " * 2_650_000
    for position in (1, 2, 3):
        job.record(job.agent(position), reply)
    assert memory.job(job.id).observe(1).value == 1
    assert [turn.reply == reply for turn in job.turns] == [True] * 3
    memory.forget(job.id)
    assert [turn.reply for turn in job.turns] == ["[forgotten]"] * 3
