"""Replay real runs through each way in and through the peers, on one server, every turn committed as it is made.

python benchmarks/speed.py TAU_BENCH/airline.jsonl
"""

import argparse
import logging
from pathlib import Path

import doors
import peers
from harness import Figure, conclude, scratch_server, write_layers

import bpos_graph as bpos

WRITERS = 8


def job(memory, runs, options):
    address = memory.database.address
    rivals = {name: peers.PEERS[name](address) for name in options.peers}
    contenders = {"bare writes": peers.bare(address), "bpos-graph": doors.library(memory, "job"), **rivals}
    times = peers.race(contenders, runs, options.rounds)
    show("A whole job, in ms", times)
    lead = min(times[name] for name in rivals) / times["bpos-graph"]
    yield Figure("A whole job: times as fast as the fastest peer", lead, 3, is_ceiling=False)


def record(memory, runs, options):
    """Each turn is written both ways in turn."""
    write, steps = peers.bare_write(memory.database.address), []
    for run in runs:
        started = memory.start("record", doors.OBJECTIVE)
        agent = next(started.agents)
        steps += [(started, agent, turn) for turn in run.turns]
    contenders = {"record": lambda step: step[0].record(step[1], **step[2]), "bare": lambda step: write(step[2])}
    times = peers.race(contenders, steps, options.rounds)
    show("A turn, in ms", times)
    yield Figure("record: times a bare write", times["record"] / times["bare"], 1.3)


def http(memory, runs, options):
    yield _door("HTTP", doors.over_http(memory, "http"), runs, options)


def mcp(memory, runs, options):
    yield _door("MCP", doors.over_mcp(memory, "mcp", options.pages), runs, options)


def _door(name, opening, runs, options):
    with opening as contenders:
        times = peers.race(contenders, runs, options.rounds)
    show(f"A whole job over {name}, in ms", times)
    ratio = times["door"] / (times["empty calls"] + times["library"])
    return Figure(f"A whole job over {name}: times empty calls plus the library", ratio, 1.2)


def writers(memory, runs, options):
    makers = {"bpos-graph": lambda address: doors.library(bpos.Memory(address), "writers")}
    makers |= {name: peers.PEERS[name] for name in options.peers}
    rates = peers.crowd(makers, memory.database.address, runs, WRITERS, options.rounds)
    show(f"{WRITERS} processes, in jobs a second", rates)
    lead = rates["bpos-graph"] / max(rates[name] for name in options.peers)
    yield Figure(f"{WRITERS} writers on one skillset: times the fastest peer's jobs", lead, 3, is_ceiling=False)


def command(memory, runs, options):
    store = doors.library(memory, "command")
    for run in runs[:20]:
        store(run)
    times = doors.start_up(memory.database.address, options.rounds)
    show("A whole process, in seconds", times)
    yield Figure("bpos --help: seconds", times["bpos --help"], 0.15)
    yield Figure("bpos jobs: seconds more than importing the driver", times["bpos jobs"] - times["import neo4j"], 0.3)


ROWS = {row.__name__: row for row in (job, record, http, mcp, writers, command)}


def show(title, values):
    print(f"\n{title}", *(f"  {name:20} {value:8.2f}" for name, value in values.items()), sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="tau-bench runs, as JSON Lines")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--peers", nargs="+", choices=peers.PEERS, default=list(peers.PEERS))
    parser.add_argument("--jobs", type=int, help="replay only the first so many runs")
    parser.add_argument("--rounds", type=int, default=5, help="timed rounds, after one to warm up")
    options = parser.parse_args()
    # The peers' first reads find an empty store, and their writers retry after deadlocks.
    logging.getLogger("neo4j").setLevel(logging.ERROR)
    runs = peers.read_runs(options.runs)[: options.jobs]
    print(f"{len(runs)} jobs, {sum(len(run.turns) for run in runs):,} turns")

    with scratch_server() as (address, home), bpos.Memory(address) as memory:
        options.pages = home / "pages"
        for name in (*ROWS, "http-direct", "mcp-direct"):
            write_layers(options.pages / name, layers=doors.STEPS, width=3)
        memory.sync(options.pages)
        figures = [figure for name in options.rows for figure in ROWS[name](memory, runs, options)]
    conclude(figures)


if __name__ == "__main__":
    main()
