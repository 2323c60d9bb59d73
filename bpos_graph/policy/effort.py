"""Bound the work of checking one command, since a few loops, braces or variables can stand for any amount."""

import time

from bpos_graph.errors import AgentError

MAX_STEPS = 100_000
CHARACTERS_A_STEP = 200
MAX_SECONDS = 20


class Effort:
    def __init__(self) -> None:
        self._steps = 0.0
        # Steps don't tell how long git and the disk take.
        self._deadline = time.monotonic() + MAX_SECONDS

    def spend(self, characters: int = 0) -> None:
        """A step, and more for the text that it is about to handle."""
        self._steps += 1 + characters / CHARACTERS_A_STEP
        if self._steps > MAX_STEPS:
            raise AgentError(f"The command expands past the limit of {MAX_STEPS:,} steps to check. Split it.")
        if time.monotonic() > self._deadline:
            raise AgentError(f"The command takes more than the limit of {MAX_SECONDS} seconds to check. Split it.")
