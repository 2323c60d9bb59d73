"""How jobs and their turns look in a terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from textwrap import indent
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from bpos_graph.cli.link_views import show_moves
from bpos_graph.cli.terminal import diff_colour, figure, harmless, one_line, plural, table, text, when
from bpos_graph.memory.job import Job
from bpos_graph.memory.records import Observation, Summary, Turn
from bpos_graph.memory.result import Result
from bpos_graph.wording import dollars

_COLOURS = {"committed": "green", "approved": "green", "held": "yellow", "refused": "red", "failed": "red"}


def state(job: Summary) -> tuple[str, str]:
    """The one word that a person wants to know, and its colour."""
    word = "held" if job.awaits == "person" else job.status
    word = "refused" if job.verdict == "refused" else "committed" if job.commit else job.verdict or word
    return word, _COLOURS.get(word, "")


def show_jobs(screen: Console, jobs: Sequence[Summary]) -> None:
    grid = table("job", "started", "state", ">outcome", ">cost", "~objective")
    for job in jobs:
        figures = figure(job.outcome), "-" if job.cost is None else dollars(job.cost)
        grid.add_row(text(job.id), when(job.at), text(state(job)), *figures, text(one_line(job.objective)))
    screen.print(grid)


def show_start(screen: Console, job: Job) -> None:
    cost = "not known yet" if job.prediction.cost is None else dollars(job.prediction.cost)
    grid = table("", "")
    grid.add_row(text(("Job", "bold")), text((job.id, "bold"), f"  {job.skillset}, {when(job.at)}"))
    grid.add_row("Objective", text(job.objective))
    grid.add_row("Route", text(" → ".join(job.route)))
    grid.add_row("Forecast", f"outcome {figure(job.prediction.outcome)}, cost {cost}")
    screen.print(grid)


def turn_line(turn: Turn) -> Text:
    named = _dicts([call.get("function", call) for call in _dicts(turn.tool_calls)])
    calls = [call["name"] for call in named if "name" in call]
    what = f"asked for {', '.join(map(str, calls))}" if turn.outcome == "asked" and calls else turn.outcome
    facts = [
        turn.model,
        turn.total_tokens and plural(turn.total_tokens, "token"),
        turn.seconds is not None and f"{turn.seconds:.1f} s",
        turn.cost and dollars(turn.cost),
    ]
    who = turn.role if turn.role != "assistant" else f"turn {turn.position}"
    return text(f"{who} {what}  ", (", ".join(str(fact) for fact in facts if fact), "dim"))


def show_turns(screen: Console, turns: Sequence[Turn], lessons: Mapping[str, Mapping[str, str]], in_full: bool) -> None:
    """By step, since a transcript adds its turns to steps that already had some."""
    turns = sorted(turns, key=lambda turn: turn.step)
    for before, turn in zip([None, *turns], turns, strict=False):
        if before is None or before.step != turn.step:
            screen.print(text("\n" * (before is None), (turn.stage, "bold")))
            for id, words in lessons.get(turn.stage, {}).items():
                screen.print(Padding.indent(text((f"lesson {id[:8]}  ", "dim"), one_line(words)), 2))
        screen.print(Padding.indent(turn_line(turn), 2))
        parts = {"prompt": turn.prompt, "reasoning": turn.reasoning, "calls": turn.tool_calls, "reply": turn.reply}
        for title, part in parts.items():
            if in_full and part:
                screen.print(text((f"    {title}", "cyan")))
                # Rich takes minutes to lay out megabytes.
                print(indent(harmless(str(part)), "    "), file=screen.file)


def show_failure(screen: Console, result: Result, lines: int = 25) -> None:
    if result.test_output and (result.summary.tests == "failed" or result.summary.compiled is False):
        tail = "\n".join(result.test_output.strip().splitlines()[-lines:])
        screen.print(Padding.indent(text((tail, "red")), 2))


def show_result(screen: Console, result: Result) -> None:
    job = result.summary
    if result.diff:
        screen.print()
        for line in result.diff.rstrip("\n").split("\n"):
            screen.print(text((line.removesuffix("\r"), diff_colour(line))), soft_wrap=True)
    elif answer := job.gate and result.answer:
        screen.print(text("\n", answer), soft_wrap=True)
    screen.print()
    show_failure(screen, result)
    grid = table("", "")
    for criterion, findings in _by_criterion(result).items():
        met = sum(bool(finding.get("met")) for finding in findings)
        mark = ("met", "green") if met == len(findings) else ("disputed", "yellow") if met else ("not met", "red")
        evidence = "".join(
            f"\n  grader {each.get('grader', 1)}: {one_line(str(each.get('evidence', '')))}" for each in findings
        )
        grid.add_row(text(mark), text(criterion, (evidence, "dim")))
    if result.findings and not grid.rows:
        grid.add_row("Findings", text(str(result.findings)))
    graders = f"  (graders {figure(job.first_grader)} and {figure(job.second_grader)})"
    passed = "commits on its own" if result.diff else "accepted"
    rows = {
        "Tests": "doesn't compile" if job.compiled is False else job.tests or (job.gate and "none were run"),
        "Score": job.score is not None and figure(job.score) + graders * (job.first_grader is not None),
        "Gate": job.gate and (passed if job.gate == "commit" else f"to a person: {job.gate_reason}"),
        "Status": job.status != "finished" and job.status + f": {job.reason}" * bool(job.reason),
        "Verdict": job.verdict,
        "Outcome": figure(job.outcome) if job.outcome is not None else "none yet, so it has taught nothing",
        "Cost": f"{dollars(job.cost)} in {plural(job.turns, 'turn')}",
        "Commit": job.commit and job.commit[:12] + f" on branch {result.branch}" * bool(result.branch),
    }
    for title, value in rows.items():
        if value:
            grid.add_row(text((title, "bold")), text(value))
    screen.print(grid)
    show_moves(screen, result.moves)


def show_observations(screen: Console, observations: Sequence[Observation]) -> None:
    grid = table("observation", "at", "kind", ">value", "by", "~note")
    for each in observations:
        fate = "" if each.standing else "retracted " if each.retracted else "superseded "
        note = text((fate, "yellow"), one_line(each.reason or ""))
        grid.add_row(text(each.id), when(each.at), each.kind, figure(each.value), text(each.by or ""), note)
    if observations:
        screen.print("", grid)


def unmet(result: Result) -> list[str]:
    return [criterion for criterion, each in _by_criterion(result).items() if not all(f.get("met") for f in each)]


def _by_criterion(result: Result) -> dict[str, list[dict[str, Any]]]:
    grouped: dict[str, list[dict[str, Any]]] = {}
    for finding in _dicts(result.findings):
        if "criterion" in finding:
            grouped.setdefault(one_line(str(finding["criterion"])), []).append(finding)
    return grouped


def as_data(result: Result) -> dict[str, Any]:
    job = result.job
    contract = {"criteria": job.criteria, "constraints": job.constraints, "context": job.context, "tags": job.tags}
    ending = {"branch": result.branch, "diff": result.diff, "answer": result.answer, "test_output": result.test_output}
    learned = {"findings": result.findings, "prediction": job.prediction, "moves": result.moves}
    return asdict(result.summary) | contract | ending | learned


def _dicts(items: Any) -> list[dict[str, Any]]:
    """Other runners may store anything as tool calls or findings."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
