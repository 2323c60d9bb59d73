"""How a command is started, and how its output is kept, in either sandbox."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from bpos_graph.errors import AgentError
from bpos_graph.runner.sandbox.protocol import Limits

MAX_COMMAND_BYTES = 100_000
KILLED = 137

ENVIRONMENT = {
    "CI": "true",
    "LANG": "C.UTF-8",
    "NO_COLOR": "1",
    "TERM": "dumb",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUNBUFFERED": "1",
    # These tools would otherwise reach for the network, for .git or for a read-only environment, and fail.
    "CARGO_NET_OFFLINE": "true",
    "GOFLAGS": "-buildvcs=false",
    "GOPROXY": "off",
    "MAVEN_ARGS": "--offline",
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
}


def shell(command: str, repo: Path, venv: Path | None) -> list[str]:
    """The arguments that run a command with the repo's own tools first on its PATH, in bash if there is one."""
    encoded = command.encode(errors="replace")
    if b"\0" in encoded or len(encoded) > MAX_COMMAND_BYTES:
        raise AgentError(f"A command is at most {MAX_COMMAND_BYTES:,} bytes, with no NUL. Put long text in a file.")
    script = ["exec 2>&1", f"PATH={shlex.quote(str(repo))}/node_modules/.bin:$PATH"]
    if venv:
        # An image may be unable to run the host's interpreter, and then its own is the one to use.
        at = shlex.quote(str(venv))
        script.append(f'{at}/bin/python -V >/dev/null 2>&1 && export VIRTUAL_ENV={at} PATH={at}/bin:"$PATH"')
    script.append('exec "$(command -v bash || echo /bin/sh)" -c "$1"')
    return ["/bin/sh", "-c", "\n".join(script), "sh", encoded.decode()]


def keep_ends(chunks: Iterable[bytes], limit: int) -> str:
    """Read a stream to its end, holding on to no more than `limit` bytes: its first and its last."""
    kept, cut, half = bytearray(), 0, limit // 2
    for chunk in chunks:
        kept += chunk
        if (excess := len(kept) - limit) > 0:
            del kept[half : half + excess]
            cut += excess
    if cut:
        kept[half:half] = f"\n[... {cut:,} bytes cut ...]\n".encode()
    return kept.decode(errors="replace")


def out_of_time(limits: Limits) -> str:
    return f"\n[stopped: still running after {limits.seconds:g} seconds]\n"


def out_of_memory(limits: Limits) -> str:
    return f"\n[killed: a command may use {limits.memory_mb} MB of memory]\n"
