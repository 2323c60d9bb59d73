"""Check a document's claims: each footnote must quote, word for word, a source that the job didn't write."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache

from bpos_graph.errors import AgentError
from bpos_graph.runner.files import Files
from bpos_graph.runner.sandbox import Ran

FORM = '[^1]: path/to/source: "its exact words"'
FEWEST_WORDS = 3
MAX_NOTES = 1000

_NOTE = re.compile(r"^\[\^([^\]\s]+)\]:(.*)$", re.MULTILINE)
_MARK = re.compile(r"(?<!^)\[\^([^\]\s]{1,100}+)\]", re.MULTILINE)
_QUOTE = re.compile(r'`?(.+?)`?[:,]?(?<!\s)\s++["“](.*)')
_CODE = re.compile(r"^(`{3,12}).*?^\1|`(?=[^`\n]*?\[\^)[^`\n]*+`", re.MULTILINE | re.DOTALL)


def check(files: Files, changed: Mapping[str, str]) -> Ran:
    """Ends as a run of tests would, so that `until` can count its failures."""
    documents = [path for path, how in changed.items() if how != "deleted" and path.lower().endswith(".md")]
    problems = [f"{path}: {problem}" for path in documents for problem in _problems(files, path, changed)]
    if not documents:
        problems.append("No Markdown document has been written.")
    if problems:
        return Ran(1, "\n".join([*problems, f"{len(problems)} failed"]), 0)
    return Ran(0, f"Every footnote in {', '.join(documents)} quotes its source.", 0)


def _problems(files: Files, path: str, changed: Mapping[str, str]) -> Iterator[str]:
    text = _CODE.sub("", files.read(path))
    notes, marks = _NOTE.findall(text), set(_MARK.findall(text))
    if not marks:
        yield f"it cites nothing. Put a mark such as [^1] after each claim, and at the end a line {FORM}"
    for name in sorted(marks - {name for name, _ in notes}):
        yield f"[^{name}] has no footnote. Add a line {FORM}"
    if len(notes) > MAX_NOTES:
        yield f"it has {len(notes):,} footnotes, and the limit is {MAX_NOTES:,}. Split it."
        return
    sources = set(files.names()) - set(changed)
    words = lru_cache(maxsize=16)(lambda source: " ".join(files.read(source).split()))
    for name, note in notes:
        if problem := _misquoted(note, sources, words):
            yield f"[^{name}] {problem}"


def _misquoted(note: str, sources: Collection[str], words: Callable[[str], str]) -> str | None:
    note = note.strip().removesuffix(".")
    if not (note.endswith(('"', "”")) and (parts := _QUOTE.fullmatch(note[:-1]))):
        return f"should read {FORM}"
    source, quote = parts[1].removeprefix("./"), " ".join(parts[2].split())
    if source not in sources:
        return f"cites {source}, which isn't among the files that were there before. Use a source's exact path."
    if len(quote.split()) < FEWEST_WORDS:
        return f"quotes too little to check. Quote {FEWEST_WORDS} words or more."
    try:
        is_there = quote in words(source)
    except AgentError as error:
        return f"can't be checked: {error}"
    return None if is_there else f"quotes words that aren't in {source}. Copy them exactly, or drop the claim."
