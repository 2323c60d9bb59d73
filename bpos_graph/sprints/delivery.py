"""Take a sprint's branch to its remote."""

from bpos_graph.sprints.board import Board
from bpos_graph.sprints.sprint import Sprint, Status


def pull(sprint: Sprint, before: Sprint | None, base: str) -> str:
    return base


def advance(sprint: Sprint, board: Board) -> tuple[Status, str] | None:
    return None
