"""The commands that draw lessons, and with which a person decides on them."""

from typing import TYPE_CHECKING

import click

import bpos_graph as bpos
from bpos_graph.cli import options

if TYPE_CHECKING:
    from bpos_graph.lessons.gate import Decision
    from bpos_graph.memory.lessons import Lesson

_model = click.option("--model", metavar="ID", help="Ask this model, or `local`, in place of the pages' own.")


@click.group()
def lesson() -> None:
    """Draw lessons from what went wrong, and decide on them."""


@lesson.command()
@click.argument("job", required=False)
@click.option("--skillset", help="Only from this skillset's jobs.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="The most sources to draw from.")
@_model
def draw(job: str | None, skillset: str | None, limit: int, model: str | None) -> None:
    """Draft lessons from new refusals and repaired failures, or from one JOB's."""
    from itertools import islice

    from bpos_graph.cli.terminal import harmless
    from bpos_graph.lessons import drawing
    from bpos_graph.lessons.asking import Asker

    with bpos.connect() as memory:
        drawn = 0
        each = drawing.draw(Asker(memory, model=model), skillset, job and memory.find(job).id)
        for source, decisions in islice(each, limit):
            click.echo(harmless(f"From the {source.kind} of job {source.job}:"))
            _show_decisions(decisions)
            drawn += 1
    if not drawn:
        click.echo("No refusal or repaired failure is left to draw from. Each is drawn from only once.")
    elif drawn == limit:
        click.echo(f"Stopped at --limit {limit}. Run it again for any more.")


@lesson.command()
@click.argument("note")
@click.option("--skillset", help="Whose lesson it is.  [default: that of --replaces or --job, else coding]")
@click.option("--page", help="The page that it is about.  [default: all]")
@options.context
@click.option("--job", help="The job that taught it.")
@click.option("--replaces", metavar="ID", help="The lesson that it supersedes, whose page and context it keeps.")
@options.by
@_model
def add(
    note: str,
    skillset: str | None,
    page: str | None,
    context: dict[str, str] | None,
    job: str | None,
    replaces: str | None,
    by: str | None,
    model: str | None,
) -> None:
    """Put a note of your own to the gate."""
    from bpos_graph.lessons import drawing
    from bpos_graph.lessons.asking import Asker
    from bpos_graph.memory import lessons

    with bpos.connect() as memory:
        like = lessons.get(memory, replaces) if replaces else memory.find(job) if job else None
        asker, skillset = Asker(memory, model=model), skillset or (like.skillset if like else "coding")
        _show_decisions(
            drawing.note(
                asker, skillset, note, options.person(by), page=page, context=context, job=job, replaces=replaces
            )
        )


@lesson.command("list")
@click.argument("skillset", required=False)
@click.option("--status", type=click.Choice(["promoted", "held", "kept", "superseded", "rejected"]))
@click.option("--page", help="Only those that fit this page.")
@click.option("--at", metavar="DATE", help="Those that were known and true then, with today's status.")
@options.as_json
def list_(skillset: str | None, status: str | None, page: str | None, at: str | None, as_json: bool) -> None:
    """List the lessons that are promoted, held or kept."""
    from dataclasses import asdict

    from bpos_graph.cli.terminal import console, figure, print_json, table, text
    from bpos_graph.memory import lessons

    with bpos.connect() as memory:
        found = lessons.listed(memory, skillset, status, page, options.local_time(at))
        found = [each for each in found if status or at or each.status in lessons.LIVE]
        names = {each.skillset for each in found}
        weights = {id: each.weight for name in names for id, each in memory.lesson_weights(name).items()}
    if as_json:
        return print_json([asdict(each) | {"weight": weights.get(each.id)} for each in found])
    if not found:
        return click.echo(
            "No lesson matches."
            if status or page or at
            else "No lesson is promoted, held or kept. `bpos lesson draw` and `bpos lesson add` make them."
        )
    grid = table("id", "status", ">weight", "for", "")
    for each in found:
        grid.add_row(*map(text, (each.id[:8], each.status, figure(weights.get(each.id)), _scope(each), each.text)))
    return console().print(grid)


@lesson.command()
@click.argument("id")
@options.as_json
def show(id: str, as_json: bool) -> None:
    """Show a lesson, its sources and what it contradicts."""
    from dataclasses import asdict

    from bpos_graph.cli.terminal import harmless, print_json, when
    from bpos_graph.memory import lessons

    with bpos.connect() as memory:
        it = lessons.get(memory, id)
        weight = memory.lesson_weights(it.skillset).get(it.id)
        links = {"Contradicts": it.contradicts, "Supersedes": it.supersedes}
        others = [(verb, lessons.get(memory, other)) for verb, ids in links.items() for other in ids]
    if as_json:
        return print_json(asdict(it) | {"weight": weight and weight.weight})
    lines = [it.text, "", f"Lesson {it.id}, for {_scope(it)}"]
    lines.append(
        it.status.capitalize() + f" by {it.decided_by}" * bool(it.decided_by) + f": {it.reason}" * bool(it.reason)
    )
    if it.novelty is not None:
        lines.append(f"Novelty {it.novelty}, specificity {it.specificity}, relevance {it.relevance}")
    if weight:
        lines.append(f"Weight {weight.weight:.2f}: used {weight.used:,} times, and left out {weight.left_out:,}")
    until = f" until {when(it.true_until)}" if it.true_until else ""
    lines.append(f"True from {when(it.true_from)}{until}; learned {when(it.learned_at)}")
    for each in it.sources:
        lines.append(f"From a {each.kind}{f' by {each.by}' * bool(each.by)}{f', job {each.job}' * bool(each.job)}")
    lines += [f"{verb} {other.id[:8]} ({other.status}): {other.text}" for verb, other in others]
    return click.echo(harmless("\n".join(lines)))


@lesson.command()
@click.argument("id")
@click.option("--keep-both", is_flag=True, help="It is no contradiction, so the other lesson stays in use.")
@click.option("--reason", help="Why.")
@options.by
@_model
def approve(id: str, keep_both: bool, reason: str | None, by: str | None, model: str | None) -> None:
    """Promote a kept or held lesson. It supersedes those that it contradicts."""
    from bpos_graph.cli.terminal import harmless
    from bpos_graph.lessons import gate
    from bpos_graph.lessons.asking import Asker

    with bpos.connect() as memory:
        it = gate.approve(Asker(memory, model=model), id, options.person(by), reason, keep_both=keep_both)
    if it.status == "held":
        raise bpos.ConflictError(
            f"It is held, since {it.reason}. See `bpos lesson show {it.id[:8]}`, then approve it again or reject it."
        )
    superseded = f" It supersedes {', '.join(id[:8] for id in it.supersedes)}." * bool(it.supersedes)
    click.echo(harmless(f"Promoted {it.id[:8]}.{superseded}"))


@lesson.command()
@click.argument("id")
@click.option("--reason", help="Why.")
@options.by
def reject(id: str, reason: str | None, by: str | None) -> None:
    """Stop using a lesson. It stays on record, and isn't drawn again."""
    from bpos_graph.cli.terminal import harmless
    from bpos_graph.memory import lessons

    with bpos.connect() as memory:
        click.echo(harmless(f"Rejected {lessons.reject(memory, id, options.person(by), reason).id[:8]}."))


def _show_decisions(decisions: "list[Decision] | None") -> None:
    from bpos_graph.cli.terminal import harmless

    if not decisions:
        why = "The model gave no usable answer." if decisions is None else "The model found no lesson in it."
        click.echo(f"  {why} To give one in your own words: bpos lesson add NOTE")
    for outcome, text, scores, it in decisions or []:
        marks = f" ({sum(scores)} of 9)" if scores else ""
        click.echo(harmless(f"  {outcome.capitalize()}{marks}: {text}"))
        if it is None:
            advice = "It is too vague, or is already said."
        elif outcome == "merged":
            advice = f"{it.id[:8]}, which is {it.status}, says so already, and has gained a source."
        elif outcome == "promoted":
            advice = f"{it.id[:8]} is in use for {_scope(it)}."
        else:
            why = f", since {it.reason}" if it.reason else ""
            advice = f"Not in use{why}. To use it: bpos lesson approve {it.id[:8]}"
            advice += "\n    That supersedes what it contradicts, unless you add --keep-both." * bool(it.contradicts)
        click.echo(harmless(f"    {advice}"))


def _scope(it: "Lesson") -> str:
    return " ".join([f"{it.skillset}/{it.page or '*'}", *it.context])
