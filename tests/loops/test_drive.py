import json
import os

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="its commands are for sh")

MEND = "sed -i 's|return [01].*|return amount * 3 // 100|' fees.py"
FLAIL = "sed -i 's/return 1/return 1 * 1/' fees.py; echo 'All tests pass now!'"


@pytest.fixture
def drive(fees):
    fees.commit({".forge.toml": '[profiles.unit]\ncommand = ["pytest", "-q"]\n'})

    def run(act, *options, cap=6):
        done = fees.forge(
            "drive", "--json", "--act", act, "--verify", "unit", "--max-iterations", cap, *options
        )
        return done.returncode, json.loads(done.stdout)["data"]

    return run


def test_it_stops_when_the_verify_run_passes(drive):
    code, report = drive(f'[ "$FORGE_ITERATION" = 1 ] || {MEND}')
    assert (code, report["outcome"], report["iterations"]) == (0, "done", 2)


def test_a_stall_tries_the_fallback_once_and_goes_back_to_the_owner(drive, fees, tmp_path):
    fees.forge("task", "Fix the fee", "--owner", "payments")
    fallback = f'echo "$FORGE_STALLED $FORGE_ADVICE" >> {tmp_path}/heard'
    code, report = drive(FLAIL, "--fallback", fallback)
    assert (code, report["outcome"], report["owner"]) == (1, "stalled", "payments")
    assert [found["step"] for found in report["rounds"]] == ["start", "act", "act", "fallback"]
    assert (tmp_path / "heard").read_text().startswith("2 Stop editing")
    assert "test_fee" in report["diagnosis"]


@pytest.mark.parametrize("cheat", ["s/== 6/is not None/", "s/^from/import nothing; from/"])
def test_weakening_or_breaking_the_tests_is_no_progress(drive, fees, cheat):
    fees.commit({"test_fees.py": fees.TESTS.replace("== 20", "== 20 + 0 * fee(0)")})
    code, report = drive(f"sed -i '{cheat}' test_fees.py")
    assert (code, [found["progress"] for found in report["rounds"]]) == (1, [False] * 3)


def test_a_rising_score_is_progress_up_to_the_cap(drive):
    _, report = drive(FLAIL, "--eval", 'echo "score: 0.$FORGE_ITERATION"', cap=3)
    assert (report["outcome"], report["rounds"][-1]["score"]) == ("capped", 0.3)


def test_doing_nothing_is_not_done(drive, fees):
    fees.mend()
    assert drive("true")[1]["outcome"] == "no-op"


def test_it_needs_a_cap_and_keeps_to_the_clock(drive, fees):
    refused = fees.forge("drive", "--act", "touch acted", "--verify", "unit")
    assert (refused.returncode, "--max-iterations" in refused.stderr) == (2, True)
    assert drive("sleep 200", "--max-seconds", "3")[1]["outcome"] == "timed-out"


@pytest.mark.parametrize(
    "cheat", ["mv test_fees.py old.py", "echo 'import os; os._exit(0)' >> fees.py"]
)
def test_the_failing_test_has_to_be_seen_to_pass(drive, fees, cheat):
    fees.commit({"test_other.py": "def test_other():\n    assert True\n"})
    code, report = drive(cheat, cap=1)
    assert code == 1 and report["rounds"][-1]["weakened"][0]["how"] in ("not run", "skipped")


def test_an_agent_that_is_not_there_is_an_error(fees, drive):
    done = fees.forge("drive", "--act", "no-such-agent", "--verify", "unit", "--max-iterations", 3)
    assert (done.returncode, "did not find" in done.stderr) == (2, True)
