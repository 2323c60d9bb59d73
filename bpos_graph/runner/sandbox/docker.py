"""The sandbox for a contract that names an image: a fresh container for each command."""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import docker
from docker import types
from docker.errors import APIError, DockerException, ImageNotFound

from bpos_graph.errors import SetupError, UnavailableError
from bpos_graph.runner.sandbox.command import ENVIRONMENT, KILLED, keep_ends, out_of_memory, out_of_time, shell
from bpos_graph.runner.sandbox.protocol import Limits, Ran
from bpos_graph.runner.sandbox.toolchains import interpreter
from bpos_graph.runner.sandbox.view import View

_MAX_PROCESSES = 4096


class Docker:
    def __init__(self, workspace: Path, repo: Path, image: str) -> None:
        self._view = View(workspace, repo)
        self._tools = interpreter(self._view.venv) if self._view.venv and sys.platform == "linux" else []
        try:
            with closing(docker.from_env()) as client:
                self._image = str(client.images.get(image).id)
                is_rootless = "name=rootless" in (client.info().get("SecurityOptions") or [])
        except ImageNotFound:
            raise SetupError(f"Docker has no image {image!r}. Run `docker pull {image}`, or build it.") from None
        except APIError as error:
            raise SetupError(f"Docker refuses the image {image!r} ({error.explanation}). Check its name.") from None
        except (DockerException, OSError) as error:
            raise SetupError(
                f"No Docker engine answers ({error}). Start one, set DOCKER_HOST, or name no image to use bubblewrap."
            ) from None
        # Either way, what a command writes belongs to the user on the host.
        self._user = "0:0" if is_rootless else f"{os.getuid()}:{os.getgid()}"
        try:
            trial = self.run("true", Limits(seconds=60))
            problem = None if trial.code == 0 else " ".join(trial.output.split())
        except UnavailableError as error:
            problem = str(error.__cause__)
        if problem is not None:
            raise SetupError(
                f"Docker can't run a command in {image!r} ({problem}). "
                f"The image needs /bin/sh, and the engine must be able to mount {workspace}."
            )

    def run(self, command: str, limits: Limits) -> Ran:
        started = time.monotonic()
        arguments = shell(command, self._view.repo, self._view.venv)
        try:
            with (
                closing(docker.from_env()) as client,
                ThreadPoolExecutor(1) as reader,
                self._container(client.api, limits) as container,
            ):
                execution = client.api.exec_create(container, arguments)["Id"]
                stream = client.api.exec_start(execution, stream=True)
                output = reader.submit(keep_ends, stream, limits.output_bytes)
                if wait([output], limits.seconds).done:
                    code = client.api.exec_inspect(execution)["ExitCode"]
                    note = out_of_memory(limits) if code == KILLED else ""
                else:
                    code, note = None, out_of_time(limits)
            return Ran(code, output.result() + note, time.monotonic() - started)
        except (DockerException, OSError) as error:
            raise UnavailableError(f"Docker failed while running a command ({error}). Check its engine.") from error

    @contextmanager
    def _container(self, api: docker.APIClient, limits: Limits) -> Iterator[str]:
        """A container that lives only while we hold its stdin open, and so ends even if we are killed."""
        mounts = self._view.mounts(self._tools)
        binds = [types.Mount(str(m.target), str(m.source), "bind", not m.writable) for m in mounts if m.source]
        empty = {str(m.target): "rw,mode=1777" if m.writable else "ro" for m in mounts if not m.source}
        container = api.create_container(
            self._image,
            entrypoint=["/bin/sh", "-c", "read line"],
            stdin_open=True,
            user=self._user,
            working_dir=str(self._view.repo),
            environment=ENVIRONMENT | {"HOME": "/tmp"},
            healthcheck={"test": ["NONE"]},
            labels={"bpos": "sandbox"},
            # The addresses of the user's proxies may hold passwords.
            use_config_proxy=False,
            host_config=api.create_host_config(
                auto_remove=True,
                init=True,
                network_mode="none",
                cap_drop=["ALL"],
                security_opt=["no-new-privileges"],
                mem_limit=f"{limits.memory_mb}m",
                memswap_limit=f"{limits.memory_mb}m",
                pids_limit=_MAX_PROCESSES,
                mounts=binds,
                tmpfs={"/tmp": "rw,exec,mode=1777", **empty},
            ),
        )["Id"]
        try:
            with closing(api.attach_socket(container, params={"stdin": 1, "stream": 1})):
                api.start(container)
                yield container
        finally:
            # The engine may be removing it already.
            with suppress(APIError):
                api.remove_container(container, force=True, v=True)
            with suppress(APIError):
                api.wait(container, condition="removed")
