import click


@click.command("doctor")
def doctor() -> None:
    pass


@click.command("skills")
def import_skills() -> None:
    pass


@click.command("skill")
def export_skill() -> None:
    pass
