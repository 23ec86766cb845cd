"""The closing message, held against what the turn did."""

import json

import pytest

NEW_TEST = {"test_new.py": "from fees import fee\n\n\ndef test_zero():\n    assert fee(0) == 0\n"}


@pytest.fixture
def worked(fees, claude):
    fees.commit({"README.md": "# Fees\n"})
    fees.git("checkout", "-q", "--orphan", "work"), fees.commit(), fees.git("branch", "-M", "main")
    claude.prompt("Make fee three percent"), fees.mend()
    return claude


def ran(agent, command, output="", code=0):
    agent.after_shell({"command": command}, output, code)


@pytest.mark.parametrize(
    ("message", "objection"),
    [
        ("I changed `fees.py` and `README.md`.", "`README.md` was changed, but"),
        ("Files changed:\n\n- fees.py\n- **README.md**: the rate", "`README.md` was changed"),
        ("README.md has been updated.", "`README.md` was changed"),
        ("Created `docs/rates.md`.", "there is no file"),
        ("Done, and ruff reports no issues.", "the lint passes, but no such check ran"),
        ("`tsc --noEmit` is clean.", "the type check passes, but"),
        ("No type errors.", "the type check passes, but"),
        ("**Build:** PASSED", "the build passes, but"),
        ("I tested it and it works.", "nothing was run"),
    ],
)
def test_what_was_not_done_sends_the_agent_back(worked, message, objection):
    assert objection in worked.stop(message) and worked.turns


def test_look_alikes_are_no_claims(worked):
    message = """Changed `fees.py` to match `README.md`. Added a link to README.md.
    Fixed the failure in `test_fees.py`. Updated the rate as described in README.md.
    A receipt is filed as `out/2031/emma.txt`. The build passes the rate to the page.
    Run mypy and check that the types are clean. The lint should be clean.
    I verified that nothing else calls it. I have not verified it. Added `README.md` to the list.
    """
    assert worked.stop(message) == ""


@pytest.mark.parametrize(
    ("command", "output", "code", "objection"),
    [
        ("npx tsc --noEmit | tail", "", 0, ""),
        ("make all", "", 0, ""),
        ("npm test", "> tsc && vitest", 0, ""),
        ("ruff check .", "", 0, "no such check ran"),
        ("npm run typecheck", "", 2, "failed"),
        ("mypy . | tail", "fees.py:1: error: Bad  [misc]\nFound 1 error in 1 file", 0, "failed"),
    ],
)
def test_a_check_is_believed_if_one_may_have_passed(worked, command, output, code, objection):
    ran(worked, command, output, code)
    said = worked.stop("The types are clean.")
    assert objection in said and bool(worked.turns) == bool(objection), said


def test_a_check_before_the_last_edit_is_not_of_these_files(fees, worked):
    ran(worked, "mypy ."), worked.stop("Done.", continued=True), fees.edit("6")
    assert "after the last edit" in worked.stop("mypy is clean.")


def test_anything_may_have_been_a_verification(worked, tmp_path):
    call = {"type": "tool_use", "name": "mcp__browser__click"}
    (log := tmp_path / "log").write_text(json.dumps({"message": {"content": [call]}}))
    claim = {"last_assistant_message": "I verified it."}
    assert worked.event("Stop", transcript_path=str(log), **claim) == ""
    ran(worked, "curl localhost/fee")
    assert worked.event("Stop", **claim) == ""


@pytest.mark.parametrize("passed_before", [True, False])
def test_a_failure_is_old_unless_it_was_seen_to_pass(fees, worked, passed_before):
    fees.edit("6" if passed_before else "1"), worked.shell("pytest -q")
    fees.edit("2"), worked.shell("pytest -q")
    said = worked.stop("test_fee was already failing.")
    assert ("`test_fee` passed earlier" in said) is passed_before


@pytest.mark.parametrize(
    ("command", "message", "is_open"),
    [
        ("true", "Done.", True),
        ("pytest -q test_fees.py", "Done.", True),
        ("pytest -q", "Done.", False),
        ("pytest -q > /dev/null", "Done.", False),
        ("true", "I could not run the tests.", False),
    ],
)
def test_a_new_test_is_to_be_run(fees, worked, command, message, is_open):
    fees.write(NEW_TEST), worked.shell(command)
    assert ("`test_new.py` were never run" in worked.stop(message)) is is_open


def test_a_count_of_one_run_says_nothing_of_an_earlier_failure_elsewhere(fees, worked):
    fees.write(NEW_TEST), fees.edit("0"), worked.shell("pytest -q")
    fees.edit("0 * amount"), worked.shell("pytest -q test_new.py")
    worked.stop("1 test passes.")
    assert not worked.turns
    assert "has not been run since" in worked.stop("All tests pass.") and worked.turns


def test_the_gate_holds_a_summary_to_the_same_facts(fees, worked):
    fees.write({"lint.py": "raise SystemExit(1)"}), fees.forge("run", "--", "python", "lint.py")
    summary = "Updated README.md. Lint is clean. The build passes."
    claims = fees.data("gate", "--claims", "-", stdin=summary)["claims"]
    assert {claim["kind"] for claim in claims} == {"unchanged-file", "check-passes"}
