"""Run the job that turns a page's lessons and failures into a proposal."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count
from pathlib import Path
from typing import Any

from bpos_graph.errors import AgentError, InputError, NotFoundError, PageError
from bpos_graph.graph.values import storable
from bpos_graph.lessons import proposals, proposed_files
from bpos_graph.lessons.asking import Asker, finish
from bpos_graph.lessons.proposal_evidence import Case, cases
from bpos_graph.lessons.proposals import Proposal
from bpos_graph.memory.agents import sections
from bpos_graph.memory.arguments import new_id
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.records import build
from bpos_graph.policy.rules import root_of
from bpos_graph.procedure import answers
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.procedure.shipped import TEXT, closed
from bpos_graph.procedure.skillset import END, Skillset
from bpos_graph.settings import settings
from bpos_graph.wording import suggest

SKILLSET = "proposing"
OURS = (SKILLSET, "lessons")
"""Nothing is proposed for these unless they are named."""
MOST_GROWTH = 4000


class NoProposalError(InputError):
    """The model gave no usable answer."""


def propose(
    memory: Memory,
    skillset: str | None = None,
    page: str | None = None,
    *,
    pages: Path | str | None = None,
    model: str | None = None,
) -> Proposal | None:
    """For a page, or the one with the most to mend. Gives an open proposal again, and None with no evidence."""
    root = Path(pages or settings().pages)
    synced = memory.sync(root if skillset is None else proposals.folder_of(root, skillset))
    if page is not None and (skillset is None or page not in synced[0].pages):
        raise NotFoundError(f"{skillset} has no page {page!r} that a route can take. {suggest(page, synced[0].pages)}")
    wanted = [each for each in synced if skillset or each.name not in OURS]
    for each in wanted:
        for open in proposals.listed(memory, each.name, "open"):
            if open.version == each.version and page in (None, open.page):
                return open
    found = [case for each in wanted for case in cases(memory, each, again=page is not None)]
    # Among equals, the latest page was nearest to the result.
    found = [case for case in reversed(found) if case.size and page in (None, case.page.name)]
    if not found:
        return None
    case = max(found, key=lambda case: case.size).shown()
    return _ask(Asker(memory, SKILLSET, model, root), case, proposals.folder_of(root, case.skillset.name))


def _ask(asker: Asker, case: Case, folder: Path) -> Proposal:
    memory, [skillset] = asker.memory, read_skillsets(folder)
    cited = {"lessons": [lesson.id for lesson in case.lessons], "jobs": [failure.job for failure in case.failures]}
    fields = {"id": new_id(), "skillset": skillset.name, "page": case.page.name, "version": skillset.version}
    blank = build(Proposal, fields | cited | {"kind": "page", "target": _name(memory, case, folder)})
    # Pages that can't take an alternative are found out before anything is paid.
    _made(blank, skillset, folder)
    links = dict(_links(blank, skillset, folder))
    changes = [closed(prose=TEXT), *([closed(link=TEXT | {"enum": list(links)})] if links else [])]
    schema = closed(reason=TEXT, change={"anyOf": changes})

    def read(answer: Any) -> Proposal:
        answers.validate(answer, schema)  # A team's own page may name another.
        change = {key: storable(memory.mask(value)) for key, value in answer["change"].items()}
        if "link" in change:
            made = links[change["link"]]
        else:
            made = _revised(replace(blank, text=change["prose"].replace("\r\n", "\n").strip()), skillset, folder)
        return replace(made, reason=storable(memory.mask(answer["reason"])).strip())

    def accept(answer: Any) -> None:
        read(answer)

    job = asker.start(_objective(case, list(links)), jobs=cited["jobs"], shown=cited["lessons"])
    try:
        if (answer := asker.answer(job, {"proposal": schema}, accept)) is None:
            raise NoProposalError(f"Nothing was proposed: {job.summary.reason} `bpos show {job.id}` has the answers.")
        added = proposals.add(memory, read(answer), job.id)
    except BaseException:
        if job.status == "running":
            job.abandon("it was cut short")
        raise
    finish(job, "a person decides on its proposal")
    return added


def _objective(case: Case, links: list[str]) -> str:
    page, skillset = case.page, case.skillset
    about = [f" (in jobs with {', '.join(lesson.context)})" if lesson.context else "" for lesson in case.lessons]
    parts = [
        ("", f"Improve the page {page.name} of the skillset {skillset.name}."),
        ("Its lessons", "\n".join(f"- {each.text}{where}" for each, where in zip(case.lessons, about, strict=True))),
        *((f"A job through it: {' '.join(each.objective.split())}", each.said) for each in case.failures),
        (
            "Its links",
            f"It leads to: {', '.join(page.next)}. A new link could lead to: {', '.join(links) or 'nothing'}.",
        ),
        ("Its prose today", page.text),
    ]
    return sections(parts).replace("\n\n# ", "\n\n## ")


def _name(memory: Memory, case: Case, folder: Path) -> str:
    """A name that was ever used would bring its old evidence with it."""
    taken = {row["name"] for row in memory.database.run("page_versions", skillset=case.skillset.name, names=None)}
    taken |= {former for page in case.skillset.pages.values() for former in page.was}
    names = (f"{case.page.role}_{number}" for number in count(2))
    return next(name for name in names if name not in taken and not (folder / f"{name}.md").exists())


def _links(blank: Proposal, skillset: Skillset, folder: Path) -> Iterator[tuple[str, Proposal]]:
    """Those that the page lacks, and that would pass the checks."""
    for target in (name for name in [*skillset.pages, END] if name not in skillset.pages[blank.page].next):
        with suppress(PageError):
            yield target, _made(replace(blank, kind="link", target=target), skillset, folder)


def _revised(draft: Proposal, skillset: Skillset, folder: Path) -> Proposal:
    before, prose = skillset.pages[draft.page].text, draft.text or ""
    old, new = before.split(), prose.split()
    if len(prose) > len(before) + MOST_GROWTH:
        raise AgentError(f"The page grows by over {MOST_GROWTH:,} characters. Add only what the evidence calls for.")
    if prose.startswith("---"):
        raise AgentError("Front matter isn't yours to write. Give the prose alone.")
    if any(
        new == page.text.split() for page in skillset.pages.values() if page.role == skillset.pages[draft.page].role
    ):
        raise AgentError("That changes nothing. Add or correct what the evidence calls for.")
    kept = sum(block.size for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks())
    if not new or kept < len(old) / 2:
        raise AgentError("That drops most of the page. Copy its prose word for word, and add your change to it.")
    try:
        return _made(draft, skillset, folder)
    except PageError as error:
        raise AgentError(f"The pages would fail their checks: {error}") from None


def _made(draft: Proposal, skillset: Skillset, folder: Path) -> Proposal:
    texts = proposals.files(folder, skillset, draft)
    becomes = proposed_files.checked(folder, skillset.name, texts).version
    real = {folder.resolve() / file.name: text for file, text in texts.items()}
    return replace(draft, becomes=becomes, diff=proposed_files.diff(root_of(folder.resolve()), real))
