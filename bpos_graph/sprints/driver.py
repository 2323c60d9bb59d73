"""Work a sprint's jobs side by side, until nothing is left that can be done without waiting."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial

from bpos_graph.errors import BposError
from bpos_graph.memory.records import Turn
from bpos_graph.runner import events
from bpos_graph.sprints import delivery, landing, orders
from bpos_graph.sprints.board import LEFT_OUT, Board, Card
from bpos_graph.sprints.sprint import Sprint, Status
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
    _running: dict[str, Future[object]] = field(default_factory=dict)
    _stalled: dict[str, BposError] = field(default_factory=dict)
    _news: dict[str, events.Event] = field(default_factory=dict)
    _stop: threading.Event = field(default_factory=threading.Event)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _spent: float = 0

    def drive(self) -> None:
        """On an interrupt, the turns in flight are paid for, so they are kept before it is passed on."""
        try:
            with ThreadPoolExecutor(self.sprint.options.parallel, "bpos-job") as pool:
                try:
                    ending = self._work(pool)
                finally:
                    self._stop.set()
        except (KeyboardInterrupt, BposError) as error:
            self.sprint.save("stopped", str(error) or "it was interrupted")
            raise
        self.sprint.save(*ending)
        self.watch(self.sprint, Board.of(self.sprint), {})

    def _work(self, pool: ThreadPoolExecutor) -> tuple[Status, str | None]:
        linked = 0
        while True:
            self._collect()
            board, logged = Board.of(self.sprint), len(self.sprint.events)
            self._pay(at_least=board.spent)
            try:
                for card in board.those("stuck"):
                    orders.hear_back(self.sprint, card)
                for card in board.those("running", "ready"):
                    if self._has_room_for(card):
                        self._launch(pool, board, card)
                ending = None if self._running else self._conclude(board)
            except Conflict as conflict:
                orders.send_back(self.sprint, conflict.card, str(conflict), conflict.after)
                continue
            if ending and len(self.sprint.events) == logged:
                return ending
            if self._running and (self.sprint.status != "running" or board.attempts != linked):
                self.sprint.save("running")
                linked = board.attempts
            self.watch(self.sprint, board, dict(self._news))
            wait(self._running.values(), POLL, FIRST_COMPLETED)

    def _has_room_for(self, card: Card) -> bool:
        is_taken = card.name in self._running or card.name in self._stalled
        is_free = card.job is not None and card.job.status != "running"  # It only has to be committed.
        return (
            not is_taken and len(self._running) < self.sprint.options.parallel and (is_free or not self._stop.is_set())
        )

    def _launch(self, pool: ThreadPoolExecutor, board: Board, card: Card) -> None:
        if card.state == "ready":
            orders.place(self.sprint, board, card)
        order = orders.Order.of(self.sprint.log("job", name=card.name)[-1])
        self._running[card.name] = pool.submit(self.worker, self.sprint, order, partial(self._hear, card.name))

    def _hear(self, name: str, news: events.Event) -> None:
        """In the job's own thread."""
        self._news[name] = news
        if isinstance(news, Turn):
            self._pay(more=news.cost or 0)
        if self._stop.is_set():
            raise Stopped

    def _pay(self, at_least: float = 0, more: float = 0) -> None:
        with self._lock:
            self._spent = max(self._spent + more, at_least)
            if self._spent >= self.sprint.budget:
                self._stop.set()

    def _collect(self) -> None:
        """One job's outage or faulty setup doesn't stop the others."""
        for name in [name for name, future in self._running.items() if future.done()]:
            self._news.pop(name, None)
            try:
                self._running.pop(name).result()
            except Stopped:
                pass
            except BposError as error:
                self._stalled[name] = error

    def _conclude(self, board: Board) -> tuple[Status, str | None] | None:
        """With no job running. It counts only if nothing is added to the log meanwhile."""
        if self._stalled:
            return "stopped", " ".join(f"{name}: {error}" for name, error in self._stalled.items())
        if board.those("ready", "running"):
            spent = f"it has spent {dollars(board.spent)} of its {dollars(self.sprint.budget)}"
            return "stopped", f"{spent}. To go on, start it again with a higher --budget."
        if held := board.those("held", "stuck"):
            return "waiting", f"a person has to decide on {', '.join(card.name for card in held)}"
        if board.those("approved"):
            landing.land(self.sprint, board)
            return None
        landing.move_branch(self.sprint)
        if undelivered := delivery.advance(self.sprint, board):
            return undelivered
        lost = board.those(*LEFT_OUT)
        return ("partial", f"it left out {', '.join(card.name for card in lost)}") if lost else ("finished", None)
