"""Send SIGKILL to a program of sprints at seeded points, resume it, and compare it with one that was never killed.

A point is a count of calls (database statements, git and sandbox commands, model turns) since a given write to the
record. So it means the same on any machine, and a run that has already died still reaches the points after it.
"""

import gc
import multiprocessing
import os
import random
import re
import shutil
import signal
import subprocess
import threading

from bpos_graph import Memory
from bpos_graph.graph.database import Database
from bpos_graph.runner.models.claude import Claude
from bpos_graph.sprints import driver, program
from tests.runner.repos import run_git
from tests.sprinting import blueprint, job, make_site
from tests.wire import said

DATES = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2025-01-01T00:00:00Z")
# b conflicts with a and is sent back, c starts from both, and a second sprint follows.
SPRINTS = [
    [
        job("a", objective="Write shared as 1"),
        job("b", objective="Write shared as 2, then 12"),
        job("c", after=["a", "b"], test="grep -x 12 shar*"),
    ],
    [job("d")],
]
_FORGET = """
MATCH (n) WHERE n.skillset = $name OR (n:Skillset AND n.name = $name) OR ((n:Goal OR n:Sprint) AND n.repo = $repo)
OPTIONAL MATCH (n)-[:LOGGED|TOOK|SAID*]->(part)
DETACH DELETE n, part
"""
_FORK = multiprocessing.get_context("fork")


class Trial:
    """Hashes follow from the repo's path and the skillset's name, so each run takes the last one's place."""

    def __init__(self, memory, model, site, name):
        self._memory, self._model, self._site, self._name = memory, model, site, name
        self._writes, self._calls, self._trace = _FORK.RawValue("i"), _FORK.RawValue("i"), _FORK.RawArray("i", 10_000)

    def unkilled(self):
        """What the run left, and every point in it up to its last write."""
        self._clear()
        with Memory(self._memory.database.address) as memory:  # What this loads, no fork has to.
            program.start(memory, blueprint(self._name, [job("a")]), repo=self._site)
        left = self.run([])
        trace = self._trace[: self._calls.value]
        last = max(index for index, writes in enumerate(trace) if writes < self._writes.value) + 1
        return left, [(writes, index - trace.index(writes)) for index, writes in enumerate(trace[: last + 1])]

    def run(self, points):
        """Die at each point in turn, and then finish. Fails if a recorded turn is asked of the model again."""
        self._clear()
        for point in [*points, None]:
            recorded, asked, self._calls.value = self._turns(), len(self._model.requests), 0
            life = _FORK.Process(target=self._live, args=[point])
            life.start()
            life.join()
            assert life.exitcode == (-signal.SIGKILL if point else 0), point
            assert not {_turn_asked(said(body)) for body in self._model.requests[asked:]} & set(recorded), point
        with Memory(self._memory.database.address) as memory:
            [goal] = {row["goal"]["id"] for row in memory.database.run("sprints", repo=str(self._site), goal=None)}
            sprints = program.sprints_of(memory, goal)
        return {
            "statuses": [sprint.status for sprint in sprints],
            "commits": [(event.job, event.commit) for sprint in sprints for event in sprint.log("commit")],
            "branches": run_git(self._site, "for-each-ref", "refs/heads").splitlines(),
            "worktrees": len(run_git(self._site, "worktree", "list").splitlines()),
            "turns": self._turns(),
        }

    def _clear(self):
        self._memory.database.run_text(_FORGET, {"name": self._name, "repo": str(self._site)})
        shutil.rmtree(self._site, ignore_errors=True)
        make_site(self._site, self._name)
        self._writes.value = 0

    def _turns(self):
        jobs = [self._memory.job(each.id) for each in self._memory.jobs(repo=str(self._site))]
        return sorted((each.objective, bool(each.constraints), turn.role) for each in jobs for turn in each.turns)

    def _live(self, point):
        """In the fork. A write and its count happen together, so no kill comes between them."""
        gc.disable()  # A collection would copy all of the parent's memory.
        lock, since = threading.RLock(), 0
        run, spawn, reply = Database.run, subprocess.Popen.__init__, Claude.reply

        def count():
            nonlocal since
            with lock:
                if point and (self._writes.value, since) >= point:
                    os.kill(os.getpid(), signal.SIGKILL)
                self._trace[self._calls.value] = self._writes.value
                self._calls.value += 1
                since += 1

        def counted_run(database, name, /, **parameters):
            nonlocal since
            with lock:
                count()
                rows = run(database, name, **parameters)
                # The merged tests may be noted any number of times.
                if name in ("record", "append") or (
                    name == "sprint_note" and parameters["events"][0]["kind"] != "tests"
                ):
                    self._writes.value, since = self._writes.value + 1, 0
                return rows

        Database.run = counted_run
        subprocess.Popen.__init__ = lambda *args, **options: count() or spawn(*args, **options)
        Claude.reply = lambda *args: count() or reply(*args)
        driver.POLL = 600  # Its looks for a verdict would make the counts depend on the clock.
        with Memory(self._memory.database.address) as memory:
            if not program.resume(memory, self._site):
                program.start(memory, blueprint(self._name, *SPRINTS), repo=self._site)


def spread(points, count, seed):
    """One from each of `count` equal parts of the run."""
    chooser, size = random.Random(seed), len(points)
    return [chooser.choice(points[size * part // count : size * (part + 1) // count]) for part in range(count)]


def _turn_asked(prompt):
    grader = re.search(r"You are (grader \d)", prompt)
    return re.search(r"# Objective\n(.*)", prompt)[1], "was sent back" in prompt, grader[1] if grader else "assistant"
