"""The `bpos` command. Each command imports what it needs, so that `--help` is instant."""

from typing import Any

import click

from bpos_graph.cli import (
    agents,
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
            ctx.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("import", commands=[skills.import_skills, history.import_runs, history.import_ledger])
def bring_in() -> None:
    """Bring in skills, runs or a whole memory."""


@click.group("export", commands=[skills.export_skill, history.export_ledger])
def write_out() -> None:
    """Write out a skill, or the whole memory."""


@click.group(
    cls=Commands,
    commands=[
        *(pages.init, pages.sync, running.run, running.resume, running.abandon),
        *(planning.plan, sprints.sprint, working.worker, tidying.tidy),
        *(lessons.lesson, proposing.propose, forgetting.forget),
        *(reviewing.review, reviewing.approve, reviewing.refuse, reviewing.retract),
        *(reading.jobs, reading.show, reading.weights, learning.why, learning.verify, querying.query),
        *(serving.serve, serving.token, agents.mcp, observing.observe, skills.doctor),
        *(bring_in, write_out),
        *(server.up, server.down, server.status, server.env),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="bpos-graph", message="bpos-graph %(version)s")
def main() -> None:
    """Procedural memory for AI agents. Start with `bpos init`, then `bpos run`."""
