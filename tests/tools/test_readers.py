"""Formats that the benchmark has no recording of. VALUE marks the asserted value."""

import pytest

from forge_analyzers.runners.read_log import read_text

MAVEN = """\
[INFO] Running shop.CartTest
[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in x
[ERROR] shop.CartTest.adds -- Time elapsed: 0.LINE s <<< FAILURE!
org.opentest4j.AssertionFailedError: expected: <4> but was: <VALUE>
\tat org.junit.jupiter.api.Assertions.assertEquals(Assertions.java:531)
\tat shop.CartTest.adds(CartTest.java:LINE)

[ERROR] Failures:
[ERROR]   CartTest.adds:LINE expected: <4> but was: <VALUE>
[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0
"""
GRADLE = """\
> Task :test FAILED

CartTest > adds() FAILED
    org.opentest4j.AssertionFailedError: expected: <4> but was: <VALUE>
        at app//shop.CartTest.adds(CartTest.java:LINE)

3 tests completed, 1 failed
BUILD FAILED in LINEs
"""
SYMPY = """\
============================= test process starts ==============================
random seed:        66088LINE

sympy/core/tests/test_cart.py[4]
test_fine ok
test_total E
test_known f
test_later later s                                                        [FAIL]

________________________________________________________________________________
___________________ sympy/core/tests/test_cart.py:test_total ___________________
Traceback (most recent call last):
  File "/shop/sympy/core/tests/test_cart.py", line LINE, in test_total
    {}[VALUE]
KeyError: VALUE

 tests finished: 1 passed, 1 skipped, 1 expected to fail,
1 exceptions, in 0.LINE seconds
DO *NOT* COMMIT!
"""
# After a failed assertion, the title has two colons.
SYMPY_ASSERTION = """\
___________________ sympy/core/tests/test_cart.py::test_adds ___________________
Traceback (most recent call last):
  File "/shop/sympy/core/tests/test_cart.py", line LINE, in test_adds
    assert 1 + 2 == VALUE
           ^^^^^^^^^^
AssertionError

============= tests finished: 1 passed, 1 failed, in 0.LINE seconds ==============
"""
RUSTC = """\
error[E0308]: mismatched types
 --> src/cart.rs:LINE:5
  |
3 |     total
  |     ^^^^^ expected `u8`, found `[u8; VALUE]`

error: could not compile `shop` (lib) due to 1 previous error
"""
GO = """\
=== RUN   TestFee
=== RUN   TestFee/flat_rate
    fee_test.go:LINE: got VALUE, want 4
--- FAIL: TestFee (0.LINEs)
    --- FAIL: TestFee/flat_rate (0.00s)
FAIL\texample.test/fee\t0.LINEs
"""
NEXTEST = """\
        FAIL [   0.LINEs] shop cart::adds
    thread 'cart::adds' panicked at src/cart.rs:LINE:9:
    assertion `left == right` failed
      left: VALUE
     right: 4

     Summary [   0.LINEs] 3 tests run: 2 passed, 1 failed, 0 skipped
"""
TAPE = """\
TAP version 13
# adds
not ok 1 should be equal
  ---
    expected: 4
    actual:   VALUE
    at: Test.<anonymous> (/shop/cart.js:LINE:3)
  ...
1..1
"""
DOTNET = """\
[xUnit.net 00:00:00.LINE]     Shop.CartTests.Adds [FAIL]
  Failed Shop.CartTests.Adds [LINE ms]
  Error Message:
   Assert.Equal() Failure: Values differ
Expected: 4
Actual:   VALUE
  Stack Trace:
     at Shop.CartTests.Adds() in /shop/CartTests.cs:line LINE
Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Duration: LINE ms
"""
EXUNIT = """\
  1) test adds (CartTest)
     test/cart_test.exs:LINE
     Assertion with == failed
     code:  assert Cart.total(cart) == 4
     left:  VALUE
     right: 4

Finished in 0.LINE seconds (0.00s async, 0.04s sync)
3 tests, 1 failure
"""
GTEST = """\
[ RUN      ] Cart.Adds
cart.cc:LINE: Failure
Expected equality of these values:
  Total()
    Which is: 3
  VALUE
[  FAILED  ] Cart.Adds (LINE ms)
[  FAILED  ] 1 test, listed below:
[  FAILED  ] Cart.Adds
"""
BUN = """\
LINE | expect(total()).toBe(4);
                       ^
error: expect(received).toBe(expected)

Expected: 4
Received: VALUE
      at <anonymous> (/shop/cart.test.js:LINE:29)
(fail) cart > adds [0.LINEms]
 1 fail
"""
XCTEST = """\
/shop/CartTests.swift:LINE: error: -[Shop.CartTests testAdds] : failed: ("VALUE") is not ("4")
Test Case '-[Shop.CartTests testAdds]' failed (0.LINE seconds).
\t Executed 2 tests, with 1 failure (0 unexpected) in 0.LINE (0.LINE) seconds
"""
SHELLCHECK = """\
In run.sh line LINE:
echo $vVALUE
     ^--^ SC2154 (warning): vVALUE is referenced but not assigned.
"""


@pytest.mark.parametrize(
    ("log", "runner", "test"),
    [
        (MAVEN, "maven", "CartTest::adds"),
        (GRADLE, "gradle", "CartTest::adds"),
        (SYMPY, "sympy", "test_total"),
        (SYMPY_ASSERTION, "sympy", "test_adds"),
        (RUSTC, "rustc", None),
        (GO, "go", "TestFee/flat_rate"),
        (NEXTEST, "cargo", "cart::adds"),
        (TAPE, "tap", "adds > should be equal"),
        (DOTNET, "dotnet", "CartTests::Adds"),
        (EXUNIT, None, "adds (CartTest)"),
        (GTEST, None, "Cart::Adds"),
        (BUN, None, "cart > adds"),
        (XCTEST, None, "CartTests::testAdds"),
        (SHELLCHECK, None, None),
    ],
    ids=lambda value: "" if "\n" in str(value) else str(value),
)
def test_values_count_and_lines_and_timings_do_not(log, runner, test):
    first, moved, other = (
        read_text(log.replace("VALUE", value).replace("LINE", line))
        for value, line in [("7", "12"), ("7", "58"), ("9", "12")]
    )
    assert (first.failed, first.runner) == (True, runner)
    assert [failure.test for failure in first.failures] == [test]
    assert first.signature == moved.signature != other.signature
    assert first.family == other.family


@pytest.mark.parametrize(
    ("log", "failed"),
    [
        ("1 failed, 55 passed", True),
        ("==== 1 failed, 55 passed in 0.5s ====", True),
        ("==== 55 passed in 0.5s ====\nsrc/a.ts(1,2): error TS2322: no\nmake: *** Error 2", True),
        ("==== 55 passed in 0.5s ====\nmake: *** [Makefile:4: docs] Error 2", True),
        ("==== 55 passed in 0.5s ====\nError: upstream failed, retrying", False),
        ("Error: upstream failed, retrying\n12 specs, 0 failures", False),
        ("ok  \texample.test/a\t0.1s\n?   \texample.test/b\t[no test files]", False),
        ("ok  \texample.test/a\t0.1s [no tests to run]", None),
        ("==== 3 skipped in 0.1s ====", None),
        ("==== no tests ran in 0.1s ====\nmake: *** [Makefile:4: test] Error 5", None),
        ("== tests finished: 2 passed, 1 expected to fail, in 0.01 seconds ==", False),
        (" tests finished: 2 passed, 1 expected to fail,\n1 exceptions, in 0.01 seconds", True),
        ("> Task :app:test\n\nBUILD SUCCESSFUL in 2s", False),
        ("> Task :app:jar\n\nBUILD SUCCESSFUL in 2s", None),
        (
            "[ERROR] shop.CartTest.adds -- Time elapsed: 0.1 s <<< FAILURE!\n"
            "[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1",
            False,
        ),
        ("Ran 0 tests in 0.000s\n\nOK", None),
        ("Tests:       2 skipped, 2 total", None),
        ("test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out", None),
        ("Applying shop.0001_initial ... ok\n./logs/error.log", None),
        ("", None),
    ],
)
def test_the_verdict(log, failed):
    assert read_text(log).failed is failed


@pytest.mark.parametrize(
    ("log", "tests"),
    [
        (
            "PASS a.test.js\n  cart\n    ✓ adds (2 ms)\n    empty\n      ○ skipped later\n  ✓ top",
            [
                ("a.test.js", "cart > adds", "passed"),
                ("a.test.js", "cart > empty > later", "skipped"),
                ("a.test.js", "top", "passed"),
            ],
        ),
        (
            " RUN  v3.2.7 /a\n ✓ a.test.ts > cart > adds 2ms\n ↓ a.test.ts > later",
            [("a.test.ts", "cart > adds", "passed"), ("a.test.ts", "later", "skipped")],
        ),
        (
            "  cart\n    ✔ adds (51ms)\n    - later\n\n  1 passing (60ms)",
            [(None, "cart > adds", "passed"), (None, "cart > later", "skipped")],
        ),
        (
            "running 2 tests\ntest cart::adds ... ok\ntest src/lib.rs - add (line 5) ... ignored",
            [(None, "cart::adds", "passed"), ("src/lib.rs", "add", "skipped")],
        ),
        (
            SYMPY,
            [
                ("sympy/core/tests/test_cart.py", "test_fine", "passed"),
                ("sympy/core/tests/test_cart.py", "test_total", "failed"),
                ("sympy/core/tests/test_cart.py", "test_known", "skipped"),
                ("sympy/core/tests/test_cart.py", "test_later", "skipped"),
            ],
        ),
        (
            '{"Action":"output","Test":"TestA","Output":"--- PASS: TestA (0.00s)\\n"}',
            [(None, "TestA", "passed")],
        ),
    ],
)
def test_every_named_test_is_listed(log, tests):
    assert read_text(log).tests == tests
