"""The `bpos` command. Each command imports what it needs, so that `--help` is instant."""

from typing import Any

import click

from bpos_graph.cli import (
    agents,
    doctor,
    exits,
    forgetting,
    history,
    learning,
    lessons,
    observing,
    pages,
    planning,
    proposing,
    querying,
    reading,
    reviewing,
    running,
    server,
    serving,
    skills,
    sprints,
    tidying,
    working,
)
from bpos_graph.errors import BposError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BposError as error:
            from bpos_graph.cli.terminal import harmless

            click.echo(harmless(str(error)), err=True)
            ctx.exit(exits.FAILED)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, commands in HEADINGS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{each.name:<{width}}", each.get_short_help_str(100)) for each in commands])


@click.group("import", commands=[skills.import_skills, history.import_runs, history.import_ledger])
def bring_in() -> None:
    """Bring in skills, runs or a whole memory."""


@click.group("export", commands=[skills.export_skill, history.export_ledger])
def write_out() -> None:
    """Write out a skill, or the whole memory."""


HEADINGS: dict[str, list[click.Command]] = {
    "Set up": [pages.init, pages.sync, doctor.doctor],
    "Run jobs": [running.run, running.resume, running.abandon],
    "Work a whole goal": [planning.plan, sprints.sprint, working.worker, tidying.tidy],
    "Decide": [reviewing.review, reviewing.approve, reviewing.refuse, reviewing.retract, observing.observe],
    "Look": [reading.jobs, reading.show, reading.weights, learning.why, querying.query],
    "Improve the pages": [lessons.lesson, proposing.propose],
    "Serve people and agents": [serving.serve, serving.token, agents.mcp],
    "Look after the memory": [bring_in, write_out, forgetting.forget, learning.verify],
    "Manage Neo4j": [server.up, server.down, server.status, server.env, server.backup, server.restore],
}


@click.group(
    cls=Commands,
    commands=[command for commands in HEADINGS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="bpos-graph", message="bpos-graph %(version)s")
def main() -> None:
    """Procedural memory for AI agents. Start with `bpos init`, then `bpos run`."""
