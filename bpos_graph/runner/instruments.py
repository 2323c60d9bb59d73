"""What agents can read and run in a workspace."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from bpos_graph.errors import AgentError
from bpos_graph.policy.blocks import record
from bpos_graph.policy.commands import check_command
from bpos_graph.policy.rules import Policy
from bpos_graph.procedure.answers import validate
from bpos_graph.procedure.shipped import INSTRUMENTS, closed
from bpos_graph.procedure.skillset import Instrument
from bpos_graph.runner import citations
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.cutting import cut, fit
from bpos_graph.runner.events import Checked, Watch, unwatched
from bpos_graph.runner.files import Files
from bpos_graph.runner.models.protocol import Tool
from bpos_graph.runner.sandbox import Limits, Ran, Sandbox

MOST_FILES_SHOWN = 12
MOST_OUTPUT = 30_000

Supplied = Mapping[str, Callable[..., str]]
"""The caller's own functions for the instruments that have no `run`. Each takes the agent's arguments as keywords."""


@dataclass
class NoInstruments:
    """Those of a job that only answers."""

    contract: Contract
    watch: Watch = unwatched
    share: Callable[[], None] = lambda: None

    def tool(self, name: str) -> Tool:
        return Tool(name, "This job has no instruments.", closed())

    def use(self, name: str, arguments: Any, about: str, room: int) -> str:
        return "This job has no instruments."


@dataclass
class Instruments:
    folder: Path
    sandbox: Sandbox
    contract: Contract
    own: Mapping[str, Instrument]
    changes: Callable[[], tuple[str, dict[str, str]]]
    """The diff so far, and how each path in it changed."""
    restore: Callable[[], None]
    """Discards what a command did to the files."""
    policy: Policy
    job_id: str
    supplied: Supplied = field(default_factory=dict)
    change: str = ""
    """The change under review."""
    answer: str = ""
    """The job's last answer, once it is being judged."""
    watch: Watch = unwatched
    share: Callable[[], None] = lambda: None
    """Puts the work where another machine can take it over. It raises if one has."""
    checked: dict[str, Ran] = field(default_factory=dict)
    """Each check's last run. Whoever changes the files clears it."""

    def tool(self, name: str) -> Tool:
        if name in INSTRUMENTS:
            return Tool(name, *INSTRUMENTS[name])
        return Tool(name, self.own[name].description or name, closed() if self.own[name].run else {"type": "object"})

    def use(self, name: str, arguments: Any, about: str, room: int) -> str:
        """An instrument's text. `about` is what the job has said so far, from which `files` picks what to show."""
        validate(arguments, self.tool(name).schema)
        files = Files(self.folder)
        match name:
            case "files":
                return self._files(files, about, room)
            case "list_files":
                folder = PurePosixPath(arguments.get("path", "."))
                return "\n".join(n for n in files.names() if PurePosixPath(n).is_relative_to(folder)) or "No files."
            case "read_file":
                # JSON Schema takes 1.0 for an integer.
                lines = {key: int(value) for key, value in arguments.items() if key != "path"}
                return files.read(arguments["path"], **lines)
            case "search":
                return files.search(**arguments)
            case "diff":
                return self.changes()[0] or "Nothing has changed."
            case "change":
                return self.change or "No change is under review."
            case "answer":
                return self.answer or "No stage answered."
            case "run":
                with self.policed(arguments["command"]):
                    # The sandbox shows the workspace at the repo's own path.
                    check_command(self.policy, arguments["command"], self.policy.root, has_git=False)
                return report(arguments["command"], self.run(arguments["command"]))
        if name in self.supplied:
            return self._ask_caller(name, arguments)
        ran = self.check(name)
        return report(self.command(name) or name, ran) if ran else "The contract names no test command."

    @contextmanager
    def policed(self, action: str) -> Iterator[None]:
        """Record a refusal by the policy, on its way back to the agent."""
        try:
            yield
        except AgentError as error:
            raise AgentError(record(self.policy.root, f"job {self.job_id}", action, str(error))) from None

    def command(self, name: str) -> str | None:
        return self.own[name].run if name in self.own else self.contract.test if name == "tests" else name

    def check(self, name: str) -> Ran | None:
        """Run the tests, the check of citations or a team's own command, once for each state of the files."""
        if name not in self.checked and (command := self.command(name)):
            if name == "citations":
                self.checked[name] = citations.check(Files(self.folder), self.changes()[1])
            else:
                self.checked[name] = self.run(command)
            self.watch(Checked(name, self.checked[name]))
        return self.checked.get(name)

    def run(self, command: str) -> Ran:
        try:
            return self.sandbox.run(command, Limits(self.contract.test_seconds, self.contract.memory_mb))
        finally:
            self.restore()

    def _ask_caller(self, name: str, arguments: dict[str, Any]) -> str:
        try:
            return str(self.supplied[name](**arguments))
        except TypeError as error:
            raise AgentError(f"{name} can't take these arguments: {error}") from None

    def _files(self, files: Files, about: str, room: int) -> str:
        names = files.names()
        tests = self.checked.get("tests")
        wanted = [*self.changes()[1], *_mentioned(names, f"{about}\n{self.contract.test}\n{tests and tests.output}")]
        shown: dict[str, str] = {}
        while wanted and len(shown) < MOST_FILES_SHOWN:
            name = wanted.pop(0)
            if name not in shown:
                try:
                    shown[name] = files.read(name)
                except AgentError:
                    continue
                imports = re.findall(r"^.*\b(?:import|require|include|use)\b.*$", shown[name][:5000], re.MULTILINE)
                wanted += _mentioned(names, "\n".join(imports), by_stem=True)
        listing, *texts = fit([cut("\n".join(names), MOST_OUTPUT), *shown.values()], room)
        return "\n\n".join([listing, *(f"## {name}\n{fenced(text)}" for name, text in zip(shown, texts, strict=True))])


def _mentioned(names: list[str], text: str, by_stem: bool = False) -> list[str]:
    """The files that a text names by their path, then those that it names less exactly, if only a few fit that."""
    paths = {word.strip("./") for word in re.findall(r"[\w./-]+", text)}
    words = {word.rpartition("/")[2] for word in paths} | set(re.findall(r"\w+", text) if by_stem else ())
    loosely = [name for name in names if {PurePosixPath(name).name, PurePosixPath(name).stem * by_stem} & words - {""}]
    return [name for name in names if name in paths] + (loosely if len(loosely) <= MOST_FILES_SHOWN else [])


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def report(command: str, ran: Ran) -> str:
    ending = f"was stopped after {ran.seconds:.0f} s" if ran.code is None else f"exited with {ran.code}"
    return f"`{command}` {ending}.\n{fenced(cut(ran.output, MOST_OUTPUT))}"
