from hypothesis import given
from hypothesis import strategies as st

from bpos_graph.runner.cutting import MARK, fit


@given(st.lists(st.integers(0, 5000), max_size=8), st.integers(1000, 20_000))
def test_texts_fit_their_room_and_are_cut_only_when_they_must_be(sizes, room):
    texts = ["x" * size for size in sizes]
    fitted = fit(texts, room)
    assert sum(map(len, fitted)) <= room
    assert all(after == before or MARK in after for before, after in zip(texts, fitted, strict=True))
    assert (fitted == texts) == (sum(sizes) <= room)
