"""Run the whole loop on HumanEval tasks with a real model: route, agents, sandbox, judge, gate, commit and learning.

python benchmarks/humaneval.py HUMANEVAL/tasks.jsonl
"""

import argparse
import json
import os
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from harness import Figure, conclude, scratch_server

import bpos_graph as bpos
from bpos_graph.paths import SHIPPED
from bpos_graph.runner.events import Checked
from bpos_graph.runner.git import git
from bpos_graph.runner.models import DEFAULT_LOCAL, open_model
from bpos_graph.runner.sandbox import Limits, open_sandbox

TESTS = """import unittest

from solution import *
{test}

class Test(unittest.TestCase):
    def test(self):
        check({entry_point})
"""


def make_repo(folder, task):
    folder.mkdir()
    (folder / "solution.py").write_text(f"{task['prompt'].strip()}\n    raise NotImplementedError\n")
    (folder / "test_solution.py").write_text(TESTS.format(**task))
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "-c", "user.name=bpos", "-c", "user.email=bpos@localhost", "commit", "-m", task["task_id"])
    return folder


def solves(repo, revision, task):
    """The task's own check on a revision's solution, apart from the runner and from any test that the job touched."""
    folder = repo.with_name(f"{repo.name}-check")
    folder.mkdir()
    git(folder, "init")
    solution = git(repo, "show", f"{revision}:solution.py", ok=(0, 128))
    (folder / "check.py").write_text(f"{solution}\n{task['test']}\ncheck({task['entry_point']})\nprint('checked')\n")
    return open_sandbox(folder, folder).run("python3 check.py", Limits(seconds=20)).output.endswith("checked\n")


def attempt(memory, repo, task, **terms):
    events, began = [], time.perf_counter()
    result = bpos.run(
        memory,
        f"Implement {task['entry_point']}() in solution.py",
        criteria=[f"{task['entry_point']}() does what its docstring says"],
        test="python3 -m unittest",
        test_seconds=20,
        context={"repo": "humaneval"},
        repo=repo,
        pages=SHIPPED / "pages",
        watch=events.append,
        **terms,
    )
    seconds, job = time.perf_counter() - began, result.summary
    is_right = solves(repo, job.commit or f"refs/bpos/jobs/{job.id}", task)
    ending = "committed" if job.commit else job.gate_reason or job.reason
    route = " ".join(stage.partition("@")[0] for stage in job.route)
    print(task["task_id"], "right" if is_right else "wrong", f"{job.turns} turns, {seconds:.0f} s, {route}: {ending}")
    return Counter(
        solved=is_right,
        commits=bool(job.commit),
        wrong_commits=bool(job.commit) and not is_right,
        liked_but_failing=job.tests == "failed" and (job.score or 0) >= 0.6,
        turns=job.turns,
        seconds=seconds,
        model=sum(event.seconds for event in events if isinstance(event, bpos.Turn)),
        tests=sum(event.ran.seconds for event in events if isinstance(event, Checked)),
    )


def work(address, home, model, avoid, numbered):
    seed, task = numbered
    open_model(model)
    with bpos.Memory(address) as memory:
        return attempt(memory, make_repo(home / f"task{seed}", task), task, model=model, avoid=avoid, seed=seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="HumanEval tasks, as JSON Lines")
    parser.add_argument("--count", type=int, default=20, help="how many, from the shortest up")
    parser.add_argument("--model", default=DEFAULT_LOCAL)
    parser.add_argument("--avoid", action="append", help="a page to keep off the routes")
    parser.add_argument("--workers", type=int, default=2, help="jobs at once; a local model takes 5 GB in each")
    arguments = parser.parse_args()
    tasks = [json.loads(line) for line in arguments.tasks.read_text(encoding="utf-8").splitlines()]
    tasks = sorted(tasks, key=lambda task: len(task["prompt"] + task["test"]))[: arguments.count]

    # On a CPU, a model for each core gets through more than one model on all of them.
    os.environ.setdefault("RAYON_NUM_THREADS", str(max(os.cpu_count() // arguments.workers, 1)))
    total = Counter()
    with scratch_server() as (address, home), ProcessPoolExecutor(arguments.workers, get_context("spawn")) as pool:
        for counts in pool.map(partial(work, address, home, arguments.model, arguments.avoid), enumerate(tasks)):
            total.update(counts)

    ours = total["seconds"] - total["model"] - total["tests"]
    print(f"\n{len(tasks)} tasks on {arguments.model}: {total['solved']} solved, {total['commits']} committed.")
    print(f"The judge passed {total['liked_but_failing']} whose tests failed.")
    print(f"{total['turns']} turns in {total['seconds']:.0f} s: the model {total['model']:.0f} s, ", end="")
    print(f"the tests {total['tests']:.0f} s, ours {ours:.0f} s ({ours / total['seconds']:.1%}).")
    conclude([Figure("Wrong commits", total["wrong_commits"], 0)])


if __name__ == "__main__":
    main()
