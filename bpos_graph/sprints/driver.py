"""Work a sprint's jobs side by side, until nothing is left that can be done without waiting."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from bpos_graph.errors import BposError
from bpos_graph.memory.records import Turn
from bpos_graph.runner import events
from bpos_graph.runner.workspace import Workspace
from bpos_graph.sprints import delivery, landing, orders
from bpos_graph.sprints.board import LEFT_OUT, Board, Card
from bpos_graph.sprints.sprint import UNFINISHED, Sprint, Status
from bpos_graph.sprints.stacking import Conflict
from bpos_graph.wording import dollars

POLL = 0.5
"""Seconds between looks for a person's verdict, while jobs run."""

Watch = Callable[[Sprint, Board, dict[str, events.Event]], None]
"""It gets the latest news of each running job, by name."""


class Stopped(Exception):
    """Raised in a job between its turns. It can be resumed, and has taught nothing."""


@dataclass
class Driver:
    sprint: Sprint
    worker: orders.Worker
    watch: Watch
    on_end: Callable[[], None] = lambda: None
    """Called before the sprint is saved as ended, so that a kill can't skip it."""
    _running: dict[str, Future[None]] = field(default_factory=dict)
    _stalled: dict[str, BposError] = field(default_factory=dict)
    _news: dict[str, events.Event] = field(default_factory=dict)
    _judging: set[str] = field(default_factory=set)
    _left_out: set[str] = field(default_factory=set)
    _stop: threading.Event = field(default_factory=threading.Event)

    def drive(self) -> None:
        """On an interrupt, the turns in flight are paid for, so they are kept before it is passed on."""
        sprint, logged = self.sprint, len(self.sprint.events)
        with ThreadPoolExecutor(sprint.options.parallel, "bpos-job") as pool:
            try:
                self._sweep()
                status, reason = self._work(pool)
            except BaseException as error:
                self._stop.set()
                with suppress(BposError):  # It may be the database that is out.
                    sprint.save("stopped", str(error) or "it was interrupted")
                raise
        if status not in UNFINISHED:
            self.on_end()
        if (status, sprint.memory.mask(reason), logged) != (sprint.status, sprint.reason, len(sprint.events)):
            sprint.save(status, reason)
        self.watch(sprint, Board.of(sprint), {})

    def _sweep(self) -> None:
        """A job that was killed just as it ended is never resumed, so it can't remove its own worktree."""
        if self.sprint.status in ("running", "stopped") and not self.sprint.options.temporal:
            for job in self.sprint.jobs().values():
                if job.status != "running":
                    Workspace(self.sprint.repo, job.id, self.sprint.base or "").close()

    def _work(self, pool: ThreadPoolExecutor) -> tuple[Status, str | None]:
        linked = 0
        while True:
            self._collect()
            board, logged = Board.of(self.sprint), len(self.sprint.events)
            self._left_out = {card.name for card in board.those(*LEFT_OUT)}
            try:
                for card in board.those("stuck"):
                    orders.hear_back(self.sprint, card)
                for card in board.those("running", "ready"):
                    if self._has_room_for(board, card):
                        self._launch(pool, board, card)
                if self._running and (self.sprint.status != "running" or board.attempts != linked):
                    self.sprint.save("running")
                    linked = board.attempts
                self.watch(self.sprint, board, dict(self._news))
                if self._running:
                    wait(self._running.values(), POLL, FIRST_COMPLETED)
                elif (ending := self._conclude(board)) and len(self.sprint.events) == logged:
                    return ending
            except Conflict as conflict:
                orders.send_back(self.sprint, conflict.card, str(conflict), conflict.after)

    def _has_room_for(self, board: Board, card: Card) -> bool:
        is_taken = card.name in self._running or card.name in self._stalled
        is_free = card.job is not None and card.job.status != "running"  # It only has to be committed.
        is_affordable = is_free or board.spent < self.sprint.budget
        return not is_taken and is_affordable and len(self._running) < self.sprint.options.parallel

    def _launch(self, pool: ThreadPoolExecutor, board: Board, card: Card) -> None:
        if card.job is None:
            orders.place(self.sprint, board, card)
        order = orders.Order.of(self.sprint.log("job", name=card.name)[-1])
        self._running[card.name] = pool.submit(self.worker, self.sprint, order, partial(self._hear, card.name))

    def _hear(self, name: str, news: events.Event) -> None:
        """In the job's own thread. Finished work is always judged, so the budget stops only a stage's next turn."""
        # Another machine's latest turn is reported again and again, while the next is being paid for.
        may_be_done = _may_be_done(news) and news != self._news.get(name)
        self._news[name] = news
        if isinstance(news, events.Judging) or (isinstance(news, Turn) and news.role.startswith("grader")):
            self._judging.add(name)
        if self._stop.is_set() or name in self._left_out:
            raise Stopped
        if name not in self._judging and not may_be_done and self.sprint.spent() >= self.sprint.budget:
            raise Stopped

    def _collect(self) -> None:
        """One job's outage or faulty setup doesn't stop the others."""
        for name in [name for name, future in self._running.items() if future.done()]:
            self._news.pop(name, None)
            self._judging.discard(name)
            try:
                self._running.pop(name).result()
            except Stopped:
                pass
            except BposError as error:
                # The runner's own advice is to resume the job alone.
                self._stalled[name] = error.__cause__ if type(error.__cause__) is type(error) else error

    def _conclude(self, board: Board) -> tuple[Status, str | None] | None:
        """With no job running. It counts only if nothing is added to the log meanwhile."""
        causes: dict[str, list[str]] = {}
        for name, error in self._stalled.items():
            if board.cards[name].state == "running":
                causes.setdefault(str(error), []).append(name)
        if causes:
            return "stopped", " ".join(f"it can't run {', '.join(names)}: {why}" for why, names in causes.items())
        if board.those("ready", "running"):
            spent = f"it has spent {dollars(board.spent)} of its {dollars(self.sprint.budget)}"
            return "stopped", f"{spent}. To go on, start it again with a higher --budget."
        if held := board.those("held", "stuck"):
            return "waiting", f"a person has to decide on {', '.join(card.name for card in held)}"
        if board.those("approved"):
            self.sprint.save("running")
            landing.land(self.sprint, board)
            return None
        landing.move_branch(self.sprint)
        if undelivered := delivery.advance(self.sprint, board):
            return undelivered
        lost = board.those(*LEFT_OUT)
        return ("partial", f"it left out {', '.join(card.name for card in lost)}") if lost else ("finished", None)


def _may_be_done(news: events.Event) -> bool:
    """After an answer, or a check that passes, a job may need no further turn."""
    if isinstance(news, events.Checked):
        return news.ran.code == 0
    return isinstance(news, Turn) and news.outcome == "answered"
