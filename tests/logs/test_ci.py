"""Logs as CI services and workspace tools hand them over."""

from itertools import chain, zip_longest

import pytest

from forge_analyzers.runners.logs.fallback import Fallback
from forge_analyzers.runners.read_log import read_text

RED = """\
FAIL ./cart.test.js
  ● cart adds up

    expect(received).toBe(expected)

    Expected: 4
    Received: 3

Test Suites: 1 failed, 1 total
Tests:       1 failed, 1 total
"""
GREEN = "PASS ./fee.test.js\n\nTest Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n"
EXIT = "##[error]Process completed with exit code 1.\n"


def under(prefix, log):
    return "".join(prefix + line for line in log.splitlines(keepends=True))


def step(command, output):
    return f"##[group]Run {command}\n{command}\nshell: bash\n##[endgroup]\n{output}"


def said(log):
    return " ".join(failure.message for failure in read_text(log).failures)


@pytest.mark.parametrize(
    "prefix",
    [
        *("packages/api test: ", ". test: ", "api verify: ", "@shop/api:test:unit: ", "api:ci: "),
        *("@shop/api: ", "api: ", "[0] ", "[api] ", "web  | ", "    [exec] ", "12:00:01  "),
        *("2026-01-05T10:00:00.1234567Z #7 1.25 api:test: ", "[10:00:01]W:\t [Step 1/2] "),
        *("\x1b_bk;t=1700000000\x07", "[CI/test]   | "),
    ],
)
def test_a_prefix_changes_no_failure(prefix):
    assert read_text(under(prefix, RED)).failures == read_text(RED).failures


def test_packages_that_print_at_once():
    streams = under("[web] ", GREEN).splitlines(), under("[api] ", RED).splitlines()
    reading = read_text("\n".join(filter(None, chain(*zip_longest(*streams)))))
    assert (reading.failures, reading.passed) == (read_text(RED).failures, 2)


@pytest.mark.parametrize(
    ("log", "may_be_cut"),
    [
        (under("api:test: ", GREEN), True),
        (under("api:test: ", GREEN) + "\n Tasks:    1 successful, 1 total\n", False),
        ("> nx run api:test\n" + GREEN, True),
        ("> nx run api:test\n" + GREEN + " NX   Successfully ran target test\n", False),
        ("result: 2 passed\n" + GREEN, False),
        ("[INFO] 2 passed\n" + GREEN, False),
    ],
)
def test_a_workspace_may_be_cut_until_it_is_summed_up(log, may_be_cut):
    reading = read_text(log)
    assert (reading.failed, reading.may_be_cut) == (False, may_be_cut)


@pytest.mark.parametrize("escape", ["^[", "\u241b", "#x1B"])
def test_colour_that_is_spelled_out(escape):
    log = RED.replace("FAIL", f"{escape}[1;31mFAIL{escape}[0m").replace("4", f"{escape}[32m4")
    assert read_text(log) == read_text(RED)


@pytest.mark.parametrize(
    ("log", "failed"),
    [
        (step("lint", "bad style\n" + EXIT) + step("jest", GREEN), True),
        (step("jest", GREEN + "##[error]The upload was refused\n") + "Post job cleanup.", True),
        (step("jest", "##[error]a.js:1: only logged\n" + GREEN) + "Post job cleanup.", False),
        (step("jest", GREEN) + step("up", "npm ERR! no\nCleaning up orphan processes"), False),
        (GREEN + 'The command "jest | coveralls" exited with 1.\n', True),
        (GREEN + "make: *** [up] Error 1\nDone. Your build exited with 0.\n", False),
        (GREEN + "ERROR: Job failed: exit code 1\n", True),
        (GREEN + "##[error]Bash exited with code '2'.\n", True),
        (GREEN + "Finished: FAILURE\n", True),
        (GREEN + "  evaluation failed :( (1.0 seconds)\n", True),
        ("[0] no\n[0] lint exited with code 1\n" + under("[1] ", GREEN), True),
        (under("web-1  | ", GREEN) + "db-1 exited with code 137\n", False),
        ("the child exited with code 1\n" + GREEN, False),
        (step("jest", "No tests found, exiting with code 1\n" + EXIT), True),
    ],
)
def test_the_verdict_of_a_job(log, failed):
    assert read_text(log).failed is failed


def test_only_the_step_that_failed_explains_the_job():
    cache = "##[group]Run actions/cache@v4\nwith:\n  fail-on-cache-miss: false\n##[endgroup]\n"
    install = step("install", "a.c:1:2: error: optional part\nfatal: no tags\n")
    check = step("check || echo failed", "src/a.js is not formatted\n" + EXIT)
    after = "Post job cleanup.\nerror: nothing to save\n"
    assert said(cache + install + check + after) == "src/a.js is not formatted"


def test_a_group_of_real_output_is_no_set_up():
    assert read_text(f"##[group]Run tests\n{RED}##[endgroup]\n").failures == read_text(RED).failures


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (
            "> Task :spotlessCheck FAILED\n\nFAILURE: Build failed with an exception.\n\n"
            "* What went wrong:\nExecution failed for task ':spotlessCheck'.\n> Two violations\n\n"
            "* Try:\n> Run with --scan\n\nBUILD FAILED in 3s\n",
            "Execution failed for task ':spotlessCheck'.\nTwo violations",
        ),
        (
            "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal a:b:1:check (default) on "
            "project shop: Two violations -> [Help 1]\n",
            "Two violations",
        ),
        ("FAILED: obj/cart_test.cc.o\nninja: build stopped: subcommand failed.\n", "cart_test"),
        ("\u00d7 Building a wheel did not succeed\nexit code: 1\n", "Building a wheel"),
        ("  ✖  12:0  The type is too wide\n", "too wide"),
    ],
)
def test_a_build_task_is_no_test(log, reason):
    reading = read_text(log)
    assert reading.failed
    assert not any(failure.test for failure in reading.failures)
    assert reason in said(log)


def test_the_fallback_skims_a_long_log_and_finds_a_failure_in_its_middle(monkeypatch):
    fed, feed = [], Fallback.feed
    monkeypatch.setattr(Fallback, "feed", lambda self, line: fed.append(line) or feed(self, line))
    noise = ("all is well " * 20 + "\n") * 8_000
    reading = read_text(noise + "✗ cart should add\n   expected 4, got 3\n" + noise)
    assert [(f.test, f.message) for f in reading.failures] == [
        ("cart should add", "expected 4, got 3")
    ]
    assert reading.complete
    assert len(fed) < 4_000
