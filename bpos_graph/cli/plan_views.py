"""How a blueprint and its forecast look in a terminal."""

from collections.abc import Iterator

from rich.console import Group

from bpos_graph.cli.terminal import one_line, plural, table, text
from bpos_graph.settings import settings
from bpos_graph.sprints.blueprint import Blueprint
from bpos_graph.sprints.forecasts import Outlook
from bpos_graph.wording import dollars

FEW = 10


def outlook_view(blueprint: Blueprint, goal: Outlook, model: str | None, budget: float | None = None) -> Group:
    """`budget` is for each sprint, in place of the blueprint's."""
    grid = table("", ">chance", ">cost", "~")
    for planned, sprint in zip(blueprint.sprints, goal.parts, strict=True):
        facts = f"{plural(len(sprint.parts), 'job')}, budget {dollars(budget or sprint.budget)}"
        grid.add_row(text((sprint.name, "bold")), *_figures(sprint), text((facts, "dim")))
        for job, own in zip(planned.in_order(), sprint.parts, strict=True):
            after = f"after {', '.join(job.after)}: " * bool(job.after)
            grid.add_row(
                text(f"  {job.name}"),
                *_figures(own),
                text((after, "dim"), one_line(job.objective.strip().partition("\n")[0])),
            )
    total = f"budget {dollars(budget * len(goal.parts) if budget else goal.budget)}"
    grid.add_row(text(("The goal", "bold")), *_figures(goal), text((total, "dim")))
    notes = (text((note, "dim")) for note in _notes(blueprint, goal, model))
    return Group(text((one_line(blueprint.goal), "bold")), grid, "", *notes)


def _figures(outlook: Outlook) -> tuple[str, str]:
    if outlook.chance is None:
        return "unknown", dollars(outlook.cost)
    return "<1%" if outlook.chance < 0.01 else f"{min(outlook.chance, 0.99):.0%}", dollars(outlook.cost)


def _notes(blueprint: Blueprint, goal: Outlook, model: str | None) -> Iterator[str]:
    jobs = [job for sprint in blueprint.sprints for job in sprint.in_order()]
    forecasts = [job.own for sprint in goal.parts for job in sprint.parts]
    for skillset, own in {job.skillset: own for job, own in zip(jobs, forecasts, strict=True) if own}.items():
        if not own.jobs:
            yield f"No job of {skillset} has an outcome yet, so there is nothing to forecast from."
        else:
            doubt = ", so it is rough" * (own.jobs < FEW) + ". No cost of theirs is known" * (own.cost is None)
            yield f"The forecast for {skillset} rests on {plural(own.jobs, 'job')}{doubt}."
    if any(own and own.jobs for own in forecasts):
        yield "A chance is of success at the first attempt, with all that it waits for. It ignores what a job asks."
        if model or settings().model or any(job.model for job in jobs):
            yield "It is for the models that earlier jobs ran on, which may not be the one that you chose."
    if dollars(goal.expected_cost) not in ("unknown", dollars(goal.cost)):
        yield f"A failure stops what waits for it, so the first attempt should spend {dollars(goal.expected_cost)}."
    if not settings().test and (untested := sum(not job.test for job in jobs)):
        yield f"No test command for {plural(untested, 'job')}. Give each a `test`, or set one in bpos.toml."
