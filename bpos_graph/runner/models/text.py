"""What every adapter does to the words that it sends."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bpos_graph.runner.models.protocol import Request

NOTHING = "(nothing)"
"""Stands in for an empty message, which providers refuse."""

_UNSENDABLE = dict.fromkeys([0, *range(0xD800, 0xE000)], "\N{REPLACEMENT CHARACTER}")


def sendable(value: Any) -> Any:
    """A JSON value without NUL, at which C servers stop reading, or lone surrogates, which UTF-8 can't hold."""
    match value:
        case str():
            return value.translate(_UNSENDABLE)
        case Mapping():
            return {sendable(key): sendable(item) for key, item in value.items()}
        case list() | tuple():
            return [sendable(item) for item in value]
    return value


def filled(text: str) -> str:
    return text if text.strip() else NOTHING


def adding(request: Request, note: str) -> Request:
    """The request with a note at the end of its prompt, where it stays put as the conversation grows."""
    prompt, *rest = request.messages
    return replace(request, messages=[f"{prompt}\n\n{note}", *rest])


def stating_schema(request: Request) -> Request:
    if request.schema is None:
        return request
    schema = json.dumps(sendable(request.schema), ensure_ascii=False)
    return adding(request, f"When you answer, write only JSON, with no code fence, that meets this schema:\n{schema}")
