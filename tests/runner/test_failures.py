import pytest

from bpos_graph.runner.failures import count_failures, count_run
from bpos_graph.runner.sandbox import Ran


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("FAILED test_a.py::test_x - assert 7 errors\n2 failed, 5 passed, 1 error in 0.1s", 3),
        ("!!! Interrupted: 1 error during collection !!!\n1 error in 0.1s", None),
        ("Ran 9 tests\n\nFAILED (failures=2, errors=2)", 4),
        ("test result: FAILED. 3 passed; 2 failed; 0 ignored\nerror: test failed", 2),
        ("--- FAIL: TestA (0.00s)\n--- FAIL: TestB (0.00s)", 2),
        ("# pass 1\n# fail 6\n# cancelled 0", 6),
        ("a.c:1: bad\n\nb.c:2: bad\n", 2),
        ("", 1),
    ],
)
def test_failures_are_counted_as_each_tool_reports_them(output, count):
    assert count_failures(Ran(1, output, 0.1)) == count


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("=== 2 failed, 5 passed, 1 skipped in 0.1s ===", 7),
        ("s\n1 skipped in 0.1s", 0),
        ("Ran 9 tests in 0.1s\n\nOK (skipped=2)", 7),
        ("test result: ok. 3 passed; 0 failed; 1 ignored\ntest result: FAILED. 1 passed; 1 failed;", 5),
        ("Tests:       1 failed, 1 skipped, 4 passed, 6 total", 5),
        ("ok  shop 0.1s", None),
    ],
)
def test_skipped_tests_are_not_counted_as_run(output, count):
    assert count_run(Ran(0, output, 0.1)) == count
