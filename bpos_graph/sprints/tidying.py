"""Find what jobs and sprints have left in a repo, and remove what can go with nothing lost."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal

from bpos_graph.errors import BposError, NotFoundError
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.paths import home
from bpos_graph.runner.git import GitError, find_commit, git, repo_root
from bpos_graph.runner.jobs import is_ours
from bpos_graph.runner.locks import BusyError, alone
from bpos_graph.runner.workspace import Workspace
from bpos_graph.sprints.merged import is_in, trunks
from bpos_graph.sprints.sprint import UNFINISHED, Sprint
from bpos_graph.sprints.worktrees import is_checked_out, sign_of_use, worktrees

IDLE_DAYS = 2


@dataclass(frozen=True)
class Leftover:
    kind: Literal["worktree", "branch", "job"]
    name: str
    commit: str | None
    why: str
    state: Literal["stays", "removable", "removed"] = "stays"


def tidy(memory: Memory, repo: Path | str = ".", *, remove: Iterable[Leftover] = ()) -> list[Leftover]:
    """List the leftovers. Those in `remove`, from an earlier list, go if they are unchanged and still removable."""
    root, sprints = repo_root(Path(repo)), []
    for id in _names(root, "refs/bpos/sprints"):
        with suppress(NotFoundError):
            sprints.append(Sprint.read(memory, id))
    agreed = {(each.kind, each.name, each.commit) for each in remove if each.state == "removable"}
    return list(_Round(memory, root, sprints, trunks(root), agreed).leftovers())


@dataclass(frozen=True)
class _Round:
    """One look at a repo. What is a job's is judged and removed under one hold of the job's lock."""

    memory: Memory
    repo: Path
    sprints: list[Sprint]
    trunks: list[str]
    agreed: Container[tuple[str, str, str | None]]

    def leftovers(self) -> Iterator[Leftover]:
        """A name only says where to look. Our ref and the graph must both know its owner."""
        folders = [*worktrees(self.repo), *home().glob("work/*")]
        seen = _names(self.repo, "refs/heads/bpos") | {folder.name.rpartition("-")[0] for folder in folders}
        kept = _names(self.repo, "refs/bpos/jobs") | _names(self.repo, "refs/bpos/commits")
        ordered = {event.job for sprint in self.sprints for event in sprint.log("job") if event.job}
        jobs = [row["job"] for row in self.memory.database.run("jobs_by_id", ids=list(kept | ordered))]
        for job in sorted(jobs, key=lambda job: job["id"]):
            # An id that git can't spell has another name in refs.
            if job["id"] in seen or job["id"] not in kept or job["status"] in ("running", "abandoned"):
                yield from self._of_job(self.memory.job(job["id"]))
        for sprint in self.sprints:
            yield from self._of_sprint(sprint)

    def _of_job(self, job: Job) -> Iterator[Leftover]:
        workspace = Workspace(self.repo, job.id, "HEAD")
        if job.status == "running" and not self._has_worktree(workspace) and _idle_days(job) < IDLE_DAYS:
            return  # Holding its lock for nothing could turn away the process that comes to resume it.
        try:
            with alone(self.repo, workspace.name, f"Job {job.id}") as lock:
                status, needed = job.status, self._need_for(job)
                if status == "running" and not is_ours(job.runner):
                    yield from self._busy(workspace, "its agent's job is still open")
                else:
                    yield from self._worktree(workspace, f"no process is running job {job.id}")
                commit = job.summary.commit
                is_recorded = commit == find_commit(self.repo, f"refs/bpos/commits/{workspace.name}")
                yield from self._branch(workspace.branch, commit if is_recorded else None, needed, job.id)
                if status == "abandoned":
                    yield from self._abandoned(job, workspace, needed)
                if status != "running":
                    lock.unlink(missing_ok=True)
                elif (days := _idle_days(job)) >= IDLE_DAYS:
                    resume = f"Go on with `bpos resume {job.id}`" if is_ours(job.runner) else "Let its agent go on"
                    advice = f"{resume}, or end it with `bpos abandon {job.id}`"
                    yield Leftover("job", job.id, None, f"it is unfinished, with no turn in {days} days. {advice}")
        except BusyError:
            yield from self._busy(workspace, "its job is running now")

    def _of_sprint(self, sprint: Sprint) -> Iterator[Leftover]:
        workspace = Workspace(self.repo, f"{sprint.id}-merged", "HEAD")
        if self._has_worktree(workspace):
            try:
                with alone(self.repo, f"goal-{sprint.goal}", "This goal"):
                    yield from self._worktree(workspace, f"no process is testing sprint {sprint.id}")
            except BusyError:
                yield from self._busy(workspace, "its sprint is running now")
        if find_commit(self.repo, f"refs/heads/{sprint.branch}"):
            # A sprint that waits lets go of its lock between looks, so its status says more than the lock does.
            sprint = Sprint.read(self.memory, sprint.id)
            needed = "its sprint is unfinished" if sprint.status in UNFINISHED else None
            yield from self._branch(sprint.branch, sprint.tip if sprint.tip != sprint.base else None, needed)

    def _need_for(self, job: Job) -> str | None:
        """Why its refs have to stay."""
        if awaits := job.summary.awaits:
            return "its job waits for a person" if awaits == "person" else "its job can be resumed"
        for sprint in self.sprints:
            if sprint.status in UNFINISHED and _has_ordered(sprint, job.id):
                return f"sprint {sprint.id} is unfinished"
        return None

    def _has_worktree(self, workspace: Workspace) -> bool:
        return workspace.path.exists() or workspace.path in worktrees(self.repo)

    def _sign_of_use(self, workspace: Workspace) -> str | None:
        listed = worktrees(self.repo).get(workspace.path)
        try:
            return sign_of_use(workspace, listed) if listed or workspace.path.exists() else None
        except (BposError, OSError) as error:
            return f"edits in it can't be told: {error}"

    def _busy(self, workspace: Workspace, why: str) -> Iterator[Leftover]:
        if self._has_worktree(workspace):
            yield Leftover("worktree", str(workspace.path), None, why)

    def _worktree(self, workspace: Workspace, why: str) -> Iterator[Leftover]:
        if not self._has_worktree(workspace):
            return
        found = Leftover("worktree", str(workspace.path), workspace.tip(), f"{why}, and it has no edits of its own")
        sign = self._sign_of_use(workspace)
        yield replace(found, why=sign) if sign else self._offer(found, workspace.close)

    def _branch(self, branch: str, ours: str | None, needed: str | None, job: str | None = None) -> Iterator[Leftover]:
        ref = f"refs/heads/{branch}"
        if not ours or not (commit := find_commit(self.repo, ref)):
            return
        found = partial(Leftover, "branch", branch, commit)
        if needed or commit != ours:
            yield found(needed or "somebody has moved it, or added commits to it")
        elif not (trunk := self._merged_into(commit, job)):
            yield found("its work isn't merged")
        elif is_checked_out(self.repo, branch):
            yield found("it is checked out")
        else:
            # A later sprint may start from the commit, and a revert is traced by it.
            keep = f"update refs/bpos/commits/{branch.removeprefix('bpos/')} {commit}"
            yield self._offer(found(f"its work is in {trunk}"), lambda: self._update(keep, f"delete {ref} {commit}"))

    def _abandoned(self, job: Job, workspace: Workspace, needed: str | None) -> Iterator[Leftover]:
        """Removing it drops its snapshots, which are the only copy of its edits."""
        if not (commit := find_commit(self.repo, workspace.ref)):
            return
        found, base = partial(Leftover, "job", job.id, commit), (job.runner or {}).get("base")
        is_empty = base and find_commit(self.repo, base) and not Workspace(self.repo, job.id, base).changed()
        if needed:
            yield found(f"it was abandoned, but {needed}")
        elif not is_empty and not (trunk := self._merged_into(commit)):
            see, drop = f"git diff HEAD...{workspace.ref}", f"git update-ref -d {workspace.ref}"
            yield found(f"it was abandoned with unmerged edits. See them with `{see}`, or drop them with `{drop}`")
        elif self._sign_of_use(workspace):
            yield found("it was abandoned, but its worktree stays")
        else:
            why = "it was abandoned with no edits" if is_empty else f"it was abandoned, and {trunk} has all its files"
            yield self._offer(found(why), lambda: self._update(f"delete {workspace.ref} {commit}"))

    def _merged_into(self, commit: str, job: str | None = None) -> str | None:
        """Squashing a sprint hides what one of its jobs wrote and the next changed, so its tip stands for both."""
        tips = [sprint.tip for sprint in self.sprints if sprint.tip and _has_ordered(sprint, job)]
        stand_ins = [commit, *(tip for tip in tips if find_commit(self.repo, tip) and is_in(self.repo, commit, tip))]
        found = (trunk for trunk in self.trunks if any(is_in(self.repo, each, trunk) for each in stand_ins))
        return next((trunk.split("/", 2)[2] for trunk in found), None)

    def _offer(self, found: Leftover, remove: Callable[[], None]) -> Leftover:
        if (found.kind, found.name, found.commit) not in self.agreed:
            return replace(found, state="removable")
        try:
            remove()
        except (GitError, OSError) as error:
            return replace(found, why=f"it couldn't be removed: {error}")
        return replace(found, state="removed")

    def _update(self, *orders: str) -> None:
        """All or none, and git deletes a ref only at the value that is named."""
        git(self.repo, "update-ref", "--no-deref", "--stdin", stdin="".join(f"{each}\n" for each in orders).encode())


def _names(repo: Path, folder: str) -> set[str]:
    return set(git(repo, "for-each-ref", "--format=%(refname:lstrip=3)", f"{folder}/").split())


def _has_ordered(sprint: Sprint, job: str | None) -> bool:
    return any(event.job == job for event in sprint.log("job"))


def _idle_days(job: Job) -> int:
    return (datetime.now(UTC) - max([job.at, *(turn.at for turn in job.turns)])).days
