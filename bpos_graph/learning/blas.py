"""On matrices this small and a busy machine, BLAS's threads make the rule twenty times slower."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy  # noqa: F401  The controller sees only the libraries that are already loaded.
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

_libraries = ThreadpoolController().select(user_api="blas").lib_controllers
# The limit is the whole process's, so two callers at once could restore each other's and leave it on.
_lock = threading.RLock()


@contextmanager
def one_thread() -> Iterator[None]:
    """The controller's own `limit` describes every library first, which takes longer than some of our calls."""
    with _lock:
        limited = [(library, threads) for library in _libraries if (threads := library.get_num_threads()) != 1]
        for library, _ in limited:
            library.set_num_threads(1)
        try:
            yield
        finally:
            for library, threads in limited:
                library.set_num_threads(threads)
