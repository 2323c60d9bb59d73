"""What a sprint adds to its model's waiting, and whether a killed one ends in the same commits.

The model is scripted, and only waits. The database, git and the sandbox are real.
"""

import argparse
import os
import resource
import sys
import time
from pathlib import Path

from harness import Figure, conclude, scratch_server

sys.path.insert(0, str(Path(__file__).parent.parent))

from bpos_graph import Memory
from bpos_graph.sprints import program
from tests.killing import DATES, Trial, spread
from tests.sprinting import Writer, blueprint, job, make_site
from tests.wire import ScriptedModel

JOBS, AT_A_TIME, TURNS, KILLS = 16, 8, 3, 20


def side_by_side(memory, model, folder, wait):
    def work(name, jobs):
        plan = blueprint("waiting", [job(f"job{number}") for number in range(jobs)])
        [sprint] = program.start(memory, plan, repo=make_site(folder / name, "waiting"), parallel=AT_A_TIME)
        assert sprint.status == "finished", sprint.reason

    work("warm", 2)  # Loads the model's SDK, and has the new database plan its statements.
    writer, asked = model.script, len(model.requests)
    model.script = lambda body: time.sleep(wait) or writer(body)
    began, used = time.perf_counter(), cpu_seconds()
    work("timed", JOBS)
    took, used, ideal = time.perf_counter() - began, cpu_seconds() - used, JOBS / AT_A_TIME * TURNS * wait
    model.script = writer
    assert len(model.requests) - asked == JOBS * TURNS
    print(f"{JOBS} jobs of {TURNS} turns, {AT_A_TIME} at a time, with a model that waits {wait:g} s a turn:")
    print(f"{took:.1f} s, against an ideal {ideal:g} s. A job took {used / JOBS:.2f} s of CPU, besides the database's.")
    return Figure(f"{JOBS} jobs, {AT_A_TIME} at a time, as a multiple of the ideal", took / ideal, 1.25)


def killed(memory, model, folder, seed):
    os.environ.update(DATES)
    trial = Trial(memory, model, folder / "killed", "killed")
    expected, points = trial.unkilled()
    differing = [point for point in spread(points, KILLS, seed) if trial.run([point]) != expected]
    print(f"{KILLS} runs, each killed at one of {len(points)} points (seed {seed}). These differ: {differing}")
    return Figure(f"killed runs, of {KILLS}, that end in other commits", len(differing), 0)


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wait", type=float, default=4, help="seconds that the model takes a turn")
    parser.add_argument("--kills", action="store_true", help=f"also kill {KILLS} separate runs")
    parser.add_argument("--seed", type=int, default=0, help="chooses the points of the kills")
    options = parser.parse_args()
    with scratch_server() as (address, home), Memory(address) as memory, ScriptedModel(Writer()) as model:
        os.environ.update(model.env)
        figures = [side_by_side(memory, model, home, options.wait)]
        if options.kills:
            figures.append(killed(memory, model, home, options.seed))
    conclude(figures)


if __name__ == "__main__":
    main()
