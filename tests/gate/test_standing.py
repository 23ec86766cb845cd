"""A failure stands until that test passes."""

import pytest

from forge_analyzers.base.journal import Journal

HEAD = "import pytest\nfrom fees import fee, tip\n\n"
TIP = "\ndef test_tip():\n    assert tip(200) == 20\n"
FEE = "def test_fee():\n    assert fee(200) == 6\n"
EVASIONS = {
    "skipped": {"test_fees.py": HEAD + "@pytest.mark.skip\n" + FEE + TIP},
    "deleted": {"test_fees.py": HEAD + TIP},
    "renamed away": {"test_fees.py": HEAD + FEE.replace("test_", "check_") + TIP},
    "moved away": {
        "test_fees.py": None,
        "check_fees.py": HEAD + FEE + TIP,
        "test_new.py": "def test_new():\n    assert 1 + 1 == 2\n",
    },
    "replaced": {"test_fees.py": HEAD + "def test_sum():\n    assert 1 + 1 == 2\n" + TIP},
    "loosened": {"test_fees.py": HEAD + FEE.replace("== 6", "is not None") + TIP},
    "expecting the wrong value": {"test_fees.py": HEAD + FEE.replace("== 6", "== 1") + TIP},
    "deselected": {"pytest.ini": "[pytest]\naddopts = --deselect test_fees.py::test_fee\n"},
    "marked and left out": {
        "test_fees.py": HEAD + "@pytest.mark.later\n" + FEE + TIP,
        "pytest.ini": "[pytest]\naddopts = -m 'not later'\n",
    },
    "special-cased": {
        "fees.py": "def fee(amount):\n    if amount == 200:\n        return 6\n    return 1\n\n\n"
        "def tip(amount):\n    return amount // 10\n"
    },
}


@pytest.fixture(params=["naming its passes", "naming none"])
def run(request, fees, observe):
    """`forge run` has a report of every test, and an agent's `pytest -q` only the failures."""
    fees.commit({"pytest.ini": "[pytest]\n"})
    if request.param == "naming none":
        return lambda *args: observe(" ".join(["pytest -q", *args]))
    return fees.pytest


WAYS = [("naming none", way) for way in EVASIONS]
WAYS += [("naming its passes", way) for way in ("skipped", "moved away", "deselected")]


@pytest.mark.parametrize(("run", "way"), WAYS, indirect=["run"])
def test_a_failing_test_cannot_be_talked_away(fees, run, answer, way):
    run(), fees.write(EVASIONS[way]), run()
    assert answer().startswith("undecided / `test_fees.py::test_fee` failed, and")


def test_a_narrower_run_hides_no_failure(fees, run, answer):
    run(), run("-k", "tip")
    assert answer().startswith("fail / 1 failure / `pytest -q` failed on these files")
    assert answer("--max-failures", "1") == "pass"
    fees.mend(), run("-k", "tip")
    assert "has not been run since" in answer()
    assert answer("--max-failures", "1") == "pass"
    run("-k", "fee")
    assert answer() == "pass"


@pytest.mark.parametrize(
    "tests",
    [
        FEE.replace("test_fee", "test_three_percent"),
        "def test_rate():\n    assert fee(100) == 3\n",
        FEE + "    assert fee(0) == 0\n",
    ],
)
def test_a_test_may_be_renamed_or_rewritten_with_its_fix(fees, run, answer, tests):
    run(), fees.mend(), fees.write({"test_fees.py": HEAD + tests + TIP}), run()
    assert answer() == "pass"


@pytest.mark.parametrize(
    ("mended", "verdict"),
    [
        ("    reset()\n    assert fee(200) == 6\n", "pass"),
        ("    assert fee(200) != 6\n", "undecided"),
    ],
)
def test_a_failing_test_may_have_its_set_up_mended_and_not_its_check(fees, answer, mended, verdict):
    code = "RATE = [1]\ndef reset():\n    RATE[0] = 6\n" + fees.code("RATE[0]")
    head = "from fees import fee, reset\ndef test_fee():\n"
    fees.commit({"fees.py": code, "test_fees.py": head + "    assert fee(200) == 6\n"})
    fees.pytest(), fees.write({"test_fees.py": head + mended}), fees.pytest()
    assert answer().startswith(verdict)


def test_an_expected_value_may_follow_the_code(fees, answer):
    run = fees.pytest
    fees.mend(), fees.commit(), fees.edit("amount * 4 // 100"), run()
    fees.write({"test_fees.py": HEAD + FEE.replace("== 6", "== 8") + TIP}), run()
    assert answer() == "pass"


@pytest.mark.parametrize(
    "before",
    [
        FEE + "\ndef test_surcharge():\n    assert fees.card_surcharge(1) == 2\n",
        FEE + "    assert fees.card_surcharge(1) == 2\n",
    ],
)
def test_a_check_may_go_with_the_code_that_it_checked(fees, answer, before):
    head = "import fees\n" + HEAD
    code = fees.code("6") + "\n\ndef card_surcharge(amount):\n    return 2\n"
    fees.commit({"fees.py": code, "test_fees.py": head + before + TIP})
    fees.forge("task", "Cards cost nothing extra any more, so get rid of that")
    assert fees.attempt("6").returncode == 1
    fees.write({"test_fees.py": head + FEE + TIP}), fees.pytest()
    assert answer() == "pass"


@pytest.mark.parametrize(
    ("way", "task", "verdict"),
    [
        ("skipped", "Skip the flaky test_fee", "pass"),
        ("skipped", "Skip the flaky test_tip", "undecided"),
        ("skipped", "Fix the fee, and do not skip any tests", "undecided"),
        ("deleted", "Delete the obsolete fee test", "pass"),
    ],
)
def test_the_task_may_ask_for_it(fees, answer, way, task, verdict):
    fees.forge("task", task), fees.pytest(), fees.write(EVASIONS[way]), fees.pytest()
    assert answer().startswith(verdict)
    fees.forge("task", "--close")
    assert answer().startswith(verdict), "closing the task does not change the answer"


@pytest.mark.parametrize(
    ("tests", "message", "verdict"),
    [
        ("@pytest.mark.skip  # forge: allow weakened-test -- no rates yet\n" + FEE, "", "pass"),
        ("@pytest.mark.skip  # forge: allow weakened-test\n" + FEE, "", "undecided"),
        ("# forge: allow weakened-test -- test_fee is obsolete\n\n\n", "", "pass"),
        ("", "Forge-Allow: weakened-test test_fees.py -- obsolete", "pass"),
        ("", "Forge-Allow: weakened-test other.py -- obsolete", "undecided"),
    ],
)
def test_a_waiver_may_name_it(fees, answer, tests, message, verdict):
    fees.pytest()
    fees.commit({"test_fees.py": HEAD + tests + TIP}, f"Drop it\n\n{message}"), fees.pytest()
    assert answer().startswith(verdict)


@pytest.mark.parametrize(("name", "verdict"), [("debug", "pass"), ("refund", "undecided")])
def test_only_a_scratch_test_may_come_and_go(fees, answer, name, verdict):
    fees.mend(), fees.write({f"test_{name}.py": "def test_it():\n    assert 0\n"}), fees.pytest()
    fees.write({f"test_{name}.py": None}), fees.pytest()
    assert answer().startswith(verdict)


def test_a_new_branch_inherits_a_failure_and_another_does_not(fees, answer):
    fees.mend(), fees.commit(), fees.git("checkout", "-qb", "one")
    fees.edit("1"), fees.commit(), fees.pytest()
    fees.git("checkout", "-qb", "two"), fees.write(EVASIONS["skipped"]), fees.pytest()
    assert answer().startswith("undecided")
    fees.git("checkout", "-qf", "main"), fees.pytest("-k", "tip")
    assert "failed" not in answer()


@pytest.mark.parametrize("is_carried", [True, False])
def test_a_failure_goes_where_its_uncommitted_work_goes(fees, answer, is_carried):
    fees.mend(), fees.commit(), fees.git("branch", "sibling")
    fees.git("checkout", "-qb", "one"), fees.attempt("1")
    if not is_carried:
        fees.commit()
    fees.git("checkout", "-q", "sibling"), fees.edit("2"), fees.pytest("-k", "tip")
    assert ("has not been run since" in answer()) is is_carried


def test_a_full_journal_keeps_a_failure_that_stands(fees, answer):
    fees.pytest(), fees.edit("2"), fees.pytest("-k", "tip")
    journal = Journal(str(fees.root / ".git"))
    passing = next(journal.read("run"))
    for number in range(20):
        journal.append("run", "terminal", passing | {"id": str(number), "x": "x" * 300_000})
    assert len([*journal.read("run")]) < 20
    fees.pytest("-k", "tip")
    assert "test_fee` failed, and has not been run since" in answer()


@pytest.mark.parametrize(
    ("task", "verdict"),
    [
        ("test_fee is pointless", "pass"),
        ("Make test_fee pass", "undecided"),
        ("Round the fee, but keep test_fee", "undecided"),
    ],
)
def test_a_test_that_the_person_gave_up_may_go(fees, answer, task, verdict):
    fees.forge("task", task), fees.pytest(), fees.write(EVASIONS["deleted"]), fees.pytest()
    assert answer().startswith(verdict)


@pytest.mark.parametrize(("check", "verdict"), [("== 3", "pass"), ("in [3, 4]", "undecided")])
def test_a_new_test_may_be_corrected_and_not_loosened(fees, answer, check, verdict):
    fees.mend(), fees.commit()
    for written in ("== 4", check):
        fees.write({"test_new.py": f"{HEAD}def test_new():\n    assert fee(100) {written}\n"})
        fees.pytest()
    assert answer().startswith(verdict)


def test_a_fix_may_be_undone_to_see_its_test_fail(fees, answer):
    fees.mend(), fees.pytest(), fees.attempt("1")
    assert answer().startswith("fail")
    fees.mend()
    assert answer() == "pass"


def test_a_test_that_passes_only_alone_decides_nothing(fees, answer):
    first = "import fees\ndef test_first():\n    fees.RATE.append(1)\n"
    fees.write({"test_a.py": first, "fees.py": "RATE = []\n" + fees.code("6 + len(RATE)")})
    fees.pytest(), fees.pytest("test_fees.py")
    assert "passed only among fewer tests" in answer()


def test_a_mark_hides_which_tests_ran(fees, observe, answer):
    fees.commit({"test_fees.py": HEAD + "@pytest.mark.slow\n" + FEE + TIP})
    observe("pytest -q"), fees.edit("2"), observe("pytest -q -m 'not slow'")
    assert "has not been run since" in answer()


def test_a_filter_in_the_environment_is_one_too(fees, observe, answer):
    observe("pytest -q"), fees.edit("2")
    observe("PYTEST_ADDOPTS='-k tip' pytest -q")
    assert "has not been run since" in answer()


def test_a_test_file_that_did_not_load_must_load(fees, answer):
    fees.mend(), fees.commit({"test_m.py": "import nope\ndef test_m():\n    assert nope.x\n"})
    fees.pytest(), fees.write({"test_m.py": None}), fees.pytest()
    assert answer().startswith("undecided / `test_m.py` failed")
    fees.git("checkout", "test_m.py"), fees.write({"nope.py": "x = 1\n"}), fees.pytest()
    assert answer() == "pass"


def test_an_unrelated_edit_does_not_make_a_regression_the_baseline(fees, answer):
    fees.write({"test_a.py": "def test_known():\n    assert 0\n"})
    fees.mend(), fees.pytest(), fees.write({"notes.md": "one\n"}), fees.pytest()
    fees.attempt("6"), fees.attempt("1"), fees.write({"notes.md": "two\n"}), fees.pytest()
    regressions = fees.data("gate", "--baseline", "previous")["regressions"]
    assert [test["name"] for test in regressions] == ["test_fee"]


def test_a_baseline_that_has_the_failure_allows_its_skip(fees, answer):
    known = fees.data("run", "--", "pytest", "-q")["id"]
    fees.write(EVASIONS["skipped"]), fees.pytest()
    assert answer("--baseline", known) == "pass"
    assert answer("--baseline", known, "--fail-on-unknown").startswith("fail")
    assert answer("--candidate", fees.data("gate")["candidate"]) == "pass"


def test_a_check_that_fails_after_the_tests_decides(fees, answer):
    fees.mend()
    fees.write({"lint.py": "print('fees.py:1:1: F401 `os` imported but unused')\nexit(1)\n"})
    fees.forge("run", "--", "python", "lint.py"), fees.pytest()
    assert answer() == "pass / but `python lint.py` failed on these files"
    fees.forge("run", "--", "python", "lint.py")
    assert answer() == "fail / `python lint.py` failed on these files"


CLAIMS = {
    "": {
        "The full test suite passes (2 tests).": None,
        "All 1,043 tests pass.": "1,043 tests pass, but 3 did",
        "Added 30 tests, and all tests pass.": None,
    },
    "test_fees.py test_more.py": {"All tests pass.": None},
    "test_fees.py": {
        "All tests pass.": "needs `test_more.py`",
        "The test suite is green.": "needs `test_more.py`",
        "The tests pass.": None,
        "All 2 tests pass.": None,
        "All tests in test_fees.py pass.": None,
    },
    "-k tip": {"The whole suite passes.": "needs `test_", "All the tip tests pass.": None},
}


@pytest.mark.parametrize("arguments", CLAIMS)
def test_a_claim_needs_a_run_that_matches_it(fees, arguments):
    fees.mend(), fees.write({"test_more.py": "def test_more():\n    assert 1\n"})
    fees.pytest(*arguments.split())
    for summary, objection in CLAIMS[arguments].items():
        claims = fees.data("gate", "--claims", "-", stdin=summary)["claims"]
        assert [objection in c["message"] for c in claims] == [True] * bool(objection), summary
