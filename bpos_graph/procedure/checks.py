"""What must hold between the pages of a skillset."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

import networkx as nx

from bpos_graph.procedure.answers import schema_problem
from bpos_graph.procedure.document import MOST_PROBLEMS, Document
from bpos_graph.procedure.shipped import CHECKS, INSTRUMENTS, SCHEMAS
from bpos_graph.procedure.skillset import END, JUDGE, START, Page, Skillset
from bpos_graph.wording import brief, suggest

MODEL_ID = re.compile(r"claude-[!-~]{1,150}|openai:[!-~]{1,150}|local:[^\ud800-\udfff\n]{1,190}")
MODEL_FORMS = "A model id is claude-…, openai:NAME or local:REPO."


def problems(skillset: Skillset, head: Document, documents: Mapping[str, Document]) -> Iterator[str]:
    yield from _head(skillset, head)
    heirs = {former: page.name for page in reversed(skillset.pages.values()) for former in page.was}
    for page in [*skillset.pages.values(), skillset.judge]:
        yield from _name(skillset, page, documents[page.name], heirs)
        for check in (_models, _instruments, _output):
            yield from check(skillset, page, documents[page.name])
    yield from _judge(skillset.judge, documents[JUDGE])
    # A misspelt link also strands a page; naming both would bury the cause.
    yield from list(islice(_targets(skillset, head, documents), MOST_PROBLEMS)) or _shape(skillset, documents)


def in_order(skillset: Skillset) -> list[str]:
    """A page's alternatives come straight after it."""
    place = {role: index for index, role in enumerate(nx.lexicographical_topological_sort(_roles(skillset)))}
    return sorted(skillset.pages, key=lambda name: (place[skillset.pages[name].role], bool(skillset.pages[name].like)))


def _roles(skillset: Skillset) -> "nx.DiGraph[str]":
    """The links, with each page and its alternatives taken as one."""
    return nx.DiGraph(nx.relabel_nodes(_graph(skillset), {page.name: page.role for page in skillset.pages.values()}))


def _graph(skillset: Skillset) -> "nx.DiGraph[str]":
    return nx.DiGraph({START: skillset.start} | {page.name: page.next for page in skillset.pages.values()})


def _head(skillset: Skillset, head: Document) -> Iterator[str]:
    for alias, model in skillset.models.items():
        if not re.fullmatch(r"[\w.-]{1,64}", alias):
            advice = "Use up to 64 letters, digits, '.', '_' and '-'."
            yield head.problem(f"{brief(alias)} can't be a model's alias. {advice}", "models", alias)
        elif not MODEL_ID.fullmatch(model):
            yield head.problem(f"unknown model {model!r}. {MODEL_FORMS}", "models", alias)
    for name in skillset.instruments:
        if name in INSTRUMENTS:
            yield head.problem(f"{name!r} is a shipped instrument. Give yours another name.", "instruments", name)
        elif not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            advice = "Models accept up to 64 letters, digits, '_' and '-'."
            yield head.problem(f"{name!r} can't name an instrument. {advice}", "instruments", name)


def _name(skillset: Skillset, page: Page, document: Document, heirs: Mapping[str, str]) -> Iterator[str]:
    if page.name in (START, END) or "@" in page.name or not page.name.isprintable():
        yield document.problem("a page's name can't be 'start' or 'end', or hold '@' or a control code. Rename it.")
    for former in page.was:
        if former in (START, END) or former in skillset.pages:
            yield document.problem(f"{former!r} is still in use, so it isn't a former name. Remove one.", "was")
        elif heirs.get(former, page.name) != page.name:
            yield document.problem(f"{heirs[former]!r} was {former!r} too. Evidence can follow only one page.", "was")


def _models(skillset: Skillset, page: Page, document: Document) -> Iterator[str]:
    for index, model in enumerate(page.models):
        if model not in skillset.models and not MODEL_ID.fullmatch(model):
            advice = suggest(model, skillset.models) if skillset.models else MODEL_FORMS
            yield document.problem(f"unknown model {model!r}. {advice}", "model", index)


def _instruments(skillset: Skillset, page: Page, document: Document) -> Iterator[str]:
    known = {*INSTRUMENTS, *skillset.instruments}
    named = {"reads": page.reads, "instruments": page.instruments, "until": [page.until] if page.until else []}
    for key, names in named.items():
        for index, name in enumerate(names):
            if name not in known:
                yield document.problem(f"unknown instrument {name!r}. {suggest(name, known)}", key, index)
            elif key == "until" and name in INSTRUMENTS and name not in CHECKS:
                yield document.problem(f"{name!r} can't pass or fail. Use `tests` or an instrument of your own.", key)
            elif name == "answer" and page.name != JUDGE:
                yield document.problem("'answer' is for the judge. A stage's prompt has the earlier ones.", key, index)
            elif key == "reads" and name in INSTRUMENTS and INSTRUMENTS[name].schema["required"]:
                yield document.problem(f"{name!r} needs arguments. Move it to `instruments`.", key, index)


def _output(skillset: Skillset, page: Page, document: Document) -> Iterator[str]:
    if page.output is not None:
        if page.output not in SCHEMAS:
            yield document.problem(f"unknown output {page.output!r}. {suggest(page.output, SCHEMAS)}", "output")
    elif page.schema is not None and (problem := schema_problem(page.schema)):
        yield document.problem(f"output isn't a JSON Schema: {problem}", "output")


def _judge(judge: Page, document: Document) -> Iterator[str]:
    for key in ("next", "until", "when", "output", "was", "like"):
        if key in document.values:
            yield document.problem(f"the judge has no links and a fixed answer, so it takes no {key!r}.", key)
    if len(judge.models) > 2:
        yield document.problem("there are two graders, so name one model or two.", "model")


def _targets(skillset: Skillset, head: Document, documents: Mapping[str, Document]) -> Iterator[str]:
    links = [(head, "start", skillset.start, set(skillset.pages))]
    links += [(documents[page.name], "next", page.next, {*skillset.pages, END}) for page in skillset.pages.values()]
    for document, key, names, known in links:
        for index, name in enumerate(names):
            if name == JUDGE:
                yield document.problem("the judge scores every job, and no link leads to it. Remove it.", key, index)
            elif name not in known:
                yield document.problem(f"{key} stage {name!r} has no page. {suggest(name, known)}", key, index)
    originals = [page.name for page in skillset.pages.values() if not page.like]
    for page in skillset.pages.values():
        if page.like and page.like not in originals:
            message = f"like should name a page that has no `like` of its own, not {page.like!r}."
            yield documents[page.name].problem(f"{message} {suggest(page.like, originals)}", "like")


def _shape(skillset: Skillset, documents: Mapping[str, Document]) -> Iterator[str]:
    graph = _graph(skillset)
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [link[0] for link in nx.find_cycle(graph)]
        message = f"the links form a cycle: {' → '.join([*cycle, cycle[0]])}. To repeat work, use `until`."
        yield documents[cycle[-1]].problem(message, "next")
        return
    if not nx.is_directed_acyclic_graph(roles := _roles(skillset)):
        cycle = [link[0] for link in nx.find_cycle(roles)]
        page = next(page for page in skillset.pages.values() if page.like in cycle)
        message = f"{page.name!r} stands in for {page.like!r}, so neither can come after the other. Remove that link."
        yield documents[page.name].problem(message, "like")
        return
    reachable = nx.descendants(graph, START)
    for page in skillset.pages.values():
        document = documents[page.name]
        if page.name not in reachable:
            yield document.problem(f"page {page.name!r} is unreachable. Name it in a `start` or `next`, or remove it.")
        elif page.when and (problem := _when(page.when, skillset, nx.ancestors(graph, page.name) - {START})):
            yield document.problem(problem, "when")


def _when(when: str, skillset: Skillset, earlier: set[str]) -> str | None:
    name, _, field = when.rpartition(".")
    if not name or not field:
        return f"when {when!r} should be PAGE.FIELD, such as review.findings."
    answering = [page for page in skillset.pages.values() if page.name in earlier and name in (page.name, page.like)]
    if not answering:
        return f"when names {name!r}, which isn't an earlier page. {suggest(name, earlier)}"
    for page in answering:
        fields = page.schema.get("properties") if isinstance(page.schema, dict) else None
        if isinstance(fields, dict) and field not in fields:
            return f"the answer of {page.name!r} has no field {field!r}. {suggest(field, fields)}"
    return None
