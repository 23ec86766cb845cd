import json

import pytest

TASK = "Fix fee, which charges too little"


def changed(project):
    return {path["path"]: path["added"] for path in project.data("stats")["paths"]}


def loosen(fees):
    fees.write({"test_fees.py": fees.TESTS.replace("== 6", "is not None")})


@pytest.fixture
def pair(fees, project_at, tmp_path):
    """Two clones of one remote."""
    fees.commit({"notes.py": "".join(f"line_{n} = {n}\n" for n in range(30))})
    fees.git("clone", "-q", "--bare", ".", tmp_path / "remote")
    for name in ("mine", "theirs"):
        fees.git("clone", "-q", tmp_path / "remote", tmp_path / name)
    return type(fees)(tmp_path / "mine"), project_at(tmp_path / "theirs")


def test_what_was_dirty_before_is_not_blamed_on_the_task(fees):
    fees.write({"mailer.py": "breakpoint()\n", "repro_old.py": "print(1)\n", "debug.log": "x\n"})
    assert fees.data("task", TASK, "--estimate", "9")["estimate"] == 9
    assert fees.data("lean")["verdict"] == "empty"
    fees.mend()
    report = fees.data("lean")
    assert (report["verdict"], report["task"]) == ("lean", {"subject": TASK, "source": "open task"})
    assert changed(fees) == {"fees.py": 1}
    assert TASK in fees.forge("lean").stdout
    assert fees.data("lean", env={"FORGE_TASK": "Other"})["task"]["source"] == "FORGE_TASK"


def test_the_hooks_hold_a_commit_against_the_task_and_say_so(fees):
    fees.write({"repro_old.py": "print(1)\n"})
    fees.forge("install"), fees.forge("task", "Fix fee. Only touch fees.py.")
    fees.mend()
    fees.write({"mailer.py": "def send(message):\n    return None\n"})
    fees.git("add", "-A")
    said = fees.run("git", "commit", "-m", "Fix fee and simplify send in mailer.py").stderr
    assert (said.count("outside-stated-scope"), "against the open task" in said) == (1, True)
    assert "scratch-file" not in said


@pytest.mark.parametrize("opened_by", ["person", "prompt"])
def test_earlier_work_that_a_commit_sweeps_in_is_named_once(fees, opened_by):
    fees.write({"notes.txt": "later\n", "mailer.py": "def send(message):\n    return None\n"})
    fees.forge("install")
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": TASK}
    if opened_by == "prompt":
        fees.forge("hook", "claude", stdin=json.dumps(prompt))
    else:
        fees.forge("task", TASK)
    fees.mend(), fees.git("add", "-A")
    said = fees.run("git", "commit", "-m", TASK).stderr
    assert said.count("2 files changed before the task") == 1 and "mailer.py and notes.txt" in said


def test_earlier_work_that_is_committed_by_itself_or_that_the_task_went_on_with_is_not(fees):
    fees.write({"notes.txt": "later\n"}), fees.edit("2")
    fees.forge("install"), fees.forge("task", TASK), fees.mend()
    for path, message in (("notes.txt", "Note what is left"), ("fees.py", TASK)):
        fees.git("add", path)
        assert "before the task" not in fees.run("git", "commit", "-m", message).stderr


def test_the_whole_task_is_shown(fees):
    fees.forge("task", f"{TASK}\n\nKeep \x1b[2J the tip as it is.")
    assert "  Keep \\x1b[2J the tip as it is." in fees.forge("task").stdout


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_upstream_work_is_never_charged_to_the_task(pair, how):
    mine, theirs = pair
    notes = (mine.root / "notes.py").read_text()
    mine.write({"notes.py": notes.replace("= 1\n", "= -1\n")})
    mine.forge("task", TASK)
    mine.mend(), mine.commit(message="Fix fee")
    theirs.commit(
        {"upstream.py": "x = 1\n", "notes.py": notes.replace("= 28", "= -28"), "mailer.py": None}
    )
    theirs.git("push", "-q")
    mine.git("pull", "-q", "--no-edit", how)
    mine.write({"more.py": "y = 1\n"})
    assert changed(mine) == {"fees.py": 1, "more.py": 1}


def test_undoing_a_commit_is_not_upstream_work(fees):
    fees.commit({"mailer.py": "x = 1\n"})
    fees.forge("task", TASK)
    fees.mend()
    fees.git("reset", "-q", "--soft", "HEAD~1")
    assert changed(fees) == {"fees.py": 1}


def test_a_task_lapses_on_another_branch_and_holds_again_on_its_own(fees):
    fees.forge("task", TASK)
    fees.git("switch", "-qc", "other")
    report = fees.data("lean")
    assert report["task"] is None and "opened on the branch main" in report["notes"][0]
    fees.git("switch", "-q", "main")
    assert fees.data("task")["task"] == TASK


def test_a_task_lapses_once_it_is_merged_and_can_still_be_closed(pair):
    mine, _ = pair
    mine.forge("task", TASK)
    mine.mend(), mine.commit(message="Fix fee")
    assert mine.data("task")["task"] == TASK
    mine.git("push", "-q")
    assert "merged" in mine.data("task")["note"]
    assert mine.data("task", "--close")["actual"] == 2


def test_a_task_lapses_with_age_and_its_outcome_is_then_unmeasured(fees):
    fees.forge("task", TASK, "--estimate", "5")
    journal = fees.root / ".git/forge/journal.jsonl"
    journal.write_text(json.dumps(json.loads(journal.read_text()) | {"at": 1}))
    assert "hours old" in fees.data("task")["note"]
    assert fees.data("task", "--close")["outcome"] == "unmeasured"
    estimates = fees.data("calibrate")["estimates"]
    assert (estimates["median_ratio"], estimates["skipped"]) == (None, {"unmeasured": 1})
    assert "no data" in fees.forge("calibrate").stdout


@pytest.mark.parametrize(
    ("work", "outcome"),
    [
        (lambda fees: fees.pytest("-k", "tip"), "no-op"),
        (lambda fees: fees.mend(), "unverified"),
        (lambda fees: (fees.attempt("6"), fees.mend()), "unverified"),
        (lambda fees: (fees.attempt("5"), fees.pytest("-k", "tip")), "failing"),
        (lambda fees: (fees.pytest(), fees.attempt("5", "-k", "tip")), "unverified"),
        (lambda fees: (fees.pytest(), loosen(fees), fees.attempt("5")), "unverified"),
        (lambda fees: fees.get_stuck(), "stuck"),
        (lambda fees: fees.attempt("6"), "done"),
    ],
)
def test_the_outcome_comes_from_the_diff_and_the_runs(fees, work, outcome):
    fees.forge("task", TASK)
    work(fees)
    assert fees.data("task", "--close")["outcome"] == outcome
    assert fees.forge("task", "--close").returncode == 2


def test_estimates_are_held_against_actual_sizes(fees):
    for estimate, body in ((4, "6"), (1, "7"), (1, "7"), (999_999, "8")):
        (
            fees.forge("task", TASK, "--estimate", estimate),
            fees.edit(body),
            fees.forge("task", "--close"),
        )
    found = fees.data("calibrate")["estimates"]
    assert (found["median_ratio"], found["within"]) == (1.25, 0.5)
    assert found["skipped"] == {"zero": 1, "out of range": 1}


def test_each_oversize_retry_tightens_the_pieces_until_the_owner_is_named(fees):
    def budget(functions):
        bodies = (f"def step_{n}(x):\n" + f"    x = x + {n}\n" * 9 for n in range(functions))
        fees.write({"steps.py": "".join(bodies)})
        return fees.data("lean")["budget"]

    fees.forge("task", "Add the steps", "--estimate", "100", "--owner", "payments")
    found = [budget(functions) for functions in (12, 12, 13, 14, 15)]
    assert [each["piece_limit"] for each in found] == [100, 100, 70, 49, 40]
    assert [each["state"] for each in found][-2:] == ["oversize", "oversize-stuck"]
    sizes = [piece["lines"] for piece in found[-1]["pieces"]]
    assert (sum(sizes), max(sizes)) == (150, 40)
    assert "hand it to payments" in fees.forge("lean").stdout
    assert (budget(3)["state"], budget(16)["retries"]) == ("within", 0)


def test_a_configured_budget_needs_no_task(fees):
    fees.commit({".forge.toml": "budget = 1\n"})
    fees.mend()
    assert fees.data("lean")["budget"]["state"] == "oversize"


@pytest.mark.parametrize("init", [(), ("--object-format=sha256",)])
def test_a_task_can_be_opened_before_the_first_commit(make_project, init):
    project = make_project("a: b é", *init)
    project.write({"old.py": "x = 1\n"})
    project.forge("task", "Add new.py")
    project.commit({"new.py": "y = 2\n"})
    assert changed(project) == {"new.py": 1}


def test_a_report_that_is_saved_in_the_tree_is_not_work(fees):
    fees.forge("task", TASK), fees.attempt("6")
    fees.write({"report.html": fees.forge("review", "--format", "html").stdout})
    assert changed(fees) == {"fees.py": 1}
    assert fees.data("task", "--close")["outcome"] == "done"


def test_a_commit_on_another_branch_is_not_the_tasks(fees):
    fees.git("switch", "-qc", "fix")
    fees.forge("task", TASK), fees.mend(), fees.commit()
    (
        fees.git("switch", "-q", "main"),
        fees.commit({"hot.py": "x = 1\n"}),
        fees.git("switch", "-q", "fix"),
    )
    assert changed(fees) == {"fees.py": 1}
    fees.git("rebase", "-q", "main")
    assert changed(fees) == {"fees.py": 1}
