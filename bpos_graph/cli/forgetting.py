import click


@click.command()
def forget() -> None:
    pass
