"""A repo's worktrees, and the signs that a person is using one."""

from pathlib import Path

from bpos_graph.runner.git import common_dir, git_paths, is_ancestor
from bpos_graph.runner.workspace import Workspace, uncommitted

Worktree = dict[str, str]
"""What `git worktree list` says of one, such as its `HEAD`, `branch` and `locked`."""


def worktrees(repo: Path) -> dict[Path, Worktree]:
    found: dict[Path, Worktree] = {}
    for line in git_paths(repo, "worktree", "list", "--porcelain", "-z"):
        key, _, value = line.partition(" ")
        if key == "worktree":
            latest = found[Path(value)] = {}
        elif key:
            latest[key] = value
    return found


def is_checked_out(repo: Path, branch: str) -> bool:
    """Git lists a worktree as detached while it rebases or bisects its branch."""
    common = common_dir(repo)
    notes = [
        folder / name
        for folder in (common, *common.glob("worktrees/*"))
        for name in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
    ]
    used = {note.read_text(errors="replace").strip() for note in notes if note.is_file()}
    used |= {each.get("branch", "") for each in worktrees(repo).values()}
    return bool(used & {branch, f"refs/heads/{branch}"})


def sign_of_use(workspace: Workspace, listed: Worktree | None) -> str | None:
    """Why the worktree may hold more than the job's snapshots do."""
    path, own = workspace.path, common_dir(workspace.repo) / "worktrees" / workspace.path.name
    if listed is None:
        return "git has lost track of it, so edits in it can't be told. Look, and delete the folder"
    if listed.get("locked", "initializing") != "initializing":
        return "somebody has locked it"
    if "branch" in listed:
        return "a branch is checked out in it"
    if listed["HEAD"].strip("0") and not is_ancestor(workspace.repo, listed["HEAD"], workspace.tip()):
        return "it is at a commit that isn't the job's"
    if not path.exists():
        return None
    link = path / ".git"
    if not link.is_file() or (path / link.read_text(errors="replace").removeprefix("gitdir:").strip()).resolve() != own:
        return "it is damaged, so edits in it can't be told. Look, and delete the folder"
    # One that was killed before its checkout has no index, and lacks files that nobody deleted.
    edited = [name for name, how in uncommitted(path)[1].items() if how != "deleted" or (own / "index").exists()]
    edited += git_paths(path, "ls-files", "-z", "--others", "--exclude-standard")
    return f"it has edits that no snapshot keeps, such as {edited[0]}. Look, and delete the folder" if edited else None
