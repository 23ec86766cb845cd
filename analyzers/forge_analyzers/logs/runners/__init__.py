"""One module for each tool, imported only for a log that holds one of its cues.

A cue is cheap and may be wrong: it is the reader that decides whether it recognises the log.
"""

from importlib import import_module

from forge_analyzers.logs.reader import LogReader

CUES = {
    "pytest": (
        *("test session starts", ".py::", "%]\n", "short test summary", "= FAILURES =", "\nE   "),
        *(" passed", " failed", " error", " skipped", " deselected", "no tests ran", " collected"),
        " xfailed",
    ),
    "unittest": ("\nRan ", "\nFAIL: ", "\nERROR: ", ") ... ", "\nFAILED ("),
    "sympy": ("test process starts", "tests finished:"),
    "jest": ("●", "Test Suites:", "\nTests: ", "PASS ", "FAIL ", "No tests found"),
    "vitest": (" RUN  v", "⎯⎯", " Test Files ", " FAIL  ", "      Tests  ", "No test files"),
    "mocha": (" passing (", " failing\n", "at Context.<anonymous>"),
    "tap": ("TAP version", "not ok ", "\n1..", "\n# pass ", "# Subtest"),
    "node": ("▶ ", "ms)\n", "failing tests:", " duration_ms "),
    "go": ("--- FAIL", "--- PASS", "=== RUN", "\nok  ", "FAIL\t", "[no test", "goroutine "),
    "cargo": ("test result: ", "\nrunning ", " panicked at ", " tests run: "),
    "junit_console": ("JUnit Jupiter", "JUnit Vintage", "Test run finished after"),
    "maven": ("Tests run: ", "<<< ", "[ERROR] Failures:", "[ERROR] Errors:"),
    "gradle": ("> Task :", " tests completed", "BUILD FAILED", "BUILD SUCCESSFUL"),
    "rspec": (" examples, ", " example, ", "Failure/Error:", "\nrspec ./"),
    "minitest": ("Run options: ", " assertions, ", ") Failure:", ") Error:"),
    "phpunit": ("PHPUnit ", "\nThere was 1 ", "\nThere were ", "Assertions: ", "\nOK ("),
    "rustc": ("--> ", "could not compile"),
    "eslint": ("  error  ", " problem (", " problems ("),
    "ruff": ("--> ", "\nFound ", "All checks passed!", ".py:"),
    "compilers": ("error", "ERROR", "undefined reference", "Success: no issues", ".go:"),
    "traceback": ("Traceback (most recent call last)", '  File "'),
}


def load(module: str) -> LogReader:
    reader: LogReader = import_module(f"{__name__}.{module}").READER()
    return reader
