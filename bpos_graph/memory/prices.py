"""What a turn cost, from its tokens."""

from datetime import datetime
from functools import lru_cache


def price(
    model: str | None, at: datetime, read: int | None, written: int | None, cached: int | None, stored: int | None
) -> float | None:
    """Dollars at the provider's list price, or None if that can't be known. `read` leaves out cached tokens."""
    if model is not None and model.startswith("local:"):
        return 0.0
    if model is None or read is None or written is None or not _is_listed(model):
        return None
    return _listed_price(model, at, read, written, cached or 0, stored or 0)


@lru_cache(maxsize=1024)
def _is_listed(model: str) -> bool:
    try:
        _listed_price(model, None, 1, 1, 0, 0)
    except LookupError:
        return False
    return True


def _listed_price(model: str, at: datetime | None, read: int, written: int, cached: int, stored: int) -> float:
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=read + cached + stored, output_tokens=written, cache_read_tokens=cached, cache_write_tokens=stored
    )
    return float(calc_price(usage, model.removeprefix("openai:"), genai_request_timestamp=at).total_price)
