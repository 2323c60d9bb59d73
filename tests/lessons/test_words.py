import pytest

from bpos_graph.lessons import words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always squash commits.", "Never squash commits."),
        ("Squash commits.", "Don't squash commits."),
        ("Indent with tabs, not spaces.", "Indent with spaces, not tabs."),
        ("Retry uploads 3 times.", "Retry uploads 5 times."),
        ("Round prices up.", "Round prices down."),
        ("Turn the query cache on.", "Turn the query cache off."),
        ("Run migrations before seeding.", "Run migrations after seeding."),
        ("Run migrations before seeding.", "Run seeding before migrations."),
        ("Retry uploads when the token expires.", "Retry uploads unless the token expires."),
    ],
)
def test_the_same_words_to_another_end_clash_and_do_not_repeat(one, other):
    assert words.clashes(one, other) and words.clashes(other, one)
    assert not words.repeats(one, other) and not words.repeats(other, one)


def test_a_rewording_repeats():
    assert words.repeats("Cursors should always be closed before returning.", "Close each cursor before you return.")


def test_a_platitude_or_a_restated_page_scores_nothing():
    assert sum(words.score("Be more careful next time.", [], "Be more careful next time.")) == 0
    assert sum(words.score("Quote shell variables.", ["Always quote each shell variable."], "shell variables")) == 0


def test_what_has_nothing_to_do_with_its_source_is_not_promoted():
    assert sum(words.score("Deploy with Helm 3 when the cluster is idle.", [], "The label has a typo")) < 5
