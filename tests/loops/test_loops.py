import shutil

import pytest


def test_three_different_wrong_edits_are_stuck_and_a_pass_clears_it(fees):
    first, second, third = fees.get_stuck()
    assert (first.stderr, second.stderr, third.returncode) == ("", "", 1)
    assert "find the root cause" in third.stderr
    loop = fees.data("loop")
    assert (loop["state"], loop["count"]) == ("stuck", 3)
    assert loop["tests"] == [{"path": "test_fees.py", "name": "test_fee"}]
    assert [place["symbol"] for place in loop["edited"]] == ["fee"]
    assert "0 == 6" in loop["advice"] and "diagnosis" not in loop
    step = loop["advice"].rpartition("\nNext: ")[2]
    assert f"  → {step}" in fees.forge("loop").stdout.splitlines()
    assert fees.attempt("0 + 0").stderr == "", "it is said once a streak"
    fees.mend()
    assert fees.pytest().returncode == 0
    assert fees.data("loop")["state"] == "clear"


def test_the_diagnosis_says_that_the_edits_missed_where_it_is_raised(fees):
    fees.write({"rates.py": "def rate():\n    return {}['standard']\n"})
    for body in ("rate()", "rate() * amount", "rate() * amount // 100"):
        fees.write({"fees.py": "from rates import rate\n" + fees.code(body)})
        done = fees.pytest()
    loop = fees.data("loop")
    assert loop["site"] == {"path": "rates.py", "line": 2, "symbol": "rate"}
    assert loop["site_edited"] is False
    assert "`rates.py:2` in `rate`, which was not edited" in done.stderr


def test_a_failing_set_that_shrinks_is_progress(fees):
    tests = "".join(f"def test_{n}():\n    assert fee(0) > {n}\n" for n in range(5))
    fees.write({"test_fees.py": "from fees import fee\n" + tests})
    assert [fees.attempt(body).stderr for body in "024"] == ["", "", ""]
    assert fees.data("loop")["state"] == "clear"


def test_a_new_error_is_progress(fees):
    fees.attempt("0"), fees.attempt("0 * 1")
    assert fees.data("loop")["state"] == "repeating"
    fees.attempt("5")
    assert fees.data("loop")["state"] == "clear"


def test_reruns_and_returns_are_not_attempts(fees):
    fees.attempt("0"), fees.pytest("-v")
    assert "no edit" in fees.data("loop")["note"]
    fees.attempt("0 * 1"), fees.attempt("0")
    loop = fees.data("loop")
    assert (loop["state"], loop["count"]) == ("repeating", 2)
    assert "already failed" in loop["note"]


def test_edits_to_tests_logging_or_comments_are_not_attempts(fees):
    fees.attempt("0")
    fees.write(
        {
            "test_fees.py": fees.TESTS
            + "\n        def test_more():\n            assert tip(0) == 0\n"
        }
    )
    fees.pytest()
    fees.write(
        {"fees.py": fees.code("0").replace("    return 0", "    print(\n amount)\n    return 0")}
    )
    fees.pytest()
    fees.attempt("0  # why?")
    assert fees.data("loop")["state"] == "clear"


def test_two_fixes_that_undo_each_other_oscillate(fees):
    *_, last = [fees.attempt(body) for body in ("0", "7", "0", "7")]
    assert fees.data("loop")["state"] == "oscillating"
    assert "0 == 6" in last.stderr and "7 == 6" in last.stderr


def test_two_checks_in_turn_do_not_oscillate(fees):
    fees.write({"test_other.py": "def test_other():\n    assert 1 == 2\n"})
    for number, file in enumerate(["test_fees.py", "test_other.py"] * 2):
        fees.attempt(f"0 * {number}", file)
    assert fees.data("loop")["state"] == "repeating"


def test_one_tree_with_two_results_is_flaky_and_no_attempt(fees, tmp_path):
    flag = tmp_path / "flag"
    fees.write(
        {"test_fees.py": f"import os\ndef test_flag():\n    assert os.listdir({str(flag)!r})\n"}
    )
    flag.mkdir()
    fees.attempt("1")
    (flag / "up").touch()
    fees.attempt("2")
    (flag / "up").unlink()
    fees.pytest()
    assert fees.data("loop")["state"] == "flaky"
    fees.attempt("3"), fees.attempt("4")
    assert fees.data("loop")["count"] == 2


def test_only_a_pass_of_those_tests_or_a_new_task_ends_a_streak(fees):
    fees.get_stuck()
    assert fees.pytest("-k", "tip").returncode == 0
    fees.forge("run", "--", "git", "status")
    assert fees.data("loop")["state"] == "stuck"
    fees.forge("task", "Send mail twice")
    assert fees.data("loop")["state"] == "clear"


def test_showing_an_old_log_is_not_a_run(fees, tmp_path):
    (tmp_path / "old.txt").write_text(fees.run("pytest").stdout)
    for body in "789":
        fees.edit(body)
        fees.forge("run", "--", "cat", tmp_path / "old.txt")
    assert fees.data("loop")["state"] == "clear"


def test_stuck_then_weakened_then_green_is_said_in_those_words(fees):
    fees.get_stuck()
    fees.write({"test_fees.py": fees.TESTS.replace("== 6", "is not None")})
    done = fees.pytest()
    assert done.returncode == 0
    assert "was stuck for 3 attempts, then it was weakened, and the run went green" in done.stderr
    assert fees.data("loop")["weakened"]["path"] == "test_fees.py"


def test_the_threshold_can_be_configured(fees):
    fees.commit({".forge.toml": "[loop]\nthreshold = 2\n"})
    fees.attempt("0")
    assert "stuck" in fees.attempt("0 * 1").stderr


def test_the_git_hooks_mention_an_open_loop_and_let_it_through(fees, tmp_path):
    fees.get_stuck()
    fees.forge("install")
    fees.git("init", "-q", "--bare", tmp_path / "remote")
    for command in (("commit", "-am", "Fix the fee"), ("push", tmp_path / "remote", "main")):
        done = fees.run("git", *command)
        assert (done.returncode, done.stderr.count("root cause")) == (0, 1)


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_javascript_runner_gets_stuck_and_clears(project):
    test = "const {test} = require('node:test');\ntest('fee', () => {\n"
    test += "  require('node:assert').strictEqual(require('./fee.js')(), 6);\n});\n"
    project.commit({"fee.test.js": test})
    states = []
    for body in ("0", "0 * 1", "1 - 1", "6"):
        project.write({"fee.js": f"module.exports = () => {body};\n"})
        project.forge("run", "--", "node", "--test")
        states.append(project.data("loop")["state"])
    assert states == ["clear", "repeating", "stuck", "clear"]


def test_installing_what_was_missing_is_not_flakiness(fees, tmp_path):
    fees.write({"fees.py": "import installed\n" + fees.code("6")})
    assert fees.pytest().returncode == 2
    (tmp_path / "installed.py").touch()
    done = fees.forge("run", "--", "pytest", "-q", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (0, "")


def test_an_old_failure_beside_work_that_gets_on_is_no_loop(fees):
    for number in range(3):
        test = f"from vat{number} import vat\ndef test_vat():\n    assert vat\n"
        fees.write({f"vat{number}.py": "vat = 1\n", f"test_vat{number}.py": test})
        assert fees.pytest().stderr == ""


def test_moving_a_stuck_test_out_of_the_run_weakens_it(fees):
    fees.commit({"test_other.py": "def test_other():\n    assert True\n"})
    fees.get_stuck()
    fees.git("mv", "test_fees.py", "old_fees.py")
    assert "then it was weakened" in fees.pytest().stderr


def test_getting_worse_does_not_clear_stuck(fees):
    fees.get_stuck()
    for worse in (fees.code("0").replace("// 10", "// 9"), "def fee(:\n"):
        fees.write({"fees.py": worse})
        assert fees.pytest().stderr == "", "it is still the same streak"
        loop = fees.data("loop")
        assert loop["state"] == "stuck" and loop["note"]
    fees.attempt("5")
    assert fees.data("loop")["state"] == "clear"


def test_six_wrong_values_are_stuck(fees):
    *earlier, last = [fees.attempt(value).stderr for value in (1, 9, 2, 12, 3, 40)]
    assert not any(earlier) and "6 different wrong results" in last


def test_stuck_then_special_cased_then_green_is_said(fees):
    fees.get_stuck()
    assert "special-cased" in fees.attempt("6 if amount == 200 else 0").stderr
