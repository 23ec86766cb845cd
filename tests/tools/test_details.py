"""What only a tool's own reader gets right. A signature alone would not miss that reader.

Each case is a log, its runner, how many tests passed, and its one failure with its deepest frame.
"""

import textwrap

import pytest

from forge_analyzers.runners.read_log import read_text

CASES = {
    "tsc": (
        """
        src/cart.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.
        """,
        ("tsc", None),
        ("src/cart.ts", None, "TS2322", "Type 'string' is not assignable to type 'number'."),
        ("src/cart.ts", 3, None),
    ),
    "mypy": (
        """
        cart.py:3: error: Incompatible return value type (got "str", expected
        "int")  [return-value]
        Found 1 error in 1 file (checked 1 source file)
        """,
        ("mypy", None),
        (
            "cart.py",
            None,
            "return-value",
            'Incompatible return value type (got "str", expected "int")',
        ),
        ("cart.py", 3, None),
    ),
    "eslint": (
        """
        /shop/cart.js
          1:7  warning  Unexpected console statement  no-console
          3:1  error    'qty' is not defined          no-undef

        ✖ 2 problems (1 error, 1 warning)
        """,
        ("eslint", None),
        ("/shop/cart.js", None, "no-undef", "'qty' is not defined"),
        ("/shop/cart.js", 3, None),
    ),
    "ruff": (
        """
        F401 [*] `os` imported but unused
         --> cart.py:1:8

        Found 1 error.
        """,
        ("ruff", None),
        ("cart.py", None, "F401", "`os` imported but unused"),
        ("cart.py", 1, None),
    ),
    "go panic": (
        """
        --- FAIL: TestFee (0.00s)
        panic: runtime error: integer divide by zero [recovered]

        goroutine 7 [running]:
        example.test/fee.Fee(...)
        \t/shop/fee.go:4 +0x1d
        FAIL\texample.test/fee\t0.004s
        """,
        ("go", None),
        (None, "TestFee", "panic", "runtime error: integer divide by zero"),
        ("/shop/fee.go", 4, "Fee"),
    ),
    "minitest": (
        """
          1) Failure:
        CartTest#test_adds [test/cart_test.rb:6]:
        Expected: 4

        4 runs, 3 assertions, 1 failures, 0 errors, 1 skips
        """,
        ("minitest", 2),
        (None, "CartTest::test_adds", "error", "Expected: 4"),
        ("test/cart_test.rb", 6, None),
    ),
    "phpunit": (
        """
        There was 1 failure:

        1) Shop\\CartTest::testAdds with data set #0
        Failed asserting that 3 is identical to 4.

        /shop/tests/CartTest.php:9

        --

        There was 1 risky test:

        1) Shop\\CartTest::testNothing
        This test did not perform any assertions

        FAILURES!
        Tests: 4, Assertions: 3, Failures: 1, Skipped: 1.
        """,
        ("phpunit", 2),
        (None, "CartTest::testAdds", "error", "Failed asserting that 3 is identical to 4."),
        ("/shop/tests/CartTest.php", 9, None),
    ),
    "rspec": (
        """
        Pending: (Failures listed here are expected and do not affect your suite's status)

          1) Cart rounds

        Failures:

          1) Cart adds
             Failure/Error: items.fetch(:qty)

             KeyError:
               key not found: :qty
             # ./lib/cart.rb:3:in `total'

        Finished in 0.01 seconds
        4 examples, 1 failure, 1 pending

        rspec ./spec/cart_spec.rb:4 # Cart adds
        """,
        ("rspec", 2),
        ("spec/cart_spec.rb", "Cart adds", "KeyError", "key not found: :qty"),
        ("./lib/cart.rb", 3, "total"),
    ),
    "a chain of Python's exceptions": (
        """
        Traceback (most recent call last):
          File "cart.py", line 2, in total
        KeyError: 'qty'

        During handling of the above exception, another exception occurred:

        Traceback (most recent call last):
          File "main.py", line 9, in main
        ValueError: no quantity
        """,
        ("python", None),
        (None, None, "ValueError", "no quantity"),
        ("main.py", 9, "main"),
    ),
    "unittest with a chain and a message that goes on": (
        """
        FAIL: test_adds (test_cart.Cart.test_adds)
        Traceback (most recent call last):
          File "cart.py", line 2, in total
        KeyError: 'qty'

        The above exception was the direct cause of the following exception:

        Traceback (most recent call last):
          File "test_cart.py", line 9, in test_adds
        AssertionError: Items in the first set but not the second:
        3

        ----------------------------------------------------------------------
        Ran 3 tests in 0.001s

        FAILED (failures=1)
        """,
        ("unittest", 2),
        (
            "test_cart.py",
            "Cart::test_adds",
            "AssertionError",
            "Items in the first set but not the second:\n3",
        ),
        ("test_cart.py", 9, "test_adds"),
    ),
    "node with the error only in the closing list": (
        """
        ▶ cart
          ✖ adds (1.2ms)
        ✖ cart (2.5ms)
        \N{INFORMATION SOURCE} pass 2
        \N{INFORMATION SOURCE} fail 1

        ✖ failing tests:

        ✖ adds (1.2ms)
          TypeError: no items
              at total (/shop/cart.js:2:9)
        """,
        ("node", 2),
        (None, "cart > adds", "TypeError", "no items"),
        ("/shop/cart.js", 2, "total"),
    ),
    "a file that node could not load": (
        """
        TAP version 13
        # SyntaxError: Unexpected token
        # Subtest: /shop/cart.test.js
        not ok 1 - /shop/cart.test.js
          ---
          failureType: 'testCodeFailure'
          error: 'test failed'
          ...
        """,
        ("node", None),
        ("/shop/cart.test.js", None, "SyntaxError", "Unexpected token"),
        None,
    ),
    "TAP that breaks off in a suite": (
        """
        # Subtest: cart
            # Subtest: adds
            not ok 1 - adds
        """,
        ("tap", None),
        (None, "cart > adds", "error", ""),
        None,
    ),
    "mocha with a test that prints": (
        """
        > mocha
          cart
          loading items
            1) adds

          2 passing (4ms)
          1 failing

          1) cart
               adds:
             TypeError: no items
              at total (cart.js:2:9)
        """,
        ("mocha", 2),
        (None, "cart > adds", "TypeError", "no items"),
        ("cart.js", 2, "total"),
    ),
    "vitest with a list that leaves out the suite": (
        """
         \u276f a.test.ts (3 tests | 1 failed) 5ms
           \u00d7 adds 3ms

         FAIL  a.test.ts > cart > adds
        TypeError: no items
         \u276f total cart.ts:2:9

              Tests  1 failed | 2 passed (3)
        """,
        ("vitest", 2),
        ("a.test.ts", "cart > adds", "TypeError", "no items"),
        ("cart.ts", 2, "total"),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_failure_is_read_whole(case):
    log, totals, expected, frame = CASES[case]
    reading = read_text(textwrap.dedent(log))
    assert (reading.runner, reading.passed) == totals
    assert [failure[:4] for failure in reading.failures] == [expected]
    assert next(iter(reading.failures[0].frames), None) == frame
