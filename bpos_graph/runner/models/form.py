"""The form in which a small model is asked for an answer: a few words for the prompt, and a grammar."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator

from bpos_graph.procedure.shipped import SHORT
from bpos_graph.runner.models.schemas import enforceable, parts

# Left free, it spends its tokens on whitespace. `lenient` skips the keywords that a grammar can't hold.
_OPTIONS = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}

_FILES_NOTE = (
    'Answer with "File: " and the path of the file to change, then its whole new content in a code block, '
    'imports included. End with "Summary: " and one sentence.'
)
# The bound on files ends the loop of a model that repeats itself.
_FILES_GRAMMAR = r"""
start: file{1,3} "Summary: " /[^\n]{1,200}/
file: "File: " /[A-Za-z0-9_.][A-Za-z0-9_.\/-]{0,120}/ "\n"{1,2} CODE "\n\n"
CODE: /```[a-z]{0,12}\n([^`]|`[^`]|``[^`])*```/
"""


class Form(NamedTuple):
    note: str
    grammar: str
    """In llguidance's dialect of Lark."""
    to_json: Callable[[str], str] = str


def form_for(schema: Mapping[str, Any]) -> Form:
    if _takes_whole_files(schema):
        # Made to escape code into a JSON string, a small model breaks the code, or repeats blank lines for ever.
        return Form(_FILES_NOTE, _FILES_GRAMMAR, _files_to_json)
    note = "\n".join(["Answer in JSON of this form:", _shape(schema), *_descriptions(schema)])
    return Form(note, f"start: %json {json.dumps({**_bounded(schema), 'x-guidance': _OPTIONS})}")


def _bounded(part: Any) -> Any:
    """Asked for a short line, or a list of them, a small model may go on for ever unless the grammar ends it."""
    if part == SHORT:
        return {"type": "string", "pattern": r'^[^\x00-\x1f"\\]{1,160}$'}
    if not isinstance(part, Mapping):
        return part
    is_list_of_lines = isinstance(part.get("items"), Mapping) and SHORT in parts(part["items"])
    return ({"maxItems": 4} if is_list_of_lines else {}) | {key: _bounded(value) for key, value in part.items()}


def _takes_whole_files(schema: Mapping[str, Any]) -> bool:
    example = {"edits": [{"path": "a.py", "content": ""}], "summary": "Add a.py."}
    return enforceable(schema) is not None and Draft202012Validator(schema).is_valid(example)


def _files_to_json(text: str) -> str:
    files: dict[str, str] = {}
    for path, content in re.findall(r"File: (\S+)\n+```[a-z]*\n(.*?)```", text, re.DOTALL):
        files.setdefault(path, content)
    edits = [{"path": path, "content": content} for path, content in files.items()]
    return json.dumps({"edits": edits, "summary": text.rpartition("\nSummary: ")[2]}, ensure_ascii=False)


def _shape(schema: Any) -> str:
    """Such as `{"names": [string, ...]}`, in a fraction of the schema's own tokens."""
    match schema:
        case {"const": value}:
            return json.dumps(value)
        case {"enum": values}:
            return " or ".join(map(json.dumps, values))
        case {"properties": properties}:
            return "{" + ", ".join(f'"{name}": {_shape(part)}' for name, part in properties.items()) + "}"
        case {"anyOf": options} | {"oneOf": options}:
            return " or ".join(map(_shape, options))
        case {"items": items}:
            return f"[{_shape(items)}, ...]"
        case {"type": str(kind)}:
            return kind
    return json.dumps(schema)


def _descriptions(schema: Mapping[str, Any]) -> Iterator[str]:
    for part in parts(schema):
        for name, field in part.get("properties", {}).items() if isinstance(part, Mapping) else ():
            if isinstance(field, Mapping) and "description" in field:
                yield f"{name}: {field['description']}"
