"""What binds a job: the files in the commit that it starts from, which its own work can't loosen."""

from functools import partial
from pathlib import Path

from bpos_graph.policy.rules import Policy
from bpos_graph.runner.git import git, git_bytes


def committed_file(repo: Path, base: str, name: str) -> bytes:
    """Empty if the commit lacks it."""
    is_there = git(repo, "ls-tree", "--end-of-options", base, name)
    return git_bytes(repo, "cat-file", "blob", "--end-of-options", f"{base}:{name}") if is_there else b""


def committed_policy(repo: Path, base: str, pages: Path) -> Policy:
    return Policy.parse(repo.resolve(), partial(committed_file, repo, base)).with_pages(pages)
