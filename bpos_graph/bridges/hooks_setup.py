"""Add bpos to a repo's Claude Code settings, leaving the rest of them as they are."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bpos_graph.errors import InputError

# These are committed, so they hold no path of one machine. Any failure of the gate has to become exit code 2.
GATE = (
    "command -v bpos-hook >/dev/null || { echo 'Blocked: bpos-hook is not on PATH, so the policy cannot be checked."
    " Install bpos-graph, and restart Claude Code where bpos runs.' >&2; exit 2; }; bpos-hook gate || exit 2"
)
HOOKS = {
    "PreToolUse": ("bpos-hook gate", {"matcher": "Bash|Write|Edit|MultiEdit|NotebookEdit"}, GATE),
    "SessionEnd": ("bpos-hook capture", {}, "bpos-hook capture"),
}
RULES = """\
# Working with bpos

- Before a task that a skillset covers (see `list_skillsets` on the `bpos` MCP server), call `start_job`, and say
  which model you are.
- Follow each page that `next_stage` gives you, and call `report_turn` for it. Don't report a stage that you skipped.
- End with `report_result`, also when you failed. Tests, the judge or a person decide the outcome. Never approve a job.
- If you commit a job's work, end the message with the line `Bpos-Job: ID`, so that CI finds it after a squash.
- Don't force-push, hard reset, delete protected paths or stage secrets.
- Leave the policy, `bpos.toml`, the pages, CI, git hooks and agent instructions to a person: say what you would change.
- If the policy blocks a call, don't look for another way to do the same. Tell the user.
"""


def plan(root: Path) -> dict[Path, str]:
    """The new text of each file that has to change. Nothing is written, so a bad file stops all of it."""
    settings, servers, rules = root / ".claude/settings.json", root / ".mcp.json", root / ".claude/rules/bpos.md"
    texts = {settings: _amended(settings, _add_hooks), servers: _amended(servers, _add_server)}
    return {file: text for file, text in texts.items() if text} | ({} if rules.exists() else {rules: RULES})


def _amended(file: Path, amend: Callable[[dict[str, Any]], None]) -> str | None:
    try:
        text = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
        before, after = (json.loads(text.strip() or "{}", object_pairs_hook=_unrepeated) for _ in range(2))
        if not isinstance(after, dict):
            raise ValueError("it must hold one object")
        amend(after)
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: can't be read as settings: {error}. Correct it. Nothing was written.") from None
    if after == before:
        return None
    indent = re.search(r'(?m)^([ \t]+)"', text)
    amended = json.dumps(after, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return amended.replace("\n", "\r\n") if "\r\n" in text else amended


def _add_hooks(settings: dict[str, Any]) -> None:
    for event, (mark, group, command) in HOOKS.items():
        groups = _under(_under(settings, "hooks", {}), event, [])
        if mark not in json.dumps(groups):
            groups.append(group | {"hooks": [{"type": "command", "command": command, "timeout": 30}]})


def _add_server(settings: dict[str, Any]) -> None:
    _under(settings, "mcpServers", {}).setdefault("bpos", {"command": "bpos", "args": ["mcp"]})


def _under(table: dict[str, Any], key: str, empty: Any) -> Any:
    if not isinstance(table.setdefault(key, empty), type(empty)):
        raise ValueError(f"{key!r} must be {'a list' if empty == [] else 'an object'}")
    return table[key]


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """To write the file back would drop one of a repeated key's values."""
    keys = [key for key, _ in pairs]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f"{repeated[0]!r} is there twice")
    return dict(pairs)
