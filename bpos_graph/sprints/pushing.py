"""Fetch from a sprint's remote and push to it, and note both."""

from bpos_graph.errors import ConflictError, SetupError, UnavailableError
from bpos_graph.runner.git import GitError, git
from bpos_graph.sprints.sprint import Event, Sprint, event

SECONDS = 300


def remote_url(sprint: Sprint) -> str:
    remote = sprint.options.remote
    if remote not in git(sprint.repo, "remote").splitlines():
        raise SetupError(f"{sprint.repo} has no remote {remote!r}. Run `git remote add`, or name one with --remote.")
    return git(sprint.repo, "remote", "get-url", "--push", "--", remote)


def fetch(sprint: Sprint, target: str | None) -> Event:
    """The branch that the sprint's work is meant for."""
    target = target or _target(sprint)
    ref = f"refs/remotes/{sprint.options.remote}/{target}"
    _reach(sprint, "fetch", "--no-tags", "--no-write-fetch-head", refs=[f"+refs/heads/{target}:{ref}"])
    commit = git(sprint.repo, "rev-parse", ref)
    sprint.note(event("pull", commit=commit, branch=target, reason=f"from {sprint.options.remote}"))
    return sprint.events[-1]


def check_is_published(sprint: Sprint, base: str, published: list[str]) -> None:
    """To push a branch is to push all that it grew from."""
    if own := git(sprint.repo, "rev-list", base, "--not", *published, "--").split():
        place = f"{sprint.options.remote}/{sprint.log('pull')[-1].branch}"
        raise ConflictError(
            f"The sprint would publish commits that {place} doesn't have: {len(own)}, up to {own[0][:12]}."
            f" Push them yourself first, or start it from {place}."
        )


def push(sprint: Sprint) -> None:
    if sprint.tip not in pushed(sprint):
        _reach(sprint, "push", "--no-follow-tags", refs=[f"{sprint.tip}:refs/heads/{sprint.branch}"])
        sprint.note(event("push", commit=sprint.tip, branch=sprint.branch, reason=f"to {sprint.options.remote}"))


def pushed(sprint: Sprint) -> list[str]:
    return [each.commit for each in sprint.log("push") if each.commit]


def _target(sprint: Sprint) -> str:
    """The remote's branch of the same name as the one checked out, or else its default."""
    current = git(sprint.repo, "branch", "--show-current")
    listed = _reach(sprint, "ls-remote", "--symref", refs=["HEAD", f"refs/heads/{current}"]).splitlines()
    if any(line.endswith(f"\trefs/heads/{current}") for line in listed):
        return current
    for line in listed:
        if line.startswith("ref: refs/heads/") and line.endswith("\tHEAD"):
            return line.removeprefix("ref: refs/heads/").removesuffix("\tHEAD")
    raise SetupError(f"Remote {sprint.options.remote} has no branch for the sprint to start from. Push yours first.")


def _reach(sprint: Sprint, *command: str, refs: list[str]) -> str:
    remote = sprint.options.remote
    try:
        return git(sprint.repo, *command, "--", remote, *refs, seconds=SECONDS)
    except GitError as error:
        raise UnavailableError(f"`git {command[0]} {remote}` failed: {sprint.memory.mask(error.reason)}") from None
