import click


@click.command("runs")
def import_runs() -> None:
    pass


@click.command("ledger")
def import_ledger() -> None:
    pass


@click.command("ledger")
def export_ledger() -> None:
    pass
