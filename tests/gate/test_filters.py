"""What `tail` and `grep` may have hidden."""

import pytest

from forge_analyzers.runners.filters import may_hide_failure
from forge_analyzers.runners.read_log import read_text
from forge_analyzers.runners.tools import tool_named

PASSED = "2 passed in 0.1s\n"


@pytest.mark.parametrize(
    ("runner", "filter", "hides"),
    [
        ("pytest", "grep passed", False),
        ("pytest", "grep -c passed", True),
        ("pytest", "grep -v failed", True),
        ("pytest", "sed s/failed//", True),
        ("jest", "grep Tests:", True),
        ("jest", r"grep -A2 'Tests:\|Suites:'", False),
        ("jest", "grep 'Tests:|Suites:'", True),
        ("mocha", "grep passing", True),
        ("mocha", "grep -e passing -e failing", False),
        ("vitest", "grep -iE 'test|error'", False),
        ("go", "grep -v 'no test files'", False),
        ("go", "grep ^ok", True),
    ],
)
def test_a_filter_must_keep_every_failing_summary(runner, filter, hides):
    assert may_hide_failure(f"make test | {filter}", PASSED, tool_named(runner), []) is hides


@pytest.mark.parametrize(
    ("line", "output", "hides"),
    [
        ("pytest --cov | tail -1", PASSED, True),
        ("pytest --cov | grep passed", PASSED, True),
        ("pytest --cov | tail -2", f"Required test coverage of 90% reached.\n{PASSED}", False),
        ("pytest --cov | tail -n 40", PASSED, False),
        ("pytest | tail -1", PASSED, False),
    ],
)
def test_a_coverage_floor_must_be_in_sight(tmp_path, line, output, hides):
    (tmp_path / ".coveragerc").write_text("[report]\nfail_under = 90\n")
    assert may_hide_failure(line, output, tool_named("pytest"), [str(tmp_path)]) is hides


def test_a_finished_build_is_no_run_of_tests(fees, observe, answer):
    fees.mend(), observe("pnpm build | tail -1", "✓ built in 412ms\n"), observe("pytest -q")
    assert answer() == "pass"


@pytest.mark.parametrize("label", ["2031-01-02 03:04:05 ", "[@shop/fees]: "])
def test_what_stands_before_every_line_is_left_out(label):
    lines = [" RUN  v3.2.4 /shop", "", " Test Files  1 passed (1)", "      Tests  2 passed (2)"]
    reading = read_text("".join(f"{label}{line}\n" for line in lines))
    assert (reading.runner, reading.passed) == ("vitest", 2)


@pytest.mark.parametrize(
    "log",
    [
        "FAIL shop.TestA (0.00s)\nPASS shop.TestA (re-run 1) (0.00s)\n\n=== Failed\n"
        "=== FAIL: shop TestA (0.00s)\n\nDONE 2 runs, 2 tests, 1 failure in 1.0s",
        "FAIL: test_a (test.test_x.X.test_a)\nRan 2 tests in 1.0s\n\nFAILED (failures=1)\n"
        "Result: FAILURE then SUCCESS",
    ],
)
def test_a_pass_on_the_runners_own_retry_is_no_failure(log):
    assert read_text(log).failed is False
