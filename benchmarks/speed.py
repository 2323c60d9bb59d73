"""Replay real runs through the library and through its peers, on one server, every turn committed as it is made.

python benchmarks/speed.py TAU_BENCH/airline.jsonl
"""

import argparse
import json
import logging
import statistics
import time
from pathlib import Path

import neo4j
import peers
from harness import Figure, conclude, scratch_server, write_layers

import bpos_graph as bpos


def ours(memory, skillset, rewards):
    """A whole job: choose its route, spread its turns over the route's agents, and learn from its reward."""

    def store(turns):
        job = memory.start(skillset, "Help the customer", context={"domain": "airline"})
        for number, agent in enumerate(job.agents):
            mine = turns[number * len(turns) // 4 : (number + 1) * len(turns) // 4]
            for turn in mine:
                job.record(agent, **turn, outcome="answered" if turn is mine[-1] else "asked")
        job.observe(score=rewards[id(turns)])

    return store


def record_against_bare(memory, skillset, address, jobs, rounds):
    """Each turn is written both ways in turn. Gives the median over the rounds of the ratio of their times."""
    ratios = []
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        for _ in range(rounds):
            recording = writing = 0.0
            for turns in jobs:
                job = memory.start(skillset, "Help the customer")
                agent = next(job.agents)
                for turn in turns:
                    began = time.perf_counter()
                    job.record(agent, **turn)
                    between = time.perf_counter()
                    with driver.session(database="neo4j") as session:
                        session.run("CREATE (:Bare {text: $text})", text=json.dumps(turn)).consume()
                    recording, writing = recording + between - began, writing + time.perf_counter() - between
            ratios.append(recording / writing)
    return statistics.median(ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="tau-bench runs, as JSON Lines")
    parser.add_argument("--rounds", type=int, default=6)
    arguments = parser.parse_args()
    logging.getLogger("neo4j.notifications").setLevel(logging.ERROR)  # The peers' first reads find an empty store.
    runs = [json.loads(line) for line in arguments.runs.read_text(encoding="utf-8").splitlines()]
    jobs = list(peers.read_jobs(run["messages"] for run in runs))
    rewards = {id(turns): run["reward"] for turns, run in zip(jobs, runs, strict=True)}

    with scratch_server() as (address, home), bpos.Memory(address) as memory:
        memory.sync(write_layers(home / "support", layers=4, width=3))
        login = address.uri, (address.username, address.password)
        rivals = {"neo4j-agent-memory": peers.agent_memory(*login), "LangGraph": peers.langgraph(*login)}
        contenders = {"bare writes": peers.bare(*login), "bpos-graph": ours(memory, "support", rewards), **rivals}
        times = peers.race(contenders, jobs, arguments.rounds)
        record = record_against_bare(memory, "support", address, jobs, arguments.rounds)

    print(f"{len(jobs)} jobs, {sum(map(len, jobs)):,} turns")
    for name, each in times.items():
        print(f"{name:20} {each:6.1f} ms a job  {each / times['bare writes']:5.2f} times bare")
    lead = min(times[name] for name in rivals) / times["bpos-graph"]
    conclude(
        [
            Figure("A whole job: times as fast as the faster peer", lead, 2, is_ceiling=False),
            Figure("record: times a bare write", record, 1.5),
        ]
    )


if __name__ == "__main__":
    main()
