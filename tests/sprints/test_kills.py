import pytest

from tests.killing import DATES, Trial, spread
from tests.sprinting import files


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_program_killed_at_twenty_seeded_points_ends_in_the_same_commits(
    memory, model, writer, site, name, monkeypatch
):
    for variable, date in DATES.items():
        monkeypatch.setenv(variable, date)
    trial = Trial(memory, model, site, name)
    expected, points = trial.unkilled()
    assert (expected["statuses"], expected["worktrees"], len(expected["turns"])) == (["finished"] * 2, 1, 15)
    assert files(site, expected["commits"][-1][1]) == {"shared": "12", "c": "c", "d": "d"}
    assert trial.run(spread(points, 20, seed=1)) == expected
