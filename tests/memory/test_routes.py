import pytest

from bpos_graph import InputError, Memory
from tests.memory.fork import ROUTES

MODELS = "models: {fast: claude-haiku-5-5, strong: claude-sonnet-5-6}"


@pytest.fixture
def routes(memory, name, pages):
    """The routes that some seeds take through a skillset with models."""
    both = "model: [fast, strong]"
    memory.sync(pages(skillset=f"{MODELS}\nstart: [a, b]", a=f"{both}\nnext: b", b=f"{both}\nnext: [c, end]", c=""))
    return lambda **options: {" ".join(memory.start(name, "Go", seed=seed, **options).route) for seed in range(16)}


def test_a_seed_fixes_the_route_in_any_memory_and_every_route_is_tried(address, name, start):
    chosen = [start(seed=seed).route for seed in range(40)]
    assert {tuple(route) for route in chosen} == set(map(tuple, ROUTES))
    with Memory(address) as other:
        assert [other.start(name, "Again", seed=seed).route for seed in range(10)] == chosen[:10]


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({"require": ["a", "c"], "avoid": "strong"}, {"a@fast b@fast c@fast"}),
        ({"avoid": ["a", "claude-haiku-5-5"]}, {"b@strong"}),
        ({"require": "strong"}, {"b@strong", "a@strong b@strong"}),
        ({"require": ["strong", "c"]}, {"b@strong c@fast", "a@strong b@strong c@fast"}),
        ({"require": ["fast", "a@strong"], "avoid": "c"}, {"a@strong b@fast"}),
        ({"require": "b@strong", "avoid": ["a@fast", "c"]}, {"b@strong", "a@strong b@strong"}),
    ],
)
def test_require_and_avoid_take_pages_stages_and_models(routes, options, allowed):
    assert routes(**options) == allowed


def test_a_required_model_is_on_the_route_even_if_it_cannot_run_every_stage(memory, name, pages):
    head = f"{MODELS}\nstart: [a, b]"
    memory.sync(pages(skillset=head, a="model: strong\nnext: b", b="next: [c, end]", c="model: strong"))
    for seed in range(24):
        assert "@strong" in "".join(memory.start(name, "Go", require="strong", seed=seed).route)


def test_a_walk_already_made_may_name_a_page_that_has_one_stage(routes):
    assert routes(route=["b@strong", "c"]) == {"b@strong c@fast"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"avoid": "b"}, "No route"),
        ({"require": "a", "avoid": "a"}, "No route"),
        ({"require": "strng"}, "Did you mean 'strong'"),
        ({"route": ["b"]}, "several stages"),
        ({"route": ["a@fast", "c"]}, "no link a@fast → c@fast"),
        ({"route": ["a@fast"]}, "no link a@fast → end"),
        ({"route": []}, "Name its stages"),
        ({"route": ["b@fast"], "avoid": "a"}, "leave out require and avoid"),
    ],
)
def test_a_route_that_cannot_be_is_refused_and_nothing_is_stored(memory, name, routes, options, message):
    with pytest.raises(InputError, match=message):
        routes(**options)
    assert memory.jobs(name) == []


def test_a_start_sees_what_another_memory_has_observed(address, name, start):
    before = start(route=["write"]).prediction
    with Memory(address) as other:
        other.start(name, "Elsewhere", route=["write"]).observe(score=1, cost=2)
    after = start(route=["write"]).prediction
    assert (before.cost, after.cost > 0, after.outcome > before.outcome) == (None, True, True)


def test_tags_find_jobs_and_the_newest_comes_first(memory, name, start):
    first, second, third = start(tags={"team": "shop"}), start(tags=["urgent"]), start(tags={"team": "shop"})
    third.hold("Look at this")
    assert [job.id for job in memory.jobs(name, tag="team=shop")] == [third.id, first.id]
    assert [job.id for job in memory.jobs(name, status="running", limit=1)] == [second.id]
    assert memory.find(second.id[:12]).tags == ["urgent"]
    assert third.id in [job.id for job in memory.awaiting()]
    third.approve(by="ana")
    assert third.id not in [job.id for job in memory.awaiting()]
