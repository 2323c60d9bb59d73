"""A skillset's weights over time, read from the ledger once and then kept up with it."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

from bpos_graph.errors import InputError, NotFoundError, SetupError
from bpos_graph.graph.database import Database
from bpos_graph.learning import Change, Floats, Flow
from bpos_graph.memory.arguments import EPOCH
from bpos_graph.memory.learner import Changed, days
from bpos_graph.memory.standing import MICROS_A_DAY
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.wording import suggest

if TYPE_CHECKING:
    import pandas

BLOCK = 512
"""The ledger only grows, so the flow of each whole block of revisions is saved once, and never changes."""
MAX_POINTS = 10_000


@dataclass(frozen=True)
class Edit:
    """A page that was changed, or added, after its skillset was first synced."""

    page: str
    version: str
    at: datetime


@dataclass(frozen=True, eq=False)
class History:
    """Each array has a row for each date, and a column for each link."""

    dates: list[datetime] = field(repr=False)
    links: list[tuple[str, str]]
    weights: Floats = field(repr=False)
    jobs: Floats = field(repr=False)
    """How many got their outcome since the date before. The first row counts all that came earlier."""
    refusals: Floats = field(repr=False)
    edits: list[Edit]

    def to_frame(self) -> "pandas.DataFrame":
        """The weights, indexed by date, with a column such as `start → plan` for each link."""
        try:
            import pandas
        except ModuleNotFoundError:
            raise SetupError("A DataFrame needs pandas. Install it, or bpos-graph's `notebooks` extra.") from None
        links = pandas.Index([" → ".join(link) for link in self.links], name="link")
        return pandas.DataFrame(self.weights, pandas.DatetimeIndex(self.dates, name="at"), links)


class Flows:
    """One process's copy of a skillset's flow."""

    def __init__(self, database: Database, skillset: str) -> None:
        self._database, self._skillset, self._lock = database, skillset, threading.Lock()
        self._revision, self._blocks, self._all = 0, Flow.of([]), Flow.of([])

    def up_to(self, revision: int) -> Flow:
        with self._lock:
            if blocks := range(self._revision // BLOCK, revision // BLOCK):
                saved = dict(map(tuple, self._database.run("flows", skillset=self._skillset, first=blocks.start)))
                self._blocks = Flow.join([self._blocks, *(self._block(block, saved.get(block)) for block in blocks)])
                self._revision, self._all = blocks.stop * BLOCK, self._blocks
            if revision > self._revision:
                self._revision, self._all = revision, Flow.join([self._all, self._read(self._revision, revision)])
            return self._all

    def without(self, reviewer: str, revision: int) -> Flow:
        """As if this reviewer had never given a verdict."""
        jobs = self._changed(0, revision)
        reviewers = {entry["by"] for job in jobs for entry in job.entries if entry["kind"] == "verdict"}
        if reviewer not in reviewers:
            raise NotFoundError(
                f"{reviewer!r} has given no verdict in {self._skillset}. {suggest(reviewer, reviewers)}"
            )
        ignored = "verdict", reviewer
        kept = (job._replace(entries=[e for e in job.entries if (e["kind"], e["by"]) != ignored]) for job in jobs)
        return Flow.of(_changes(kept, 0))

    def _block(self, block: int, saved: bytes | None) -> Flow:
        with suppress(ValueError, TypeError):  # It only saves time, so the ledger makes up for one that is damaged.
            if saved:
                return Flow.load(saved)
        flow = self._read(block * BLOCK, (block + 1) * BLOCK)
        self._database.run("save_flow", skillset=self._skillset, block=block, saved=flow.dump())
        return flow

    def _read(self, since: int, until: int) -> Flow:
        return Flow.of(_changes(self._changed(since, until), since))

    def _changed(self, since: int, until: int) -> list[Changed]:
        rows = self._database.run("changes", skillset=self._skillset, since=since, until=until, at=None)
        return [Changed(*row) for row in rows]


def _changes(jobs: Iterable[Changed], since: int) -> Iterator[Change]:
    """Each job's timeline, less the one that its entries up to a revision gave."""
    for job in jobs:
        earlier = job._replace(entries=[entry for entry in job.entries if entry["revision"] <= since])
        yield from _timeline(job)
        yield from (change._replace(sign=-change.sign) for change in _timeline(earlier))


def _timeline(job: Changed) -> Iterator[Change]:
    before = None
    for date in sorted({entry["micros"] for entry in job.entries if entry["kind"] != "retraction"}):
        known = [entry for entry in job.entries if entry["micros"] <= date or entry["kind"] == "retraction"]
        after = job._replace(entries=known).trail()
        if after != before:
            yield from (Change(date / MICROS_A_DAY, trail, sign) for trail, sign in ((before, -1), (after, 1)) if trail)
        before = after


def dates(flow: Flow, since: datetime | None, until: datetime | None, points: int) -> list[datetime]:
    """Evenly spaced. By default they run from just before the first observation until now."""
    now, tick = datetime.now(UTC), timedelta(milliseconds=1)
    first, last = [EPOCH + timedelta(days=day) for day in flow.span] if flow.span else (now - timedelta(days=1), now)
    until = until or max(now, last + tick)
    since = since or min(first, until) - tick
    if since > until:
        raise InputError(f"since ({since:%Y-%m-%d %H:%M}) is after until ({until:%Y-%m-%d %H:%M}). Swap them.")
    if not 2 <= points <= MAX_POINTS:
        raise InputError(f"points should be from 2 to {MAX_POINTS:,}, not {points}.")
    return [since + (until - since) * (point / (points - 1)) for point in range(points - 1)] + [until]


def history(
    database: Database, flow: Flow, skillset: Skillset, when: list[datetime], half_life: float, context: tuple[str, ...]
) -> History:
    series = flow.series(skillset.links, skillset.renamed, np.array([days(at) for at in when]), half_life, context)
    pages = database.run("page_versions", skillset=skillset.name, names=None)
    edits = [
        Edit(page["name"], page["version"], page["at"].to_native()) for page in pages if page["at"] > pages[0]["at"]
    ]
    return History(when, skillset.links, *series, [edit for edit in edits if edit.at <= when[-1]])
