import click


@click.command("observe")
def observe() -> None:
    pass
