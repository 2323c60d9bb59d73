"""Walk a job's route: each stage's agent answers, its edits are applied, and its check is run."""

from dataclasses import dataclass
from typing import Any

from bpos_graph.errors import AgentError
from bpos_graph.memory.job import Job
from bpos_graph.memory.records import Agent, Turn
from bpos_graph.policy.files import check_no_secret, check_unprotected
from bpos_graph.runner.budget import Budget
from bpos_graph.runner.conversation import Conversation
from bpos_graph.runner.cutting import MARK
from bpos_graph.runner.failures import count_failures, is_shrinking
from bpos_graph.runner.files import Files
from bpos_graph.runner.git import git
from bpos_graph.runner.instruments import Instruments, report
from bpos_graph.runner.planned import check_blueprint
from bpos_graph.runner.workspace import Workspace

FAILED = "Your answer was applied, but "
"""How a turn begins that is shown a failed check."""


@dataclass
class Walk:
    job: Job
    workspace: Workspace
    instruments: Instruments
    budget: Budget
    earlier: list[Turn]
    """The turns recorded before this process took the job up."""

    def walk(self) -> None:
        """Raises RouteFailed if the route can't be finished."""
        # A stage that had answered when the job was killed may still have had its check to pass.
        if self.earlier and self.earlier[-1].step <= len(self.job.route):
            self._work(self.job.agent(self.earlier[-1].step))
        for agent in self.job.agents:
            self._work(agent)

    def _work(self, agent: Agent) -> None:
        self.instruments.watch(agent)
        turns = [turn for turn in self.earlier if turn.step == agent.position]
        talk = Conversation(self.job, agent, self.instruments, self.budget, turns)

        def accept(answer: Any) -> None:
            if self.job.procedure.pages[agent.page].output == "edits":
                self._apply(answer["edits"])
            elif self.job.procedure.pages[agent.page].output == "blueprint":
                check_blueprint(self.job, answer)

        if not any(turn.outcome == "answered" for turn in turns):
            talk.answer(accept)
        while agent.until and (ran := self.instruments.check(agent.until)) and ran.code != 0:
            failures, answered = count_failures(ran), [turn for turn in turns if turn.outcome == "answered"]
            if len(answered) > 1 and not is_shrinking(answered[-1].failures, failures):
                return
            failure = report(self.instruments.command(agent.until) or "", ran)
            talk.answer(accept, f"{FAILED}{failure}\nFix the cause.", failures)

    def _apply(self, edits: list[dict[str, Any]]) -> None:
        """The edits reach git before their turn is recorded, so a recorded turn's work is never lost."""
        if any(f"{MARK} …]" in edit.get("content", "") for edit in edits):
            raise AgentError("You saw only part of that file, so don't write it whole. Use `old` and `new`.")
        if paths := Files(self.workspace.path).apply(edits):
            if ignored := self.workspace.ignored(paths):
                self.workspace.restore(ignored=True)
                raise AgentError(f"Git ignores {', '.join(ignored)}, so it can't be part of the change. Leave it out.")
            try:
                for path in paths:
                    self._check_edit(path)
            except AgentError as error:
                self.workspace.restore()
                raise AgentError(f"{error} No edit was applied.") from None
            self.workspace.snapshot(paths, turn=self.job.summary.turns + 1)
            self.instruments.checked.clear()

    def _check_edit(self, path: str) -> None:
        """An edit to a governance path passes here, and the gate then holds the job for a person."""
        file, policy = self.workspace.path / path, self.instruments.policy
        if file.exists():
            before = git(self.workspace.repo, "cat-file", "blob", f"{self.workspace.base}:{path}", ok=(0, 128))
            with self.instruments.policed(f"Edit {path}"):
                check_no_secret(policy, path, file.read_text(errors="replace"), before)
        else:
            with self.instruments.policed(f"Delete {path}"):
                check_unprotected(policy, path)
