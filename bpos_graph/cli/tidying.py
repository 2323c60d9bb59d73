import click


@click.command()
def tidy() -> None:
    pass
