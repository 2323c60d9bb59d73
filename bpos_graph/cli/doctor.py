"""The command that checks that all is well."""

from pathlib import Path

import click

from bpos_graph.cli import exits, options

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@options.as_json
def doctor(folder: Path | None, as_json: bool) -> None:
    """Check the installation, the pages and imported skills.

    FOLDER holds the pages, and is `pages` by default. It exits with 1 for a problem, or 3 if there are only warnings.
    """
    from bpos_graph.cli.terminal import harmless, print_json
    from bpos_graph.doctor import examine
    from bpos_graph.errors import InputError

    try:
        folder = folder or options.default_pages()
    except InputError:  # The checks that need bpos.toml will say what is wrong with it.
        folder = Path("pages")
    findings = []
    for finding in examine(folder):
        findings.append(finding)
        if not as_json:
            state = click.style(f"{finding.state:<8}", _COLOURS[finding.state])
            click.echo(f"{state} {finding.check:<9} " + harmless(finding.message).replace("\n", "\n" + " " * 19))
    if as_json:
        print_json(findings)
    states = {finding.state for finding in findings}
    raise SystemExit(exits.FAILED if "problem" in states else exits.NEEDS_ATTENTION if "warning" in states else 0)
