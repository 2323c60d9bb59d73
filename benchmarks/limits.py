"""Measure each size that a user controls at a usual size and at ten times it, in CPU time and peak memory.

Work that grows in step gives ratios of 10 at most, and work that grows by the square gives 100. It needs no database.
"""

import gc
import json
import subprocess
import time
import tracemalloc
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Figure, conclude, write_layers

from bpos_graph.bridges import logs
from bpos_graph.bridges.messages import Talk
from bpos_graph.bridges.skills import steps, text
from bpos_graph.errors import AgentError
from bpos_graph.lessons import words
from bpos_graph.memory.contracts import checked_contract
from bpos_graph.memory.turns import checked_turn, turn_nodes
from bpos_graph.policy.commands import check_command
from bpos_graph.policy.credentials import Masker
from bpos_graph.policy.rules import FILENAME, Policy
from bpos_graph.procedure import answers
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.runner import citations
from bpos_graph.runner.files import Files
from bpos_graph.sprints.blueprint import Blueprint

MOST_RATIO = 20
"""Twice the work's own growth, for noise and the processor's caches."""
PROSE = "Keep the API_KEY out of https://example.com/logs, and don't retry. "
mask = Masker()


def page(folder, size):
    (write_layers(folder, 1, 1) / "s0-0.md").write_text(PROSE * size)
    return lambda: read_skillsets(folder)


def schema(folder, size):
    fields = "".join(f"    f{number}: {{type: string}}\n" for number in range(size))
    (write_layers(folder, 1, 1) / "s0-0.md").write_text(f"---\noutput:\n  properties:\n{fields}---\n")
    return lambda: read_skillsets(folder)


def skillset(folder, size):
    write_layers(folder, size // 2, 2)
    return lambda: read_skillsets(folder)[0].links


def turn(folder, size):
    said = {"prompt": PROSE * size, "reply": PROSE * size, "tool_calls": [{"input": {"text": PROSE}}] * size}
    return lambda: turn_nodes(checked_turn(mask, "job", 1, None, said))


def contract(folder, size):
    said = {"skillset": "a", "objective": "b", "criteria": [PROSE] * size, "tags": [*map(str, range(size))]}
    return lambda: checked_contract(mask, said)


def context(folder, size):
    said = {"skillset": "a", "objective": "b", "context": {f"key{number}": PROSE for number in range(size)}}
    return lambda: checked_contract(mask, said)


def answer(folder, size):
    said = f"Here:\n```json\n{json.dumps([{'a': PROSE}] * size)}\n```"
    return lambda: answers.validate(answers.parse(said), {"items": {"required": ["a"]}})


def blueprint(folder, size):
    jobs = "".join(f"  - {{name: j{n + 1}, objective: Do it, after: j{n}}}\n" for n in range(size))
    (folder / "a.yaml").write_text(f"goal: a\nsprints:\n- name: a\n  jobs:\n  - {{name: j0, objective: b}}\n{jobs}")
    return lambda: Blueprint.read(folder / "a.yaml").sprints[0].in_order()


def policy(folder, size):
    (folder / FILENAME).write_text(f"protected = {[f'/data{number}' for number in range(size)]}")
    return lambda: Policy.read(folder).protects("src/shop/cart.py")


def command(make):
    def prepare(folder, size):
        def check():
            with suppress(AgentError):
                check_command(Policy(folder), make(size), folder)

        return check

    return prepare


def skill(folder, size):
    written = "---\n" + "tag: a\n" * size + "---\n" + f"## Step 1\n{PROSE}\n" * size
    return lambda: steps.split(text.parse(written).body)


def log(read):
    def prepare(folder, size):
        messages = [{"role": role, "content": PROSE * 5} for role in ("user", "assistant")] * size
        (folder / "log").write_text(json.dumps({"messages": messages}))

        def parse():
            [(_, run)], talk = read(folder / "log", print), Talk()
            return [reply.turn() for message in run["messages"] if (reply := talk.add(message))]

        return parse

    return prepare


def document(make):
    def prepare(folder, size):
        (folder / "source").write_text(PROSE * 100)
        subprocess.run("git init -q && git add source", shell=True, cwd=folder, check=True)
        (folder / "a.md").write_text(make(size))
        return lambda: citations.check(Files(folder), {"a.md": "added"})

    return prepare


def lesson(make):
    return lambda folder, size: lambda: words.score(make(size), [PROSE], PROSE)


CASES = [
    ("A page's sentences", 100, page),
    ("A schema's fields", 20, schema),
    ("A skillset's pages", 10, skillset),
    ("A turn's sentences and tool calls", 300, turn),
    ("Criteria and tags", 20, contract),
    ("Context labels", 5, context),
    ("An answer's items", 50, answer),
    ("A blueprint's jobs", 20, blueprint),
    ("A policy's paths", 20, policy),
    ("A command's parts", 20, command(lambda size: 'echo "$HOME" > out; ' * size)),
    ("A command's nested $(…)", 3, command(lambda size: "echo $(" * size + "pwd" + ")" * size)),
    ("A heredoc's lines", 100, command(lambda size: "cat <<EOF > out\n" + f"{PROSE}\n" * size + "EOF")),
    ("An unclosed brace's commas", 400, command(lambda size: "echo a{" + "a," * size)),
    ("A skill's keys and headings", 50, skill),
    ("A .jsonl line's turns", 100, log(logs.lines)),
    ("A .json file's turns", 100, log(logs.values)),
    ("Footnotes", 30, document(lambda size: 'So.[^1]\n[^1]: source: "out of https"\n' * size)),
    ("A broken footnote's marks", 1000, document(lambda size: f"`{'[^' * size}\n[^1]: a{' ' * size}b{' “a' * size}")),
    ("A lesson's sentences", 4, lesson(lambda size: PROSE * size)),
    ("Letters in a lesson's word", 300, lesson(lambda size: "a" * size)),
]


def seconds(work):
    began, times = time.process_time(), 0
    while (took := time.process_time() - began) < 0.04:
        work()
        times += 1
    return took / times


def peak(work):
    """What Python allocates, which leaves out tree-sitter's own."""
    gc.collect()
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def main():
    figures = []
    for what, size, prepare in CASES:
        with TemporaryDirectory() as first, TemporaryDirectory() as second:
            usual, large = prepare(Path(first).resolve(), size), prepare(Path(second).resolve(), 10 * size)
            usual(), large()
            short, long = map(min, zip(*((seconds(usual), seconds(large)) for _ in range(3)), strict=True))
            what = f"{what}, {size:,} to {10 * size:,}"
            print(f"{what:52} {1000 * short:8.2f} ms {1000 * long:8.2f} ms")
            figures.append(Figure(f"{what}: time", long / short, MOST_RATIO))
            figures.append(Figure(f"{what}: memory", peak(large) / peak(usual), MOST_RATIO))
    conclude(figures)


if __name__ == "__main__":
    main()
