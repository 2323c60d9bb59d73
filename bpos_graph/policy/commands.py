"""Refuse a shell command that the policy forbids. Every refusal is an `AgentError`."""

import os
import shlex
from functools import cache, partial
from pathlib import Path

from bpos_graph.errors import AgentError
from bpos_graph.policy.effort import Effort
from bpos_graph.policy.files import check_delete, check_tree, check_write, places
from bpos_graph.policy.listing import ask_git, listed
from bpos_graph.policy.rules import Policy
from bpos_graph.policy.shell import Call, Shell
from bpos_graph.policy.staging import check_add, check_commit
from bpos_graph.policy.words import UNKNOWN, options

_READING = {"status", "diff", "log", "show", "branch", "fetch", "rev-parse", "ls-files", "grep", "blame"}


def check_command(policy: Policy, command: str, folder: Path, *, has_git: bool = True) -> None:
    """Where the command has no git to call, as in the sandbox, it can stage nothing."""
    try:
        _Check(policy, has_git).script(command, folder)
    except AgentError:
        raise
    except RecursionError:
        raise AgentError("The command can't be checked, as it nests or chains too deep. Split it.") from None
    except Exception as error:
        raise AgentError(f"The command can't be checked ({type(error).__name__}). Write it more simply.") from error


def _alias(folder: Path, verb: str) -> str:
    return ask_git(folder, "config", "--get", f"alias.{verb}").strip()


class _Check:
    def __init__(self, policy: Policy, has_git: bool) -> None:
        self.policy, self.has_git = policy, has_git
        self.written: list[Path] = []
        self.effort, self.alias = Effort(), cache(_alias)
        # Nothing runs during a check, so the disk's answer about a path stands.
        self.check_write, self.check_tree, self.check_delete = (
            cache(partial(check, policy)) for check in (check_write, check_tree, check_delete)
        )

    def script(self, command: str, folder: Path) -> None:
        for call in Shell(folder, self.effort).calls(command):
            self._call(call)

    def _call(self, call: Call) -> None:
        (program, *words), folder = call
        given = options(words)
        match program:
            case "git":
                self._git(words, folder)
            case _ if UNKNOWN in program:
                self._git(words, folder)
            case "rm" | "rmdir" | "unlink" | "shred" | "trash" | "rimraf":
                if given.has("-r", "-R", "--recursive") and UNKNOWN in given.operands:
                    raise AgentError("What this would delete can't be told from the command. Name the paths.")
                self._delete(folder, given.operands)
            case "mv" | "cp" | "install" | "ln" | "rsync":
                self._copy(program, words, folder)
            case "tee" | "touch" | "truncate" | "sponge":
                self._write(folder, options(words, "-r -s --reference --size").operands)
            case "chmod" | "chown":
                self._write(folder, given.operands)
            case "sed" | "perl":
                given = options(words, "-e -f --expression --file")
                if given.has("-i", "--in-place"):
                    files = [word for word in given.operands if UNKNOWN in word or os.path.lexists(folder / word)]
                    self._write(folder, files, whole=True)
            case "bpos" if not given.has("-h", "--help", "--reverts"):
                if given.operands[:1] in (["approve"], ["refuse"], ["retract"], ["observe"]):
                    raise AgentError("An agent's word isn't evidence. Leave a job's outcome to CI or a person.")
                if given.operands[:1] == ["init"]:
                    raise AgentError("`bpos init` changes the pages, which only a person may. Ask them to run it.")
            case "dd":
                self._write(folder, [word[3:] for word in words if word.startswith("of=")])
            case "curl" | "sort" | "wget":
                flags = "-O --output-document" if program == "wget" else "-o --output"
                self._write(folder, options(words, flags).values(*flags.split()))

    def _write(self, folder: Path, words: list[str], whole: bool = False) -> None:
        for word in words:
            self.effort.spend()
            for path in places(self.policy, folder, word):
                (self.check_tree if whole else self.check_write)(path)
                self.written.append(path)

    def _delete(self, folder: Path, words: list[str]) -> None:
        for word in words:
            self.effort.spend()
            self.check_delete(folder, word)

    def _copy(self, program: str, words: list[str], folder: Path) -> None:
        given = options(words, "--exclude --include -e" if program == "rsync" else "-t -m -S --target-directory")
        into = [] if program == "rsync" else given.values("-t", "--target-directory")
        *sources, target = [*given.operands, *into] or ["."]
        if program == "mv":
            self._delete(folder, sources)
        if program == "rsync" and given.has("--delete"):
            self._delete(folder, [target])
        is_into = os.path.isdir(folder / target) and not given.has("-T")  # noqa: PTH112
        for source in sources:
            name = "" if program == "rsync" and source.endswith("/") else source.rstrip("/").rpartition("/")[2]
            landing = f"{target}/{name}" if is_into else target
            inside = [f"{landing}/{path.name}" for path in (folder / source).glob("*")]
            self._write(folder, [landing, *inside])

    def _git(self, words: list[str], folder: Path) -> None:
        before = options(words, "-C -c --git-dir --work-tree --namespace --config-env", in_order=True)
        folder = folder.joinpath(*(place for place in before.values("-C") if UNKNOWN not in place))
        settings = {key.lower(): value for key, _, value in (each.partition("=") for each in before.values("-c"))}
        verb, *words = before.operands or ["status"]
        given = options(words)
        match verb:
            case "push":
                self._push(words, settings)
            case "reset":
                if given.has("--hard") and not self.policy.allow_hard_reset:
                    raise AgentError("A hard reset throws work away. Use `git stash` or `git revert`, or ask a person.")
            case "add" | "stage" if self.has_git:
                check_add(self.policy, folder, words, self.written)
            case "commit" if self.has_git:
                check_commit(self.policy, folder, words)
            case "rm" if not given.has("-n", "--dry-run"):
                tracked = listed(folder, "--", *given.operands)
                self._write(folder, tracked) if given.has("--cached") else self._delete(folder, tracked)
            case "mv":
                self._copy("mv", words, folder)
            case "clean" if not given.has("-n", "--dry-run"):
                given = options(words, "-e --exclude")
                kept = [f"--exclude={pattern}" for pattern in given.values("-e", "--exclude")]
                kept += [] if given.has("-x") else ["--exclude-standard", *["--ignored"] * given.has("-X")]
                self._delete(folder, listed(folder, "--others", "--directory", *kept, "--", *given.operands))
            case "checkout" | "restore" if not given.has("--staged", "-S") or given.has("--worktree", "-W"):
                paths = options(words, "-b -B -s --source").operands
                self._write(folder, [path for path in paths if os.path.lexists(folder / path)])
            case "config":
                changes = given.has("--unset") or "unset" in words or given.operands[-1:] != ["core.hooksPath"]
                if changes and "core.hookspath" in map(str.lower, words):
                    raise AgentError("core.hooksPath chooses git's hooks, so only a person may change it.")
            case _ if verb not in _READING:
                alias = settings.get(f"alias.{verb}") or self.alias(folder, verb)
                if alias:
                    self.script(f"{alias[1:] if alias[0] == '!' else f'git {alias}'} {shlex.join(words)}", folder)

    def _push(self, words: list[str], settings: dict[str, str]) -> None:
        given = options(words, "-o --push-option --repo --receive-pack --exec")
        refspecs = [*given.operands, *(value for key, value in settings.items() if key.endswith(".push"))]
        forces = given.has("-f", "--force-with-lease", "--mirror", "-d", "--delete", "--prune")
        forces = forces or any(spec.startswith(("+", ":")) and spec != ":" for spec in refspecs)
        if forces and not (self.policy.allow_force_push or given.has("-n", "--dry-run")):
            raise AgentError(
                "This push would overwrite or delete a remote's history. Push new commits, or ask a person."
            )
