"""Time the gate hook as Claude Code calls it: a shell and a new process for each call."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import Figure, conclude

from bpos_graph.bridges.hooks_setup import GATE

RUNS, TARGET_MS = 11, 100
CALLS = [
    ("Edit", {"file_path": "README.md"}, 0),
    ("Bash", {"command": "pytest -q 2>&1 | tail -5"}, 0),
    ("Bash", {"command": "git add README.md && git commit -m Reword"}, 0),
    ("Bash", {"command": "git push --force"}, 2),
]


def timed(event, code, home):
    """Milliseconds on the clock, and of CPU."""
    start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"BPOS_HOME": home, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    ran = subprocess.run(["sh", "-c", GATE], input=event, text=True, capture_output=True, env=environment)
    if ran.returncode != code:
        sys.exit(f"The hook exited with {ran.returncode}: {ran.stderr}")
    return 1000 * (time.perf_counter() - start), 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)


def main():
    slowest = 0
    with TemporaryDirectory() as home:
        for tool, given, code in CALLS:
            event = json.dumps({"cwd": str(Path(__file__).parents[1]), "tool_name": tool, "tool_input": given})
            clock, cpu = map(median, zip(*(timed(event, code, home) for _ in range(RUNS)), strict=True))
            print(f"{clock:5.0f} ms ({cpu:.0f} of CPU)  {tool} {next(iter(given.values()))}")
            slowest = max(slowest, clock)
    conclude([Figure("The slowest call of the hook, in ms", slowest, TARGET_MS)])


if __name__ == "__main__":
    main()
