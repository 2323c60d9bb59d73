"""`bpos-hook`, which Claude Code calls. It runs before each tool call, so it imports only what that call needs."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import Any

from bpos_graph.errors import BposError, InputError

BLOCK = 2
"""Claude Code lets the call run after any other exit code, and after a timeout."""
MOST_SECONDS = 20
MAX_BYTES = 32_000_000
LAG_SECONDS = 3


def main() -> int:
    if sys.argv[1:] == ["gate"]:
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(MOST_SECONDS)
        return gate(sys.stdin.buffer.read(MAX_BYTES + 1))
    if sys.argv[1:] == ["capture"]:
        return capture(sys.stdin.buffer.read(MAX_BYTES + 1))
    print("Usage: bpos-hook gate|capture, with a hook's JSON on stdin. See `bpos init --claude-code`.", file=sys.stderr)
    return BLOCK


def gate(stdin: bytes) -> int:
    """Check one tool call. Silence leaves it to Claude Code's own permissions."""
    root, action = Path(os.environ.get("CLAUDE_PROJECT_DIR", ".")), ""
    try:
        from bpos_graph.policy.files import check_write
        from bpos_graph.policy.rules import Policy, root_of

        event = _event(stdin)
        tool, folder = _text(event, "tool_name"), Path(_text(event, "cwd"))
        root = root_of(Path(os.environ.get("CLAUDE_PROJECT_DIR") or folder))
        if tool == "Bash":
            from bpos_graph.policy.commands import check_command

            action = _text(event.get("tool_input"), "command")
            check_command(Policy.read(root), action, folder)
        elif tool in ("Write", "Edit", "MultiEdit", "NotebookEdit"):
            path = _text(event.get("tool_input"), "notebook_path" if tool == "NotebookEdit" else "file_path")
            action = f"{tool} {path}"
            check_write(Policy.read(root), folder / Path(path).expanduser())
    except Exception as error:
        from bpos_graph.policy.blocks import record

        reason = str(error) if isinstance(error, BposError) else f"The call can't be checked: {error!r}."
        print(record(root, "claude-code", action, reason), file=sys.stderr)
        return BLOCK
    return 0


def capture(stdin: bytes) -> int:
    """Import the transcript in a process that outlives the hook, once Claude Code has had time to finish the file."""
    import subprocess

    from bpos_graph.policy.blocks import log

    with open(log("capture.log"), "w") as output:  # noqa: PTH123
        try:
            transcript = Path(_text(_event(stdin), "transcript_path")).expanduser().absolute()
        except ValueError as error:
            for file in (output, sys.stderr):
                print(f"No transcript was captured: {error}", file=file)
            return 1
        script = f'sleep {LAG_SECONDS}; echo "$(date) $1"; "$0" import runs "$1" || echo "Failed with exit code $?."'
        subprocess.Popen(
            ["sh", "-c", script, "bpos", str(transcript)],
            cwd=os.environ.get("CLAUDE_PROJECT_DIR") or None,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    return 0


def _event(stdin: bytes) -> Any:
    if len(stdin) > MAX_BYTES:
        raise InputError(f"The hook's input is larger than the limit of {MAX_BYTES:,} bytes. Do it in parts.")
    return json.loads(stdin)


def _text(event: Any, key: str) -> str:
    if isinstance(event, dict) and isinstance(value := event.get(key), str):
        return value
    raise InputError(f"The hook's input has no text under {key!r}.")


def _give_up(*_: object) -> None:
    raise InputError(f"The check took more than {MOST_SECONDS} seconds.")
