"""The policy that binds a job: the one in the commit that it starts from, which its own work can't loosen."""

from pathlib import Path

from bpos_graph.policy.rules import Policy
from bpos_graph.runner.git import git


def committed_policy(repo: Path, base: str, pages: Path) -> Policy:
    def load(name: str) -> bytes:
        is_there = git(repo, "ls-tree", "--end-of-options", base, name)
        return git(repo, "cat-file", "blob", f"{base}:{name}").encode() if is_there else b""

    return Policy.parse(repo.resolve(), load).with_pages(pages)
