"""Is everything still quick with a million turns in 100,000 simulated jobs?

python benchmarks/large.py [--home FOLDER] [--jobs N] [PART ...]

The store is filled through the bulk write. With --home it is kept there, and a later run only adds what is missing.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import cached_property
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import psutil
from filling import REPOS, SKILLSET, fill, sync, turn
from harness import Figure, conclude
from playwright.sync_api import sync_playwright

import bpos_graph as bpos
from bpos_graph.graph import embedded, queries
from bpos_graph.service import tokens

FIRST_CALL = f"""
import time
from bpos_graph import connect
began = time.perf_counter()
connect().start({SKILLSET!r}, "A new process's first job")
print(time.perf_counter() - began)
"""
TEXT = """
MATCH (n:Job|Turn|Text|Entry)
RETURN sum(reduce(total = 0, text IN [n.objective, n.reason, n.prompt, n.reply, n.reasoning, n.tool_calls, n.text] |
                  total + coalesce(size(text), 0)))
"""
CROWD = """
MATCH (stage:Stage {skillset: 'crowded', name: $stage}), (page:Page {skillset: 'crowded', name: stage.page})
FOREACH (_ IN range(1, 20000) | CREATE (stage)<-[:AT]-(:Step {position: 1})-[:MOUNTED]->(page))
"""


class Store:
    """An embedded server with that many jobs, and the times of the calls made to it."""

    def __init__(self, stack, jobs, home=None):
        self.home = home or Path(stack.enter_context(TemporaryDirectory(prefix="bpos-benchmark-")))
        address = embedded.up(self.home)
        stack.callback(embedded.down, self.home)
        self.login = os.environ | {"NEO4J_URI": address.uri, "NEO4J_PASSWORD": address.password}
        self.login |= {"NEO4J_USERNAME": address.username, "NEO4J_DATABASE": address.database}
        self.memory, self.times = stack.enter_context(bpos.Memory(address)), defaultdict(list)
        fill(self.memory, jobs)
        [(stored, turns)] = self.memory.database.run_text("RETURN COUNT { (:Job) }, COUNT { (:Turn) }")
        print(f"A store of {stored:,} jobs and {turns:,} turns", flush=True)
        self.jobs, self.rng = jobs, Random(stored)
        self.first, self.last = (self.memory.job(f"job-{number}").at for number in (0, jobs - 1))
        # New jobs come just after the last, so that the ledger stays in order when a kept store is filled further.
        self.dates = (self.last + timedelta(minutes=5, milliseconds=number) for number in count(stored))

    def ago(self, share):
        """A date that far back through its history."""
        return self.last - share * (self.last - self.first)

    def timed(self, name, call, *arguments, **options):
        began = time.perf_counter()
        result = call(*arguments, **options)
        self.times[name].append(time.perf_counter() - began)
        return result

    def job(self, as_, skillset=SKILLSET, **terms):
        context, at = {"repo": self.rng.choice(REPOS)}, terms.get("at")
        job = self.timed(f"{as_} start", self.memory.start, skillset, "Work", context=context, **terms)
        agent = job.agent(1)
        for _ in range(3):
            self.timed(f"{as_} record", job.record, agent, **turn(self.rng), at=at)
        self.timed(f"{as_} observe", job.observe, self.rng.random(), at=at)

    def first_call(self):
        printed = subprocess.check_output([sys.executable, "-c", FIRST_CALL], env=self.login)
        self.times["first call"].append(float(printed))

    def median(self, name):
        return statistics.median(self.times[name])

    @contextmanager
    def service(self):
        """Gives a link that signs in, and the process."""
        token = tokens.create(self.memory.database, "benchmark", "reviewer", replace=True)
        command = [Path(sys.executable).with_name("bpos"), "serve", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=self.login) as process:
            try:
                url = next(found[0] for line in process.stdout if (found := re.search(r"http://[\d.]+:\d+", line)))
                yield tokens.link(url, token), process
            finally:
                process.terminate()


def view(link, name, **parameters):
    return f"{link.partition('#')[0]}{name}?{urlencode(parameters)}"


def time_views(links, urls, rounds=3):
    """Milliseconds from asking the browser for a URL until the view is drawn. The first round only warms up."""
    times = defaultdict(list)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        browser, pages = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags), {}
        for link in links:
            page = pages[link.partition("#")[0]] = browser.new_page()
            page.add_init_script("""
                window.drawn = new Promise((done) => new MutationObserver(() => done(performance.now()))
                  .observe(document, {subtree: true, attributeFilter: ["data-ready"]}))""")
            page.goto(link)
            page.evaluate("drawn")
        for _ in range(1 + rounds):
            for name, url in urls.items():
                page = next(page for site, page in pages.items() if url.startswith(site))
                page.goto(url, wait_until="commit")
                times[name].append(page.evaluate("drawn"))
                page.wait_for_load_state("networkidle")
    return {name: statistics.median(each[1:]) for name, each in times.items()}


class Parts:
    """Each gives its figures."""

    def __init__(self, stack, large):
        self._stack, self._large = stack, large

    @cached_property
    def _small(self):
        return Store(self._stack, 1000)

    def calls(self):
        small, large = stores = self._small, self._large
        # The small server has just been filled, so at first Java has compiled more of it than of a kept large one.
        for as_ in ["warming"] * 300 + ["new"] * 200:
            for store in stores:
                store.job(as_, at=next(store.dates))
        for _ in range(40):
            for store in stores:
                store.job("old", at=store.ago(store.rng.random()))
        for _ in range(3):
            for store in stores:
                store.first_call()
        for name in "new start", "new record", "new observe", "old observe", "first call":
            print(f"{name}: {1000 * small.median(name):.2f} ms when small, {1000 * large.median(name):.2f} when large")
            yield Figure(f"Large against small: {name}", large.median(name) / small.median(name), 1.2)

    def history(self):
        large = self._large
        for n in range(5):
            large.timed("weights", large.memory.weights, SKILLSET, at=large.ago(0.01 + n / 5))
            last_month = round(large.jobs * large.rng.uniform(0.92, 0.96))
            large.timed("retract", large.memory.retract, f"job-{last_month}-outcome", by="reviewer-a")
        yield Figure("weights(at=…), the slowest of five dates, in s", max(large.times["weights"]), 1)
        yield Figure("Retracting last month's observation, the slowest of five, in s", max(large.times["retract"]), 1)

    def views(self):
        large, ours = self._large, {"skillset": SKILLSET}
        large.timed("history", large.memory.history, SKILLSET)
        print(f"The history of the weights took {large.median('history'):.1f} s")
        old = large.memory.job(f"job-{large.jobs // 3}")
        # One lacks the word, so that the search has to look at every match.
        for number, objective in enumerate(["Mend the cart"] * 4 + ["Mend a cart"]):
            large.memory.start(SKILLSET, objective, tags=["rare"], id=f"rare-{number}", at=large.last)
        with large.service() as (link, process), self._small.service() as (small, _):
            job = {"a job": view(link, "job", id=old.id)}
            urls = job | {
                "graph": view(link, "graph"),
                "graph in a context": view(link, "graph", **ours, context=f"repo={REPOS[0]}"),
                "graph at a date": view(link, "graph", **ours, at=old.at.isoformat()),
                "a link": view(link, "graph", **ours, source="start", target=old.route[0]),
                "a stage": view(link, "graph", **ours, stage=old.route[0]),
                "review": view(link, "review"),
                "jobs": view(link, "jobs"),
                "jobs, where none passes the filter": view(link, "jobs", **ours, status="abandoned"),
                "search for a word in most turns": view(link, "jobs", q="the"),
                "the same, where none passes the filter": view(link, "jobs", **ours, q="the", status="abandoned"),
                "the same, where five pass": view(link, "jobs", q="the", tag="rare"),
                "search for two words": view(link, "jobs", q="socket timeout"),
                "search for a word in one turn": view(link, "jobs", q=re.findall(r"\w+", old.turns[0].reply)[1]),
                "query": view(link, "query"),
            }
            drawn = time_views([link], urls)
            pair = time_views([link, small], job | {"small": view(small, "job", id=f"job-{large.jobs // 3 % 1000}")}, 7)
            megabytes = psutil.Process(process.pid).memory_info().rss / 1e6
        yield from (Figure(f"View, in ms: {name}", each, 300) for name, each in drawn.items())
        yield Figure("Large against small: a job's view", pair["a job"] / pair["small"], 1.2)
        yield Figure("The service's memory, in MB", megabytes, 250)

    def queries(self):
        for name in (query.name for query in queries.shipped()):
            for _ in range(2):
                self._large.timed(name, self._large.memory.query, name)
            yield Figure(f"Query, in s: {name}", min(self._large.times[name]), 1)

    def crowded(self):
        """Twin skillsets on the small server. Cypher gives one stage of one of them a million steps."""
        store, stage, twins = self._small, "implement@fast", ("crowded", "quiet")
        for name in twins:
            sync(store.memory, name)
        for _ in range(50):
            store.memory.database.run_text(CROWD, {"stage": stage})
        for _ in range(100):
            for name in twins:
                store.job(name, name, route=[stage])
        with store.service() as (link, _):
            drawn = time_views([link], {name: view(link, "graph", skillset=name) for name in twins}, 7)
        for call in "start", "record", "observe":
            ratio = store.median(f"crowded {call}") / store.median(f"quiet {call}")
            yield Figure(f"A stage with a million steps against one with few: {call}", ratio, 1.2)
        yield Figure("A stage with a million steps against one with few: graph", drawn["crowded"] / drawn["quiet"], 1.2)

    def verify(self):
        problems = self._large.timed("verify", self._large.memory.verify)
        print(f"verify took {self._large.median('verify'):.0f} s")
        yield Figure("Differences that verify finds", len(problems), 0)

    def memory(self):
        resident = psutil.Process(embedded.status(self._large.home).pid).memory_info().rss
        yield Figure("The server's memory, in GB", resident / 1e9, 2)

    def disk(self):
        """It comes last, since only a stopped server has written everything to its files."""
        [(text,)] = self._large.memory.database.run_text(TEXT)
        embedded.down(self._large.home)
        files = (file for file in (self._large.home / "neo4j" / "data").rglob("*") if file.is_file())
        sizes = defaultdict(int)
        for file in files:
            kinds = (kind for kind in ("transactions", "fulltext", "range", "strings") if kind in str(file))
            sizes[next(kinds, "the rest")] += file.stat().st_size
        print(f"MB: text {text / 1e6:,.0f};", "; ".join(f"{kind} {size / 1e6:,.0f}" for kind, size in sizes.items()))
        yield Figure("The store on disk, against the text in it", sum(sizes.values()) / text, 2.5)


def main():
    names = [name for name in vars(Parts) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(names)}; by default, all")
    parser.add_argument("--jobs", type=int, default=100_000)
    parser.add_argument("--home", type=Path)
    arguments, figures = parser.parse_args(), []
    if unknown := set(arguments.parts) - set(names):
        parser.error(f"there is no part {min(unknown)}. Choose among {', '.join(names)}.")
    with ExitStack() as stack:
        parts = Parts(stack, Store(stack, arguments.jobs, arguments.home))
        for name in sorted(arguments.parts or names, key=names.index):
            began = time.monotonic()
            figures += getattr(parts, name)()
            print(f"Measured {name} in {time.monotonic() - began:.0f} s", flush=True)
    conclude(figures)


if __name__ == "__main__":
    main()
