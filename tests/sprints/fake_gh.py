"""Stands in for `gh`. It prints what gh documents, from a file that the test writes and a real bare remote."""

import json
import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = "https://github.com/acme/site"
URL = f"{REPOSITORY}/pull/1"


def git(*args):
    command = ["git", "-C", hub["remote"], "-c", "user.name=Hub", "-c", "user.email=hub@example.com", *args]
    return subprocess.check_output(command, text=True).strip()


def check_run(position, state):
    return {
        "__typename": "CheckRun",
        "name": f"test{position or ''}",
        "workflowName": "CI",
        "status": "IN_PROGRESS" if state == "PENDING" else "COMPLETED",
        "conclusion": "" if state == "PENDING" else state,
        "detailsUrl": f"{REPOSITORY}/actions/runs/7/job/{hub['attempt']}{position}",
    }


def answer(command, flags):
    """`attempts` lists each attempt's states and log. A rerun or a new head moves on to the next, if there is one."""
    if command == "pr view" and not hub.get("lags") and (head := git("rev-parse", hub["branch"])) != hub["head"]:
        hub.update(head=head, attempt=hub["attempt"] + 1)
    states, log = hub["attempts"][min(hub["attempt"], len(hub["attempts"]) - 1)]
    match command:
        case "repo view":
            allowed = {"mergeCommitAllowed": False, "rebaseMergeAllowed": False, "squashMergeAllowed": True}
            return json.dumps({"url": REPOSITORY, **allowed})
        case "pr list":
            return json.dumps([{"url": URL, "isCrossRepository": False}] * (hub.get("branch") == flags["--head"]))
        case "pr create":
            hub.update(branch=flags["--head"], head=git("rev-parse", flags["--head"]), state="OPEN", merged=None)
            hub.update(title=flags["--title"], body=sys.stdin.read(), base=flags["--base"])
            return URL
        case "pr view":
            checks = [check_run(*each) for each in enumerate(states.split())] + hub.get("others", [])
            said = {"state": hub["state"], "headRefOid": hub["head"], "mergeCommit": hub["merged"]}
            return json.dumps(said | {"mergeStateStatus": hub.get("merge_state", "CLEAN"), "statusCheckRollup": checks})
        case "pr merge":
            assert "--squash" in flags
            assert flags["--match-head-commit"] == git("rev-parse", hub["branch"])
            squashed = git("commit-tree", f"{hub['head']}^{{tree}}", "-p", hub["base"], "-m", hub["title"])
            git("branch", "-f", hub["base"], squashed)
            hub.update(state="MERGED", merged={"oid": squashed})
        case "run view":
            return "\n".join(f"test\tRun tests\t2026-01-01T00:00:00.0000000Z {line}" for line in log.splitlines())
        case "run rerun":
            hub["attempt"] += not hub.get("lags")
    return ""


file = Path(os.environ["HUB"])
hub = json.loads(file.read_text())
hub["calls"].append(command := " ".join(sys.argv[1:3]))
code, said = hub.get("fails", {}).get(command) or (0, answer(command, dict(a.partition("=")[::2] for a in sys.argv)))
file.write_text(json.dumps(hub))
print(said, file=sys.stderr if code else sys.stdout)
sys.exit(code)
