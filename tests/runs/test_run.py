import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

PYTHON = sys.executable
posix = pytest.mark.skipif(os.name != "posix", reason="signals and process groups")


def profile(project, **values):
    lines = [f"{key} = {json.dumps(value)}" for key, value in values.items()]
    project.commit({".forge.toml": "\n".join(["[profiles.unit]", *lines])})


def script(code):
    return [PYTHON, "-c", code]


def is_alive(pid):
    shutil.which("ps") or pytest.skip("needs ps")
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_streams_arguments_and_the_exit_code_pass_through(project):
    code = "import sys; print(sys.argv[1:]); print('aside', file=sys.stderr); sys.exit(7)"
    done = project.forge("run", "--", *script(code), "--", "--json", "a b")
    assert (done.returncode, done.stdout, done.stderr) == (
        7,
        "['--', '--json', 'a b']\n",
        "aside\n",
    )


def test_output_comes_while_the_command_still_runs(project):
    command = ["forge", "run", "--", *script("print('ready'); input()")]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=project.root, stdin=pipe, stdout=pipe) as process:
        assert process.stdout.readline().strip() == b"ready"
        process.communicate(b"\n")
    assert process.returncode == 0


def test_a_run_has_its_tree_and_each_test(fees):
    run = fees.data("run", "--", "pytest", "-q")
    assert run["tree"] == fees.git("rev-parse", "HEAD^{tree}")
    assert (run["outcome"], run["executed"], run["failing"]) == ("failed", 2, 1)
    assert {t["name"]: t["outcome"] for t in run["results"]} == {
        "test_fee": "failed",
        "test_tip": "passed",
    }


def test_a_run_leaves_the_index_and_the_objects_alone(fees):
    fees.write({"new.py": "x = 1\n"})
    before = (fees.root / ".git/index").read_bytes(), fees.git("count-objects")
    fees.attempt("2")
    assert ((fees.root / ".git/index").read_bytes(), fees.git("count-objects")) == before


def test_what_a_run_writes_is_not_an_edit(fees, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE")
    trees = {fees.data("run", "--", "pytest", "--junitxml=out.xml")["tree"] for _ in range(2)}
    assert trees == {fees.git("rev-parse", "HEAD^{tree}")}


def test_gits_hook_variables_do_not_reach_the_command(project):
    env = {"GIT_INDEX_FILE": ".git/index", "GIT_DIR": str(project.root / ".git")}
    code = "import os; print([n for n in ('GIT_DIR', 'GIT_INDEX_FILE') if n in os.environ])"
    assert project.forge("run", "--", *script(code), env=env).stdout == "[]\n"


def test_a_missing_command_or_profile_is_one_clear_line(project):
    missing = project.forge("run", "--", "no-such-program")
    assert (missing.returncode, missing.stderr.count("\n")) == (127, 1)
    assert "put -- before a command" in project.forge("run", "pytest").stderr
    assert project.forge("run").returncode == 2


def test_teardown_runs_when_the_setup_fails(project):
    touch = "open('{}', 'w')"
    steps = {"command": script(touch.format("main")), "teardown": script(touch.format("down"))}
    profile(project, setup=[script("raise SystemExit(3)")], **steps)
    assert project.data("run", "unit")["outcome"] == "stopped"
    assert [(project.root / name).exists() for name in ("main", "down")] == [False, True]


def test_an_expected_exit_code_is_a_pass(project):
    profile(project, command=script("raise SystemExit(5)"), exit_codes=[0, 5])
    run = project.data("run", "unit")
    assert (run["outcome"], run["exit_code"]) == ("passed", 5)


def test_output_past_the_quota_stops_the_run(project):
    profile(project, command=script("while True: print('3 passed in 0.1s')"), max_output=1000)
    done = project.forge("run", "unit")
    assert (done.returncode, len(done.stdout)) == (124, 1000)
    assert project.data("gate")["verdict"] == "undecided"


FAMILY = """
import subprocess, sys, time
child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)'])
print(child.pid); print('3 passed in 0.1s'); time.sleep(200)
"""


@posix
@pytest.mark.parametrize("ending", ["timeout", signal.SIGINT, signal.SIGTERM])
def test_the_whole_group_ends_teardown_runs_and_it_is_no_pass(project, ending):
    limit = {"timeout": 3} if ending == "timeout" else {}
    profile(project, command=script(FAMILY), teardown=script("open('down', 'w')"), **limit)
    with subprocess.Popen(
        ["forge", "run", "unit"], cwd=project.root, stdout=subprocess.PIPE
    ) as run:
        grandchild = int(run.stdout.readline())
        if ending != "timeout":
            run.send_signal(ending)
        run.communicate()
    assert run.returncode == (124 if ending == "timeout" else 130)
    while is_alive(grandchild):  # it has been killed, and may not have noticed yet
        time.sleep(0.05)
    assert (project.root / "down").exists()
    assert project.forge("gate", "--allow-unverified").returncode == 2


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ('command = "pytest -q"', "command"),
        ('command = ["x"]\ntimeout = 0', "timeout"),
        ("", "command"),
    ],
)
def test_a_bad_profile_names_its_key(project, setting, named):
    project.write({".forge.toml": f"[profiles.unit]\n{setting}\n"})
    assert f".forge.toml: profiles.unit.{named}" in project.forge("run", "unit").stderr
