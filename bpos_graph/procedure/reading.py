"""Read folders of pages into skillsets."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field

from bpos_graph.errors import InputError, PageError
from bpos_graph.procedure import checks
from bpos_graph.procedure.document import MAX_BYTES, MOST_PROBLEMS, Document, Form, Names, read_text
from bpos_graph.procedure.shipped import SCHEMAS
from bpos_graph.procedure.skillset import (
    END,
    JUDGE,
    LESSON_TOKENS,
    MAX_PAGES,
    Instrument,
    Page,
    Skillset,
    fingerprint,
    too_many,
)

HEAD = "skillset.md"
SHIPPED_JUDGE = Path(__file__).with_name("judge.md")
MAX_SKILLSET_BYTES = 5_000_000

FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n)(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
T = TypeVar("T")


class InstrumentForm(Form):
    description: str = ""
    run: str | None = None


class SkillsetForm(Form):
    description: str = ""
    models: dict[str, str] = Field(default_factory=dict)
    start: Annotated[Names, Field(min_length=1)]
    worth: float = Field(20, gt=0)
    half_life: float = Field(30, gt=0)
    lesson_tokens: int = Field(LESSON_TOKENS, ge=0, le=1_000_000)
    stability: float = Field(1, ge=0, le=3650)
    instruments: dict[str, InstrumentForm] = Field(default_factory=dict)
    skill: dict[str, str] = Field(default_factory=dict)


class PageForm(Form):
    next: Names = Field(default_factory=list)
    model: Names = Field(default_factory=list)
    reads: Names = Field(default_factory=list)
    instruments: Names = Field(default_factory=list)
    until: str | None = None
    when: str | None = None
    output: Any = None
    source: str | None = None
    was: Names = Field(default_factory=list)
    like: str | None = None


def read_skillsets(folder: Path) -> list[Skillset]:
    """One skillset's folder, or a folder of them. Raises a PageError with every problem found."""
    if not folder.is_dir():
        raise PageError(f"{folder}: no such folder. Name a folder of pages, or make one with `bpos init`.")
    if not (folders := skillset_folders(folder)):
        raise PageError(f"{folder}: no {HEAD} here, or in a folder under it. Write one, or run `bpos init`.")
    return _each(_skillset, folders)


def skillset_folders(folder: Path) -> list[Path]:
    if (folder / HEAD).exists():
        return [folder]
    return [child for child in sorted(folder.glob("*/")) if not child.name.startswith(".") and _pages_in(child)]


def skill_fields(folder: Path) -> dict[str, str]:
    """The front matter that the skillset has as a SKILL.md."""
    return dict(_head(folder / HEAD)[2].skill)


def _pages_in(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("*.[mM][dD]"))
    return [path for path in paths if not path.name.startswith((".", "~$")) and path.stem.upper() != "README"]


def _each(read: Callable[[Path], T], paths: Iterable[Path]) -> list[T]:
    """Read them all before failing, so that one run shows the problems of every file."""
    results, problems = [], []
    for path in paths:
        try:
            results.append(read(path))
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise PageError("\n".join(problems))
    return results


def _skillset(folder: Path) -> Skillset:
    if not (folder / HEAD).exists():
        raise PageError(f"{folder / HEAD}: missing. A folder of pages needs one, with `start:` naming a first page.")
    [(head, rules, form)] = _each(_head, [folder / HEAD])
    paths = {JUDGE: SHIPPED_JUDGE} | {path.stem: path for path in _pages_in(folder) if path.name != HEAD}
    if len(paths) - 1 > MAX_PAGES:
        raise PageError(head.problem(too_many(len(paths) - 1, "pages", MAX_PAGES)))
    # One file that is too large by itself is named when it is read.
    sizes = (min(path.stat().st_size, MAX_BYTES) for path in _pages_in(folder) if path.is_file())
    if (size := sum(sizes)) > MAX_SKILLSET_BYTES:
        raise PageError(head.problem(too_many(size, "bytes of pages", MAX_SKILLSET_BYTES)))
    read = _each(lambda path: _page(path, list(form.models)), paths.values())
    pages = {page.name: page for page, _ in read}
    judge = pages.pop(JUDGE)
    skillset = Skillset(
        name=folder.absolute().name if folder.name not in ("", "..") else folder.resolve().name,
        version=fingerprint(head.values, rules, {page.name: asdict(page) for page, _ in read}),
        description=form.description,
        rules=rules,
        models=form.models,
        start=form.start,
        worth=form.worth,
        half_life=form.half_life,
        instruments={name: Instrument(own.description, own.run) for name, own in form.instruments.items()},
        pages=pages,
        judge=judge,
        lesson_tokens=form.lesson_tokens,
        stability=form.stability,
    )
    if excess := skillset.excess():
        raise PageError(head.problem(excess))
    documents = {page.name: document for page, document in read}
    if problems := list(islice(checks.problems(skillset, head, documents), MOST_PROBLEMS)):
        raise PageError("\n".join(problems))
    return replace(skillset, pages={name: pages[name] for name in checks.in_order(skillset)})


def _head(path: Path) -> tuple[Document, str, SkillsetForm]:
    document, rules = _split(path)
    return document, rules, document.fill(SkillsetForm)


def _page(path: Path, aliases: list[str]) -> tuple[Page, Document]:
    document, text = _split(path)
    form = document.fill(PageForm)
    output = form.output if isinstance(form.output, str) else None
    page = Page(
        name=path.stem,
        version=fingerprint(document.values, text),
        text=text,
        next=form.next or [END],
        models=list(dict.fromkeys(form.model)) or aliases[: 2 if path.stem == JUDGE else 1],
        reads=list(dict.fromkeys(form.reads)),
        instruments=list(dict.fromkeys(form.instruments)),
        until=form.until,
        when=form.when,
        schema=form.output if output is None else SCHEMAS.get(output),
        output=output,
        source=form.source,
        was=form.was,
        like=form.like,
    )
    return page, document


def _split(path: Path) -> tuple[Document, str]:
    """A file's front matter and its prose."""
    if path.is_fifo():
        raise InputError(f"{path}: this is a pipe, which may never end. Put a file in its place.")
    text = read_text(path)
    if match := FRONT_MATTER.match(text):
        return Document(path, match[2], match[1].count("\n") + 1, typed=["output"]), text[match.end() :].strip()
    if text.lstrip().startswith("---"):
        raise InputError(f"{path}:1: the front matter isn't closed. Put it between two lines of just `---`.")
    return Document(path, ""), text.strip()
