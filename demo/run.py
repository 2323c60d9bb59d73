"""Run one real job on a small repo whose tests fail. Its database and repo live in `.demo`, apart from yours."""

import os
import shlex
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
import explore

import bpos_graph as bpos
from bpos_graph.cli.running import watched
from bpos_graph.graph import embedded
from bpos_graph.runner.git import AS_BPOS, git
from bpos_graph.runner.models import DEFAULT_LOCAL

HERE = Path(__file__).resolve().parent
HOME = explore.HOME


def make_repo() -> Path:
    """Made once, so that the branches of earlier runs stay."""
    repo = HOME / "shop"
    if not (repo / ".git" / "refs" / "heads" / "main").exists():
        shutil.copytree(HERE / "shop", repo, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        git(repo, "init", "--initial-branch=main")
        git(repo, "add", ".")
        git(repo, *AS_BPOS, "commit", "--no-gpg-sign", "-m", "Charge postage")
    return repo


def main() -> None:
    os.environ["BPOS_HOME"] = str(HOME)
    model = None if os.environ.get("ANTHROPIC_API_KEY") else DEFAULT_LOCAL
    if model:
        print(f"ANTHROPIC_API_KEY isn't set, so this runs on {model}, on this machine's CPU.")
        print("It is free and small: allow it a few minutes, and expect some of its jobs to be held for a person.\n")
    else:
        print("ANTHROPIC_API_KEY is set, so this runs on Claude, with a budget of $1.\n")
    repo, contract = make_repo(), bpos.Contract.read(HERE / "contract.yaml")
    try:
        with bpos.Memory(embedded.up()) as memory:
            watched(partial(bpos.run, memory, contract, repo=repo, pages=HERE.parent / "pages", model=model, budget=1))
    finally:
        embedded.down()
    print("\nRun `make demo` again, and the next route is chosen on this outcome. To use the commands on this data:")
    print(f"  . .venv/bin/activate; unset NEO4J_URI; export BPOS_HOME={shlex.quote(str(HOME))}; cd $BPOS_HOME/shop")
    print("  bpos jobs; bpos weights; bpos down")


def offer_explorer() -> None:
    what = "the explorer on this job, and on five weeks of simulated ones"
    with suppress(click.Abort):
        if sys.stdin.isatty() and sys.stdout.isatty() and click.confirm(f"\nOpen {what}?", default=True):
            explore.main([])
    print(f"\nFor {what}: make explore")


if __name__ == "__main__":
    try:
        main()
    except bpos.BposError as error:
        sys.exit(str(error))
    offer_explorer()
