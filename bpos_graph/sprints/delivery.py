"""Take a sprint's branch to its remote, and see its pull request through to a merge."""

import time
from datetime import UTC, datetime

from bpos_graph.errors import BposError, UnavailableError
from bpos_graph.runner.committed import committed_policy
from bpos_graph.runner.cutting import cut
from bpos_graph.runner.git import is_ancestor
from bpos_graph.runner.instruments import fenced
from bpos_graph.sprints import checks, gh, pushing, repairs
from bpos_graph.sprints.board import LEFT_OUT, Board
from bpos_graph.sprints.sprint import Event, Sprint, Status, event
from bpos_graph.sprints.stacking import changed

MOST_RERUNS = 3
POLL = 20.0
"""Seconds between looks at a pull request."""
SETTLING = 60.0
"""Seconds from a push to the earliest merge, since a quick check can pass before a slow one is listed."""
TO_BEGIN, TO_END = 300.0, 6 * 3600.0
"""Seconds for which checks are awaited."""

Standing = tuple[Status, str]

_looks: dict[str, tuple[float, int, Standing]] = {}
"""For each sprint: when its last look was, how long its log was then, and the answer."""


def pull(sprint: Sprint, before: Sprint | None, base: str) -> str:
    """The commit to start from. What would stop its delivery is found now, before any job is paid for."""
    if sprint.options.deliver == "branch":
        return base
    url = pushing.remote_url(sprint)
    if sprint.options.deliver == "pull_request":
        gh.repository(url)
    target = next((each.branch for each in before.log("pull")), None) if before else None
    theirs = pushing.fetch(sprint, target).commit or ""
    # After a squash, the commits of the sprint before are in no history of the remote's.
    if (before and before.log("merge")) or is_ancestor(sprint.repo, base, theirs):
        return theirs
    published = [before.tip] if before and before.tip and before.log("pull") else []
    pushing.check_is_published(sprint, base, [theirs, *published])
    return base


def advance(sprint: Sprint, board: Board) -> Standing | None:
    """Take the next step, and never wait. None once there is nothing left to deliver."""
    if sprint.options.deliver == "branch" or sprint.tip == sprint.base or sprint.log("merge"):
        return None
    logged, last = len(sprint.events), _looks.get(sprint.id)
    if last and time.monotonic() - last[0] < POLL and last[1] == logged:
        return last[2]
    try:
        standing = _follow(sprint, board) if sprint.log("pull_request") else _publish(sprint, board)
    except BposError as error:
        return "stopped", str(error)
    if standing and standing[0] != "stopped":
        _looks[sprint.id] = time.monotonic(), logged, standing
    return standing


def _publish(sprint: Sprint, board: Board) -> Standing | None:
    url, pulls, began = pushing.remote_url(sprint), sprint.log("pull"), sprint.log("begin")[0]
    if not (pushing.pushed(sprint) or (pulls and pulls[0].at <= began.at)):  # It began with no thought of a remote.
        pushing.check_is_published(sprint, sprint.base or "", [pushing.fetch(sprint, None).commit or ""])
    pushing.push(sprint)
    if sprint.options.deliver == "push":
        return None
    repository, target = gh.repository(url), sprint.log("pull")[-1].branch or ""
    url = gh.find(repository, sprint.branch) or gh.create(repository, sprint.branch, target, *_words(sprint, board))
    sprint.note(event("pull_request", url=url, commit=sprint.tip, branch=target))
    return "checking", f"it opened {url}"


def _words(sprint: Sprint, board: Board) -> tuple[str, str]:
    """A title and a body. Inside a fence, no text can mention a person, close an issue or load an image."""
    landed, lines = board.those("landed"), []
    for card in board.cards.values():
        facts = [card.state, card.reason, f"job {card.job.id}" if card.job else None, card.planned.ticket]
        lines.append(f"{card.name} ({', '.join(filter(None, facts))})\n{card.planned.objective.strip()}")
    others = f", and {len(landed) - 1} more" if len(landed) > 1 else ""
    title = " ".join(sprint.memory.mask(f"{sprint.plan.name}: {landed[0].planned.objective}").split())[:120] + others
    listing = fenced(cut(sprint.memory.mask("\n\n".join(lines)), 50_000))
    return title, f"The jobs of this sprint. `bpos sprint show {sprint.id}` has its log.\n\n{listing}\n"


def _follow(sprint: Sprint, board: Board) -> Standing | None:
    request = gh.view(sprint.log("pull_request")[-1].url or "")
    pushed, url = pushing.pushed(sprint), request.url
    if request.state == "MERGED":
        reason = "before its last repair, which is left out" if sprint.tip not in pushed else None
        sprint.note(event("merge", url=url, commit=request.merge_commit, reason=reason))
        return None
    if request.state == "CLOSED":
        return "stopped", f"{url} was closed without a merge. Reopen it, or edit the blueprint and start it again."
    if request.head not in (*pushed, sprint.tip):
        return _to_a_person(request, "someone else has pushed to its branch")
    pushing.push(sprint)
    result = checks.read(sprint, request) if request.head == sprint.tip else None
    if result is None:
        return _await_checks(sprint, request, bool(request.checks))
    match result.details["result"]:
        case "passed":
            return _merge(sprint, board, request)
        case "outage" | "suspect":
            return _rerun(sprint, request, result)
        case "real" if repairs.repair(sprint, board, result):
            return "checking", f"{result.reason}, so a job will repair it"
        case "real":
            return _to_a_person(request, f"{result.reason}, and repairs have stopped helping")
    return _to_a_person(request, result.reason or "")


def _await_checks(sprint: Sprint, request: gh.PullRequest, have_begun: bool) -> Standing:
    if _waited(sprint) < (TO_END if have_begun else TO_BEGIN):
        return "checking", f"it waits for the checks of {request.url}"
    return _to_a_person(request, "its checks haven't ended" if have_begun else "no check has begun")


def _rerun(sprint: Sprint, request: gh.PullRequest, result: Event) -> Standing:
    reruns = [each for each in sprint.log("rerun") if each.commit == request.head]
    if reruns and reruns[-1].details["seen"] == result.details["seen"]:
        return _await_checks(sprint, request, have_begun=False)
    if len(reruns) >= MOST_RERUNS:
        status: Status = "stopped" if result.details["result"] == "outage" else "waiting"
        return status, f"{result.reason}, even after {MOST_RERUNS} retries. Run the checks again at {request.url}"
    for run in result.details["runs"]:
        gh.rerun(request.repository, run)
    sprint.note(event("rerun", commit=request.head, reason=result.reason, seen=result.details["seen"]))
    return _await_checks(sprint, request, have_begun=False)


def _merge(sprint: Sprint, board: Board, request: gh.PullRequest) -> Standing:
    if obstacle := _obstacle(sprint, board):
        return _to_a_person(request, f"the checks passed, but {obstacle}")
    is_asked = any(each.commit == request.head for each in sprint.log("merging"))
    if is_asked or request.merge_state == "UNKNOWN" or _waited(sprint) < SETTLING:
        return "checking" if _waited(sprint) < TO_END else "waiting", f"it waits for the merge of {request.url}"
    if request.merge_state not in ("CLEAN", "HAS_HOOKS"):
        state = request.merge_state.lower().replace("dirty", "in conflict")
        return _to_a_person(request, f"the checks passed, but GitHub says that it is {state}")
    try:
        gh.merge(request)
    except UnavailableError as error:
        return _to_a_person(request, str(error).rstrip("."))
    sprint.note(event("merging", url=request.url, commit=request.head, reason="the policy allows a merge on green"))
    return "checking", f"it waits for the merge of {request.url}"


def _obstacle(sprint: Sprint, board: Board) -> str | None:
    """Why only a person may merge. The first reason that applies wins."""
    base = sprint.base or ""
    policy = committed_policy(sprint.repo, base, sprint.repo / sprint.options.pages)
    if not policy.merge_on_green:
        return "the policy doesn't set merge_on_green"
    if not is_ancestor(sprint.repo, base, sprint.log("pull")[-1].commit or ""):
        return "it holds an earlier sprint's work too"
    if governed := policy.governed(sorted(changed(sprint.repo, base, sprint.tip or ""))):
        return f"it changes what only a person may: {', '.join(governed)}"
    if lost := board.those(*LEFT_OUT):
        return f"it left out {', '.join(card.name for card in lost)}"
    if refused := [name for name, card in board.cards.items() if card.job and card.job.verdict == "refused"]:
        return f"a person has since refused {', '.join(refused)}"
    return None


def _to_a_person(request: gh.PullRequest, why: str) -> Standing:
    return "waiting", f"{why}. A person has to merge or close {request.url}"


def _waited(sprint: Sprint) -> float:
    """Seconds since CI was last given something to do."""
    return (datetime.now(UTC) - sprint.log("push", "pull_request", "rerun")[-1].at).total_seconds()
