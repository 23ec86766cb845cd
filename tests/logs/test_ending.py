"""Whether a run came to its end, and what fails a run after its tests have passed."""

import pytest

from forge_analyzers.runners.read_log import read_text

PYTEST = ".....  [100%]\n5 passed in 0.12s\n"
JEST = "PASS ./a.test.js\nTest Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n"
VITEST = " RUN  v3.0.0 /shop\n\n Test Files  1 passed (1)\n      Tests  2 passed (2)\n"
GO = "ok  \tshop/cart\t0.01s\n"
CARGO = "running 1 test\ntest adds ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored\n"
RED_CARGO = (
    "running 1 test\ntest adds ... FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n"
    "error: test failed, to rerun pass `--lib`\n"
)
RUNNING = "     Running tests/api.rs (target/debug/deps/api-1)\n"
MAVEN = "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n"
RSPEC = "Finished in 0.1 seconds\n3 examples, 0 failures\n"


@pytest.mark.parametrize(
    "log",
    [
        *(PYTEST, JEST, VITEST, RSPEC, MAVEN + "[INFO] BUILD SUCCESS\n"),
        "Segmentation fault\nKilled\n" + PYTEST,  # a test printed that
        PYTEST + "Killed 3 mutants\nAborted jobs: 0\n",
        "Required test coverage of 90% reached. Total coverage: 93.10%\n" + PYTEST,
        JEST.replace("1 passed, 1 total", "1 skipped, 1 passed, 1 of 2 total"),
        "Ran 2 tests in 0.001s\n\nOK\n",
        "  ✔ adds\n\n  1 passing (2ms)\n",
        "1..2\nok 1 adds\nok 2 removes\n",
        "> Task :test\n\nBUILD SUCCESSFUL in 2s\n",
        "[WARNING] Rule violated for bundle shop: lines covered ratio is 0.5\n"
        + MAVEN
        + "[INFO] BUILD SUCCESS\n",
        " 2 pass\n 0 fail\n",
        "Ran 4 tests in 0.1s\n\nOK (SKIP=1)\n",
        "▶ Running the tests\n" + PYTEST,
        JEST + "\nJest has detected 1 open handle:\n\n  ●  TCPSERVERWRAP\n",
        JEST + "  console.log\n    standard output came last\n",
        "1/2 Test #1: a ...***Skipped  0.0 sec\n2/2 Test #2: b ...   Passed  0.0 sec\n"
        "100% tests passed, 0 tests failed out of 2\n",
        '<testsuite><testcase name="adds"/></testsuite>',
    ],
)
def test_a_whole_green_run(log):
    reading = read_text(log)
    assert (reading.failed, reading.ended, reading.may_be_cut) == (False, True, False)


@pytest.mark.parametrize(
    "log",
    [
        *(GO, GO.expandtabs(), CARGO, MAVEN, "@shop/api:test: 5 passed in 0.12s\n"),
        CARGO * 2 + RUNNING * 2,  # standard error came last
    ],
)
def test_a_summary_of_one_part_may_be_cut(log):
    reading = read_text(log)
    assert (reading.failed, reading.ended, reading.may_be_cut) == (False, True, True)


@pytest.mark.parametrize(
    "log",
    [
        "tests/test_a.py::test_adds PASSED\n",
        PYTEST + "==== test session starts ====\n",
        PYTEST + "...",
        PYTEST + "Killed\n",
        PYTEST + "Command timed out after 2m 0s\n",
        "..\n!!!!!! KeyboardInterrupt !!!!!!\n2 passed in 9.00s\n",
        "..\n2 passed in 0.10s\n!!!! _pytest.outcomes.Exit: enough !!!!\n",
        "!!!! stopping after 1 failures !!!!\n1 failed, 2 passed in 0.10s\n",
        "!!!! Interrupted: 1 error during collection !!!!\n1 error in 0.10s\n",
        "[gw0] node down: Not properly terminated\n1 failed, 2 passed in 0.10s\n",
        "PASS ./a.test.js\n",
        JEST.replace("1 passed, 1 total", "1 failed, 1 of 3 total"),
        VITEST.replace("(1)", "(4)"),
        GO + "=== RUN   TestFee\n",
        "panic: test timed out after 1s\n\ngoroutine 7 [running]:\nFAIL\tshop\t1.0s\n",
        RUNNING + CARGO + RUNNING,
        MAVEN.replace("\n", ", Time elapsed: 0.1 s -- in shop.CartTest\n"),
        RED_CARGO,
        "1..3\nok 1 adds\n",
        "1/2 Test #1: a ...   Passed    1.02 sec\n",
        "RSpec is shutting down and will print the summary report...\n" + RSPEC,
        '<testsuite><testcase name="adds"/>',
        '<testsuite><testcase name="a"/><testcase name="b" status="notrun"/></testsuite>',
    ],
)
def test_a_run_that_did_not_end(log):
    assert not read_text(log).ended


def test_cargo_without_fail_fast_runs_every_binary():
    assert read_text(RED_CARGO + "error: 1 target failed:\n").ended


@pytest.mark.parametrize(
    ("log", "runner"),
    [
        ("FAIL Required test coverage of 100% not reached. Total: 93%\n" + PYTEST, "pytest"),
        (PYTEST + "Coverage failure: total of 93 is less than fail-under=95\n", "pytest"),
        ('Jest: "global" coverage threshold for lines (90%) not met: 50%\n' + JEST, "jest"),
        (VITEST + "ERROR: Coverage for lines (50%) does not meet global threshold (90%)", "vitest"),
        (RSPEC + "Line coverage (50.00%) is below the expected minimum coverage (90%).", "rspec"),
        (MAVEN + "[ERROR] Failed to execute goal: Coverage checks have not been met.", "maven"),
    ],
)
def test_a_missed_coverage_floor_fails(log, runner):
    reading = read_text(log)
    assert (reading.failed, reading.runner, reading.ended) == (True, runner, True)
    assert [(failure.test, failure.kind) for failure in reading.failures] == [(None, "coverage")]


@pytest.mark.parametrize(
    "log",
    [
        PYTEST + "Segmentation fault (core dumped)\n",
        PYTEST + "bash: line 1:  4242 Aborted                 pytest\n",
        PYTEST + "Fatal Python error: gilstate_tss_set: failed\n",
        JEST + "Error: late\n    at a.js:1:1\n\nNode.js v22.1.0\n",
        VITEST + "     Errors  1 error\n",
    ],
)
def test_an_error_after_a_green_summary_fails(log):
    assert read_text(log).failed
