"""Read from a branch's messages which work was reverted, and which was restored."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from bpos_graph.bridges.commits import Commit, log, work_of
from bpos_graph.bridges.reports import Revert
from bpos_graph.memory.arguments import digest
from bpos_graph.runner.git import find_commit, resolve

_BY_HASH = re.compile(r"^[ \t]*This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)
_MAINLINE = re.compile(r"reversing\s+changes made to ([0-9a-f]{7,64})\b")
_BY_PULL = re.compile(r"(?:^Reverts [\w./-]*#|\AMerge pull request #\d+ from [^/\s]+/revert-)(\d+)\b", re.MULTILINE)
_BY_SUBJECT = re.compile(r'Revert "(.+)"(?: \(#\d+\))?')
_PULL = re.compile(r"^Merge pull request #(\d+) |\(#(\d+)\)$")

Effect = dict[Commit, bool]
"""The ordinary commits whose work something puts in (True) or takes out (False)."""


def find_reverts(repo: Path, branch: str) -> list[Revert]:
    """Oldest first."""
    history, reverts = _History(repo), []
    for commit in log(repo, resolve(repo, branch)):
        effect = history.add(commit)
        for is_in in (False, True):
            if changed := [each for each in effect if effect[each] == is_in and each != commit]:
                at = datetime.fromtimestamp(min(int(commit.committed), datetime.now(UTC).timestamp()), UTC).isoformat()
                key, work = digest(commit.written, commit.subject), work_of(changed)
                reverts.append(Revert(commit=commit.hash, key=key, at=at, undoes=not is_in, work=work))
    return reverts


class _History:
    """The commits so far, by each of the names that a revert may give."""

    def __init__(self, repo: Path) -> None:
        self._repo = repo
        self._commits: dict[str, Commit] = {}
        self._effects: dict[str, Effect] = {}
        self._pulls: dict[str, Commit] = {}
        self._subjects: dict[str, list[Commit]] = defaultdict(list)

    def add(self, commit: Commit) -> Effect:
        undone = _net(self._whole_effect(target, commit) for target in self._targets(commit))
        effect = {commit: True} | {each: not is_in for each, is_in in undone.items()}
        self._commits[commit.hash], self._effects[commit.hash] = commit, effect
        self._subjects[commit.subject].append(commit)
        if pull := _PULL.search(commit.subject):
            self._pulls[pull[1] or pull[2]] = commit
        return effect

    def _targets(self, commit: Commit) -> list[Commit]:
        named = [self._commit(hash) for hash in _BY_HASH.findall(commit.message)]
        if named and all(each.hash in self._commits for each in named):
            return named
        if pulls := [self._pulls[number] for number in _BY_PULL.findall(commit.message) if number in self._pulls]:
            return named + pulls
        # A rebase leaves a revert naming a hash that is gone. Its subject will do, if only one commit has it.
        quoted = _BY_SUBJECT.fullmatch(commit.subject)
        namesakes = self._subjects.get(quoted[1], []) if quoted else []
        return named + (namesakes if len(namesakes) == 1 else [])

    def _commit(self, hash: str) -> Commit:
        if known := self._commits.get(hash):
            return known
        found = find_commit(self._repo, hash)
        return log(self._repo, "-1", found)[0] if found else Commit(hash)

    def _whole_effect(self, target: Commit, revert: Commit) -> Effect:
        """That of a merge is all that it brought in."""
        commits = [target]
        if len(target.parents) > 1:
            kept = tuple(_MAINLINE.findall(revert.message))
            mainline = next((parent for parent in target.parents if parent.startswith(kept)), target.parents[0])
            commits = log(self._repo, f"{mainline}..{target.hash}")
        return _net(self._effects.get(each.hash, {each: True}) for each in commits)


def _net(effects: Iterable[Effect]) -> Effect:
    """Work that ends as it began, such as a commit merged along with its own revert, is left out."""
    first: Effect = {}
    last: Effect = {}
    for effect in effects:
        for commit, is_in in effect.items():
            first.setdefault(commit, is_in)
            last[commit] = is_in
    return {commit: is_in for commit, is_in in last.items() if first[commit] == is_in}
