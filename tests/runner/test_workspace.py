import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bpos_graph.errors import BposError, ConflictError, InputError, NotFoundError
from bpos_graph.runner.git import git, head, repo_root, unsaved
from bpos_graph.runner.workspace import Workspace, uncommitted
from tests.runner.repos import make_repo, run_git, write

JOB = "0123456789abcdef"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("BPOS_HOME", str(tmp_path / "bpos"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.delenv(f"GIT_{name}", raising=False)
    return make_repo(tmp_path / "repo", {"a.py": "one\n", "lib/b.py": "two\n", ".gitignore": "*.log\n"})


@pytest.fixture
def workspace(repo):
    return opened(repo, JOB)


def opened(repo, job_id):
    workspace = Workspace(repo, job_id, head(repo))
    workspace.open(0)
    return workspace


def edit(workspace, files, turn=1):
    write(workspace.path, files)
    workspace.snapshot(list(files), turn)


def contents(folder):
    files = [path for path in folder.rglob("*") if not path.is_dir() and path != folder / ".git"]
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_a_job_leaves_the_users_copy_index_head_and_stash_alone(repo, monkeypatch):
    write(repo, {"a.py": "stashed\n"})
    run_git(repo, "stash")
    write(repo, {"a.py": "staged\n"})
    run_git(repo, "add", "a.py")
    write(repo, {"a.py": "unstaged\n"})
    watched = ["a.py", ".git/index", ".git/HEAD", ".git/refs/heads/main", ".git/refs/stash", ".git/config"]
    before = [(repo / name).read_bytes() for name in watched]
    monkeypatch.setenv("GIT_DIR", str(repo / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo / ".git/index"))
    workspace = opened(repo, JOB)
    assert (workspace.path / "a.py").read_text() == "one\n"
    edit(workspace, {"a.py": "job\n"})
    workspace.restore(ignored=True)
    workspace.commit("Change a")
    workspace.close()
    assert [(repo / name).read_bytes() for name in watched] == before
    assert not workspace.path.exists()
    assert len(run_git(repo, "worktree", "list").splitlines()) == 1


def test_a_snapshot_keeps_exactly_the_paths_given_and_outlives_the_worktree(workspace, repo):
    write(workspace.path, {"a.py": "new\n", "é *.log": "ignored\n", "é stray.log": "", "stray": ""})
    (workspace.path / "lib/b.py").rename(workspace.path / "lib/c.py")
    workspace.snapshot(["a.py", "é *.log", "lib/b.py", "lib/c.py", "never-existed"], 1)
    workspace.close()
    later = Workspace(repo, JOB, workspace.base)
    assert later.changed() == {"a.py": "modified", "é *.log": "added", "lib/b.py": "deleted", "lib/c.py": "added"}
    assert later.tip() == run_git(repo, "rev-parse", f"refs/bpos/jobs/{JOB}")
    subprocess.run(["git", "-C", repo, "apply"], input=later.diff().encode(), check=True)
    assert (repo / "é *.log").read_text() == "ignored\n"


def test_the_changes_follow_each_snapshot_and_a_closed_workspace_sees_anothers(workspace, repo):
    assert workspace.changes() == ("", {})
    edit(workspace, {"a.py": "new\n"})
    assert workspace.changes() == (workspace.diff(), {"a.py": "modified"})
    workspace.close()
    edit(opened(repo, JOB), {"c.py": ""})
    assert workspace.changes()[1] == {"c.py": "added"}


def test_a_job_from_a_linked_worktree_shares_the_main_ones_git_folder(repo, tmp_path):
    run_git(repo, "worktree", "add", "--detach", tmp_path / "linked")
    assert opened(tmp_path / "linked", JOB).path == Workspace(repo, JOB, "HEAD").path


def test_a_file_and_a_folder_can_trade_places(workspace):
    (workspace.path / "a.py").unlink()
    shutil.rmtree(workspace.path / "lib")
    write(workspace.path, {"a.py/x": "", "lib": ""})
    workspace.snapshot(["a.py/x", "a.py", "lib", "lib/b.py"], 1)
    assert workspace.changed() == {"a.py": "deleted", "a.py/x": "added", "lib": "added", "lib/b.py": "deleted"}


def test_reopening_drops_the_snapshots_of_turns_that_were_never_recorded(workspace):
    for turn in (2, 5, 10):
        edit(workspace, {"a.py": f"turn {turn}\n"}, turn)
    for turns, expected in ((10, "turn 10\n"), (9, "turn 5\n"), (10, "turn 5\n"), (2, "turn 2\n"), (1, "one\n")):
        workspace.open(turns)
        assert (workspace.path / "a.py").read_text() == expected
    assert (workspace.diff(), workspace.changed(), workspace.tip()) == ("", {}, workspace.base)


@pytest.mark.parametrize(
    "damage",
    [
        'rm -r "$WORK"',
        'rm -r "$ADMIN"',
        'rm "$WORK/.git" "$ADMIN/HEAD"; echo initializing > "$ADMIN/locked"; : > "$ADMIN/commondir"',
        f'touch "$ADMIN/index.lock" "$ADMIN/HEAD.lock" .git/refs/bpos/jobs/{JOB}.lock; echo half > "$WORK/a.py"',
    ],
)
def test_a_worktree_is_recovered_from_what_a_kill_leaves(workspace, repo, damage):
    edit(workspace, {"a.py": "kept\n"})
    places = {"WORK": str(workspace.path), "ADMIN": str(repo / ".git/worktrees" / workspace.path.name)}
    subprocess.run(["sh", "-ec", damage], cwd=repo, env=os.environ | places, check=True)
    workspace.open(1)
    edit(workspace, {"c.py": ""}, 2)
    assert (workspace.path / "a.py").read_text() == "kept\n"
    assert workspace.changed() == {"a.py": "modified", "c.py": "added"}


def test_restoring_discards_what_a_command_did(workspace):
    edit(workspace, {"a.py": "kept\n", "kept.log": "kept\n"})
    clean = contents(workspace.path)
    write(workspace.path, {"a.py": "spoilt\n", "build.log": "built\n", "locked/x": "", "lib/.git/config": ""})
    make_repo(workspace.path / "nested", {"x": ""})
    (workspace.path / "lib/b.py").unlink()
    os.mkfifo(workspace.path / "lib/.gitignore")
    (workspace.path / "locked").chmod(0)
    workspace.restore()
    assert contents(workspace.path) == clean | {"build.log": "built\n"}
    workspace.restore(ignored=True)
    assert contents(workspace.path) == clean


def test_restoring_does_not_follow_a_symlink_out(workspace, tmp_path):
    outside = make_repo(tmp_path / "outside", {"b.py": "theirs\n"})
    for ignored in (False, True):
        shutil.rmtree(workspace.path / "lib")
        (workspace.path / "lib").symlink_to(outside)
        workspace.restore(ignored)
        assert (workspace.path / "lib/b.py").read_text() == "two\n"
    assert run_git(outside, "status", "--porcelain") == ""


def test_a_job_becomes_one_commit_by_the_user_with_its_trailer(workspace, repo):
    run_git(repo, "config", "user.name", "Ana")
    run_git(repo, "config", "user.email", "ana@example.com")
    edit(workspace, {"a.py": "first\n"}, 1)
    edit(workspace, {"a.py": "second\n"}, 2)
    workspace.close()
    commit = workspace.commit("# Change a\n\nBecause.\n")
    shown = run_git(repo, "log", "-1", "--format=%H %P %ae %s|%(trailers:key=Bpos-Job,valueonly)", f"bpos/{JOB}")
    assert shown == f"{commit} {workspace.base} ana@example.com # Change a|{JOB}"
    assert run_git(repo, "show", f"{commit}:a.py") == "second"


def test_committing_again_gives_the_same_commit(workspace, repo):
    edit(workspace, {"a.py": "new\n"})
    commit = workspace.commit("Change a")
    assert run_git(repo, "log", "-1", "--format=%an", commit) == "bpos"
    # As a kill leaves it, between making the commit and making the branch.
    branch = repo / ".git/refs/heads" / workspace.branch
    branch.rename(f"{branch}.lock")
    assert workspace.commit("Other words") == commit
    run_git(repo, "switch", workspace.branch)
    run_git(repo, "commit", "--allow-empty", "-m", "The user's own")
    assert workspace.commit("Other words") == commit
    assert run_git(repo, "log", "--format=%s").splitlines() == ["The user's own", "Change a", "Begin"]


def test_processes_that_commit_at_once_agree(workspace, repo):
    edit(workspace, {"a.py": "new\n"})
    script = (
        "import pathlib, sys; from bpos_graph.runner.workspace import Workspace;"
        f"w = Workspace(pathlib.Path({str(repo)!r}), {JOB!r}, 'main'); print(flush=True); print(w.commit(input()))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    racers = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(f"From {racer.pid}\n")
    assert {racer.communicate()[0].strip() for racer in racers} == {run_git(repo, "rev-parse", workspace.branch)}


def test_a_commit_is_refused_if_the_branch_is_taken_or_the_edits_are_elsewhere(workspace, repo):
    run_git(repo, "branch", workspace.branch)
    with pytest.raises(ConflictError, match="not this job's"):
        workspace.commit("Change")
    with pytest.raises(NotFoundError, match="where it ran"):
        Workspace(repo, "unknown", "HEAD").commit("Change")
    with pytest.raises(NotFoundError, match="no commit 'nope'"):
        Workspace(repo, JOB, "nope")


def test_jobs_with_any_ids_work_in_one_repo_at_once(repo):
    ids = [JOB, "a", "a/b", "a b", "../..", "-f", "x.lock", "é" * 200, "a\nBpos-Job: b\0", "@{-1}"]

    def work(number):
        workspace = opened(repo, ids[number])
        edit(workspace, {"a.py": str(number)})
        workspace.commit("Change")
        workspace.close()
        return run_git(repo, "show", f"{workspace.branch}:a.py")

    with ThreadPoolExecutor(len(ids)) as pool:
        assert list(pool.map(work, range(len(ids)))) == [str(number) for number in range(len(ids))]
    assert run_git(repo, "log", "--branches", "--format=%(trailers:key=Bpos-Job)").count("\nBpos-Job") == len(ids) - 1


def test_the_users_settings_run_nothing_and_change_no_output(repo, tmp_path):
    script = tmp_path / "hooks/post-checkout"
    write(tmp_path, {script: f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    script.chmod(0o755)
    shutil.copy(script, script.with_name("reference-transaction"))
    run_git(repo, "sparse-checkout", "set", "elsewhere")
    settings = dict.fromkeys(["core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean"], script)
    settings |= dict.fromkeys(["diff.noprefix", "diff.renames", "commit.gpgsign", "filter.x.required"], "true")
    for key, value in (settings | {"core.hooksPath": script.parent, "color.diff": "always"}).items():
        run_git(repo, "config", key, value)
    workspace = opened(repo, JOB)
    assert (workspace.path / "lib/b.py").exists()
    edit(workspace, {".gitattributes": "* filter=x diff=x\n", "é.py": "new\n"})
    workspace.restore()
    workspace.commit("Change")
    assert "\n+++ b/é.py\n@@ -0,0 +1 @@\n+new\n" in workspace.diff()
    assert uncommitted(workspace.path, workspace.base)[0] == workspace.diff()
    assert not (tmp_path / "ran").exists()


def test_uncommitted_work_is_read_without_touching_the_index(repo):
    assert uncommitted(repo) == ("", {})
    write(repo, {"staged.py": "staged\n"})
    run_git(repo, "add", "staged.py")
    write(repo, {"a.py": b"\xff\n", "new/é.py": "untracked\n", "x.log": "ignored\n"})
    (repo / "lib/b.py").unlink()
    run_git(repo, "init", "nested")
    index = (repo / ".git/index").read_bytes()
    diff, changed = uncommitted(repo / "new")
    assert changed == {"a.py": "modified", "lib/b.py": "deleted", "new/é.py": "added", "staged.py": "added"}
    assert "+untracked\n" in diff
    assert "+\ufffd\n" in diff
    assert (repo / ".git/index").read_bytes() == index


def test_a_repo_is_found_from_inside_and_its_absence_is_explained(repo, tmp_path):
    assert repo_root(repo / "lib") == repo
    assert unsaved(repo) == []
    write(repo, {"new": ""})
    assert unsaved(repo) == ["new"]
    for place in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match="git init"):
            repo_root(place)
    run_git(tmp_path, "init", "empty")
    with pytest.raises(InputError, match="no commit yet"):
        repo_root(tmp_path / "empty")
    with pytest.raises(BposError, match="nope"):
        git(repo, "show", "nope")
