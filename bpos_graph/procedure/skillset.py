"""A checked skillset: its pages, and the stages and links that follow from them."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from bpos_graph.procedure.drawing import Graph

START, END, JUDGE = "start", "end", "judge"
LESSON_TOKENS = 400
MAX_PAGES, MAX_STAGES, MAX_LINKS = 200, 500, 1000
"""Learning fits a term for each link, so its cost grows faster than the square of their number."""


def fingerprint(*content: object) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:16]


def too_many(count: int, what: str, most: int) -> str:
    return f"the skillset has {count:,} {what}, and the limit is {most:,}. Split it."


@dataclass(frozen=True)
class Page:
    name: str
    version: str
    text: str
    next: list[str]
    models: list[str]
    reads: list[str]
    instruments: list[str]
    until: str | None
    when: str | None
    schema: dict[str, Any] | None
    output: str | None
    """The shipped schema's name, if the page uses one."""
    source: str | None
    was: list[str]
    like: str | None = None
    """The page that it is an alternative to."""

    @property
    def role(self) -> str:
        """The name that a page and its alternatives all answer to."""
        return self.like or self.name


@dataclass(frozen=True)
class Stage:
    """A page on a model."""

    name: str
    page: Page
    alias: str | None
    model: str | None

    @cached_property
    def conduct(self) -> str:
        """A hash of what its agent does. Unlike its page's version, it outlasts a new name, source or link."""
        page = self.page
        return fingerprint(page.text, page.reads, page.instruments, page.until, page.schema, self.model)[:8]


@dataclass(frozen=True)
class Instrument:
    """One of a team's own. With no command to `run`, the caller's runner supplies it."""

    description: str
    run: str | None


@dataclass(frozen=True)
class Skillset:
    name: str
    version: str
    description: str
    rules: str
    models: dict[str, str]
    start: list[str]
    worth: float
    half_life: float
    instruments: dict[str, Instrument]
    pages: dict[str, Page]
    """In an order in which every link runs forward."""
    judge: Page
    lesson_tokens: int = LESSON_TOKENS
    """The most that lessons may add to one prompt."""
    stability: float = 1
    """The days that must pass between two accepted proposals."""

    def stages_of(self, page: Page) -> list[Stage]:
        if not page.models:
            return [Stage(page.name, page, None, None)]
        return [Stage(f"{page.name}@{alias}", page, alias, self.models.get(alias, alias)) for alias in page.models]

    @cached_property
    def stages(self) -> dict[str, Stage]:
        return {stage.name: stage for page in self.pages.values() for stage in self.stages_of(page)}

    @cached_property
    def links(self) -> list[tuple[str, str]]:
        """Every (source, target), in the order of the stages."""
        targets = {name: stage.page.name for name, stage in self.stages.items()} | {END: END}
        sources = {START: set(self.start)} | {name: set(stage.page.next) for name, stage in self.stages.items()}
        return [
            (source, target) for source, pages in sources.items() for target, page in targets.items() if page in pages
        ]

    def excess(self) -> str | None:
        """The first limit that it passes. Each count is safe to take once those before it are within theirs."""
        if len(self.pages) > MAX_PAGES:
            return too_many(len(self.pages), "pages", MAX_PAGES)
        if (stages := sum(len(page.models) or 1 for page in self.pages.values())) > MAX_STAGES:
            return too_many(stages, "stages (a stage is a page on a model)", MAX_STAGES)
        return too_many(len(self.links), "links", MAX_LINKS) if len(self.links) > MAX_LINKS else None

    @cached_property
    def renamed(self) -> dict[str, str]:
        """Today's name for each stage's former ones."""
        return {
            former + name.removeprefix(stage.page.name): name
            for name, stage in self.stages.items()
            for former in stage.page.was
        }

    def to_networkx(self) -> "Graph":
        """Its stages and links. `memory.graph` gives them with their weights."""
        from bpos_graph.procedure.drawing import graph

        return graph(self)

    def _repr_svg_(self) -> str | None:
        return self.to_networkx()._repr_svg_()

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields["instruments"] = {name: Instrument(**own) for name, own in fields["instruments"].items()}
        fields["pages"] = {name: Page(**page) for name, page in fields["pages"].items()}
        fields["judge"] = Page(**fields["judge"])
        return cls(**fields)
