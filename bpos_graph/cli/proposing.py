import click


@click.command()
def propose() -> None:
    pass
