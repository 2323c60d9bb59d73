"""A Docker engine and an image for the tests, neither of which needs a registry."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path

import docker
import pytest

PROGRAMS = "sh bash cat chmod env ln ls mkdir mv rm seq setsid sleep touch"


def engine_answers():
    try:
        with closing(docker.from_env()) as client:
            return client.ping()
    except (docker.errors.DockerException, OSError):
        return False


@pytest.fixture(scope="package")
def engine():
    if os.geteuid() != 0 or not shutil.which("dockerd"):
        if sys.platform != "linux" or not engine_answers():
            pytest.skip("needs a Docker engine on Linux, or root and dockerd")
        yield
        return
    # Not under tmp_path, since a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"unix://{folder}/sock")
        log = Path(folder, "log")
        Path(folder, "config").write_text("{}")
        flags = "--iptables=false --ip-forward=false --ip-masq=false --bridge=none --config-file={0}/config"
        flags += " --data-root={0}/data --exec-root={0}/run --pidfile={0}/pid --host=unix://{0}/sock"
        with log.open("w") as sink:
            daemon = subprocess.Popen(["dockerd", *flags.format(folder).split()], stdout=sink, stderr=sink)
        try:
            deadline = time.monotonic() + 60
            while not engine_answers():
                assert daemon.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield
        finally:
            daemon.terminate()
            daemon.wait()


@pytest.fixture(scope="package")
def docker_image(engine, tmp_path_factory):
    """A few of the host's programs, and the libraries that they and the host's Python need."""
    python = Path(sys.executable).resolve()
    stdlib = Path(sysconfig.get_path("stdlib"))
    files = {f"/bin/{name}": shutil.which(name) for name in PROGRAMS.split()}
    linked = subprocess.run(["ldd", python, *files.values(), *stdlib.glob("lib-dynload/*.so")], capture_output=True)
    files |= {library: library for library in re.findall(r"(/\S+) \(0x", linked.stdout.decode())}
    if python.is_relative_to("/usr"):
        for path in [*python.parent.glob("python3*"), *stdlib.glob("*")]:
            if path.name not in ("site-packages", "test") and path.exists():
                files[str(path)] = path
    archive = tmp_path_factory.mktemp("image") / "image.tar"
    with tarfile.open(archive, "w", dereference=True) as tar:
        for name, source in files.items():
            tar.add(source, name)
    name = f"bpos-test-{os.getpid()}"
    with closing(docker.from_env()) as client:
        client.api.import_image_from_file(str(archive), repository=name)
        yield name
        client.images.remove(name, force=True)
