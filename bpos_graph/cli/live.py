"""Show a job as it runs."""

from rich.console import Console
from rich.padding import Padding

from bpos_graph.cli.terminal import a_few, plural, text
from bpos_graph.cli.views import show_start, turn_line
from bpos_graph.memory.records import Agent, Turn
from bpos_graph.runner.events import Checked, Event, Judging, Started
from bpos_graph.runner.failures import count_failures


class Live:
    """Watches a run. Between lines, a spinner shows that it is alive."""

    def __init__(self, screen: Console) -> None:
        self._screen = screen
        self._spinner = screen.status("")
        self._route: list[str] = []
        self._step = 0
        self.job: str | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Started():
                self._start(event)
            case Agent():
                self._enter(event.position)
            case Judging():
                self._enter(len(self._route) + 1)
            case Turn():
                self._screen.print(Padding.indent(turn_line(event), 2))
            case Checked(name, ran):
                failures = count_failures(ran)
                failed = f"failed ({plural(failures, 'failure')})" if failures else "failed"
                ending = ("passed", "green") if ran.code == 0 else ("hung" if ran.code is None else failed, "red")
                self._screen.print(text(f"  {name} ", ending, (f"  {ran.seconds:.1f} s", "dim")))

    def stop(self) -> None:
        self._spinner.stop()

    def _start(self, started: Started) -> None:
        self.job, self._route = started.job.id, started.job.route
        show_start(self._screen, started.job)
        if started.model:
            self._screen.print(text((f"Every stage runs on {started.model}.", "dim")))
        if names := started.unseen:
            self._screen.print(
                text((f"The job starts from HEAD, and doesn't see your uncommitted {a_few(names)}.", "yellow"))
            )
        self._screen.print()
        self._spinner.start()

    def _enter(self, position: int) -> None:
        for step in range(self._step + 1, position) if self._step else ():
            self._screen.print(text((f"{self._title(step)}  passed through", "dim")))
        self._step = position
        self._screen.print(text((self._title(position), "bold")))

    def _title(self, step: int) -> str:
        return (
            f"stage {step} of {len(self._route)}: {self._route[step - 1]}"
            if step <= len(self._route)
            else "judge, on a clean checkout"
        )
