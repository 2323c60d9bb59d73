import pytest

from tests.memory.fork import FORK


@pytest.fixture
def start(memory, pages, name):
    """Syncs the fork, and gives a way to start its jobs."""
    memory.sync(pages(**FORK))
    return lambda objective="Add slugify()", **options: memory.start(name, objective, **options)
