"""Proposals to change a skillset's pages, and a person's word on them."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from bpos_graph.errors import ConflictError, InputError, NotFoundError
from bpos_graph.graph.values import from_properties
from bpos_graph.lessons import proposed_files
from bpos_graph.memory import arguments as check
from bpos_graph.memory.records import build
from bpos_graph.procedure.reading import read_skillsets, skillset_folders
from bpos_graph.procedure.skillset import Skillset

if TYPE_CHECKING:
    from bpos_graph.memory.memory import Memory

UNWRITTEN = "The next `bpos propose` in the repo writes its files."


@dataclass(frozen=True)
class Proposal:
    id: str
    skillset: str
    page: str
    kind: Literal["page", "link"]
    target: str
    """The name of the alternative page, or of the page that the new link leads to."""
    text: str | None = field(repr=False)
    """The alternative's prose."""
    diff: str = field(repr=False)
    reason: str
    status: Literal["open", "accepted", "rejected"]
    at: datetime
    decided_by: str | None
    decided_at: datetime | None
    written_at: datetime | None
    version: str
    """Of the skillset that it changes."""
    becomes: str
    """The version that it makes."""
    lessons: list[str]
    jobs: list[str]
    drawn_by: str | None


def listed(memory: "Memory", skillset: str | None = None, status: str | None = None) -> list[Proposal]:
    """The newest first."""
    status = check.choice("status", status, "open", "accepted", "rejected")
    return _found(memory, "", check.name("skillset", skillset), status)


def get(memory: "Memory", id: str) -> Proposal:
    """The only one whose id starts so."""
    found = _found(memory, check.name("id", id, required=True))
    if not found:
        raise NotFoundError(f"No proposal has the id {id!r}. `bpos propose --list` lists them.")
    if len(found) > 1:
        raise InputError(f"Several proposals' ids start with {id!r}. Give more of it.")
    return found[0]


def add(memory: "Memory", draft: Proposal, job: str) -> Proposal:
    """`job` is the one that wrote it."""
    fields = asdict(draft)
    cited = {name: fields.pop(name) for name in ("lessons", "jobs")}
    [(id,)] = memory.database.run("proposal_add", fields=fields, job=job, **cited)
    return get(memory, id)


def accept(memory: "Memory", id: str, by: str, pages: Path | str | None = None) -> Proposal:
    """Given the folder of `pages`, this also writes the files and syncs them. Otherwise `write` does so later."""
    proposal, by = get(memory, id), check.name("by", by, required=True)
    if proposal.status == "open":
        skillset = memory.skillset(proposal.skillset, proposal.version)
        if pages is None:
            _check_current(proposal, memory.database.run("head", skillset=skillset.name)[0][0])
        else:
            _pending(proposal, folder_of(Path(pages), skillset.name))
        names = {"id": proposal.id, "skillset": skillset.name, "by": memory.mask(by)}
        [(status, allowed_at)] = memory.database.run(
            "proposal_accept", **names, seconds=round(skillset.stability * 86400)
        )
        if status == "open":
            raise ConflictError(
                f"{skillset.name} has had its one change in {skillset.stability * 24:g} hours. The next is allowed "
                f"from {allowed_at.to_native().astimezone():%Y-%m-%d %H:%M:%S %Z}, which lets evidence arrive. "
                "`stability` in its skillset.md sets the wait."
            )
        proposal = get(memory, proposal.id)
    if proposal.status == "rejected":
        raise ConflictError(f"Proposal {proposal.id} was rejected by {proposal.decided_by}. {_again(proposal)}")
    return proposal if pages is None else write(memory, proposal, Path(pages))


def reject(memory: "Memory", id: str, by: str) -> Proposal:
    """An accepted one can be rejected until its files are written."""
    proposal, by = get(memory, id), check.name("by", by, required=True)
    memory.database.run("proposal_reject", id=proposal.id, skillset=proposal.skillset, by=memory.mask(by))
    if (proposal := get(memory, proposal.id)).status != "rejected":
        raise ConflictError(f"Proposal {proposal.id} is already in the pages. Undo it there, and run `bpos sync`.")
    return proposal


def write(memory: "Memory", proposal: Proposal, pages: Path) -> Proposal:
    """Put an accepted proposal in the pages, and sync them. If it is cut short, it can be called again."""
    if proposal.status == "accepted" and not proposal.written_at:
        folder = folder_of(pages, proposal.skillset)
        proposed_files.write_all(_pending(proposal, folder))
        memory.sync(folder)
        memory.database.run("proposal_written", id=proposal.id)
    return get(memory, proposal.id)


def files(folder: Path, skillset: Skillset, proposal: Proposal) -> proposed_files.Texts:
    """All but the prose is made here, so a model can't grant itself an instrument, a model or a command."""
    if proposal.kind == "link":
        return proposed_files.link(folder, skillset, proposal.page, proposal.target)
    cited = {"lessons": proposal.lessons, "jobs": proposal.jobs}
    evidence = " and ".join(f"{kind} {', '.join(sorted(ids))}" for kind, ids in cited.items() if ids)
    source = f"Proposal {proposal.id}, from {evidence}"
    return proposed_files.alternative(folder, skillset, proposal.page, proposal.target, proposal.text or "", source)


def folder_of(pages: Path, skillset: str) -> Path:
    for folder in skillset_folders(pages.absolute()):
        if folder.name == skillset:
            return folder
    raise NotFoundError(f"{pages} has no {skillset}/skillset.md. Run this in the repo that has, or give --pages.")


def _pending(proposal: Proposal, folder: Path) -> proposed_files.Texts:
    """Nothing is left to write where the diff has already been applied."""
    [skillset] = read_skillsets(folder)
    if skillset.version == proposal.becomes:
        return {}
    _check_current(proposal, skillset.version)
    texts = files(folder, skillset, proposal)
    if proposed_files.checked(folder, skillset.name, texts).version != proposal.becomes:
        raise ConflictError(f"Some of proposal {proposal.id}, or of its evidence, is gone. {_again(proposal)}")
    return texts


def _check_current(proposal: Proposal, version: str) -> None:
    if version not in (proposal.version, proposal.becomes):
        changed = f"The pages of {proposal.skillset} have changed since proposal {proposal.id} was made"
        raise ConflictError(f"{changed}, so nothing was written. {_again(proposal)}")


def _again(proposal: Proposal) -> str:
    first = f"Run `bpos propose --reject {proposal.id}`. " if proposal.status == "accepted" else ""
    return f"{first}`bpos propose {proposal.skillset} {proposal.page}` makes a new one."


def _found(memory: "Memory", prefix: str, skillset: str | None = None, status: str | None = None) -> list[Proposal]:
    rows = memory.database.run("proposals", prefix=prefix, skillset=skillset, status=status)
    return [build(Proposal, from_properties(row["proposal"])) for row in rows]
