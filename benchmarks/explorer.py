"""Time each of the explorer's views in Chromium, and each shipped query, on 100,000 simulated jobs with their turns.

python benchmarks/explorer.py

The demo's 300 simulated jobs go through the library. Cypher copies them to make the rest, under new ids and dates.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import psutil
from harness import Figure, conclude, scratch_server
from playwright.sync_api import sync_playwright

import bpos_graph as bpos
from bpos_graph.graph import queries

SKILLSET, ORIGINALS = "coding-simulated", 300
# Each copy has two days to itself, and the originals, which are the oldest, are squeezed into theirs.
SQUEEZE = """
MATCH (dated:Job|Turn|Entry)
WITH collect(dated) AS nodes, min(dated.at) AS first
UNWIND nodes AS dated
SET dated.at = datetime() - duration({days: 2 * $copies}) + duration.inSeconds(first, dated.at) / 18
"""
COPY = """
MATCH (original:Job) WHERE original.id IN $ids
WITH original, '-' + $copy AS suffix, duration({days: 2 * $copy}) AS later, $copy * $entries AS revisions
CREATE (job:Job)
SET job = original {.*, id: original.id + suffix, at: original.at + later, revision: original.revision + revisions}
WITH *
CALL (*) {
  MATCH (original)<-[:OF]-(said)
  CREATE (job)<-[:OF]-(entry:$(labels(said)))
  SET entry = said {
    .*, id: said.id + suffix, retracts: said.retracts + suffix, at: said.at + later, revision: said.revision + revisions
  }
}
MATCH (original)-[:TOOK]->(step)-[:AT]->(stage), (step)-[:MOUNTED]->(page)
CREATE (job)-[:TOOK]->(copy:Step {position: step.position})-[:AT]->(stage), (copy)-[:MOUNTED]->(page)
WITH *
MATCH (step)-[:SAID]->(said)
CREATE (copy)-[:SAID]->(turn:Turn)
SET turn = said {.*, id: said.id + suffix, at: said.at + later}
WITH *
MATCH (said)-[:HEARD]->(text)
CREATE (turn)-[:HEARD]->(text)
"""
CLOSE = """
MATCH (entry:Entry) WITH count(entry) AS revision, max(entry.at) AS latest
MATCH (skillset:Skillset) SET skillset.revision = revision, skillset.latest_at = latest
WITH * MATCH (checkpoint:Checkpoint) DELETE checkpoint
"""


def fill(memory, jobs):
    subprocess.run([sys.executable, Path(__file__).parents[1] / "demo" / "simulate.py"], check=True)
    run, copies = memory.database.run_text, round(jobs / ORIGINALS)
    [(ids, entries)] = run("MATCH (job:Job) RETURN collect(job.id), sum(job.entries)")
    run(SQUEEZE, {"copies": copies})
    for copy in range(1, copies):
        run(COPY, {"ids": ids, "copy": copy, "entries": entries})
    run(CLOSE)


@contextmanager
def service():
    """Gives the first start's link, and the process."""
    command = [Path(sys.executable).with_name("bpos"), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"\S+#token=\S+", line))), process
        finally:
            process.terminate()


def views(memory):
    old = memory.jobs(SKILLSET, verdict="refused", limit=2000)[-1]
    faded = min(memory.weights(SKILLSET), key=lambda link: link.weight)
    ours = {"skillset": SKILLSET}
    return {
        "graph": ("graph", {}),
        "graph in a context": ("graph", ours | {"context": next(iter(memory.contexts(SKILLSET)))}),
        "graph at a date": ("graph", ours | {"at": old.at.isoformat()}),
        "a link": ("graph", ours | {"source": faded.source, "target": faded.target}),
        "a stage": ("graph", ours | {"stage": old.route[0]}),
        "review": ("review", {}),
        "jobs": ("jobs", {}),
        "jobs, where none passes the filter": ("jobs", ours | {"status": "abandoned"}),
        "search for a word in most turns": ("jobs", {"q": "the"}),
        "search for a rare word": ("jobs", {"q": "export another"}),
        "a job": ("job", {"id": old.id}),
        "query": ("query", {}),
    }


def time_views(link, views, rounds):
    """Milliseconds from asking the browser for a URL until the view is drawn. The first round only warms up."""
    times = {name: [] for name in views}
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.add_init_script("""
            window.drawn = new Promise((done) => new MutationObserver(() => done(performance.now()))
              .observe(document, {subtree: true, attributeFilter: ["data-ready"]}))""")
        page.goto(link)
        page.evaluate("drawn")
        for _ in range(1 + rounds):
            for name, (view, parameters) in views.items():
                page.goto(f"{link.partition('#')[0]}{view}?{urlencode(parameters)}", wait_until="commit")
                times[name].append(page.evaluate("drawn"))
                page.wait_for_load_state("networkidle")
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def time_query(memory, name):
    began = time.perf_counter()
    memory.query(name)
    return time.perf_counter() - began


def measure(memory, rounds):
    memory.history(SKILLSET)
    with service() as (link, process):
        drawn = time_views(link, views(memory), rounds)
        megabytes = psutil.Process(process.pid).memory_info().rss / 1e6
    answered = {query.name: min(time_query(memory, query.name) for _ in range(2)) for query in queries.shipped()}
    [size] = memory.query("RETURN COUNT { (:Job) } AS jobs, COUNT { (:Turn) } AS turns")
    print(f"{size['jobs']:,} jobs, {size['turns']:,} turns")
    return [
        *(Figure(f"View, in ms: {name}", each, 300) for name, each in drawn.items()),
        *(Figure(f"Query, in s: {name}", each, 1) for name, each in answered.items()),
        Figure("The service's memory, in MB", megabytes, 250),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    with scratch_server() as (address, _), bpos.Memory(address) as memory:
        fill(memory, arguments.jobs)
        figures = measure(memory, arguments.rounds)
    conclude(figures)


if __name__ == "__main__":
    main()
