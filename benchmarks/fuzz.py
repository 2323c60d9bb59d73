"""Give each of our parsers mutations of valid samples. Only our own errors may come out, and quickly.

Name some parsers to try only those. `runs` and `ledger` start a Neo4j of their own. A command is checked, never run.
"""

import argparse
import io
import json
import random
import re
import subprocess
import sys
import time
import traceback
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import scratch_server, write_layers

import bpos_graph as bpos
from bpos_graph.bridges.ledger import export_ledger, import_ledger
from bpos_graph.bridges.runs import import_runs
from bpos_graph.bridges.skills import steps, text
from bpos_graph.errors import AgentError, BposError, NotFoundError
from bpos_graph.memory import lessons
from bpos_graph.memory.skillsets import IMPORTED
from bpos_graph.policy.commands import check_command
from bpos_graph.policy.files import check_delete
from bpos_graph.policy.rules import FILENAME, Policy
from bpos_graph.procedure.answers import schema_problem, validate
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.runner import citations
from bpos_graph.runner.files import Files
from bpos_graph.sprints.blueprint import Blueprint

SLOW_SECONDS = 1
PIECES = [
    *"[]{}()<>'\"`\\$*?!&|;:,.#-=~/ \t\n\r\0é\u2028\ufeff²",
    *["---\n", "&a ", "*a", "? ", "<<", "$(", "${", "[^", "```", "null", "1e999", "9" * 5000, "../", "**", "%YAML "],
    *['"\\UFFFFFFFF"', '"\\ud83d"', "\\u0000", "\\ud83d", "$ref: '#'", "$id: ", "$schema: ", "!!int ", "[]", "{}"],
]
VALUES = [None, True, 0, -1, 0.5, 10**30, 10**400, float("nan"), float("inf"), "", " ", "x", "\ud83d", "\0", "x" * 9000]
VALUES += [[], {}, [[]], [None], [{}], ["x"], {"x": {}}, "0001-01-01T00:00+14:00", "9999-12-31T23:59Z", "[]", "{}"]

HEAD = """---
description: Answer.
models: {fast: claude-haiku-4-5}
start: [a]
worth: 20
instruments:
  lint: {description: Lint, run: ruff check}
---
Be brief.
"""
PAGE = """---
next: [end]
model: fast
was: [old]
until: lint
output:
  type: object
  required: [a]
  $defs: {word: {type: string, pattern: "^a{1,2}$"}}
  properties:
    a: {$ref: "#/$defs/word"}
    b: {type: array, items: {enum: [1, true]}, minItems: 1}
    c: {multipleOf: 0.5}
---
Do it.
"""
BLUEPRINT = """goal: Coupons
sprints:
  - name: one
    budget: 3
    jobs:
      - {name: a, objective: Add it, ticket: 12, tags: {team: x}, context: {repo: shop}, seed: 1}
      - name: b
        after: [a]
        objective: "Use it"
        criteria:
          - It works
"""
POLICY = 'allow_force_push = false\nprotected = ["/data", "*.db", "!/data/tmp/**"]\ngovernance = ["docs/*.md"]\n'
COMMANDS = [
    'for f in *.md {a,b}.py; do cp "$f" "${OUT:-out}/$(echo $f)"; done 2>&1 | tee log',
    "cat <<EOF > a.txt\n`pwd` $HOME\nEOF\nx=$(mktemp); (cd data && rm -rf ./tmp) || echo $'no\\n'",
    "find . -name '*.py' -exec sed -i s/a/b/ {} + ; ls a b | xargs -I % sh -c 'touch $1' _ %",
    "env -S 'A=1 git' -c alias.p=push p origin main; eval \"mv a b\"; trap 'rm x' EXIT; cat <<< hi",
]
SKILL = """---
name: pdf
description: "Fill forms: any"
allowed-tools: [Read, Bash]
metadata:
  a: |
    b
# A comment
---
# PDF
## Step 1: Read
[a]: b
## Step 2b: Fill
```
## Step 3
```
## Examples
### Step 1
"""
CITING = 'A claim.[^1] `[^2]`\n```\n[^3]\n```\n[^1]: `source.txt`: "three exact words".\n'
CALL = {"type": "tool_use", "id": "c", "name": "mcp__bpos__start_job", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "c", "content": '{"job": "j", "position": 1}'}
USAGE = {"input_tokens": 9, "output_tokens": 2, "prompt_tokens_details": {"cached_tokens": 1}}
REPLY = {"role": "assistant", "id": "m", "model": "claude-haiku-4-5", "content": [{"thinking": "Hm"}, CALL]}
ASKED = {"role": "user", "content": "Do it"}
LINE = {"sessionId": "s", "timestamp": "2025-01-01T09:00Z", "isSidechain": False}
LOGS = [
    [
        {"id": 1, "skillset": "desk", "route": ["s0-0"], "score": 0.5, "tests": "passed", "at": 1700000000, "cost": 1}
        | {"tags": ["a"], "context": {"a": 1}, "usage": USAGE, "objective": "Do", "system": "Be", "model": "m"}
        | {"messages": [ASKED, REPLY | {"stage": "s0-0"}], "response": {"choices": [{"message": {"content": "x"}}]}}
    ],
    [
        LINE | {"type": "user", "uuid": "1", "message": ASKED},
        LINE | {"type": "assistant", "uuid": "2", "message": REPLY | {"usage": USAGE}},
        LINE | {"type": "user", "uuid": "3", "message": {"content": [RESULT]}},
        LINE | {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "More"}},
    ],
    [ASKED, {"type": "function_call", "call_id": "c"}, {"type": "function_call_output", "call_id": "c", "output": "x"}],
]


def mutated(rng, sample):
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randrange(len(sample) + 1)
        end, piece = start + rng.choice([0, 0, 1, 3, 12]), rng.choice(PIECES)
        taken = sample[(other := rng.randrange(len(sample) + 1)) : other + rng.randrange(30)]
        many = rng.choice([piece, taken, piece + rng.choice(PIECES)])[:10] * rng.choice([60, 3000])
        sample = sample[:start] + rng.choices([piece, "", taken, many], [12, 3, 4, 1])[0] + sample[end:]
    return sample


def altered(rng, value):
    """The same JSON with one part replaced or left out."""
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.1:
        return mutated(rng, value) if isinstance(value, str) and rng.random() < 0.3 else rng.choice(VALUES)
    copy = value.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = altered(rng, copy[key])
    if rng.random() < 0.05:
        del copy[key]
    return copy


def as_lines(rng, records):
    records, at = list(records), rng.randrange(len(records))
    records[at] = altered(rng, records[at])
    written = "".join(f"{json.dumps(record)}\n" for record in records)
    return mutated(rng, written) if rng.random() < 0.1 else written


def written(path, content):
    path.write_text(content)
    return path


def pages(rng, folder):
    head, page = (mutated(rng, HEAD), PAGE) if rng.random() < 0.3 else (HEAD, mutated(rng, PAGE))
    yield head + page
    written(folder / "skillset.md", head), written(folder / "a.md", page)
    if schema := read_skillsets(folder)[0].pages["a"].schema:
        validate({"a": "a", "b": [1], "c": 1}, schema)


def blueprints(rng, folder):
    yield (sample := mutated(rng, BLUEPRINT))
    for sprint in Blueprint.read(written(folder / "plan.yaml", sample)).sprints:
        [job.contract() for job in sprint.in_order()]


def policy(rng, folder):
    yield (
        samples := (mutated(rng, POLICY), 'pages = "pages"')
        if rng.random() < 0.8
        else ("", mutated(rng, 'pages = "a"'))
    )
    written(folder / FILENAME, samples[0]), written(folder / "bpos.toml", samples[1])
    check_delete(Policy.read(folder), folder, "data")


def commands(rng, folder):
    yield (sample := mutated(rng, rng.choice(COMMANDS)))
    try:
        check_command(Policy(folder), sample, folder)
    except AgentError as error:
        # Whatever goes wrong in a check blocks the command, which would hide a mistake of ours.
        if error.__cause__ and not isinstance(error.__cause__, OSError | ValueError):
            raise error.__cause__ from None


def skills(rng, folder):
    yield (sample := mutated(rng, SKILL))
    fields, body = text.parse(sample)
    text.markdown(fields, steps.split(body)[0]).encode()


def footnotes(rng, folder):
    yield (sample := mutated(rng, CITING))
    citations.check(Files(folder), {written(folder / "a.md", sample).name: "added"})


class Unwritten:
    """A memory that checks drafts and stores none, which needs no round trip."""

    def __init__(self, memory):
        self.draft = memory.draft

    def sync(self, *_, **__):
        pass

    def job(self, id):
        raise NotFoundError(id)

    join = job

    def write(self, drafts, _):
        return [draft.whole() for draft in drafts]


def runs(memory, rng, folder):
    yield (sample := as_lines(rng, rng.choice(LOGS)))
    import_runs(Unwritten(memory), written(folder / rng.choice(["a.jsonl", "a.json"]), sample), report=len)


def ledger(memory, export, rng, folder):
    """One record at a time, under new ids, on top of the stored skillset and job."""
    header, *records, _ = export.splitlines()
    record = re.sub('("id": "desk-)', rf"\1n{rng.getrandbits(40)}", rng.choice(records))
    body, end = as_lines(rng, [json.loads(record)]), '{"kind": "end", "records": 1}'
    yield body
    import_ledger(memory, written(folder / "a.jsonl", f"{header}\n{body}{end}\n"), resumable=True, report=len)


def exported(memory, home):
    memory.sync(write_layers(home / "desk", 1, 2))
    job = memory.start("desk", "Help", id="desk-job", context={"a": 1}, tags=["b"], criteria=["c"])
    job.record(job.agent(1), "Done", tool_calls=[CALL], input_tokens=1, id="desk-turn")
    job.observe(1, findings=["x"], id="desk-score"), job.refuse("ana", id="desk-refusal")
    lessons.add(memory, "desk", "Name the order.", id="desk-lesson")
    export_ledger(memory, out := io.StringIO())
    memory.sync(IMPORTED)
    return out.getvalue()


def fuzz(name, parser, folder, seconds, seed):
    """A parser yields its input, and then reads it. Gives the number of distinct faults."""
    rng, faults, tries, end = random.Random(seed), set(), 0, time.monotonic() + seconds
    while time.monotonic() < end:
        sample, began, fault = next(trial := parser(rng, folder)), time.process_time(), None
        try:
            with suppress(BposError):
                next(trial, None)
        except Exception as error:
            frames = [each for each in traceback.extract_tb(error.__traceback__) if "bpos_graph" in each.filename]
            fault = f"{type(error).__name__} at {frames[-1].filename}:{frames[-1].lineno}" if frames else repr(error)
            detail = str(error)[:200]
        if not fault and (took := time.process_time() - began) > SLOW_SECONDS:
            fault, detail = f"slow, try {tries}", f"{took:.1f} s"
        if fault and fault not in faults:
            faults.add(fault)
            print(f"{name}: {fault}: {detail!a}\n    {sample!a:.700}")
        tries += 1
    print(f"{name}: {tries:,} inputs, {len(faults)} faults", flush=True)
    return len(faults)


def main():
    parsers = {each.__name__: each for each in (pages, blueprints, policy, commands, skills, footnotes, runs, ledger)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("names", nargs="*", default=list(parsers), metavar="|".join(parsers))
    arguments.add_argument("--seconds", type=float, default=20)
    arguments.add_argument("--seed", type=int, default=0)
    given, faults = arguments.parse_args(), 0
    schema_problem({})  # Its imports would count as a slow input.
    with ExitStack() as stack:
        if {"runs", "ledger"} & set(given.names):
            address, home = stack.enter_context(scratch_server())
            memory = stack.enter_context(bpos.Memory(address))
            parsers |= {"runs": partial(runs, memory), "ledger": partial(ledger, memory, exported(memory, home))}
        for name in given.names:
            folder = Path(stack.enter_context(TemporaryDirectory())).resolve()
            written(folder / "source.txt", "Here are three exact words."), (folder / "data").mkdir()
            subprocess.run("git init -q && git add source.txt", shell=True, cwd=folder, check=True)
            faults += fuzz(name, parsers[name], folder, given.seconds, given.seed)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
