"""What both sandboxes promise, then what is particular to each."""

import os
import py_compile
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import uuid
import venv
from pathlib import Path

import psutil
import pytest

from bpos_graph.errors import AgentError, SetupError
from bpos_graph.runner.sandbox import Limits, open_sandbox
from bpos_graph.runner.workspace import Workspace
from tests.runner.repos import make_repo, run_git, write

LIMITS = Limits(seconds=60)


@pytest.fixture(scope="module", params=["bubblewrap", "docker"])
def image(request):
    return request.getfixturevalue("docker_image") if request.param == "docker" else None


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    return make_shop(tmp_path, monkeypatch)


@pytest.fixture
def work(repo):
    return worktree(repo)


@pytest.fixture(scope="module")
def shared(image, tmp_path_factory):
    """A sandbox, its workspace and its repo, for the tests that need nothing set up before it opens."""
    with pytest.MonkeyPatch.context() as patch:
        repo = make_shop(tmp_path_factory.mktemp("shared"), patch)
        work = worktree(repo)
        return open_sandbox(work, repo, image), work, repo


@pytest.fixture
def sandbox(shared):
    return shared[0]


def make_shop(folder, patch):
    patch.setenv("BPOS_HOME", str(folder / "bpos"))
    patch.delenv("VIRTUAL_ENV", raising=False)
    files = {".gitignore": ".venv\nnode_modules\n.env\n", "src/shop.py": "PRICE = 1\n", ".env.example": "KEY=\n"}
    repo = make_repo(folder / "my shop", files)
    venv.create(repo / ".venv", symlinks=True)
    return repo


def worktree(repo):
    workspace = Workspace(repo, "0123456789abcdef", "HEAD")
    workspace.open(0)
    return workspace.path


def output(sandbox, command):
    ran = sandbox.run(command, LIMITS)
    assert ran.code == 0, ran.output
    return ran.output


def site_packages(environment):
    return Path(sysconfig.get_path("purelib", "venv", {"base": environment}))


def program(path, script):
    write(path.parent, {path.name: f"#!/bin/sh\n{script}\n"})
    path.chmod(0o755)


def sleeper():
    """A number of seconds by which a test can tell its own `sleep`."""
    return f"600.{uuid.uuid4().int % 10**12}"


def sleeping(seconds):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", seconds]]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_a_command_works_on_the_workspace_at_the_repos_path_with_no_stdin(shared):
    sandbox, work, repo = shared
    ran = sandbox.run(r"pwd; cat; echo é >&2; printf '\xff'; echo made > new; exit 3", LIMITS)
    assert (ran.code, ran.output) == (3, f"{repo}\né\n\ufffd")
    assert (work / "new").read_text() == "made\n"
    assert (work / "new").stat().st_uid == os.getuid()
    assert not (repo / "new").exists()
    for unrunnable in ("echo \0", "x" * 200_000):
        with pytest.raises(AgentError, match="no NUL"):
            sandbox.run(unrunnable, LIMITS)


def test_the_hosts_listeners_are_out_of_reach_and_the_commands_own_are_not(repo, tmp_path, image, monkeypatch):
    probe = """
import socket, sys
own = socket.create_server(("127.0.0.1", 0))
socket.create_connection(("localhost", own.getsockname()[1]))
port, name = int(sys.argv[1]), sys.argv[2]
own.close()
print(socket.socket().connect_ex(("127.0.0.1", port)) != 0)
for address in ("inside.sock", "../beside.sock", "\\0" + name):
    print(socket.socket(socket.AF_UNIX).connect_ex(address) != 0)
"""
    write(repo, {"probe.py": probe})
    monkeypatch.chdir(repo)
    name = uuid.uuid4().hex
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server("inside.sock", family=socket.AF_UNIX),
        socket.create_server("../beside.sock", family=socket.AF_UNIX),
        socket.create_server(f"\0{name}", family=socket.AF_UNIX),
    ):
        command = f"python probe.py {tcp.getsockname()[1]} {name}"
        assert subprocess.check_output([sys.executable, *command.split()[1:]], text=True).split() == ["False"] * 4
        assert output(open_sandbox(repo, repo, image), command).split() == ["True"] * 4


def test_none_of_the_hosts_secrets_can_be_read(work, repo, home, tmp_path, image, monkeypatch):
    names = ".ssh/id .netrc .cargo/credentials.toml .m2/settings.xml .local/share/uv/credentials/a node/etc/npmrc"
    secrets = [*(home / name for name in names.split()), tmp_path / "bpos/password", repo / ".env"]
    secrets += [repo / ".venv/pip.conf", home / ".pyenv/versions/3/pip.conf", home / "other/.env"]
    secrets += [repo / ".venv/src/lib/.git/config", home / ".pyenv/versions/3/src/.lib/.git/config"]
    write(tmp_path, dict.fromkeys(secrets, "hunter2"))
    tools = [home / name / "bin" for name in (".cargo", ".local", "node", "other", ".")]
    write(tmp_path, dict.fromkeys([home / ".m2/repository/jar", *(folder / "tool" for folder in tools)], ""))
    for name in ("CARGO_HOME", "PYENV_ROOT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, tools), str(home), os.environ["PATH"]]))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "hunter2")
    quoted = " ".join(f"'{path}'" for path in secrets)
    seen = output(open_sandbox(work, repo, image), f"env; cat /proc/*/environ {quoted}; test ! -e /etc/shadow")
    assert "PATH=" in seen
    assert "hunter2" not in seen


def test_a_worktrees_link_to_git_can_be_neither_read_nor_replaced(shared):
    sandbox, work, _ = shared
    before = (work / ".git").read_text()
    seen = output(sandbox, "cat .git .git/config; echo x > .git; mv .git moved; rm -f .git; mkdir .git; true")
    assert "gitdir" not in seen
    assert "[core]" not in seen
    assert (work / ".git").read_text() == before


def test_in_somebodys_own_folder_git_and_untracked_secrets_are_covered(repo, image, monkeypatch):
    monkeypatch.setenv("BPOS_HOME", str(repo / "data"))
    make_repo(repo / "vendor/lib", {"a": ""})
    write(repo, dict.fromkeys([".env", "src/.env.local", "data/password"], "hunter2"))
    seen = output(
        open_sandbox(repo, repo, image),
        "cat .env* src/.env.local data/password .git/config vendor/lib/.git/config; touch .git/hooks/x .git/x;"
        'mv vendor moved; mv vendor/lib vendor/moved; rm -rf .git; echo x > .env; python -c \'open("made", "w")\'',
    )
    assert "KEY=" in seen
    assert "hunter2" not in seen
    assert "[core]" not in seen
    assert (repo / "made").exists()
    assert (repo / ".env").read_text() == "hunter2"
    assert (repo / "vendor/lib/.git/config").exists()
    assert not (repo / ".git/x").exists()
    assert run_git(repo, "log", "--format=%s") == "Begin"


def test_bubblewrap_keeps_a_secret_covered_in_a_folder_that_a_command_locked(repo):
    write(repo, {"src/.env": "hunter2"})
    sandbox = open_sandbox(repo, repo)
    output(sandbox, "chmod 300 src")
    seen = output(sandbox, "chmod 700 src; cat src/.env; echo ran")
    (repo / "src").chmod(0o700)
    assert "hunter2" not in seen


def test_bubblewrap_covers_our_data_inside_a_toolchain(work, repo, home, monkeypatch):
    write(home, {"tool/bin/x": "", "tool/lib/shown": "shown", "tool/lib/bpos/password": "hunter2"})
    monkeypatch.setenv("BPOS_HOME", str(home / "tool/lib/bpos"))
    monkeypatch.setenv("PATH", f"{home}/tool/bin:{os.environ['PATH']}")
    assert output(open_sandbox(work, repo), "cd ~/tool/lib; cat shown; ls bpos") == "shown"


def test_running_out_of_time_ends_every_process_and_keeps_the_output(sandbox):
    seconds = sleeper()
    ran = sandbox.run(f"echo begun; setsid sleep {seconds} & trap '' TERM; sleep {seconds}", Limits(seconds=1))
    assert ran.code is None
    assert ran.output == "begun\n\n[stopped: still running after 1 seconds]\n"
    assert eventually(lambda: not sleeping(seconds))


def test_a_background_process_ends_with_its_command(sandbox):
    seconds = sleeper()
    assert output(sandbox, f"setsid sleep {seconds} & echo done") == "done\n"
    assert eventually(lambda: not sleeping(seconds))


def test_every_process_ends_when_the_runner_is_killed(work, repo, image):
    seconds = sleeper()
    script = f"""
from pathlib import Path
from bpos_graph.runner.sandbox import Limits, open_sandbox
sandbox = open_sandbox(Path({str(work)!r}), Path({str(repo)!r}), {image!r})
sandbox.run("setsid sleep {seconds} & sleep {seconds}", Limits())
"""
    with subprocess.Popen([sys.executable, "-c", script]) as runner:
        try:
            assert eventually(lambda: len(sleeping(seconds)) == 2)
        finally:
            runner.kill()
    assert eventually(lambda: not sleeping(seconds))


def test_memory_in_use_is_limited_and_address_space_is_not(sandbox):
    limits = Limits(seconds=30, memory_mb=100)
    reserve = "import mmap, time; m = mmap.mmap(-1, 2**30, mmap.MAP_PRIVATE); time.sleep(0.2)"
    assert sandbox.run(f"python -c '{reserve}'", limits).code == 0
    for hog in ("x = b'x' * 200_000_000", "f = open('/tmp/x', 'wb'); [f.write(bytes(2**20)) for _ in range(200)]"):
        ran = sandbox.run(f'python -c "import time; {hog}; time.sleep(30)"', limits)
        assert ran.code == 137
        assert "100 MB of memory" in ran.output


def test_long_output_keeps_its_head_and_tail(sandbox):
    whole = "".join(f"{n}\n" for n in range(1, 200_001))
    ran = sandbox.run("seq 200000", Limits(output_bytes=100))
    assert (ran.code, ran.output) == (0, f"{whole[:50]}\n[... {len(whole) - 100:,} bytes cut ...]\n{whole[-50:]}")


def test_the_repos_environments_are_read_only_and_import_the_jobs_code(work, repo, image):
    write(site_packages(repo / ".venv"), {"editable.pth": str(repo / "src")})
    program(repo / "node_modules/.bin/lint", "echo linted")
    write(repo, {"src/node_modules/dep.js": "nested\n", "node_modules/.vite/old": ""})
    write(work, {"src/shop.py": "PRICE = 2\n"})
    seen = output(
        open_sandbox(work, repo, image),
        "python -c 'import shop; print(shop.PRICE)' && lint && cat src/node_modules/dep.js"
        " && touch node_modules/.vite/new && ! touch .venv/x 2>/dev/null && ! touch node_modules/x 2>/dev/null",
    )
    assert seen == "2\nlinted\nnested\n"
    assert not (repo / "node_modules/.vite/new").exists()
    assert run_git(work, "status", "--porcelain") == "M src/shop.py"


def test_a_symlink_left_by_a_command_does_not_steer_a_mount(work, repo, tmp_path, image):
    write(repo, {"src/node_modules/dep.js": ""})
    (tmp_path / "outside").mkdir()
    sandbox = open_sandbox(work, repo, image)
    shutil.rmtree(work / "src")
    (work / "src").symlink_to(tmp_path / "outside")
    assert output(sandbox, "echo ran") == "ran\n"
    assert not list((tmp_path / "outside").iterdir())


def test_bytecode_does_not_hide_an_edit_made_in_the_same_second(shared):
    sandbox, work, _ = shared
    source = work / "src/shop.py"
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    before = source.stat()
    source.write_text("PRICE = 2\n")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert output(sandbox, "cd src; python -c 'import shop; print(shop.PRICE)'") == "2\n"


def test_bubblewrap_uses_an_activated_venv_and_programs_linked_from_the_home_folder(work, repo, home, monkeypatch):
    shutil.rmtree(repo / ".venv")
    venv.create(home / "envs/shop", symlinks=True)
    write(site_packages(home / "envs/shop"), {"installed.py": "print('installed')"})
    program(home / ".nvm/v20/lib/cli", "echo from nvm")
    for link, target in ((".nvm/v20/bin/npx", "../lib/cli"), (".local/bin/npx", "../../.nvm/v20/bin/npx")):
        (home / link).parent.mkdir(parents=True)
        (home / link).symlink_to(target)
    monkeypatch.setenv("VIRTUAL_ENV", str(home / "envs/shop"))
    monkeypatch.setenv("PATH", f"{home}/.local/bin:{os.environ['PATH']}")
    assert output(open_sandbox(work, repo), "python -m installed && npx") == "installed\nfrom nvm\n"


def test_bubblewrap_uses_a_venv_that_the_repo_links_to(work, repo, tmp_path):
    shutil.rmtree(repo / ".venv")
    venv.create(tmp_path / "elsewhere", symlinks=True)
    write(site_packages(tmp_path / "elsewhere"), {"installed.py": "print('installed')"})
    (repo / ".venv").symlink_to(tmp_path / "elsewhere")
    for folder in (work, repo):
        assert output(open_sandbox(folder, repo), "python -m installed") == "installed\n"


@pytest.mark.parametrize("command", ["node -p 1+1", "go version", "java -version", "cargo -V", "mvn -v", "python3 -V"])
def test_bubblewrap_runs_the_hosts_toolchains_in_little_memory(command, work, repo):
    if subprocess.run(command, shell=True, capture_output=True).returncode:
        pytest.skip(f"`{command}` fails on the host too")
    shutil.rmtree(repo / ".venv")
    ran = open_sandbox(work, repo).run(command, Limits(memory_mb=256))
    assert ran.code == 0, ran.output


def test_bubblewrap_leaves_the_system_and_the_kernels_settings_read_only(work, repo):
    output(open_sandbox(work, repo), "test ! -w /usr/bin && test ! -w /proc/sys/kernel/core_pattern")


def test_without_a_working_bubblewrap_the_error_gives_the_cure(work, repo, tmp_path, monkeypatch):
    (tmp_path / "only").mkdir()
    (tmp_path / "only/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "only"))
    with pytest.raises(SetupError, match="apt-get install -y bubblewrap"):
        open_sandbox(work, repo)
    program(tmp_path / "only/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    with pytest.raises(SetupError, match=r"uid map: Permission denied.*apparmor_restrict_unprivileged_userns"):
        open_sandbox(work, repo)


def test_without_an_image_or_an_engine_the_error_gives_the_cure(engine, work, repo, tmp_path, monkeypatch):
    with pytest.raises(SetupError, match="docker pull absent:1"):
        open_sandbox(work, repo, "absent:1")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(SetupError, match="No Docker engine"):
        open_sandbox(work, repo, "absent:1")
