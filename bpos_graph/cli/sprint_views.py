"""How goals and sprints look in a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table

from bpos_graph.cli.terminal import figure, one_line, table, text, when
from bpos_graph.errors import BposError
from bpos_graph.memory.records import Agent, Turn
from bpos_graph.runner.events import Checked, Event, Judging, Waiting
from bpos_graph.sprints.board import Board, Card
from bpos_graph.sprints.reports import Goal
from bpos_graph.sprints.sprint import Sprint
from bpos_graph.wording import dollars

_DECIDE = "Decide in the explorer, or with `bpos approve ID` or `bpos refuse ID --reason …`."
_COLOURS = {
    **dict.fromkeys(["approved", "landed", "finished"], "green"),
    **dict.fromkeys(["running", "checking"], "cyan"),
    **dict.fromkeys(["held", "stuck", "waiting", "stopped", "partial"], "yellow"),
    **dict.fromkeys(["refused", "failed"], "red"),
}


class SprintsLive:
    """On a terminal, a board that redraws itself. Elsewhere, a line for each change. Each ends with its last board."""

    def __init__(self, screen: Console) -> None:
        self._screen, self._live = screen, Live(console=screen, auto_refresh=False, transient=True)
        self.sprints: dict[str, Sprint] = {}
        self._boards: dict[str, Board] = {}
        self._drawn: dict[str, object] = {}
        self._states: dict[tuple[str, str], str] = {}

    def __enter__(self) -> Self:
        if self._screen.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._live.stop()
        for id, sprint in self.sprints.items():
            with suppress(BposError):  # Jobs that were in flight have moved on, but the database may be out.
                self._boards[id] = Board.of(sprint) if error[0] else self._boards[id]
            self._screen.print("", board_view(sprint, self._boards[id], {}))

    def __call__(self, sprint: Sprint, board: Board, news: Mapping[str, Event]) -> None:
        self.sprints[sprint.id], self._boards[sprint.id] = sprint, board
        if self._drawn.get(sprint.id) == (now := (sprint.status, sprint.reason, board, news)):
            return None
        self._drawn[sprint.id] = now
        if self._screen.is_terminal:
            views = [
                board_view(each, self._boards[id], news if each is sprint else {}) for id, each in self.sprints.items()
            ]
            if any(each.those("held", "stuck") for each in self._boards.values()):
                views.append(Group(text((f"{_DECIDE} Ctrl-C stops; nothing is lost.", "dim"))))
            return self._live.update(Group(*views), refresh=True)
        for name, card in board.cards.items():
            is_news = card.state != "blocked" and (card.state != "ready" or card.reason)
            if is_news and card.state != self._states.get((sprint.id, name)):
                why = f"  {one_line(card.reason)}" if card.reason else ""
                self._screen.print(text(f"{sprint.plan.name}: {name} ", _coloured(card.state), why))
            self._states[sprint.id, name] = card.state
        return None


def board_view(sprint: Sprint, board: Board, news: Mapping[str, Event]) -> Group:
    grid = table("job", "state", ">outcome", ">cost", "id", "~")
    for name, card in board.cards.items():
        job = card.job
        figures = figure(job.outcome if job else None), "-" if job is None or job.cost is None else dollars(job.cost)
        note = _doing(card, news.get(name))
        grid.add_row(
            text(name), text(_coloured(card.state)), *figures, text(job.id if job else ""), text((note, "dim"))
        )
    facts = f"  {dollars(board.spent)} of {dollars(sprint.budget)}" + ", a person on every job" * sprint.options.review
    heading = text((f"Sprint {sprint.id}  ", "bold"), _coloured(sprint.status), (facts, "dim"))
    return Group(
        heading, grid, *([text((f"{sprint.reason[0].upper()}{sprint.reason[1:]}", "yellow"))] if sprint.reason else [])
    )


def log_view(sprint: Sprint) -> Table:
    grid = table("at", "event", "job", "commit", "~")
    for event in sprint.events:
        note = one_line("  ".join(filter(None, [event.ticket, event.url or event.branch, event.reason])))
        grid.add_row(when(event.at), event.kind, text(event.job or ""), (event.commit or "")[:12], text(note))
    return grid


def show_goals(screen: Console, goals: Sequence[Goal]) -> None:
    for goal in goals:
        grid = table("", "", "")
        for sprint in goal.sprints:
            grid.add_row(text(f"  {sprint.id}"), text(_coloured(sprint.status)), text(one_line(sprint.reason or "")))
        screen.print(text((one_line(goal.text), "bold"), (f"  {goal.repo}, {when(goal.at)}", "dim")), grid)
    if not goals:
        screen.print('No sprints yet. Write a blueprint with `bpos plan "GOAL"`, then run `bpos sprint start`.')


def advice(sprints: Sequence[Sprint]) -> Iterator[str]:
    for sprint, following in zip(sprints, [*sprints[1:], None], strict=False):
        following = following if following and following.goal == sprint.goal else None
        if sprint.status == "waiting" and (undecided := Board.of(sprint).those("held", "stuck")):
            if any(card.state == "stuck" for card in undecided):
                yield "Approving a stuck job gives it another attempt, with your --reason as advice."
            yield f"{_DECIDE} Then run `bpos resume`."
        elif sprint.status in ("waiting", "checking", "stopped"):
            yield "Go on with `bpos resume`."
        elif sprint.status != "pending" and not (following and following.base):
            if sprint.tip != sprint.base and not sprint.log("merge"):
                if sprint.log("push"):
                    yield f"{sprint.branch} was pushed to {sprint.options.remote}."
                yield f"Take the work with `git merge {sprint.branch}`."
            if sprint.status == "partial":
                onward = f" Or go on without them: add `--sprint {following.plan.name}`." if following else ""
                retry = "To retry jobs, edit them in the blueprint and run `bpos sprint start` again"
                yield f"{retry}: the others are kept if HEAD hasn't moved.{onward}"


def _coloured(state: str) -> tuple[str, str]:
    return state, _COLOURS.get(state, "dim")


def _doing(card: Card, news: Event | None) -> str:
    match news:
        case Agent(stage=stage):
            return stage
        case Turn(stage=stage, position=position):
            return f"{stage}, turn {position}"
        case Checked(name, ran):
            return f"{name} {'passed' if ran.code == 0 else 'failed'}"
        case Waiting(why):
            return one_line(f"waiting {why}")
        case Judging():
            return "judge"
    return one_line(card.reason or card.planned.objective)
