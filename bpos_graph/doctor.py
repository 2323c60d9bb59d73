"""Check an installation and a repo. Nothing is started, downloaded or written there."""

import os
import platform
import shlex
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from bpos_graph.bridges.skills.files import RECORD
from bpos_graph.bridges.skills.source import last_checked, read_record, read_source
from bpos_graph.errors import BposError, NotFoundError, PageError, SetupError
from bpos_graph.graph import embedded
from bpos_graph.graph.address import locate, named
from bpos_graph.graph.database import Database
from bpos_graph.lessons.proposal_trials import trials
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.policy.rules import FILENAME, Policy, root_of
from bpos_graph.procedure.reading import read_skillsets, skillset_folders
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.runner.git import git as run_git
from bpos_graph.runner.git import repo_root
from bpos_graph.runner.models import full_id, open_model
from bpos_graph.runner.sandbox import open_sandbox
from bpos_graph.settings import settings

CHECK_EVERY = timedelta(days=7)

State = Literal["ok", "warning", "problem"]
Said = Iterator[tuple[State, str]]


@dataclass(frozen=True)
class Finding:
    check: str
    state: State
    message: str


def examine(folder: Path) -> Iterator[Finding]:
    """Run every check, given the folder of pages. An error is a finding, and the next check still runs."""
    for check in CHECKS:
        try:
            for state, message in check(folder):
                yield Finding(check.__name__, state, message)
        except (BposError, OSError) as error:
            yield Finding(check.__name__, "problem", str(error))


def python(folder: Path) -> Said:
    yield "ok", f"bpos-graph {version('bpos-graph')} runs on Python {platform.python_version()}."


def git(folder: Path) -> Said:
    release = run_git(Path.cwd(), "--version")
    try:
        yield "ok", f"{release}, in {repo_root(Path.cwd())}."
    except BposError as error:
        yield "warning", str(error)


def sandbox(folder: Path) -> Said:
    image = settings().image
    with TemporaryDirectory() as empty:
        run_git(Path(empty), "init", "--quiet")
        open_sandbox(Path(empty), Path(empty), image)
    yield "ok", f"{image or 'bubblewrap'} starts."


def database(folder: Path) -> Said:
    if not named() and (state := embedded.status().state) != "running":
        yield "warning", f"The embedded Neo4j is {state}, so no pages were compared with it. Run `bpos up`."
        return
    with closing(Database(locate())) as server:
        stored = Skillsets(server)
        names = stored.names()
        yield "ok", f"Neo4j answers at {server.address.uri}."
        for path, ours in _readable(folder).items():
            sync = _command("sync", path)
            if ours.name not in names:
                yield "warning", f"{ours.name} isn't in the database. Run `{sync}`."
            elif (latest := stored.head(ours.name).version) != ours.version:
                changed = ", ".join(_differences(ours, stored.version(ours.name, latest)))
                advice = f"Run `{sync}`"
                with suppress(NotFoundError):
                    stored.version(ours.name, ours.version)
                    advice = f"Yours is an earlier version: pull the newer one, or to go back, run `{sync}`"
                yield "warning", f"{ours.name} differs from the database in {changed}. {advice}."


def alternatives(folder: Path) -> Said:
    paired = [each for each in _readable(folder).values() if any(page.like for page in each.pages.values())]
    if not paired or (not named() and embedded.status().state != "running"):
        return
    with closing(Database(locate())) as server:
        stored = Skillsets(server)
        for skillset in (each for each in paired if each.name in stored.names()):
            for is_decided, words in trials(server, skillset, stored.head(skillset.name).revision):
                yield "warning" if is_decided else "ok", f"In {skillset.name}, {words}"


def models(folder: Path) -> Said:
    ids = {
        stage.model
        for skillset in _readable(folder).values()
        for stage in [*skillset.stages.values(), *skillset.stages_of(skillset.judge)]
    }
    chosen = settings().model
    for model in [chosen] if chosen else sorted(filter(None, ids)):
        # Opening a local model would download it. Without its packages, that only says how to get them.
        if model.partition(":")[0] == "local" and find_spec("mistralrs") and find_spec("huggingface_hub"):
            yield "ok", f"{model} needs no key. It is downloaded when first used."
            continue
        try:
            open_model(full_id(model))
            yield "ok", f"{model} has a key or an endpoint, which wasn't tried."
        except SetupError as error:
            yield "warning", str(error)


def pages(folder: Path) -> Said:
    if not skillset_folders(folder):
        yield "warning", f"The folder {folder} has no skillset. Run `bpos init`, or `bpos import skills PATH`."
        return
    yield "ok", f"Skillsets in {folder} that pass their checks: {len(read_skillsets(folder))}."


def policy(folder: Path) -> Said:
    file = Policy.read(root_of(Path.cwd())).root / FILENAME
    yield "ok", f"{FILENAME} passes its checks." if file.exists() else f"There is no {FILENAME}, so the defaults apply."


def skills(folder: Path) -> Said:
    imported = [each for each in skillset_folders(folder) if (each / RECORD).exists()]
    troubles = [trouble for each in imported if (trouble := _trouble(each))]
    for trouble in troubles:
        yield "warning", trouble
    if len(imported) > len(troubles):
        yield "ok", f"Imported skills that are level with their sources: {len(imported) - len(troubles)}."


CHECKS: list[Callable[[Path], Said]] = [python, git, sandbox, database, alternatives, models, pages, policy, skills]


def _readable(folder: Path) -> dict[Path, Skillset]:
    """The others are for the `pages` check to report."""
    skillsets = {}
    for path in skillset_folders(folder):
        with suppress(PageError):
            [skillsets[path]] = read_skillsets(path)
    return skillsets


def _differences(ours: Skillset, theirs: Skillset) -> list[str]:
    here, there = (
        {(page.name, page.version) for page in [*each.pages.values(), each.judge]} for each in (ours, theirs)
    )
    return sorted({f"{name}.md" for name, _ in here ^ there}) or ["skillset.md"]


def _trouble(folder: Path) -> str | None:
    try:
        if not (record := read_record(folder)):
            return None
        source = record.path(folder)
        if not source.exists():
            advice = f"Correct `source` in {folder / RECORD}, or remove that file to make the skillset your own."
            return f"The source of {folder.name} is gone from {source}. {advice}"
        again = _command("import", "skills", os.path.relpath(source), "--into", folder.parent)
        if read_source(source, folder.parent).version != record.version:
            return f"The source of {folder.name} has moved on. Run `{again}`."
    except BposError as error:
        return str(error)
    if (age := datetime.now(UTC) - last_checked(folder, record)) >= CHECK_EVERY:
        return f"{folder.name} hasn't been checked for {age.days} days. Pull its source's latest, then run `{again}`."
    return None


def _command(*words: str | Path) -> str:
    return shlex.join(["bpos", *map(str, words)])
