"""Fill a memory with two years of simulated coding jobs, through the bulk write.

Their text is cut at random from the source of Python's standard library, with a word that no other turn has.
"""

import shutil
import sysconfig
import time
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from bpos_graph.paths import SHIPPED

SKILLSET = "coding"
SPAN = timedelta(days=730)
TURNS, SLICE = 10, 5000
REPOS, REVIEWERS = ["shop", "billing", "site", "search", "mobile"], ["reviewer-a", "reviewer-b", "reviewer-c"]


@cache
def corpus():
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return " ".join(word for file in files for word in file.read_text("ascii", "ignore").split())


def text(rng, mean):
    start = rng.randrange(len(corpus()) - 2 * mean)
    return f"Case {rng.getrandbits(40):010x}: {corpus()[start : start + rng.randint(mean // 2, 3 * mean // 2)]}"


def turn(rng):
    """The arguments of `record`, with 1.4 kB of text on average. One prompt in fifty is long enough to be a Text."""
    return {
        "prompt": text(rng, 5000 if rng.random() < 0.02 else 650),
        "reply": text(rng, 500),
        "reasoning": text(rng, 400) if rng.random() < 0.3 else None,
        "input_tokens": rng.randrange(200, 9000),
        "output_tokens": rng.randrange(50, 900),
        "cost": rng.random() / 50,
        "seconds": 20 * rng.random(),
    }


def sync(memory, name=SKILLSET, is_edited=False, at=None):
    with TemporaryDirectory() as temporary:
        folder = shutil.copytree(SHIPPED / "pages" / "coding", Path(temporary, name))
        with (folder / "plan.md").open("a") as page:
            page.write("\nName the test that will show it.\n" * is_edited)
        memory.sync(folder, at=at)


def draft(memory, links, number, at):
    rng, route, id = Random(number), [], f"job-{number}"
    while (stage := rng.choice([to for source, to in links if source == (route[-1] if route else "start")])) != "end":
        route.append(stage)
    job = memory.draft(SKILLSET, text(rng, 120), route=route, context={"repo": rng.choice(REPOS)}, id=id, at=at)
    steps = sorted([*range(1, len(route) + 1), *(rng.randint(1, len(route)) for _ in range(TURNS - len(route)))])
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        calls = [{"name": "search", "input": {"for": text(rng, 20)}}] if step == following else None
        job.add(step, **turn(rng), tool_calls=calls, outcome="asked" if calls else "answered", at=at)
    is_good = rng.random() < 0.9 * 0.88 ** sum(stage.endswith("@fast") for stage in route)
    if not is_good and rng.random() < 0.1:
        job.fail(text(rng, 60), id=f"{id}-outcome", at=at)
        return job
    is_liked = is_good or rng.random() < 0.2
    graders = [rng.choice([0.8, 1.0] if is_liked else [0.2, 0.4]) for _ in range(2)]
    gate = {"gate": "commit", "commit": f"{rng.getrandbits(160):040x}"}
    gate = gate if is_liked else {"gate": "person", "gate_reason": "its tests failed"}
    tests = "passed" if is_liked else "failed"
    job.observe(sum(graders) / 2, tests=tests, graders=graders, **gate, id=f"{id}-outcome", at=at)
    if rng.random() < (0.1 if is_good else 0.95):
        (job.approve if is_good else job.refuse)(rng.choice(REVIEWERS), text(rng, 60), at=at + timedelta(minutes=5))
    return job


def fill(memory, jobs):
    """Add those that are missing. A page is edited halfway."""
    [found] = memory.query("MATCH (job:Job) WHERE job.id STARTS WITH 'job-' RETURN count(*) AS jobs, min(job.at) AS at")
    if found["jobs"] >= jobs:
        return
    origin, size = found["at"] or datetime.now(UTC) - SPAN - timedelta(hours=1), min(SLICE, (jobs + 1) // 2)
    for first in range(max(found["jobs"] - 1, 0) // size * size, jobs, size):
        sync(memory, is_edited=first >= jobs / 2, at=origin + SPAN * first / jobs)
        links, numbers, began = memory.skillset(SKILLSET).links, range(first, min(first + size, jobs)), time.monotonic()
        written = memory.write(draft(memory, links, number, origin + SPAN * number / jobs) for number in numbers)
        print(f"{numbers.stop:,} jobs, at {written.turns / (time.monotonic() - began):,.0f} turns a second", flush=True)
