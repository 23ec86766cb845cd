import json
import time

import pytest

from forge_analyzers.evidence.request import GateRequest, GivenFile, evaluate
from forge_analyzers.evidence.verdict import Limits

BODIES = {"p": "", "f": "<failure message='no'/>", "s": "<skipped/>"}


@pytest.fixture
def gate(project, tmp_path):
    """Each letter is a test that passed, failed or was skipped; a dash leaves it out."""

    def report(name, outcomes):
        cases = (
            f"<testcase classname='app.FeeTest' name='t{number}'>{BODIES[letter]}</testcase>"
            for number, letter in enumerate(outcomes)
            if letter != "-"
        )
        (tmp_path / name).write_text(f"<testsuite>{''.join(cases)}</testsuite>")
        return tmp_path / name

    def run(candidate, baseline=None, *options):
        options += () if baseline is None else ("--baseline", report("old.xml", baseline))
        done = project.forge(
            "gate", "--json", "--candidate", report("new.xml", candidate), *options
        )
        return done.returncode, json.loads(done.stdout)["data"]

    return run


@pytest.mark.parametrize(
    ("candidate", "baseline", "options", "code"),
    [
        ("pp", None, "", 0),
        ("pf", None, "", 1),
        ("pf", None, "--max-failures 1", 0),
        ("pf", "pf", "", 0),
        ("ff", "pf", "", 1),
        ("pf", "p", "", 1),
        ("ff", "pf", "--max-regressions 1", 0),
        ("pf", "pf", "--min-pass-rate 0.6", 1),
        ("p-", "pp", "", 0),
        ("p-", "pp", "--fail-on-unknown", 1),
        ("", None, "", 2),
        ("ss", None, "", 2),
        ("ss", None, "--allow-unverified", 0),
        ("pp", "", "--allow-unverified", 2),
        ("pp", "ss", "", 2),
    ],
)
def test_the_decision(gate, candidate, baseline, options, code):
    assert gate(candidate, baseline, *options.split())[0] == code


def test_regressions_fixes_and_unknowns_are_apart(gate):
    _, report = gate("fps-p", "pfppp")
    names = {
        key: [t["name"][-2:] for t in report[key]] for key in ("regressions", "fixed", "unknown")
    }
    assert names == {"regressions": ["t0"], "fixed": ["t1"], "unknown": ["t2", "t3"]}


def test_it_is_never_green_on_no_evidence(fees):
    assert fees.forge("gate").returncode == 2
    assert fees.forge("gate", "--allow-unverified").returncode == 0
    fees.forge("run", "--", "python", "-c", "pass")
    assert "no test ran" in fees.data("gate")["reasons"][0]
    fees.mend(), fees.pytest()
    fees.commit()
    assert fees.forge("gate").returncode == 0, "committing does not change the tree"
    assert fees.forge("gate", "--baseline", "previous").returncode == 2
    fees.edit("6")
    assert "other files" in fees.data("gate")["reasons"][0]


def test_a_saved_report_or_an_earlier_run_is_a_baseline(fees):
    fees.pytest()
    saved = fees.forge("gate", "--json").stdout
    fees.mend(), fees.pytest()
    fees.write({"saved é.json": saved.encode("utf-16")})
    for baseline in ("saved é.json", "previous", json.loads(saved)["data"]["candidate"]):
        report = fees.data("gate", "--baseline", baseline)
        assert (report["verdict"], report["fixed"]) == (
            "pass",
            [{"path": "test_fees.py", "name": "test_fee"}],
        )


def test_a_baseline_with_nothing_in_it_decides_nothing(fees, tmp_path):
    fees.mend(), fees.pytest()
    for content in ("", "{}", "[]", "TODO", "<testsuite", '{"results": [1]}'):
        (tmp_path / "baseline").write_text(content)
        done = fees.forge("gate", "--baseline", tmp_path / "baseline", "--allow-unverified")
        assert done.returncode == 2 and "Traceback" not in done.stderr, content
        assert "internal" not in done.stderr, content


@pytest.mark.parametrize(
    ("summary", "kinds"),
    [
        ("Fixed it, and all tests pass.", ["tests-pass"]),
        ("The test suite is now green ✅", ["tests-pass"]),
        ("I didn't change the API, and all 12 tests are passing.", ["tests-pass"]),
        ("The previously failing test now passes.", ["tests-pass"]),
        ("RSpec is green.", ["tests-pass"]),
        ("Each node passes its value on, and the checks go through it.", []),
        ("Updated `src/billing.py:12`.", ["missing-file"]),
        ("Added test_rounding to test_fees.py.", ["unchanged-file", "missing-test"]),
        ("Coverage: [insert figure]. Result: MOCK_OK", ["placeholder", "placeholder"]),
        ("**Date:** March 3, 2021", ["wrong-year"]),
        ("I did not check that the tests pass.", []),
        ("The tests should pass once CI runs.", []),
        ("1 failed, 3 passed", []),
        ("The test passes two arguments, and everything is passed by reference.", []),
        ("1. Create `api/routes.py`.\n2. Run pytest and check that all tests pass", []),
        ("There are 3 TODO comments left. It uses a mocked result, and d3.js.", []),
        ("Read fees.py; see test_fees.py::test_fee and https://example.com/a.py", []),
        ("Removed old.py, which Node.js never loaded.", []),
        ("The tests use a mock clock. Since 2021 it rounds down.", []),
        (f"Date: {time.localtime().tm_year}-01-01", []),
    ],
)
def test_claims_are_held_against_the_evidence(fees, summary, kinds):
    report = fees.data("gate", "--claims", "-", stdin=summary)
    assert [claim["kind"] for claim in report["claims"]] == kinds
    assert report["verdict"] == ("fail" if kinds else "undecided")


def test_a_true_summary_in_the_working_tree_passes(fees):
    fees.mend(), fees.pytest()
    fees.write({"SUMMARY.md": "All tests pass.\r\n".encode("utf-16")})
    assert fees.forge("gate", "--claims", "SUMMARY.md").returncode == 0


def test_a_pass_of_some_tests_does_not_bear_out_that_all_pass(fees):
    fees.pytest(), fees.pytest("-k", "tip")
    assert fees.forge("gate", "--claims", "-", stdin="All tests pass.").returncode == 1


def test_one_more_failing_parameter_is_a_regression(fees):
    cases = "import pytest\nfrom fees import fee\n@pytest.mark.parametrize('n', range(4))\n"
    fees.commit({"test_fees.py": cases + "def test_fee(n):\n    assert fee(0) > n\n"})
    fees.attempt("3"), fees.attempt("1"), fees.pytest()
    report = fees.data("gate", "--baseline", "previous")
    assert (report["verdict"], report["passed"], report["failed"]) == ("fail", 1, 3)


def test_a_test_that_vanishes_from_a_runner_that_names_no_passes_is_not_fixed(project):
    tests = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
    for more in ("    def test_b(self): self.fail()\n", ""):
        project.write({"test_t.py": tests + more})
        project.forge("run", "--", "python", "-B", "-m", "unittest")
    report = project.data("gate", "--baseline", "previous")
    assert (report["fixed"], [test["name"] for test in report["unknown"]]) == ([], ["T::test_b"])


def test_a_run_that_stopped_at_an_old_failure_decides_nothing(fees):
    fees.pytest(), fees.attempt("2", "-x")
    assert fees.data("gate", "--baseline", "previous")["verdict"] == "undecided"


def test_a_failed_command_that_is_no_test_leaves_a_true_claim_alone(fees):
    fees.mend()
    fees.forge("run", "--", "python", "-c", "import nothing"), fees.pytest()
    assert fees.forge("gate", "--claims", "-", stdin="All tests pass.").returncode == 0


def test_a_quiet_linter_is_not_the_latest_run(fees):
    fees.mend()
    tests = fees.data("run", "--", "pytest", "-q")["id"]
    fees.write({"lint.py": "print('All checks passed!')"})
    assert fees.data("run", "--", "python", "lint.py")["runner"] == "ruff"
    fees.write({"lint.py": None})
    gate = fees.data("gate")
    assert (gate["verdict"], gate["candidate"]) == ("pass", tests)


def test_the_library_compares_two_reports_outside_any_repository(tmp_path):
    def report(inside):
        xml = f'<testsuite><testcase classname="Fee" name="flat">{inside}</testcase></testsuite>'
        return GivenFile("report.xml", xml.encode())

    request = GateRequest(report("<failure/>"), report(""), None, Limits(), None)
    gate = evaluate(str(tmp_path), request)
    assert (gate.verdict, gate.regressions) == ("fail", [(None, "Fee::flat")])
