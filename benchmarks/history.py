"""Do the calls stay flat as history grows? Two servers side by side, with 1,000 and 100,000 simulated jobs at 40 a day.

python benchmarks/history.py

Each store's first 200 jobs go through the library. Cypher copies them to make the rest, under new ids and dates.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import neo4j
from harness import Figure, conclude, scratch_server, write_layers

import bpos_graph as bpos

ORIGINALS = 200
GAP = timedelta(days=1) / 40
COPY = """
UNWIND range($first, $last) AS n
MATCH (original:Job {id: 'job-' + n % $originals})<-[:OF]-(seen)
WITH *, $began + duration({seconds: n * $gap}) AS at
CREATE (job:Job)<-[:OF]-(entry:Entry:Observation)
SET job = original {.*, id: 'job-' + n, at: at, revision: n},
    entry = seen {.*, id: 'seen-' + n, at: at, revision: n + 1}
WITH job, original, at, n
MATCH (original)-[:TOOK]->(step)-[:AT]->(stage), (step)-[:MOUNTED]->(page)
CREATE (job)-[:TOOK]->(copy:Step {position: step.position})-[:AT]->(stage), (copy)-[:MOUNTED]->(page)
WITH max(at) AS latest
MATCH (skillset:Skillset {name: 'work'}) SET skillset.revision = $last + 1, skillset.latest_at = latest
"""
FIRST_CALL = """
import time
from bpos_graph import connect
began = time.perf_counter()
connect().start("work", "A new process's first job")
print(time.perf_counter() - began)
"""


class Store:
    def __init__(self, stack, jobs):
        self.address, home = stack.enter_context(scratch_server())
        self.memory = stack.enter_context(bpos.Memory(self.address))
        self.jobs, self.rng, self.times = jobs, random.Random(0), defaultdict(list)
        self.memory.sync(write_layers(home / "work", layers=4, width=3))
        began = datetime.now(UTC) - jobs * GAP
        for n in range(ORIGINALS):
            self.job(id=f"job-{n}", at=began + n * GAP)
        with neo4j.GraphDatabase.driver(
            self.address.uri, auth=(self.address.username, self.address.password)
        ) as driver:
            for first in range(ORIGINALS, jobs, 2000):
                span = {"first": first, "last": min(first + 2000, jobs) - 1}
                driver.execute_query(COPY, **span, originals=ORIGINALS, began=began, gap=GAP.seconds)
        self.timed("rebuild", self.memory.weights, "work")

    def timed(self, name, call, *arguments, **options):
        began = time.perf_counter()
        result = call(*arguments, **options)
        self.times[name].append(time.perf_counter() - began)
        return result

    def job(self, id=None, at=None, as_="warming"):
        context = {"repo": self.rng.choice(["shop", "billing", "site"])}
        job = self.timed(f"{as_} start", self.memory.start, "work", "Work", context=context, id=id, at=at)
        chance = 0.85 ** sum(not stage.endswith("0") for stage in job.route)
        self.timed(f"{as_} observe", job.observe, float(self.rng.random() < chance), cost=self.rng.random(), at=at)

    def first_call(self):
        login = {"NEO4J_URI": self.address.uri, "NEO4J_PASSWORD": self.address.password, "NEO4J_DATABASE": "neo4j"}
        printed = subprocess.check_output([sys.executable, "-c", FIRST_CALL], env=os.environ | login)
        self.times["first call"].append(float(printed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100_000)
    with ExitStack() as stack:
        small, large = stores = Store(stack, 1000), Store(stack, parser.parse_args().jobs)
        for _ in range(200):
            for store in stores:
                store.job(as_="new")
        for _ in range(11):
            for store in stores:
                store.first_call()
        now = datetime.now(UTC)
        for n in range(5):
            large.timed("weights(at=…)", large.memory.weights, "work", at=now - (0.01 + n / 5) * large.jobs * GAP)
            large.timed("retract", large.memory.retract, f"seen-{large.jobs - 1200 - n}", by="reviewer")
        for _ in range(100):
            for store in stores:
                store.job(at=now - store.rng.random() * store.jobs * GAP, as_="old")
        problems = large.timed("verify", large.memory.verify)

    def ratio(name):
        return statistics.fmean(large.times[name]) / statistics.fmean(small.times[name])

    print(f"{'mean ms':16} {small.jobs:>9,} {large.jobs:>9,}")
    for name, times in large.times.items():
        if not name.startswith("warming"):
            few = f"{1000 * statistics.fmean(small.times[name]):9.1f}" if small.times[name] else ""
            print(f"{name:16} {few:9} {1000 * statistics.fmean(times):9.1f}")
    conclude(
        [
            Figure("start: large against small", ratio("new start"), 1.2),
            Figure("observe: large against small", ratio("new observe"), 1.2),
            Figure("A new process's first call: large against small", ratio("first call"), 1.2),
            Figure("Importing an old job: large against small", ratio("old observe"), 1.2),
            Figure("weights(at=…), the slowest of five dates, in seconds", max(large.times["weights(at=…)"]), 1),
            Figure("Retracting last month's observation, the slowest, in seconds", max(large.times["retract"]), 1),
            Figure("Differences that verify finds", len(problems), 0),
        ]
    )


if __name__ == "__main__":
    main()
