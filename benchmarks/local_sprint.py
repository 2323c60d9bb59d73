"""Work a hand-written blueprint of six dependent jobs on the local model, and push it to a bare remote.

python benchmarks/local_sprint.py
"""

import time
from pathlib import Path

from harness import Figure, conclude, scratch_server

import bpos_graph as bpos
from bpos_graph.paths import SHIPPED
from bpos_graph.runner.git import git
from bpos_graph.sprints import program
from bpos_graph.sprints.blueprint import Blueprint
from bpos_graph.sprints.board import Board

BLUEPRINT = Path(__file__).with_suffix(".yaml")
# For each function: its parameters, those of the others that it may use, and a call with its result.
FUNCTIONS = {
    "subtotal": ("prices", [], "subtotal([100, 250]) == 350"),
    "postage": ("grams", [], "postage(500) == 1000"),
    "tax": ("prices", ["subtotal"], "tax([100, 250]) == 35"),
    "express": ("grams", ["postage"], "express(500) == 1300"),
    "total": ("prices, grams", ["subtotal", "tax", "express"], "total([100, 250], 500) == 1685"),
    "receipt": ("prices, grams", ["total"], "receipt([100, 250], 500) == 'Total: 1685'"),
}


def make_repo(repo, remote):
    repo.mkdir()
    for name, (parameters, uses, check) in FUNCTIONS.items():
        imports = "".join(f"from {other} import {other}\n" for other in uses)
        (repo / f"{name}.py").write_text(f"{imports}\ndef {name}({parameters}):\n    raise NotImplementedError\n")
        (repo / f"test_{name}.py").write_text(f"from {name} import {name}\n\nassert {check}\n")
    git(repo, "init", "--bare", str(remote))
    git(repo, "init", "--initial-branch=main")
    git(repo, "add", ".")
    git(repo, "-c", "user.name=bpos", "-c", "user.email=bpos@localhost", "commit", "-m", "Begin")
    git(repo, "remote", "add", "origin", str(remote))
    git(repo, "push", "--set-upstream", "origin", "main")


def main():
    with scratch_server() as (address, home), bpos.Memory(address) as memory:
        repo, remote, began = home / "shop", home / "remote.git", time.monotonic()
        make_repo(repo, remote)
        options = {"repo": repo, "pages": SHIPPED / "pages", "model": "local", "deliver": "push", "parallel": 2}
        blueprint = Blueprint.read(BLUEPRINT)
        [sprint] = program.start(memory, blueprint, **options)
        # In a person's place, refuse what the gate held, so that the rest can land.
        for card in Board.of(sprint).those("held", "stuck"):
            print(f"Refusing {card.name}, held because {card.reason}:\n{bpos.Result.of(memory.job(card.job.id)).diff}")
            memory.job(card.job.id).refuse("the benchmark", card.reason)
        [sprint] = program.start(memory, blueprint, **options)
        board = Board.of(sprint)
        for name, card in board.cards.items():
            print(f"{name:10} {card.state:8} {card.job.turns if card.job else 0} turns  {card.reason or ''}")
        print(f"{sprint.status} in {time.monotonic() - began:.0f} s:", *(event.kind for event in sprint.events))
        pushed = git(remote, "log", "--format=%s %(trailers:key=Ticket,separator=)", "--branches", "^main", "--")
        print(pushed)
    conclude([Figure("Jobs that reached the remote", len(pushed.splitlines()), len(FUNCTIONS), is_ceiling=False)])


if __name__ == "__main__":
    main()
