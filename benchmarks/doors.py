"""The other ways in: a whole job over HTTP and over MCP, and how long the command takes to start.

Each server is a process of its own. Run as a script, this is the MCP server, with one more tool that does nothing.
"""

import http.client
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import bpos_graph as bpos
from bpos_graph.service import tokens

BPOS = Path(sys.executable).with_name("bpos")
OBJECTIVE, CONTEXT, STEPS = "Help the customer", {"domain": "airline"}, 4


def spread(turns, position):
    """A step's share of a job's turns, of which the last is its answer."""
    mine = turns[(position - 1) * len(turns) // STEPS : position * len(turns) // STEPS]
    return [turn | {"outcome": "answered" if turn is mine[-1] else "asked"} for turn in mine]


def library(memory, skillset):
    """A whole job: choose its route, spread its turns over the route's agents, and learn from its reward."""

    def store(run):
        job = memory.start(skillset, OBJECTIVE, context=CONTEXT)
        for agent in job.agents:
            for turn in spread(run.turns, agent.position):
                job.record(agent, **turn)
        job.observe(score=run.reward)

    return store


def environment(address):
    login = {"NEO4J_URI": address.uri, "NEO4J_USERNAME": address.username, "NEO4J_PASSWORD": address.password}
    return os.environ | login | {"NEO4J_DATABASE": address.database or ""}


@contextmanager
def _service(memory):
    """Gives a function that makes one call to `bpos serve`, on a connection that stays open."""
    token = tokens.create(memory.database, "benchmark", "runner", replace=True)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    command, env = [BPOS, "serve", "--port", "0"], environment(memory.database.address)
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            host = server.stdout.readline().split("//")[1].split(". ")[0]
            with closing(http.client.HTTPConnection(host)) as connection:

                def call(path, body=None):
                    connection.request("POST" if body else "GET", f"/api{path}", body and json.dumps(body), headers)
                    response = connection.getresponse()
                    reply = json.load(response)
                    if response.status != 200:
                        raise RuntimeError(f"{path}: {reply}")
                    return reply

                yield call
        finally:
            server.terminate()


@contextmanager
def over_http(memory, skillset):
    """Contenders: a job, the same job through the library, and as many calls that only say whose the token is."""
    with _service(memory) as call:

        def store(run):
            job = "/jobs/" + call("/jobs", {"skillset": skillset, "objective": OBJECTIVE, "context": CONTEXT})["id"]
            for position in range(1, STEPS + 1):
                call(f"{job}/agents/next")
                for turn in spread(run.turns, position):
                    call(f"{job}/turns", turn | {"position": position})
            call(f"{job}/observe", {"score": run.reward})

        def empty(path):
            return lambda run: [call(path) for _ in range(2 + STEPS + len(run.turns))]

        # Each process learns from a skillset of its own, so that neither has to catch up with the other.
        direct = library(memory, f"{skillset}-direct")
        yield {"door": store, "library": direct, "empty calls": empty("/me"), "with no token": empty("/health")}


@contextmanager
def over_mcp(memory, skillset, pages):
    """The same, on stdin and stdout. An agent reports one answer a stage, and with no working copy its job is held."""
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    def answer(run, position):
        return "\n".join(turn["reply"] for turn in spread(run.turns, position)).strip() or "Done."

    def direct(run):
        job = memory.start(f"{skillset}-direct", OBJECTIVE, context=CONTEXT)
        for agent in job.agents:
            job.record(agent, answer(run, agent.position), model="gpt-4o")
        job.hold("nothing has checked it")

    env = environment(memory.database.address)
    server = StdioServerParameters(command=sys.executable, args=[__file__, str(pages)], env=env)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            if result.is_error:
                raise RuntimeError(f"{tool}: {result.content}")
            return result.structured_content

        def store(run):
            job = call("start_job", skillset=skillset, objective=OBJECTIVE, model="gpt-4o", context=CONTEXT)["job"]
            for position in range(1, STEPS + 1):
                call("report_turn", job=job, position=position, answer=answer(run, position))
            call("report_result", job=job)

        yield {"door": store, "library": direct, "empty calls": lambda _: [call("nothing") for _ in range(2 + STEPS)]}


def start_up(address, rounds):
    """The median seconds of each whole process, taking turns."""
    commands = {
        "bpos --help": [BPOS, "--help"],
        "bpos jobs": [BPOS, "jobs"],
        "import neo4j": [sys.executable, "-c", "import neo4j"],
    }
    times = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            began = time.perf_counter()
            subprocess.run(command, env=environment(address), stdout=subprocess.DEVNULL, check=True)
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(each) for name, each in times.items()}


if __name__ == "__main__":
    from typing import Any

    from bpos_graph.bridges.mcp.server import create_server

    def nothing() -> dict[str, Any]:
        return {}

    with bpos.connect() as memory:
        memory.sync(sys.argv[1])  # As `bpos mcp` does.
        server = create_server(lambda: memory)
        server.offer(nothing)
        server.run()
