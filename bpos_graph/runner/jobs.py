"""Run a job from its contract to its commit, or take it up where it stopped."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from bpos_graph.errors import ConflictError, InputError, NotFoundError, SetupError, UnavailableError
from bpos_graph.graph.values import storable
from bpos_graph.memory.arguments import new_id
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.records import Link, Turn
from bpos_graph.memory.result import Move, Result, moves
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.runner import readiness
from bpos_graph.runner.budget import Budget, RouteFailed
from bpos_graph.runner.committed import committed_policy
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.events import Judging, Started, Watch, unwatched
from bpos_graph.runner.gate import gate
from bpos_graph.runner.git import change_since, fork_point, head, repo_root, unsaved
from bpos_graph.runner.instruments import Instruments, Supplied
from bpos_graph.runner.judge import judge_with
from bpos_graph.runner.locks import alone
from bpos_graph.runner.models import full_id, open_model
from bpos_graph.runner.relay import Relay
from bpos_graph.runner.sandbox import open_sandbox
from bpos_graph.runner.walk import Walk
from bpos_graph.runner.workspace import Workspace, job_relay
from bpos_graph.settings import settings

OUR_KEYS = ("repo", "base", "contract")

Weights = Callable[[str], list[Link]]


def _unread(skillset: str) -> list[Link]:
    """A sprint shows no moves, and to read weights is to queue with every job that is writing."""
    return []


class Sender(NamedTuple):
    """The clone that a worker runs a job for. The job is recorded as that clone's, and committed there."""

    repo: Path
    remote: str
    version: str
    """Of its pages."""
    relay: Relay
    """The worker's own, already taken."""


def run(
    memory: Memory,
    objective: str | Contract,
    *,
    repo: Path | str = ".",
    pages: Path | str | None = None,
    instruments: Supplied | None = None,
    watch: Watch = unwatched,
    **terms: Any,
) -> Result:
    """Sync the repo's pages, and run a job in a worktree of its own. `terms` are a contract's, such as `test`."""
    root, contract = repo_root(Path(repo)), settled(objective, terms, Path(repo))
    folder = Path(pages or settings(Path(repo)).pages)
    if contract.skillset not in [skillset.name for skillset in memory.sync(folder)]:
        raise NotFoundError(f"{folder} has no {contract.skillset}/skillset.md. Write it, or name another --skillset.")
    unseen = unsaved(root, folder, settings(Path(repo)).file)
    workspace = Workspace(root, new_id(), head(root))
    with _started(memory, workspace, contract, folder, instruments) as (job, tools):
        watch(Started(job, contract.model, unseen))
        return Result.of(job, _finish(job, workspace, tools, watch, [], memory.weights))


def work(
    memory: Memory,
    id: str,
    contract: Contract,
    repo: Path,
    base: str,
    pages: Path,
    watch: Watch,
    sender: Sender | None = None,
) -> None:
    """Start the job with this id on a commit, or resume it if it has started."""
    workspace = Workspace(repo, id, base, sender.relay if sender else None, commits=not sender)
    try:
        job = memory.job(id)
    except NotFoundError:
        job = None
    if job is None:
        with _started(memory, workspace, contract, pages, None, sender) as (job, tools):
            watch(Started(job, contract.model, unseen=[]))
            _finish(job, workspace, tools, watch, [])
    elif sender:
        _resume(job, workspace, None, watch)
    else:
        resume(memory, id, watch=watch)


@contextmanager
def _started(
    memory: Memory,
    workspace: Workspace,
    contract: Contract,
    pages: Path,
    instruments: Supplied | None,
    sender: Sender | None = None,
) -> Iterator[tuple[Job, Instruments]]:
    skillset = memory.skillset(contract.skillset, sender.version if sender else None)
    owner = sender.repo if sender else workspace.repo
    readiness.check_stages(skillset, contract, instruments or {})
    if reviews(skillset):
        contract = contract.model_copy(update={"since": fork_point(workspace.repo, contract.since, workspace.base)})
    own_pages = _moved(pages, owner, workspace.repo)
    with _alone(workspace), _opened(workspace, 0, skillset, contract, instruments, own_pages) as tools:
        tests_run = readiness.check_commands(tools)
        job = memory.start(
            **contract.model_dump(include={"skillset", "objective", "criteria", "constraints", "tags"}),
            **contract.model_dump(include={"require", "avoid", "route", "seed"}),
            context={"repo": owner.name, **contract.context},
            runner={
                "repo": str(owner),
                "base": workspace.base,
                "contract": contract.model_dump(),
                "tests_run": tests_run,
                "pages": str(pages if sender else pages.resolve()),
                **({"remote": sender.remote} if sender else {}),
            },
            version=sender.version if sender else None,
            id=workspace.job_id,
        )
        yield job, tools


def resume(memory: Memory, id: str, *, instruments: Supplied | None = None, watch: Watch = unwatched) -> Result:
    """Go on from the last recorded turn. A job that has already ended is only reported."""
    job = memory.job(id)
    workspace = _workspace(job)
    if workspace.relay and job.status == "running":
        workspace.relay.take()
    return Result.of(job, _resume(job, workspace, instruments, watch, memory.weights))


def _resume(
    job: Job, workspace: Workspace, instruments: Supplied | None, watch: Watch, weights: Weights = _unread
) -> list[Move]:
    id, runner = job.id, job.runner or {}
    owner, contract = Path(runner["repo"]), Contract.of(runner["contract"])
    with _alone(workspace):
        if job.status != "running":
            workspace.close()
            _commit(job, workspace)
            return []
        if job.summary.verdict == "refused":
            raise ConflictError(f"Job {id} was refused. Retract that to go on, or run `bpos abandon {id}`.")
        pages = _moved(owner / runner.get("pages", "pages"), owner, workspace.repo)
        with _opened(workspace, job.summary.turns, job.procedure, contract, instruments, pages) as tools:
            watch(Started(job, contract.model, unseen=[]))
            return _finish(job, workspace, tools, watch, job.turns, weights)


def approve(memory: Memory, id: str, by: str, reason: str | None = None) -> Result:
    """Record a person's approval, and commit the job's work unless somebody's refusal stands."""
    job = memory.job(id)
    if not is_ours(job.runner):
        job.approve(by, reason)
        return Result.of(job)
    workspace = _workspace(job)
    if job.status == "running":
        raise ConflictError(f"Job {id} hasn't finished. Let it, or run `bpos resume {id}`.")
    job.approve(by, reason)
    _commit(job, workspace)
    return Result.of(job)


def commit(job: Job) -> None:
    """Make the commit that one of our jobs waits for, if it waits for one."""
    _commit(job, _workspace(job))


def is_ours(runner: object) -> bool:
    """Whether a job's `runner` says that `run` started it."""
    return isinstance(runner, Mapping) and all(key in runner for key in OUR_KEYS)


def reviews(skillset: Skillset) -> bool:
    return any("change" in page.reads + page.instruments for page in (*skillset.pages.values(), skillset.judge))


def is_planning(job: Job) -> bool:
    return any(job.procedure.stages[stage].page.output == "blueprint" for stage in job.route)


def settled(objective: str | Contract, terms: dict[str, Any], folder: Path) -> Contract:
    """`terms` override the contract, and that overrides the folder's `bpos.toml`."""
    own = settings(folder)
    defaults = {"test": own.test, "image": own.image, "model": own.model}
    stated = objective.model_dump(exclude_none=True) if isinstance(objective, Contract) else {"objective": objective}
    merged = defaults | stated | {name: value for name, value in terms.items() if value is not None}
    return Contract.of(merged | {"model": full_id(merged.get("model"))})


def _finish(
    job: Job, workspace: Workspace, tools: Instruments, watch: Watch, earlier: list[Turn], weights: Weights = _unread
) -> list[Move]:
    contract, tools.watch = tools.contract, watch
    try:
        for stage in job.route:
            open_model(contract.model or job.procedure.stages[stage].model or "")
        Walk(job, workspace, tools, Budget(contract.budget, contract.minutes, earlier), earlier).walk()
        if is_planning(job):
            job.defer("it is scored by how the jobs of its blueprint end")
            return []
        # Tests that passed are run once more on the commit's files alone, without what earlier runs left behind.
        watch(Judging())
        workspace.restore(ignored=True)
        tools.checked = {name: ran for name, ran in tools.checked.items() if ran.code != 0}
        judgement = judge_with(job, tools, earlier, workspace.reworked(), (job.runner or {}).get("tests_run"))
        workspace.share()
    except RouteFailed as failure:
        workspace.share()
        before = weights(job.skillset)
        job.fail(str(failure), diff=workspace.diff())
    except (UnavailableError, SetupError) as error:
        raise type(error)(f"{error} Nothing is lost: go on with `bpos resume {job.id}`.") from error
    else:
        before = weights(job.skillset)
        gate(job, judgement, review=contract.review)
    _commit(job, workspace)
    return moves(job, before, weights(job.skillset))


def _commit(job: Job, workspace: Workspace) -> None:
    """Git's commit is the same however often it is asked for, so a kill before it is noted does no harm."""
    if workspace.commits and job.summary.awaits == "runner":
        objective = storable(job.objective).replace("\0", "").strip()
        subject = " ".join(objective.split())
        subject = subject if len(subject) <= 72 else f"{subject[:71]}…"
        message = subject if subject == objective else f"{subject}\n\n{objective}"
        made = workspace.commit(message, Contract.of((job.runner or {})["contract"]).ticket)
        job.committed(made, workspace.branch)


def _workspace(job: Job) -> Workspace:
    if job.runner is None or not is_ours(job.runner):
        raise InputError(f"Job {job.id} wasn't started by `bpos run`, so its own runner has to go on with it.")
    if not Path(job.runner["repo"]).is_dir():
        raise NotFoundError(f"Job {job.id}'s work is in {job.runner['repo']}, which isn't here. Run this where it is.")
    repo, remote = Path(job.runner["repo"]), job.runner.get("remote")
    return Workspace(repo, job.id, job.runner["base"], job_relay(repo, remote, job.id) if remote else None)


def _moved(path: Path, old: Path, new: Path) -> Path:
    """The same folder in another clone."""
    return new / path.relative_to(old) if path.is_relative_to(old) else path


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    with alone(workspace.repo, workspace.name, f"Job {workspace.job_id}") as file:
        yield
        # The job has ended, so it no longer matters if two processes hold it.
        file.unlink()


@contextmanager
def _opened(
    workspace: Workspace, turns: int, skillset: Skillset, contract: Contract, supplied: Supplied | None, pages: Path
) -> Iterator[Instruments]:
    try:
        workspace.open(turns)
        yield Instruments(
            workspace.path,
            open_sandbox(workspace.path, workspace.repo, contract.image),
            contract,
            skillset.instruments,
            changes=workspace.changes,
            restore=workspace.restore,
            share=workspace.share,
            policy=committed_policy(workspace.repo, workspace.base, pages),
            job_id=workspace.job_id,
            supplied=supplied or {},
            change=change_since(workspace.repo, contract.since, workspace.base) if reviews(skillset) else "",
        )
    finally:
        workspace.close()
