"""Test the approved jobs' work together, and put it on the sprint's branch."""

from bpos_graph.errors import ConflictError
from bpos_graph.runner import jobs
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.cutting import cut
from bpos_graph.runner.git import find_commit, is_ancestor, set_ref
from bpos_graph.runner.sandbox import Limits, Ran, open_sandbox
from bpos_graph.runner.workspace import Workspace
from bpos_graph.sprints.board import LEFT_OUT, Board, Card
from bpos_graph.sprints.orders import MOST_QUOTED, Order, send_back
from bpos_graph.sprints.sprint import Sprint, event
from bpos_graph.sprints.stacking import stack
from bpos_graph.sprints.worktrees import is_checked_out


def land(sprint: Sprint, board: Board) -> None:
    """All of them, or none and one is sent back. Raises Conflict if they don't fit together."""
    cards, base = board.those("approved"), sprint.tip or ""
    tips = stack(sprint.repo, base, cards)
    changers = [card for card in cards if card.job and card.job.commit]
    for contract, owner in _tests(sprint, board) if changers else ():
        ran = _run(sprint, tips[cards[-1].name], contract)
        if ran.code != 0:
            culprit = _culprit(sprint, changers, [base, *(tips[card.name] for card in changers)], contract, owner)
            if _has_changed(sprint, board):
                return None
            reason = f"`{contract.test}` fails once it is merged with the other jobs"
            failure = {"test": contract.test or "", "output": cut(ran.output, MOST_QUOTED)}
            return send_back(sprint, culprit, reason, [card.name for card in cards[: cards.index(culprit)]], **failure)
    if _has_changed(sprint, board):
        return None
    return sprint.note(
        *(
            event(
                "commit",
                name=card.name,
                job=card.job and card.job.id,
                commit=tips[card.name] if card in changers else None,
                ticket=card.planned.ticket,
                branch=sprint.branch,
            )
            for card in cards
        )
    )


def move_branch(sprint: Sprint) -> None:
    """After the log, and only forward: what a person has put on the branch stays there."""
    ref, tip = f"refs/heads/{sprint.branch}", sprint.tip or ""
    now = find_commit(sprint.repo, ref)
    if tip == sprint.base or (now and is_ancestor(sprint.repo, tip, now)):
        return
    is_in_use = is_checked_out(sprint.repo, sprint.branch)
    if now and (is_in_use or not is_ancestor(sprint.repo, now, tip)):
        why = "is checked out" if is_in_use else "has commits that aren't the sprint's"
        raise ConflictError(f"Branch {sprint.branch} {why}, so it can't move to {tip[:12]}. Rename it, and resume.")
    set_ref(sprint.repo, ref, tip)


def _has_changed(sprint: Sprint, board: Board) -> bool:
    """Tests take minutes, in which a person may refuse a job or retract a verdict."""
    now = Board.of(sprint).cards
    return any(now[name].state != card.state for name, card in board.cards.items())


def _tests(sprint: Sprint, board: Board) -> list[tuple[Contract, Card | None]]:
    """Each command once, with the first job that passed it. One that a person let fail isn't asked for again."""
    found: dict[tuple[str, str | None], tuple[Contract, Card | None]] = {}
    for card in board.those("approved", "landed"):
        contract = Order.of(sprint.log("job", name=card.name)[-1]).contract
        if contract.test and card.job and card.job.tests == "passed":
            found.setdefault((contract.test, contract.image), (contract, card))
    # The sprint's own test is of the whole, and can't be expected of a part.
    if sprint.plan.test and not board.those(*LEFT_OUT):
        contract = jobs.settled(sprint.plan.name, {"test": sprint.plan.test}, sprint.repo)
        found.setdefault((sprint.plan.test, contract.image), (contract, None))
    return list(found.values())


def _culprit(sprint: Sprint, cards: list[Card], tips: list[str], contract: Contract, owner: Card | None) -> Card:
    """The last job before which the command passes. If it never does, the job that it belongs to, or else the last."""
    first = cards.index(owner) + 1 if owner in cards and owner else 0
    for position in reversed(range(first, len(cards))):
        if _run(sprint, tips[position], contract).code == 0:
            return cards[position]
    return cards[first - 1]


def _run(sprint: Sprint, commit: str, contract: Contract) -> Ran:
    workspace = Workspace(sprint.repo, f"{sprint.id}-merged", commit)
    try:
        workspace.open(0)
        sandbox = open_sandbox(workspace.path, sprint.repo, contract.image)
        ran = sandbox.run(contract.test or "", Limits(contract.test_seconds, contract.memory_mb))
    finally:
        workspace.close()
    sprint.note(event("tests", commit=commit, reason=f"`{contract.test}` {'passed' if ran.code == 0 else 'failed'}"))
    return ran
