"""What a job may still spend."""

import time
from collections.abc import Sequence

from bpos_graph.errors import BposError
from bpos_graph.memory.records import Turn

LONGEST_TURN = 600
GRACE = 30
"""A turn may overrun the budget by this many seconds, so that a slow answer isn't mistaken for an outage."""


class RouteFailed(BposError):
    """The route's own doing, such as a spent budget. It counts as a 0."""


class Budget:
    def __init__(self, dollars: float, minutes: float, earlier: Sequence[Turn] = ()) -> None:
        """What `earlier` turns cost and took is already spent. The time that a job lay killed is not."""
        self._dollars, self._minutes = dollars, minutes
        self._spent = sum(turn.cost or 0 for turn in earlier)
        self._ends = time.monotonic() + 60 * minutes - sum(turn.seconds or 0 for turn in earlier)

    def pay(self, turn: Turn) -> None:
        self._spent += turn.cost or 0

    def seconds_for_a_turn(self) -> float:
        left = self._ends - time.monotonic()
        if self._spent >= self._dollars:
            raise RouteFailed(f"it spent its budget of ${self._dollars:g}")
        if left <= 0:
            raise RouteFailed(f"it spent its budget of {self._minutes:g} minutes")
        return min(left + GRACE, LONGEST_TURN)
