"""A start takes seconds, so these share one server, on a small disk of its own where the system allows that."""

import json
import os
import re
import shutil
import stat
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from click.testing import CliRunner

from bpos_graph import Memory, SetupError, UnavailableError
from bpos_graph.cli import main
from bpos_graph.graph import database, embedded
from bpos_graph.graph.embedded import commit_log, process
from bpos_graph.graph.embedded.folder import Folder
from bpos_graph.service import tokens
from tests.faults.writers import Notes, assert_all_kept, work, writing
from tests.memory.fork import FORK

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    with suppress(FileNotFoundError):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder], capture_output=True, check=False)
    try:
        yield folder
    finally:
        embedded.down(folder / "home")
        if folder.is_mount():
            subprocess.run(["umount", folder], check=True)


@pytest.fixture
def home(disk, monkeypatch, tmp_path):
    monkeypatch.setenv("BPOS_HOME", str(disk / "home"))
    monkeypatch.chdir(tmp_path)
    return disk / "home"


@pytest.fixture
def address(home):
    return embedded.up()


@pytest.fixture
def notes(memory, name, pages, tmp_path):
    memory.sync(pages(**FORK))
    work(memory, name, notes := Notes(tmp_path / "notes"), 0)
    return notes


def bpos(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


@contextmanager
def nearly_full(disk):
    (ballast := disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - 500_000))
    try:
        yield
    finally:
        ballast.unlink()


def everything(memory):
    return json.dumps(list(memory.dump()), default=str, sort_keys=True)


def test_writers_go_on_after_neo4j_gets_sigkill_and_lose_nothing(address, name, notes):
    with writing(address, name, notes, writers=4):
        notes.await_more(80)
        process.kill(process.find(Folder()))
        assert embedded.up() == address
        notes.await_more(40)
    assert_all_kept(address, name, notes)


def test_a_full_disk_is_named_and_nothing_is_lost_once_there_is_room(disk, memory, name, notes):
    if not disk.is_mount():
        pytest.skip("Mounting a small tmpfs needs Linux and root.")
    with nearly_full(disk):
        with pytest.raises(UnavailableError, match="disk is full"):
            for number in count(1):
                work(memory, name, notes, number, reply="." * 50_000)
        assert "disk is full" in bpos("jobs", code=1)
    bpos("down")
    with nearly_full(disk):
        assert "disk is full" in bpos("up", code=1)
    address = embedded.up()
    work(memory, name, notes, 0)
    assert_all_kept(address, name, notes)


@pytest.fixture
def killed(memory, name, notes):
    """The log of a killed server, and its size after each of its last five commits, which each start a job."""
    log, ends = max(Folder().data.glob("transactions/neo4j/neostore.transaction.db.*")), []
    for number in range(5):
        memory.start(name, "Some work. " * 50, id=f"{name}-last-{number}")
        ends.append(log.stat().st_size)
    process.kill(process.find(Folder()))
    return log, ends


def last_jobs(name):
    with Memory(embedded.up()) as memory:
        return sorted(int(job.id[-1]) for job in memory.jobs(name) if "-last-" in job.id)


def test_a_log_that_ends_in_half_a_commit_recovers_by_itself(name, notes, killed):
    log, ends = killed
    for size in range(ends[4] - 1, ends[3] + 100, -1):
        os.truncate(log, size)
        commit_log.check(Folder())
    assert last_jobs(name) == [0, 1, 2, 3]
    assert_all_kept(embedded.up(), name, notes)


def test_damage_within_the_log_refuses_the_start_and_changes_nothing(name, notes, killed):
    log, ends = killed
    whole = log.read_bytes()
    for at in range(ends[1], ends[3], 7):
        log.write_bytes(whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :])
        with pytest.raises(SetupError, match="damaged"):
            commit_log.check(Folder())
    log.write_bytes(whole[: ends[1]] + bytes(ends[2] - ends[1]) + whole[ends[2] :])
    files = {file: file.read_bytes() for file in Folder().data.rglob("*") if file.is_file()}
    said = bpos("up", code=1)
    assert ("bpos restore" in said, embedded.status().state) == (True, "stopped")
    assert files == {file: file.read_bytes() for file in Folder().data.rglob("*") if file.is_file()}

    os.truncate(log, int(re.search(r"byte\s+(\d+)", said)[1]))
    assert last_jobs(name) == [0, 1]
    assert_all_kept(embedded.up(), name, notes)
    bpos("down")
    whole = log.read_bytes()
    log.write_bytes(whole[: ends[0]] + bytes(50) + whole[ends[0] + 50 :])
    commit_log.check(Folder())  # The stop's checkpoint has put that commit in the store.
    log.write_bytes(whole)


def test_a_backup_is_restored_over_later_work_and_into_a_fresh_home(home, memory, name, notes, tmp_path, monkeypatch):
    token, before, file = tokens.create(memory.database, name, "viewer"), everything(memory), tmp_path / "Zoë's backup"
    file.write_text("An older one")
    assert "--replace" in bpos("backup", file, code=1)
    assert file.read_text() == "An older one"
    bpos("backup", file.name, "--replace")
    assert (stat.S_IMODE(file.stat().st_mode), embedded.status().state) == (0o600, "running")
    assert not list(tmp_path.glob(".bpos-*"))
    memory.start(name, "After the backup. " * 5)  # Neo4j packs shorter text, which then can't be searched for.

    said = bpos("restore", file)
    [aside] = Folder().root.glob("data-before-*")
    assert (str(aside) in said, embedded.status().state) == (True, "running")
    assert any(b"After the backup" in log.read_bytes() for log in aside.glob("transactions/neo4j/*"))
    monkeypatch.setattr(database, "PATIENCE", 0)
    with pytest.raises(UnavailableError):
        memory.start(name, "On evidence that is gone")
    with Memory(embedded.up()) as restored:
        assert everything(restored) == before

    fresh = tmp_path / "fresh"
    try:
        assert (embedded.restore(file, fresh), embedded.status(fresh).state) == (None, "stopped")
        with Memory(embedded.up(fresh)) as restored:
            assert (everything(restored), tokens.holder(restored.database, token).name) == (before, name)
            assert [hit.job.skillset for hit in restored.search("Job", name)] == [name]
            work(restored, name, notes, 1)
        assert_all_kept(embedded.up(fresh), name, notes)
    finally:
        embedded.down(fresh)


def test_a_killed_server_is_backed_up_and_a_damaged_backup_changes_nothing(name, notes, tmp_path):
    process.kill(process.find(Folder()))
    bpos("backup", file := tmp_path / "backup")
    whole, files = file.read_bytes(), sorted(Folder().root.iterdir())
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], b"Notes"):
        file.write_bytes(damaged)
        assert "Nothing was changed" in bpos("restore", file, code=1)
    assert (sorted(Folder().root.iterdir()), embedded.status().state) == (files, "stopped")
    assert_all_kept(embedded.up(), name, notes)


def test_with_no_data_or_a_named_server_the_commands_say_what_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no database" in bpos("backup", "file", code=1)
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    assert "bpos export ledger" in bpos("backup", "file", code=1)
    assert "bpos import ledger" in bpos("restore", __file__, code=1)
    assert list(tmp_path.iterdir()) == []
