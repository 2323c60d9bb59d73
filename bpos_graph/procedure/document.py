"""Read YAML that a person wrote into a typed form, naming the line of each mistake."""

import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from bpos_graph.errors import InputError
from bpos_graph.sizes import read_bytes
from bpos_graph.wording import brief, suggest

MAX_BYTES = 1_000_000
MAX_DEPTH = 50
MAX_NAMES = 1000
MOST_PROBLEMS = 50

_TOO_INVOLVED = f"aliases, and nesting past {MAX_DEPTH} levels, aren't read. Write it out plainly."
_NUMBER_SIGN = re.compile(r" #\d")

Names = Annotated[
    list[str], Field(max_length=MAX_NAMES), BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
"""A list, for which a single item may stand."""
Place = tuple[str | int, ...]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @classmethod
    def of(cls, terms: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({name: value for name, value in terms.items() if value is not None})
        except ValidationError as error:
            raise InputError(explain(error.errors()[0], cls)) from None


F = TypeVar("F", bound=Form)


def read_text(path: Path) -> str:
    try:
        return read_bytes(path, MAX_BYTES).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this isn't UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: can't be read ({error.strerror}).") from None


class _Loader(yaml.SafeLoader):
    def fetch_flow_collection_start(self, TokenClass: Any) -> None:
        """The scanner looks far ahead, and takes time by the square of the brackets that it finds open."""
        if self.flow_level > 2 * MAX_DEPTH:
            raise RecursionError
        super().fetch_flow_collection_start(TokenClass)


class Document:
    """YAML whose values stay text until a form says otherwise, so that a page may be called `no` or `1.10`."""

    def __init__(self, path: Path, text: str, first_line: int = 1, typed: Collection[str] = ()) -> None:
        """Under the keys in `typed`, unquoted numbers, `true`, `false` and `null` mean what they do in JSON."""
        self.path, self._text, self._first_line, self._typed = path, text, first_line, typed
        self._lines: dict[Place, int] = {(): 1}
        self._seen: set[int] = set()
        try:
            root = yaml.compose(text, Loader=_Loader)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if error.context and "flow" in error.context else error.problem_mark
            advice = "Put quotes round a value that holds ': ' or starts with a symbol, and indent with spaces."
            line = first_line + (mark.line if mark else 0)
            raise InputError(f"{path}:{line}: this isn't valid YAML ({error.problem}). {advice}") from None
        except RecursionError:
            raise InputError(f"{path}:{first_line}: {_TOO_INVOLVED}") from None
        except (yaml.YAMLError, ValueError, OverflowError):
            problem = "the YAML holds a control character, or an escape that is no character. Remove it."
            raise InputError(f"{path}:{first_line}: {problem}") from None
        self.values = (self._value(root, ()) if root else None) or {}

    def problem(self, message: str, *place: str | int) -> str:
        """A message, after the file and line of the nearest thing to `place` that is written there."""
        while place not in self._lines:
            place = place[:-1]
        return f"{self.path}:{self._lines[place]}: {message}"

    def fill(self, form: type[F]) -> F:
        try:
            return form.model_validate(self.values)
        except ValidationError as error:
            details = error.errors()[:MOST_PROBLEMS]
            problems = (self.problem(explain(detail, form), *detail["loc"]) for detail in details)
            raise InputError("\n".join(problems)) from None

    def _value(self, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, self._first_line + node.start_mark.line)
        self._admit(node, place)
        is_typed = len(place) > 1 and place[0] in self._typed
        if isinstance(node, yaml.ScalarNode):
            # YAML reads `! grep TODO` as `grep TODO`, and `Ticket #12` as `Ticket`.
            is_cut = node.style is None and _NUMBER_SIGN.match(self._text, node.end_mark.index)
            if is_cut or self._text.startswith("!", node.start_mark.index):
                message = f"YAML would drop {'all from the #' if is_cut else 'the !'}. Put quotes round the value."
                raise InputError(self.problem(message, *place))
            return _scalar(node, is_typed)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*place, index)) for index, item in enumerate(node.value)]
        values = {}
        for key, item in node.value:
            self._admit(key, place)
            name, line = key.value, self._first_line + key.start_mark.line
            if not isinstance(name, str):
                raise InputError(f"{self.path}:{line}: a key should be text. Put quotes round what is in brackets.")
            if name in values:
                first = self._lines[*place, name]
                raise InputError(f"{self.path}:{line}: duplicate key {name!r}, also on line {first}. Keep one.")
            self._lines[*place, name] = line
            values[name] = self._value(item, (*place, name))
        return values if place else {name: value for name, value in values.items() if value is not None}

    def _admit(self, node: yaml.Node, place: Place) -> None:
        """With aliases, even of text, a small file could stand for gigabytes."""
        if id(node) in self._seen or len(place) > MAX_DEPTH:
            raise InputError(self.problem(_TOO_INVOLVED, *place))
        self._seen.add(id(node))


def _scalar(node: yaml.ScalarNode, is_typed: bool) -> Any:
    if node.tag.endswith(":null"):
        return None
    if is_typed and node.style is None:
        try:
            return json.loads(node.value.lower(), parse_constant=lambda _: node.value)
        except ValueError:
            pass
    return node.value


def explain(detail: ErrorDetails, form: type[Form]) -> str:
    key = ".".join(part for part in detail["loc"] if isinstance(part, str))
    match detail["type"]:
        case "extra_forbidden" if len(detail["loc"]) == 1:
            return f"unknown key {key!r}. {suggest(key, form.model_fields)}"
        case "extra_forbidden":
            return f"unknown key {key!r}. Correct or remove it."
        case "missing":
            return f"{key!r} is missing. Add it."
        case "model_type" | "dict_type":
            return f"{key or 'the YAML'} should be `key: value` pairs, not {brief(detail['input'])}."
        case "string_type":
            return f"{key} should be text, not {brief(detail['input'])}. Put quotes round text that holds ': '."
        case "too_long":
            sizes = detail["ctx"]
            return f"{key} has {len(detail['input']):,} items, and the limit is {sizes['max_length']:,}. Keep fewer."
        case "too_short" | "string_too_short":
            return f"{key} is empty. Give it a value."
    return f"{key} {detail['msg'].removeprefix('Input ')}, not {brief(detail['input'])}."
