"""Runners that are met in CI logs rather than started by forge, and tests that are tried again."""

import pytest

from forge_analyzers.runners.read_log import read_text

PLAYWRIGHT = """\
Running 3 tests using 1 worker

  ✘  1 [chromium] / cart.spec.js:2:1 / cart / adds (34ms)
  ✘  2 [chromium] / cart.spec.js:2:1 / cart / adds (retry #1) (63ms)
  ✘  3 [chromium] / cart.spec.js:5:1 / cart / wobbles (19ms)
  ✓  4 [chromium] / cart.spec.js:5:1 / cart / wobbles (retry #1) (30ms)

  1) [chromium] / cart.spec.js:2:1 / cart / adds / a step ─────

    Error: 3 is not 4

    Retry #1 ─────

    Error: 5 is not 4

  2) [chromium] / cart.spec.js:5:1 / cart / wobbles ─────

    Error: too slow

  1 failed
    [chromium] / cart.spec.js:2:1 / cart / adds ─────
  1 flaky
    [chromium] / cart.spec.js:5:1 / cart / wobbles ─────
""".replace(" / ", " \u203a ")
CUCUMBER_JS = """\
Failures:

1) Scenario: Adds # features/cart.feature:2
   ✖ Given a cart # features/steps.js:1
       Error: 3 is not 4

Warnings:

1) Scenario: Wobbles (attempt 1, retried) # features/cart.feature:5
   ✖ Given a cart # features/steps.js:1
       Error: too slow

2 scenarios (1 failed, 1 passed)
"""
CUCUMBER_RUBY = """\
  Scenario: Adds   # features/cart.feature:2
    Given a cart   # features/steps.rb:1
      3 is not 4
      ./features/steps.rb:2:in `"a cart"'

  Scenario: Empties # features/cart.feature:5
    Given a cart    # features/steps.rb:1

Failing Scenarios:
cucumber features/cart.feature:2 # Scenario: Adds

2 scenarios (1 failed, 1 passed)
"""
ANT = """\
    [junit] Testsuite: shop.CartTest
    [junit] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 sec
    [junit]
    [junit] Testcase: adds(shop.CartTest):\tFAILED
    [junit] 3 is not 4
    [junit] junit.framework.AssertionFailedError: 3 is not 4
    [junit] \tat shop.CartTest.adds(CartTest.java:12)
    [junit]
    [junit] Test shop.CartTest FAILED

BUILD SUCCESSFUL
Total time: 1 second
"""
TESTNG = """\
PASSED: shop.CartTest.empties
FAILED: shop.CartTest.adds(3)
java.lang.AssertionError: 3 is not 4
\tat shop.CartTest.adds(CartTest.java:12)

===============================================
Total tests run: 2, Passes: 1, Failures: 1, Skips: 0
"""
DOTNET = """\
Test run for /shop/Shop.dll (.NETCoreApp,Version=v8.0)
[xUnit.net 00:00:00.52]     Shop.CartTests.Adds(n: 3) [FAIL]
  Failed Shop.CartTests.Adds(n: 3) [< 1 ms]
  Error Message:
   3 is not 4
  Stack Trace:
     at Shop.CartTests.Adds(Int32 n) in /shop/CartTests.cs:line 12

Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 9 ms
"""
KARMA = """\
Chrome Headless 120.0.0 (Linux x86_64) cart adds FAILED
\tError: 3 is not 4
\t    at <Jasmine> (src/cart.spec.ts:12:3)
Chrome Headless 120.0.0 (Linux x86_64): Executed 1 of 2 (1 FAILED) (0 secs / 0.01 secs)
Chrome Headless 120.0.0 (Linux x86_64): Executed 2 of 2 (1 FAILED) (0.1 secs / 0.02 secs)
"""
KARMA_MOCHA = """\
SUMMARY:
✔ 1 test completed
✖ 1 test failed

FAILED TESTS:
  cart
    ✖ adds
      Firefox 120.0.0 (Linux 0.0.0)
    3 is not 4
"""
GOTESTSUM = """\
✖  shop (3ms)

=== Failed
=== FAIL: shop TestAdds (0.00s)
    cart_test.go:12: 3 is not 4

DONE 2 tests, 1 failure in 0.4s
"""
NEXTEST = """\
  TRY 1 FAIL [   0.506s] (───) shop wobbles
    test wobbles ... FAILED
    thread 'wobbles' panicked at src/lib.rs:3:20:
    too slow

  TRY 2 PASS [   0.033s] (1/2) shop wobbles
  TRY 2 FAIL [   0.253s] (2/2) shop adds
    thread 'adds' panicked at src/lib.rs:1:19:
    3 is not 4

     Summary [   0.928s] 2 tests run: 1 passed (1 flaky), 1 failed, 0 skipped
"""
MAVEN_TOTALS = "\nTests run: 2, Failures: 1, Errors: 0, Skipped: 0\n"
MAVEN_FLAKE = """\
[ERROR] shop.CartTest.wobbles -- Time elapsed: 0.1 s <<< FAILURE!
[INFO] Results:
[ERROR] Failures:
[ERROR] shop.CartTest.adds
[ERROR]   Run 1: CartTest.adds:12 3 is not 4
[WARNING] Flakes:
[WARNING] shop.CartTest.wobbles
[ERROR]   Run 1: CartTest.wobbles:20 too slow
[INFO]   Run 2: PASS
[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Flakes: 1
"""


@pytest.mark.parametrize(
    ("log", "runner", "test"),
    [
        (PLAYWRIGHT, "playwright", "cart > adds"),
        (DOTNET, "dotnet", "CartTests::Adds"),
        (GOTESTSUM, "go", "TestAdds"),
        (NEXTEST, "cargo", "adds"),
        (MAVEN_FLAKE, "maven", "CartTest::adds"),
        *(
            (log + MAVEN_TOTALS, "maven", "CartTest::adds up")
            for log in (
                "adds up(shop.CartTest)  Time elapsed: 0 sec  <<< FAILURE!\n3 is not 4",
                "Running shop.CartTest\nadds up  Time elapsed: 0 s  <<< ERROR!\n3 is not 4",
                "Failed tests:   adds up(shop.CartTest): 3 is not 4",
                "Failed tests:\n  CartTest.adds up:12 3 is not 4",
            )
        ),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_one_test_fails_and_one_passes(log, runner, test):
    reading = read_text(log)
    assert [(f.test, f.message) for f in reading.failures] == [(test, "3 is not 4")]
    assert (reading.runner, reading.passed, reading.ended) == (runner, 1, True)


@pytest.mark.parametrize(
    "log", [CUCUMBER_JS, CUCUMBER_RUBY, ANT, TESTNG, KARMA, KARMA_MOCHA], ids=range(6)
)
def test_a_runner_without_a_reader_is_still_seen_to_fail(log):
    assert read_text(log).failed


GRADLE_RETRY = (
    "CartTest > adds() FAILED\n\nCartTest > adds() PASSED\n\n2 tests completed, 1 failed\n"
)


@pytest.mark.parametrize(
    ("log", "failed"),
    [
        (GRADLE_RETRY + "BUILD SUCCESSFUL in 2s", False),
        (GRADLE_RETRY + "BUILD FAILED in 2s", True),
        (PLAYWRIGHT.partition("  1) ")[0] + "  2 passed (1s)\n", False),  # it was meant to fail
        ("CartTest > adds() FAILED\n\nBUILD SUCCESSFUL in 2s", True),  # ignoreFailures
        ("a.py::test_a RERUN\na.py::test_a PASSED\n== 1 passed, 1 rerun in 0.4s ==", False),
        ("    (Attempt 1 of 2) adds\n    ✓ adds\n\n  1 passing (2s)", False),
        ("--- FAIL: TestA (0.00s)\n--- PASS: TestA (0.00s)\nFAIL\tshop\t0.1s", True),  # -count=2
    ],
)
def test_a_test_that_is_tried_again(log, failed):
    assert read_text(log).failed is failed


@pytest.mark.parametrize(
    "log",
    [
        PLAYWRIGHT + "  3 did not run\n",
        PLAYWRIGHT.partition("  1 failed")[0],
        NEXTEST.replace("2 tests run", "2/9 tests run"),
        DOTNET + "Test Run Aborted.\n",
    ],
    ids=range(4),
)
def test_a_run_that_stopped_early(log):
    reading = read_text(log)
    assert (reading.failed, reading.ended) == (True, False)


@pytest.mark.parametrize(
    ("log", "tests"),
    [
        ("  1) Failure:\ntest_adds(CartTest) [a.rb:5]:\nExpected 4\n", ["CartTest::test_adds"]),
        (" FAIL   unit  a.test.ts > cart > adds\nError: no\n", ["cart > adds"]),
        ("//shop:cart_test   FAILED in 0.3s\n//shop:b   PASSED in 0.1s\n", [None]),
        ("[  FAILED  ] Each/CartTest.Adds/0, where GetParam() = 3\n", ["Each/CartTest.Adds/0"]),
        (
            " FAIL  Tests\\Cart\n ✓ it empties\n \u2a2f it adds\n FAILED  Tests\\Cart > it adds\n",
            ["Tests\\Cart > it adds"],
        ),
        ("check yaml.......Passed\nrun the tests.......Failed\n- exit code: 1\n", [None]),
    ],
    ids=range(6),
)
def test_less_common_ways_to_name_a_test(log, tests):
    assert [failure.test for failure in read_text(log).failures] == tests
