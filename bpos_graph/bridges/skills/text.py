"""Read a SKILL.md as people write it, keeping every word, and write one as the spec asks."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

MAX_NAME = 64
LOOSE = "notes"
"""The field for comments, and for whatever else in the front matter has no key."""

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"""^["']?(\w[\w.-]{0,99})["']?[ \t]*:(?!//)|^#""", re.MULTILINE)


class Skill(NamedTuple):
    fields: dict[str, str]
    body: str


def parse(text: str) -> Skill:
    """Front matter that is unclosed, or has no key, is part of the body."""
    match = _FRONT_MATTER.match(text)
    if match and (fields := read_fields(match[1])).keys() != {LOOSE}:
        return Skill(fields, text[match.end() :].strip())
    return Skill({}, text.strip())


def read_fields(text: str) -> dict[str, str]:
    """Each key is read by itself, since much published front matter isn't YAML as a whole."""
    loose, *rest = _KEY.split(textwrap.dedent(text))
    entries = [(LOOSE, loose.strip())] if loose.strip() else []
    for key, written in zip(rest[::2], rest[1::2], strict=True):
        entries.append((key, _value(key, written)) if key else (LOOSE, written.strip()))
    fields: dict[str, list[str]] = {}
    for key, value in entries:
        fields.setdefault(key, []).append(value)
    return {key: "\n".join(values) for key, values in fields.items()}


def _value(key: str, written: str) -> str:
    """What YAML makes of it, where that is text and nothing is dropped. Otherwise, what was written."""
    entry = f"key: {written.lstrip(' ')}"
    with suppress(yaml.YAMLError, RecursionError, ValueError, OverflowError):
        [root] = yaml.compose_all(entry, yaml.BaseLoader)
        [(_, node)] = root.value
        is_cut = entry[node.end_mark.index :].strip() or re.match(r"\s*([!&#]|[|>].*#)", written)
        if isinstance(node, yaml.ScalarNode) and not is_cut:
            return str(node.value).strip()
        if key == "allowed-tools" and isinstance(node, yaml.SequenceNode) and not is_cut and "#" not in written:
            with suppress(TypeError):
                return " ".join(item.value for item in dict.fromkeys(node.value))  # An alias is the same node again.
    return textwrap.dedent(written).strip()


def slug(words: str, most: int = MAX_NAME) -> str:
    """A name by the spec: lowercase letters and digits, with single hyphens between them. It may be empty."""
    return "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", words).lower()))[:most].rstrip("-")


def unused(name: str, taken: set[str]) -> str:
    names = (name if n == 1 else f"{slug(name, MAX_NAME - 5)}-{n}" for n in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        needs_escapes = "---" in value or not value.replace("\n", "").isprintable()
        return super().represent_scalar(tag, value, '"' if needs_escapes else "|" if "\n" in value else None)


def markdown(fields: Mapping[str, Any], body: str) -> str:
    front = yaml.dump(dict(fields), Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=10**9)
    # Many readers, the spec's own among them, end the front matter at three hyphens wherever they stand.
    front = re.sub("-(?=--)", r"\\x2d", front)
    return f"---\n{front}---\n{body}\n"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip())
