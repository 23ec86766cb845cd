import pytest


@pytest.fixture
def push(fees, tmp_path):
    fees.git("init", "-q", "--bare", tmp_path / "remote")
    fees.git("remote", "add", "origin", tmp_path / "remote")
    fees.git("push", "-q", "origin", "main")
    fees.forge("install")

    def run(body):
        fees.edit(body)
        fees.commit(message="Change the fee")
        return fees.run("git", "push", "-q", "origin", "main")

    return run


def test_the_likeliest_tests_are_listed_and_not_run(push):
    done = push("5")
    assert (done.returncode, "test_fees.py::test_fee" in done.stderr) == (0, True)
    assert "failed" not in done.stderr


def test_a_passing_run_of_the_tree_keeps_it_quiet(push, fees):
    fees.attempt("6")
    assert push("6").stderr == ""


def test_once_opted_in_a_failure_stops_the_push(push, fees):
    fees.git("config", "forge.runTests", "true")
    fees.attempt("5", "-k", "tip")
    refused = push("5")
    assert (refused.returncode, "1 failed" in refused.stderr, refused.stdout) == (1, True, "")
    assert push("6").returncode == 0


def test_the_gate_wants_a_passing_run_of_what_is_pushed(push, fees):
    def gate():
        line = f"refs/heads/main {fees.git('rev-parse', 'HEAD')} refs/heads/main {'0' * 40}\n"
        return fees.forge("hook", "push-gate", stdin=line).returncode

    fees.mend(), fees.commit()
    assert gate() == 1
    fees.write({"notes.md": "untracked\n"})
    fees.pytest()
    assert gate() == 0
    fees.edit("7"), fees.commit(), fees.attempt("6")
    assert gate() == 1, "what passed is not committed"


def test_files_that_are_known_to_fail_are_called_so(push, fees):
    fees.attempt("5")
    done = push("5")
    assert (done.returncode, "failed on these files" in done.stderr) == (0, True)


def test_a_finding_is_told_at_the_commit_and_not_again(push, fees):
    fees.write({"debug_fee.py": "print(1)\n"}), fees.git("add", ".")
    assert "debug_fee.py" in fees.run("git", "commit", "-m", "Change the fee").stderr
    assert "debug_fee.py" not in fees.run("git", "push", "origin", "main").stderr
