import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from bpos_graph.cli import main
from bpos_graph.memory.arguments import new_id
from bpos_graph.runner.locks import alone
from bpos_graph.runner.workspace import Workspace
from bpos_graph.sprints.tidying import tidy
from tests.runner.repos import run_git, write
from tests.sprinting import job


@pytest.fixture
def killed(memory, site, name):
    """Makes a job as a kill leaves it, with its worktree."""
    memory.sync(site / "pages")

    def killed(files=(), **terms):
        workspace = Workspace(site, new_id(), "HEAD")
        workspace.open(0)
        write(workspace.path, dict(files))
        workspace.snapshot(files, 1)
        runner = {"repo": str(site), "base": workspace.base, "contract": {}}
        return memory.start(name, "Write", runner=runner, id=workspace.job_id, **terms), workspace

    return killed


@pytest.fixture
def merged(killed, site):
    def merged():
        made, workspace = killed({new_id(): "text"})
        made.observe(1, gate="commit", diff=workspace.diff())
        made.committed(workspace.commit("Write"), workspace.branch)
        workspace.close()
        run_git(site, "merge", "-q", workspace.branch)
        return workspace.branch

    return merged


@pytest.fixture
def swept(memory, site):
    """Removes all that may go, and says what became of each thing."""

    def swept():
        found = tidy(memory, site)
        if any(each.state == "removable" for each in found):
            found = tidy(memory, site, remove=found)
        return {each.name: each.state for each in found}

    return swept


def branches(repo):
    return set(run_git(repo, "branch", "--format=%(refname:short)", "--list", "bpos/*").split())


def test_a_branch_that_is_a_persons_or_in_use_stays_though_it_is_merged(merged, site, swept, tmp_path):
    plain, added, used, bisected = merged(), merged(), merged(), merged()
    run_git(site, "branch", "bpos/mine")
    run_git(site, "commit", "-qm", "Mine", "--allow-empty")
    run_git(site, "branch", "-f", added)
    run_git(site, "worktree", "add", tmp_path / "used", used)
    run_git(site, "worktree", "add", tmp_path / "bisected", bisected)
    run_git(tmp_path / "bisected", "bisect", "start", "HEAD", "HEAD~4")
    shutil.rmtree(tmp_path / "used")
    assert swept() == {plain: "removed", added: "stays", used: "stays", bisected: "stays"}
    assert branches(site) == {"bpos/mine", added, used, bisected}
    assert str(tmp_path / "used") in run_git(site, "worktree", "list")


def test_only_what_was_listed_and_is_unchanged_is_removed(memory, merged, killed, site):
    moved, (_, workspace) = merged(), killed()
    listed = tidy(memory, site)
    assert [each.state for each in listed] == ["removable"] * 2
    later = merged()
    run_git(site, "branch", "-f", moved)
    write(workspace.path, {"notes": "mine"})
    after = {each.name: each.state for each in tidy(memory, site, remove=listed)}
    assert after == {moved: "stays", later: "removable", str(workspace.path): "stays"}


def test_a_killed_jobs_worktree_goes_once_no_process_holds_it_and_the_job_can_be_resumed(killed, site, swept):
    made, workspace = killed({"half": "done"})
    with alone(site, workspace.name, "It"):
        assert swept() == {str(workspace.path): "stays"}
    assert swept() == {str(workspace.path): "removed"}
    assert not workspace.path.exists()
    assert (made.status, workspace.changed()) == ("running", {"half": "added"})


@pytest.mark.parametrize(
    "use",
    [
        lambda path: write(path, {"shared": "mine"}),
        lambda path: (path / "shared").unlink(),
        lambda path: (path / ".git").unlink(),
        lambda path: run_git(path, "init", "-q", "nested"),
        lambda path: run_git(path, "commit", "-qm", "Mine", "--allow-empty"),
        lambda path: run_git(path, "worktree", "lock", "."),
    ],
    ids=["edited", "deleted", "damaged", "nested", "committed", "locked"],
)
def test_a_worktree_that_a_person_has_used_stays(killed, swept, use):
    _, workspace = killed()
    use(workspace.path)
    assert swept() == {str(workspace.path): "stays"}
    assert workspace.path.exists()


def test_an_abandoned_job_keeps_its_unmerged_edits_and_always_its_record(killed, site, swept):
    (empty, first), (edited, second), (held, third) = killed(), killed({"half": "done"}), killed()
    empty.abandon()
    edited.abandon()
    held.hold("look")
    shutil.rmtree(first.path)
    gone = {str(workspace.path): "removed" for workspace in (first, second, third)}
    assert swept() == gone | {empty.id: "removed", edited.id: "stays"}
    assert set(run_git(site, "for-each-ref", "--format=%(refname)", "refs/bpos").split()) == {second.ref, third.ref}
    assert empty.status == "abandoned"


def test_a_job_left_running_for_days_is_listed_with_what_to_do_and_not_ended(memory, killed, site):
    made, workspace = killed(at=datetime.now(UTC) - timedelta(days=3))
    workspace.close()
    [found] = tidy(memory, site, remove=tidy(memory, site))
    assert (found.state, made.status) == ("stays", "running")
    assert f"3 days. Go on with `bpos resume {made.id}`" in found.why


def test_a_squashed_sprints_branches_go_once_it_has_finished(work_sprints, site, swept):
    [sprint] = work_sprints([job("a"), job("b"), job("c", objective="Write b as again", after=["b"])])
    assert list(swept().values()) == ["stays"] * 4
    run_git(site, "merge", "--squash", sprint.branch)
    run_git(site, "commit", "-qm", "All of it")
    tested = Workspace(site, f"{sprint.id}-merged", sprint.tip)
    tested.open(0)
    sprint.save("checking")
    with alone(site, f"goal-{sprint.goal}", "It"):
        assert list(swept().values()) == ["stays"] * 5
    sprint.save("finished")
    assert list(swept().values()) == ["removed"] * 5
    assert branches(site) == set()
    assert run_git(site, "rev-parse", f"refs/bpos/commits/{sprint.id}") == sprint.tip


def test_the_command_removes_only_on_a_flag_or_a_yes_at_a_terminal(connected, merged, site, monkeypatch):
    def bpos(*flags, answer="y\n"):
        return CliRunner().invoke(main, ["tidy", *flags], input=answer, catch_exceptions=False).stdout

    monkeypatch.chdir(site)
    branch = merged()
    assert "Nothing was removed" in bpos()
    monkeypatch.setattr("bpos_graph.cli.terminal.is_interactive", lambda: True)
    assert "its work is in main" in bpos(answer="\n")
    assert [each["state"] for each in json.loads(bpos("--json"))] == ["removable"]
    assert f"Removed\n  branch    {branch}" in bpos()
    merged()
    assert [each["state"] for each in json.loads(bpos("--yes", "--json"))] == ["removed"]
    assert "nothing to tidy" in bpos()
