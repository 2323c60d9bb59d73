"""Write a skillset's best route as a skill."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from bpos_graph.bridges.skills.best import Best, best
from bpos_graph.bridges.skills.files import KEPT, File, beside, write
from bpos_graph.bridges.skills.importing import IMPORTED, WHERE_FILES_ARE
from bpos_graph.bridges.skills.source import digest
from bpos_graph.bridges.skills.steps import STEPS, headings
from bpos_graph.bridges.skills.text import LOOSE, markdown, paragraphs, read_fields, slug
from bpos_graph.errors import InputError
from bpos_graph.memory import arguments
from bpos_graph.memory.memory import Memory
from bpos_graph.procedure.reading import HEAD, read_skillsets, skill_fields
from bpos_graph.procedure.skillset import Skillset, Stage

_LIMITS = {"description": 1024, "license": None, "compatibility": 500, "allowed-tools": None}
_SEAL = re.compile(rb"<!-- Exported by bpos: (\w+) -->\s*\Z")


class Exported(NamedTuple):
    path: Path
    route: tuple[str, ...]
    evidence: list[str]
    notes: list[str]


def export_skill(
    memory: Memory, name: str, into: Path, pages: Path, context: Mapping[str, str] | None = None
) -> Exported:
    """Write `into/NAME/SKILL.md`, and beside it the files that the skillset keeps in `pages`."""
    labels = arguments.labels(arguments.pairs("context", context))
    found = best(memory.database, memory.skillset(name).name, labels)
    folder = pages if (pages / HEAD).exists() and pages.resolve().name == name else pages / name
    fields: dict[str, str] = {}
    if (folder / HEAD).exists():
        # The database's copy has examples of credentials masked, so the words come from the folder.
        [written] = read_skillsets(folder)
        if written.version != found.skillset.version:
            raise InputError(f"{folder} differs from the database. Run `bpos sync {folder}` first.")
        found, fields = found._replace(skillset=written), skill_fields(folder)
    elif any((page.source or "").startswith(IMPORTED) for page in found.skillset.pages.values()):
        raise InputError(
            f"{name} keeps its front matter and files in its folder, which isn't in {pages}. Pass --pages."
        )
    files, notes = beside(folder.resolve() / KEPT / "SKILL.md", into)
    text = markdown(_front_matter(found.skillset, fields), _body(found)).encode() + b"\n"
    path = into / (slug(name) or "skill") / "SKILL.md"
    try:
        if any(path.parent.glob("*")) and not _is_untouched(path):
            raise InputError(f"{path.parent} isn't an export, or was edited since. Remove it, or name another --into.")
        write(path.parent, {path.name: File(text + f"<!-- Exported by bpos: {digest(text)} -->\n".encode())} | files)
    except OSError as error:
        raise InputError(f"{path.parent}: can't be written ({error.strerror}). Name another --into.") from None
    return Exported(path, found.route, found.evidence, notes)


def _is_untouched(path: Path) -> bool:
    seal = _SEAL.search(path.read_bytes()) if path.is_file() else None
    return bool(seal and seal[1].decode() == digest(seal.string[: seal.start()]))


def _front_matter(skillset: Skillset, fields: dict[str, str]) -> dict[str, Any]:
    """What the spec has no key or no room for goes under `metadata`."""
    name = slug(skillset.name) or "skill"
    fields = fields | {"description": skillset.description.strip() or f"Follow the {skillset.name} procedure."}
    front: dict[str, Any] = {"name": name}
    if (original := fields.pop("name", name)) != name:
        fields["original-name"] = original
    for key, limit in _LIMITS.items():
        if value := fields.pop(key, ""):
            front[key] = value
            if limit and len(value) > limit:
                front[key], fields[f"full-{key}"] = f"{value[: limit - 1]}…", value
    inner = read_fields(fields.get("metadata", ""))
    if LOOSE not in inner and not inner.keys() & fields.keys():
        fields = inner | {key: value for key, value in fields.items() if key != "metadata"}
    return front | {"metadata": fields | {"bpos-skillset": skillset.name, "bpos-version": skillset.version}}


def _body(found: Best) -> str:
    skillset, route = found.skillset, found.route
    before, _, after = WHERE_FILES_ARE.sub("", skillset.rules, count=1).partition(STEPS)
    steps = []
    for number, stage in enumerate((skillset.stages[name] for name in route), 1):
        has_heading = any(heading.line == 0 for heading in headings(stage.page.text))
        heading = "" if has_heading or len(route) == 1 else f"## Step {number}: {stage.page.name}"
        steps += [heading, stage.page.text, " ".join(_terms(skillset, stage))]
    summary = f"As of {datetime.now(UTC):%Y-%m-%d}, the route through {skillset.name} is {' → '.join(route)}."
    evidence = "\n".join(f"- {line}" for line in found.evidence)
    return paragraphs(before, *steps, after, "## Evidence", summary, evidence)


def _terms(skillset: Skillset, stage: Stage) -> Iterator[str]:
    """What a page's front matter asks of its agent, in words."""
    page = stage.page
    if page.when:
        earlier, _, field = page.when.rpartition(".")
        yield f"Skip this step unless the step `{earlier}` was taken and gave any `{field}`."
    for name in dict.fromkeys([*page.reads, *page.instruments, page.until or ""]):
        if own := skillset.instruments.get(name):
            yield f"`{name}` is: {'; '.join(filter(None, [own.description, own.run and f'run `{own.run}`']))}."
    if page.reads:
        yield f"First look at: {', '.join(page.reads)}."
    if page.until:
        yield f"Repeat it until the check `{page.until}` passes, or stops improving."
    if page.output == "edits":
        yield "Make the edits in the files themselves."
    elif page.schema:
        yield f"Its answer fits this JSON Schema: `{json.dumps(page.schema, ensure_ascii=False)}`."
    if stage.model:
        yield f"On this route, the step runs on {stage.model}."
