"""Add an agent's model to a skillset's pages, so that every route is open to it."""

import re
import shutil
import tempfile
from pathlib import Path

from bpos_graph.bridges.mcp.abilities import bare, runs_on
from bpos_graph.errors import BposError, InputError
from bpos_graph.procedure.reading import read_skillsets


def with_model(folder: Path, model: str) -> dict[Path, str]:
    """The new text of each file that has to change. Nothing is written, and the judge keeps its models."""
    if not re.fullmatch(r"[a-z][\w.:-]*", name := bare(model)):
        raise InputError(f"{model!r} isn't a model's id. Give one such as claude-opus-5-6.")
    [skillset] = read_skillsets(folder)
    stages = skillset.stages.values()
    closed = {stage.page.name for stage in stages} - {stage.page.name for stage in stages if runs_on(stage, name)}
    if not closed:
        return {}
    alias = next((alias for alias, id in skillset.models.items() if bare(id) == name), None)
    texts = {}
    if alias is None:
        alias = re.sub(r"\W", "-", name)
        id = name if name.startswith("claude-") else f"openai:{name}"
        texts["skillset.md"] = _listed(folder / "skillset.md", r"models: *\{(.+)\}", "models: {%s}", f"{alias}: {id}")
    for page in sorted(closed):
        unsaid = f"model: {skillset.pages[page].models[0]}"
        texts[f"{page}.md"] = _listed(
            folder / f"{page}.md", r"model: *\[?([^]#\r\n]+)\]?", "model: [%s]", alias, unsaid
        )
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, skillset.name), copy_function=shutil.copyfile)
        for file, text in texts.items():
            (copy / file).write_bytes(text.encode())
        try:
            read_skillsets(copy)
        except BposError as error:
            raise InputError(f"{folder}: {name} can't be added, so add it by hand. {error}") from None
    return {folder / file: text for file, text in texts.items()}


def _listed(file: Path, pattern: str, form: str, item: str, default: str = "") -> str:
    """One line is edited as text, since to write the YAML back would lose its comments."""
    text = file.read_bytes().decode()
    if default and not re.search(r"(?m)^model *:", text[: max(text.find("\n---"), 0)]):
        text = re.sub(r"\A\ufeff?---(\r?\n)", lambda opening: f"{opening[0]}{default}{opening[1]}", text)
    found = re.compile(f"(?m)^{pattern}").search(text, 0, max(text.find("\n---"), 0))
    if not found or not found[1].strip():
        raise InputError(f"{file}: its models aren't listed on one line. Add `{item}` to them, and run this again.")
    line = form % f"{found[1].strip(' ,')}, {item}" + " " * found[0].endswith(" ")
    return text[: found.start()] + line + text[found.end() :]
