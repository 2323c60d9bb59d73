import random
from itertools import combinations, pairwise

import pytest

from bpos_graph.procedure.layout import layout
from bpos_graph.procedure.reading import read_skillsets
from tests.pages import write_pages


def laid_out(folder, **pages):
    return layout(read_skillsets(write_pages(folder / "skillset", **pages))[0])


def sixty(across):
    """Pages in rows of `across`, some with long names, each leading to the next row and some beyond it."""
    chance = random.Random(1)
    names = [f"step_{n}" + "_with_a_long_name" * 3 * (n % 7 == 0) for n in range(60)]
    pages = {"skillset": f"start: [{', '.join(names[:across])}]"}
    for n, name in enumerate(names):
        row = n // across * across
        onward = {
            *names[n + across : n + across + 1],
            *chance.choices(names[row + across : row + 3 * across] or ["end"]),
        }
        pages[name] = f"next: [{', '.join(sorted(onward))}]"
    return pages


@pytest.mark.parametrize("across", [1, 2, 6, 20])
def test_sixty_stages_never_overlap_and_no_link_crosses_one(tmp_path, across):
    drawn = laid_out(tmp_path, **sixty(across))
    assert len(drawn.stages) == 62
    for a, b in combinations(drawn.stages.values(), 2):
        assert abs(a.x - b.x) > (a.width + b.width) / 2 or abs(a.y - b.y) > a.height
    for link, path in drawn.links.items():
        others = [box for name, box in drawn.stages.items() if name not in link]
        for (x1, y1), (x2, y2) in pairwise(path):
            assert 0 <= x1 < x2 <= drawn.width and 0 < y1 < drawn.height
            for box in others:
                if x1 < box.x + box.width / 2 and x2 > box.x - box.width / 2:
                    assert y1 == y2 and abs(y1 - box.y) > box.height


def test_links_that_need_not_cross_do_not(tmp_path):
    pages = {"a": "next: z", "b": "next: y", "c": "next: x", "x": "", "y": "", "z": ""}
    stages = laid_out(tmp_path, skillset="start: [a, b, c]", **pages).stages
    assert [stages[name].y for name in "abc"] == [stages[name].y for name in "zyx"]
