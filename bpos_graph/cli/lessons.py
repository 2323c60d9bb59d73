import click


@click.command()
def lesson() -> None:
    pass
