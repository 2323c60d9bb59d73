"""On matrices this small and a busy machine, BLAS's threads make the rule twenty times slower."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy  # noqa: F401  The controller sees only the libraries that are already loaded.
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

_controller = ThreadpoolController()
# The limit is the whole process's, so two callers at once could restore each other's and leave it on.
_lock = threading.RLock()


@contextmanager
def one_thread() -> Iterator[None]:
    with _lock, _controller.limit(limits=1, user_api="blas"):
        yield
