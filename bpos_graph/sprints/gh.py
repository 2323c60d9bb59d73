"""GitHub, through the `gh` command."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from typing import Any

from bpos_graph.errors import SetupError, UnavailableError

SECONDS = 60
NOT_LOGGED_IN = 4

_METHODS = {"mergeCommitAllowed": "--merge", "rebaseMergeAllowed": "--rebase", "squashMergeAllowed": "--squash"}
"""The best first: a squash loses each job's own commit."""
_DECORATION = re.compile(r"^[^\t\n]*\t[^\t\n]*\t\ufeff?(?:\d{4}-\S+Z ?)?|(?:\x1b|\^\[)\[[\d;]*m", re.MULTILINE)
"""The job, step and time before each line of a log, and colours."""


@dataclass(frozen=True)
class Check:
    name: str
    state: str
    """In GitHub's words, such as PENDING, SUCCESS or CANCELLED."""
    url: str

    @property
    def run(self) -> str | None:
        """The id of its run, if it is one of GitHub Actions'. Only those can be read and run again."""
        found = re.search(r"/actions/runs/(\d+)", self.url)
        return found[1] if found else None


@dataclass(frozen=True)
class PullRequest:
    url: str
    state: str
    head: str
    merge_state: str
    merge_commit: str | None
    checks: list[Check]

    @property
    def repository(self) -> str:
        return self.url.rpartition("/pull/")[0]


def repository(remote_url: str) -> str:
    """Its address. To get it shows that gh is there, is logged in, and can see it."""
    named = os.environ.get("GH_REPO") or re.sub(r"^(https?://)[^/]*@", r"\1", remote_url)
    return str(json.loads(_gh("repo", "view", "--json=url", "--", named))["url"])


def find(repository: str, branch: str) -> str | None:
    found = _gh("pr", "list", f"--repo={repository}", f"--head={branch}", "--state=all", "--json=url,isCrossRepository")
    return next((each["url"] for each in json.loads(found) if not each["isCrossRepository"]), None)


def create(repository: str, branch: str, target: str, title: str, body: str) -> str:
    terms = f"--repo={repository}", f"--head={branch}", f"--base={target}", f"--title={title}", "--body-file=-"
    return _gh("pr", "create", *terms, stdin=body).split()[-1]


def view(url: str) -> PullRequest:
    """Unlike `gh pr checks`, this says which commit the checks are of."""
    said = json.loads(_gh("pr", "view", url, "--json=state,headRefOid,mergeStateStatus,mergeCommit,statusCheckRollup"))
    merged, checks = (said["mergeCommit"] or {}).get("oid"), [_check(each) for each in said["statusCheckRollup"] or []]
    return PullRequest(url, said["state"], said["headRefOid"], said["mergeStateStatus"], merged, checks)


def failed_log(repository: str, run: str) -> str | None:
    """None until the run has ended. Empty if it left no log, as when its machine was lost."""
    try:
        return _DECORATION.sub("", _gh("run", "view", run, f"--repo={repository}", "--log-failed"))
    except UnavailableError as error:
        if "still in progress" in str(error):
            return None
        if "log not found" in str(error):
            return ""
        raise


def rerun(repository: str, run: str) -> None:
    _gh("run", "rerun", run, f"--repo={repository}", "--failed")


def merge(request: PullRequest) -> None:
    allowed = json.loads(_gh("repo", "view", f"--json={','.join(_METHODS)}", "--", request.repository))
    method = next((flag for name, flag in _METHODS.items() if allowed[name]), "--merge")
    _gh("pr", "merge", request.url, method, f"--match-head-commit={request.head}")


def _check(said: dict[str, Any]) -> Check:
    if said["__typename"] == "StatusContext":
        return Check(said["context"], said["state"].replace("EXPECTED", "PENDING"), said.get("targetUrl") or "")
    name = " / ".join(filter(None, [said.get("workflowName"), said["name"]]))
    return Check(name, said["conclusion"] if said["status"] == "COMPLETED" else "PENDING", said.get("detailsUrl") or "")


def _gh(*args: str, stdin: str = "") -> str:
    env = os.environ | {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}
    command = f"`gh {args[0]} {args[1]}`"
    try:
        done = subprocess.run(["gh", *args], input=stdin.encode(), capture_output=True, env=env, timeout=SECONDS)
    except FileNotFoundError:
        raise SetupError("A pull request needs gh. Install it and run `gh auth login`, or use --push.") from None
    except subprocess.TimeoutExpired:
        raise UnavailableError(f"{command} took more than {SECONDS} seconds.") from None
    if done.returncode == NOT_LOGGED_IN:
        raise SetupError("gh is not logged in. Run `gh auth login`, or set GH_TOKEN.")
    if done.returncode:
        raise UnavailableError(f"{command} failed: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout.decode(errors="replace")
