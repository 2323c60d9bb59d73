"""Cut text to fit a model, so that it can see where."""

from collections.abc import Sequence

MARK = "characters cut to fit"


def cut(text: str, limit: int) -> str:
    """The start and the end, where a file's outline and a command's verdict are."""
    if len(text) <= limit:
        return text
    kept = max(limit - 60, 0) // 2
    return f"{text[:kept]}\n[… {len(text) - 2 * kept:,} {MARK} …]\n{text[len(text) - kept :]}"


def fit(texts: Sequence[str], room: int) -> list[str]:
    """Short texts stay whole, and the long ones share what is left equally."""
    limit = room
    for left, size in zip(range(len(texts), 0, -1), sorted(map(len, texts)), strict=True):
        limit = room // left
        if size > limit:
            break
        room -= size
    return [cut(text, limit) for text in texts]
