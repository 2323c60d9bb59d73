"""Time `import runs` against a bare UNWIND of the same turns: python benchmarks/imports.py [JOBS]"""

import json
import random
import resource
import sys
import time

from harness import Figure, conclude, scratch_server, write_layers

from bpos_graph import Memory
from bpos_graph.bridges.runs import import_runs

TURNS = 10
BARE = """
UNWIND $turns AS said
CREATE (turn:Turn) SET turn = said
"""
WORDS = [f"word{number}" for number in range(5000)]


def runs(jobs, seed):
    """Synthetic runs of ten 1.4 kB turns, each with a route and an outcome."""
    rng = random.Random(seed)
    for number in range(jobs):
        messages = []
        for _ in range(TURNS):
            asked, answered = (" ".join(rng.choices(WORDS, k=78)) for _ in range(2))
            messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
        route = [f"s{layer}-{rng.randrange(3)}" for layer in range(2)]
        yield {"id": f"{seed}-{number}", "skillset": "desk", "route": route, "reward": number % 2, "messages": messages}


def bare(memory, jobs, seed):
    """Only the time in the database's calls counts."""
    seconds, turns = 0, []
    for number, run in enumerate(runs(jobs, seed), 1):
        said = [message["content"] for message in run["messages"]]
        turns += [{"id": f"{run['id']}.{n}", "prompt": said[2 * n], "reply": said[2 * n + 1]} for n in range(TURNS)]
        if len(turns) >= 2000 or number == jobs:
            began = time.perf_counter()
            memory.database.run_text(BARE, {"turns": turns})
            seconds, turns = seconds + time.perf_counter() - began, []
    return seconds


def imported(memory, home, jobs, seed):
    with (home / "runs.jsonl").open("w") as file:
        file.writelines(json.dumps(run) + "\n" for run in runs(jobs, seed))
    began, cpu = time.perf_counter(), time.process_time()
    assert import_runs(memory, home / "runs.jsonl").turns == jobs * TURNS
    seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{jobs * TURNS / seconds:,.0f} turns a second; {time.process_time() - cpu:.1f} s of Python; {peak:.0f} MB")
    return seconds, peak


def main(jobs):
    with scratch_server() as (address, home), Memory(address) as memory:
        memory.sync(write_layers(home / "desk", 2, 3))
        bare(memory, jobs // 10, "warm bare")
        _, small = imported(memory, home, jobs // 10, "warm")
        floor = bare(memory, jobs, "bare")
        print(f"{jobs * TURNS / floor:,.0f} turns a second, bare")
        seconds, large = imported(memory, home, jobs, "timed")
        assert memory.verify() == []
    conclude(
        [
            Figure("import runs, against a bare UNWIND of the same turns", seconds / floor, 2),
            Figure("peak memory, against a file a tenth the size", large / small, 1.5),
        ]
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
