"""The sandbox that needs no engine: Linux namespaces around the host's own tools."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from bpos_graph.errors import SetupError
from bpos_graph.runner.sandbox.command import ENVIRONMENT, KILLED, keep_ends, out_of_memory, out_of_time, shell
from bpos_graph.runner.sandbox.protocol import Limits, Ran
from bpos_graph.runner.sandbox.toolchains import host_tools, host_variables
from bpos_graph.runner.sandbox.view import NOTHING, Mount, View

_ISOLATION = ("--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--hostname", "localhost")
_HOSTS = Path(__file__).with_name("hosts")
_INSTALL = {
    "apt-get": "sudo apt-get install -y bubblewrap",
    "dnf": "sudo dnf install -y bubblewrap",
    "pacman": "sudo pacman -S bubblewrap",
    "zypper": "sudo zypper install bubblewrap",
    "apk": "sudo apk add bubblewrap",
}
_OR_DOCKER = "name a Docker image in the contract"
_NAMESPACE_CURE = (
    "It needs user namespaces. On Ubuntu 24.04 and later, run "
    "`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`; on other systems, "
    "`sudo sysctl -w user.max_user_namespaces=15000`; start a container with `--privileged`."
)
_POLL_SECONDS = 0.1


class Bubblewrap:
    def __init__(self, workspace: Path, repo: Path) -> None:
        self._bwrap = _find_bwrap()
        self._view = View(workspace, repo)
        self._tools = host_tools(self._view.venv)
        self._environment = ENVIRONMENT | host_variables()
        trial = self.run("true", Limits(seconds=60))
        if trial.code != 0:
            said = " ".join(trial.output.split())
            raise SetupError(f"bubblewrap can't start a sandbox here ({said}). {_NAMESPACE_CURE} Or {_OR_DOCKER}.")

    def run(self, command: str, limits: Limits) -> Ran:
        started = time.monotonic()
        mounts = [Mount(Path("/etc/hosts"), _HOSTS), *self._view.mounts(self._tools)]
        in_memory = [Path("/"), Path("/dev"), *(m.target for m in mounts if m.writable and not m.source)]
        arguments = [self._bwrap, *self._options(mounts), *shell(command, self._view.repo, self._view.venv)]
        # Bubblewrap's own environment can be read from inside, so it gets no more than the command does.
        process = subprocess.Popen(
            arguments,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # A test that Ctrl-C reached would seem to have failed.
        )
        with process, ThreadPoolExecutor(1) as reader:
            pipe = process.stdout
            assert pipe
            output = reader.submit(keep_ends, iter(lambda: pipe.read(65536), b""), limits.output_bytes)
            try:
                while not wait([output], _POLL_SECONDS).done:
                    if time.monotonic() - started > limits.seconds:
                        code, note = None, out_of_time(limits)
                        break
                    if _exceeds(_descendants(process.pid), in_memory, limits.memory_mb * 2**20):
                        code, note = KILLED, out_of_memory(limits)
                        break
                else:
                    code, note = process.wait(), ""
            finally:
                _kill(process)
            return Ran(code, output.result() + note, time.monotonic() - started)

    def _options(self, mounts: list[Mount]) -> list[str]:
        options = [*_ISOLATION, "--dev", "/dev", "--proc", "/proc"]
        for folder in ("/tmp", "/var/tmp", self._environment["HOME"]):
            options += ["--dir", folder]
        for mount in mounts:
            if mount.source:
                flag = "--dev-bind" if mount.source == NOTHING else "--bind" if mount.writable else "--ro-bind"
                options += [flag, str(mount.source), str(mount.target)]
            else:
                options += ["--tmpfs", str(mount.target)]
        # Root needs no capability to change the kernel's settings through /proc.
        for target in ["/proc", *(str(m.target) for m in mounts if not m.source and not m.writable)]:
            options += ["--remount-ro", target]
        return [*options, "--chdir", str(self._view.repo)]


def _find_bwrap() -> str:
    if sys.platform != "linux":
        raise SetupError(f"A job's commands run in a sandbox, and bubblewrap is for Linux only, so {_OR_DOCKER}.")
    if found := shutil.which("bwrap"):
        return found
    line = next((line for manager, line in _INSTALL.items() if shutil.which(manager)), _INSTALL["apt-get"])
    raise SetupError(f"A job's commands run in a sandbox, and bubblewrap is missing. Run `{line}`, or {_OR_DOCKER}.")


def _descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def _exceeds(processes: list[psutil.Process], folders: list[Path], limit: int) -> bool:
    """Whether the memory really in use is over the limit.

    An rlimit would count address space, of which the JVM, Go and Node reserve far more than they use,
    and a cgroup needs privileges.
    """
    in_files = sum(_file_bytes(process, folder) for process in processes[:1] for folder in folders)
    # Resident sizes are quick to read, but count a shared page once for each process.
    return all(in_files + sum(_bytes(process, exact) for process in processes) > limit for exact in (False, True))


def _bytes(process: psutil.Process, exact: bool) -> int:
    with suppress(psutil.Error):
        if exact:
            with suppress(psutil.AccessDenied):
                return process.memory_full_info().pss
        return process.memory_info().rss
    return 0


def _file_bytes(process: psutil.Process, folder: Path) -> int:
    inside = Path(f"/proc/{process.pid}/root{folder}")
    with suppress(OSError):
        # Until bubblewrap has built the sandbox, this is still the host's folder.
        if not inside.samefile(folder):
            return shutil.disk_usage(inside).used
    return 0


def _kill(process: subprocess.Popen[bytes]) -> None:
    """The first descendant is the sandbox's process 1, and the kernel ends all the others with it."""
    if process.poll() is None:
        for first in _descendants(process.pid)[:1]:
            with suppress(psutil.Error):
                first.kill()
        process.kill()
