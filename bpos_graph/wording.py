"""Pieces of messages that many errors share."""

import difflib
from collections.abc import Iterable


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the nearest right one, or to them all."""
    names = sorted(known)
    if close := difflib.get_close_matches(name[:200].lower(), names, n=1):
        return f"Did you mean {close[0]!r}?"
    if not names:
        return "There are none."
    return f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else ''}."


def brief(value: object) -> str:
    """A value as it can stand in a one-line message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):
        return f"a vast {type(value).__name__}"
    return text if len(text) <= 80 else f"{text[:77]}…"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${max(cost, 0.0001):.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"
