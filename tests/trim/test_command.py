"""`forge trim` as a user runs it."""

import json
import os
import subprocess

import pytest

TASK = "Fix the rounding in total. Only change cart.py"
CART = "def total(items):\n    return {}\n"
MAILER = b"def send():\r\n    return '%s'\r\n"


@pytest.fixture
def tangled(project):
    project.commit({"cart.py": CART.format("sum(items)"), "sub/mailer.py": MAILER % b"hi"})
    project.write({"cart.py": CART.format("round(sum(items), 2)")})
    project.write({"sub/mailer.py": MAILER % b"\xe9\x1b[2J"})
    return project


def test_the_beyond_part_becomes_its_own_commit(tangled, trim):
    before, files = trim.state(), trim.files()
    patch = subprocess.check_output(["forge", "trim", TASK], cwd=tangled.root / "sub")
    assert trim.state() == before and b"cart.py" not in patch

    done = tangled.forge("trim", TASK, "--apply", cwd="sub")
    assert trim.files() == files | {"sub/mailer.py": MAILER % b"hi"}
    saved = tangled.root / ".git/forge/trims/1.patch"
    assert saved.read_bytes() == patch and "git apply" in done.stdout and saved.name in done.stdout
    again = tangled.data("trim", TASK, "--apply")
    assert (again["saved"], again["reason"]) == (None, "no hunk is beyond the task")

    tangled.commit(message="Fix the rounding")
    tangled.git("apply", saved)
    assert trim.files() == files


def test_json_carries_the_patch_and_undo_restores(tangled, trim):
    before, data = trim.state(), tangled.data("trim", TASK, "--apply")
    with open(data["saved"], "rb") as saved:
        assert data["patch"].encode(errors="surrogateescape") == saved.read()
    assert [hunk["symbol"] for hunk in data["taken"]] == ["send"]
    assert tangled.data("trim", "--undo") == {"files": ["sub/mailer.py"], "earlier": 0}
    assert trim.state() == before


def test_the_file_that_the_patch_goes_to_is_no_part_of_it(tangled):
    with open(tangled.root / "extra.patch", "wb") as output:
        subprocess.run(["forge", "trim", TASK], cwd=tangled.root, stdout=output, check=True)
    patch = (tangled.root / "extra.patch").read_bytes()
    assert b"mailer.py" in patch and b"extra.patch" not in patch


def test_work_from_before_the_open_task_stays(project, trim):
    project.commit({"cart.py": CART.format("sum(items)"), "mailer.py": MAILER % b"hi"})
    project.write({"mailer.py": MAILER % b"earlier"})
    project.forge("task", TASK)
    project.write({"cart.py": CART.format("round(sum(items))"), "mailer.py": MAILER % b"later"})
    project.forge("trim", "--apply")
    assert trim.files()["mailer.py"] == MAILER % b"earlier"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_on_a_terminal_control_characters_stay_text(tangled):
    ours, theirs = os.openpty()
    subprocess.run(["forge", "trim", TASK], cwd=tangled.root, stdout=theirs, check=True)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert rb"\xe9\x1b[2J'\r" in shown and b"\x1b[2J" not in shown


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], "no-task"),
        (["--apply"], "no-task"),
        (["--undo"], "nothing-to-undo"),
        ([TASK, "--apply", "--undo"], "usage"),
        (["--undo", "--all"], "usage"),
        ([TASK, "--apply", "--take", "absent.py"], "bad-input"),
        ([TASK, "--apply", "--take", ""], "bad-input"),
        ([TASK, "--staged"], "usage"),
    ],
)
def test_refusals(tangled, trim, arguments, code):
    before, done = trim.state(), tangled.forge("trim", "--json", *arguments)
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (2, code)
    assert trim.state() == before


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_a_guess_goes_only_with_the_command_that_is_shown(project, trim):
    odd, task = "sub/-it's $(é).py", "Fix the rounding in `total`\nIt's off by $1"
    project.commit({"cart.py": CART.format("sum(items)"), odd: "x = 1\n"})
    project.write({"cart.py": CART.format("round(sum(items), 2)")})
    wanted = trim.files()
    extra = "x = 1\n\n\nclass ExportRegistry:\n    pass\n\n\nclass ExportFactory:\n    pass\n"
    project.write({odd: extra, "debug_sum.py": "print(1)\n"})
    said = project.forge("trim", task, "--apply", cwd="sub").stdout
    assert trim.files() == wanted | {odd: extra.encode()}
    command = said.partition("To take the guesses too:\n")[2]
    subprocess.run(command, shell=True, cwd=project.root / "sub", check=True)
    assert trim.files() == wanted


def test_an_addition_that_the_task_rules_out_goes_by_default(project, trim):
    start = "import logging\n\n\ndef total(items):\n"
    project.commit({"cart.py": f"{start}    return sum(items)\n"})
    fixed = "    return round(sum(items), 2)\n"
    project.write({"cart.py": f"{start}    logging.info('adding up')\n{fixed}"})
    project.forge("trim", "Fix the rounding in total. Don't add any logging.", "--apply")
    assert trim.files() == {"cart.py": (start + fixed).encode()}
