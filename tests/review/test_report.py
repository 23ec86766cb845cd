import json
import sys

import pytest


def outcomes(data):
    return {test["name"]: test["outcome"] for test in data["tests"]["predicted"]}


def test_with_no_run_nothing_is_shown_to_pass(shop):
    data = shop.data("review")
    assert data["footprint"] == shop.data("lean")
    assert (data["evidence"]["state"], data["passed"], data["results"]) == ("unverified", 0, [])
    assert outcomes(data)["test_total"] == "not run"
    shop.save("review.json", "--json")
    assert shop.forge("gate", "--candidate", "review.json").returncode == 2


def test_predictions_are_held_against_the_runs_of_these_files_only(shop):
    earlier = shop.test()
    shop.edit("round(sum(prices), 3)")
    latest = shop.test("test_prices.py::test_total")
    data = shop.data("review")
    assert [run["id"] for run in data["runs"]] == [earlier, latest]
    assert data["evidence"]["runs"] == [latest]
    assert outcomes(data)["test_total"] == "passed"
    assert outcomes(data)["test_total_of_nothing"] == "not run"
    assert data["results"] == [
        {"path": "test_prices.py", "name": "test_total", "outcome": "passed"}
    ]
    assert f"* {latest}  passed" in shop.forge("review").stdout
    assert shop.forge("gate", "--candidate", latest).returncode == 0


def test_a_pass_of_other_tests_does_not_hide_a_failure_from_the_gate(shop):
    shop.edit("sum(prices) + 1")
    scores = {t["name"]: t["score"] for t in shop.data("review")["tests"]["predicted"]}
    shop.test("-k", "total")
    shop.save("review.md", "--format", "markdown")
    shop.test("-k", "label")
    data = json.loads(shop.save("review.json", "--json").read_text())["data"]
    assert (data["evidence"]["state"], data["passed"], data["failed"]) == ("failing", 1, 2)
    assert {t["name"]: t["score"] for t in data["tests"]["predicted"]} == scores
    assert shop.forge("gate", "--candidate", "review.json").returncode == 1


def test_a_check_that_failed_without_naming_a_test_fails_the_gate(shop):
    shop.test()
    shop.test("--no-such-option")
    shop.save("review.json", "--json")
    assert shop.forge("gate", "--candidate", "review.json").returncode == 1


def test_a_run_that_names_no_passes_covers_what_it_selects(shop):
    case = """
        import unittest
        from prices import total

        class Rounding(unittest.TestCase):
            def test_cents(self):
                self.assertEqual(total([0.1, 0.2]), 0.3)
    """
    shop.write({"test_rounding.py": case})
    shop.forge("run", "--", sys.executable, "-m", "unittest", "test_rounding")
    data = json.loads(shop.save("review.json", "--json").read_text())["data"]
    assert outcomes(data)["Rounding::test_cents"] == "covered"
    assert outcomes(data)["test_total"] == "not run"
    assert shop.forge("gate", "--candidate", "review.json").returncode == 2


def test_a_loop_that_has_ended_and_the_budget_are_in_every_form(shop):
    shop.git("checkout", "prices.py")
    shop.forge("task", "Round the result of total", "--estimate", "1")
    for wrong in ("sum(prices) + 1", "1 + sum(prices)", "sum(prices, 1)"):
        shop.edit(wrong)
        shop.test()
    assert shop.data("review")["loop"]["state"] == "stuck"
    shop.edit("round(sum(prices), 2)")
    shop.test()
    for form in ("text", "markdown", "html"):
        text = shop.forge("review", "--format", form).stdout
        assert "find the root cause" in text
        assert "over a budget of 1" in text


@pytest.mark.parametrize("name", ["review.html", "docs/my réview.txt"])
def test_the_file_that_the_report_goes_to_is_not_judged(shop, name):
    (shop.root / "docs").mkdir()
    shop.test()
    page = shop.save(name, "--format", "html").read_text()
    assert "1 file, +1 -1; nothing found beyond the task" in page
    assert "3 passed on these files" in page
    assert shop.forge("review", "--verify", name).returncode == 0


def test_other_reports_are_left_out_by_name_and_an_emptied_file_is_not_one(shop):
    shop.write({"notes.md": "## forge review\n", "README.md": ""})
    footprint = shop.data("review")["footprint"]
    assert [file["path"] for file in footprint["stats"]["paths"]] == ["README.md", "prices.py"]
    assert footprint["notes"] == ["left out as forge's own reports: notes.md"]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_what_cannot_be_measured_is_said(project, form):
    assert "no changes" in project.forge("review", "--format", form).stdout
    project.commit({"a.py": "A = 1\n"})
    project.git("checkout", "-q", "--orphan", "apart")
    project.commit({"a.py": "A = 2\n"})
    done = project.forge("review", "--format", form)
    assert done.returncode == 0
    assert "shares no history" in done.stdout


@pytest.mark.parametrize(
    "options",
    [
        ("--json", "--format", "html"),
        ("a task", "--verify", "README.md"),
        ("--verify", "-", "--key-file", "-"),
        ("--verify", "missing.html"),
        ("--key-file", "missing"),
        ("--base", "nowhere"),
    ],
)
def test_bad_input(shop, options):
    done = shop.forge("review", *options)
    assert done.returncode == 2
    assert "internal" not in done.stdout + done.stderr
