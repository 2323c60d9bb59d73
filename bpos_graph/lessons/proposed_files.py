"""The files that a proposal comes to. Text is edited in place, since to write YAML back would lose comments."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from difflib import unified_diff
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from bpos_graph.errors import InputError, PageError
from bpos_graph.files import write
from bpos_graph.procedure.reading import FRONT_MATTER, HEAD, read_skillsets
from bpos_graph.procedure.skillset import END, Skillset

Texts = Mapping[Path, str]
"""The whole new text of each file that changes."""

_FRONT_MATTER = re.compile("\ufeff?" + FRONT_MATTER.pattern.replace(r"[ \t]*", r"[ \t\r]*"), FRONT_MATTER.flags)


def alternative(folder: Path, skillset: Skillset, page: str, name: str, prose: str, source: str) -> Texts:
    """A page with the old one's front matter and new prose, named wherever the old one is."""
    texts = {folder / HEAD: _beside(folder / HEAD, "start", page, name)} if page in skillset.start else {}
    for file in (_file(folder, each.name) for each in skillset.pages.values() if page in each.next):
        texts[file] = _beside(file, "next", page, name)
    old = _read(_file(folder, page))
    front = found[2] if (found := _FRONT_MATTER.match(old)) else ""
    front = _without(front, "was", "like", "source").replace("\r\n", "\n")
    own = _line(front, "like", _quoted(skillset.pages[page].role)) + _line(front, "source", _quoted(source))
    return texts | {folder / f"{name}.md": f"---\n{front}{own}---\n{prose}\n".replace("\n", _newline(old))}


def link(folder: Path, skillset: Skillset, page: str, target: str) -> Texts:
    file = _file(folder, page)
    text, newline = _read(file), _newline(_read(file))
    found = _FRONT_MATTER.match(text)
    if found and (listing := _keys(found[2]).get("next")) and _items(listing):
        return {file: _beside(file, "next", skillset.pages[page].next[-1], target)}
    # Where nothing is listed, the link to the end goes without saying.
    front = _without(found[2], "next") if found else ""
    line = _line(front, "next", f"[{END}, {_quoted(target)}]").replace("\n", newline)
    if found:
        return {file: text[: found.start(2)] + line + front + text[found.end(2) :]}
    return {file: f"---{newline}{line}---{newline}" + text.removeprefix("\ufeff")}


def checked(folder: Path, name: str, texts: Texts) -> Skillset:
    """The skillset that these texts would make, if it passes its checks. Nothing is written in the folder."""
    with TemporaryDirectory() as scratch:
        (copy := Path(scratch, name)).mkdir()
        for file in filter(Path.is_file, folder.glob("*.[mM][dD]")):
            shutil.copyfile(file, copy / file.name)
        for file, text in texts.items():
            (copy / file.name).write_bytes(text.encode())
        try:
            return read_skillsets(copy)[0]
        except PageError as error:
            raise PageError(str(error).replace(str(copy), name)) from None


def diff(root: Path, texts: Texts) -> str:
    """As `git apply` takes it in `root`."""
    return "".join(line for file, text in texts.items() for line in _diff(file, file.relative_to(root), text))


def write_all(texts: Texts) -> None:
    """All of them or none."""
    before: dict[Path, str | None] = {}
    try:
        for file, text in texts.items():
            old = _read(file) if file.exists() else None
            write(file, text)
            before[file] = old
    except BaseException:
        for file, old in before.items():
            if old is None:
                file.unlink()
            else:
                write(file, old)
        raise


def _diff(file: Path, path: Path, text: str) -> Iterator[str]:
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", each) for each in (_read(file) if file.exists() else "", text))
    for line in unified_diff(old, new, f"a/{path.as_posix()}" if old else "/dev/null", f"b/{path.as_posix()}"):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _beside(file: Path, key: str, old: str, new: str) -> str:
    """The file's text, with a name after another in one of its lists."""
    text = _read(file)
    found = _FRONT_MATTER.match(text)
    assert found, "A list was read from it."
    node = _keys(found[2])[key]
    item = next(item for item in _items(node) if item.value == old)
    start, end = found.start(2) + item.start_mark.index, found.start(2) + item.end_mark.index
    if not isinstance(node, yaml.SequenceNode):
        return f"{text[:start]}[{text[start:end] if item.style else _quoted(old)}, {_quoted(new)}]{text[end:]}"
    if node.flow_style:
        return f"{text[:end]}, {_quoted(new)}{text[end:]}"
    end = text.index("\n", end) + 1
    return f"{text[:end]}{' ' * node.start_mark.column}- {_quoted(new)}{_newline(text)}{text[end:]}"


def _without(front: str, *keys: str) -> str:
    for key, value in reversed(_pairs(front)):
        if key.value in keys:
            last = value.value[-1] if isinstance(value, yaml.SequenceNode) and not value.flow_style else value
            end = front.index("\n", last.end_mark.index - 1) + 1
            front = front[: key.start_mark.index - key.start_mark.column] + front[end:]
    return front


def _line(front: str, key: str, value: str) -> str:
    """Indented like the other keys."""
    indent = next((other.start_mark.column for other, _ in _pairs(front)), 0)
    return f"{' ' * indent}{key}: {value}\n"


def _pairs(front: str) -> list[tuple[yaml.Node, yaml.Node]]:
    root = yaml.compose(front, Loader=yaml.SafeLoader)
    if getattr(root, "flow_style", False):
        raise InputError(f"Front matter in braces can't be edited: {front.strip()}. Give each key a line of its own.")
    return list(root.value) if isinstance(root, yaml.MappingNode) else []


def _keys(front: str) -> dict[str, yaml.Node]:
    return {key.value: value for key, value in _pairs(front)}


def _items(node: yaml.Node) -> list[yaml.ScalarNode]:
    if isinstance(node, yaml.ScalarNode):
        return [] if node.tag.endswith(":null") else [node]
    return list(node.value)


def _quoted(text: str) -> str:
    is_plain = re.fullmatch(r"\w[\w.-]*", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _file(folder: Path, page: str) -> Path:
    return next(file for file in folder.glob("*.[mM][dD]") if file.stem == page)


def _read(file: Path) -> str:
    return file.read_bytes().decode()


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
