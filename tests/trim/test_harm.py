"""What a trim must leave alone, whatever the labels say."""

import json

import pytest

from forge_analyzers.task.reading.task import read_task
from forge_analyzers.trim.plan import plan_trim
from forge_analyzers.trim.spared import spared

TASK = "Round the total of the cart"
CART = "def total(items):\n    return {}\n"
MAILER = "def send_mail(message):\n    return deliver(message, {})\n"
FIX = {"cart.py": CART.format("round(sum(items))")}


@pytest.fixture
def shop(project):
    base = {"cart.py": CART.format("sum(items)"), "mailer.py": MAILER.format(1)}
    project.commit(
        base | {".gitignore": "*.key\n!public.key\n", ".claude/settings.local.json": "1"}
    )
    project.write(FIX)
    return project


@pytest.fixture
def taken(shop, trim):
    """The files that a trim changes, when all but `asked` is called beyond."""

    def take(files, task=TASK, asked="cart.py"):
        shop.write(files)
        work = trim.work()
        footprint = work.lean(task)
        changes = [
            hunk._replace(scope="asked" if hunk.path == asked else "beyond", why=hunk.path)
            for hunk in footprint.changes
        ]
        footprint = footprint._replace(changes=changes)
        staying = spared(work.repo, work.change, footprint, read_task(task))
        plan = plan_trim(work.repo, work.change, footprint, staying)
        return {edit.path for edit in plan.edits}

    return take


@pytest.mark.parametrize(
    "command",
    [
        "merge --no-commit --no-ff other",
        "merge --squash other",
        "cherry-pick --no-commit other",
        "cherry-pick clash",
        "revert --no-commit HEAD",
        "rebase clash",
        "rebase --apply clash",
        "rebase --exec false other",
    ],
)
def test_it_refuses_in_the_middle_of_a_git_command(shop, trim, command):
    shop.git("stash", "-q")
    for branch, files in {"other": {"a.py": "a = 1\n"}, "clash": {"cart.py": "x = 1\n"}}.items():
        shop.git("switch", "-qc", branch, "main")
        shop.commit(files)
    shop.git("switch", "-qc", "work", "main")
    shop.commit(FIX)
    assert shop.forge("trim", TASK).returncode == 0
    shop.run("git", *command.split())
    before, done = trim.state(), shop.forge("trim", TASK, "--apply", "--json")
    assert done.returncode == 3 and "under way" in json.loads(done.stdout)["error"]["message"]
    assert trim.state() == before


@pytest.mark.parametrize(
    ("task", "goes"),
    [
        (TASK, True),
        (f"{TASK}, and don't touch mailer.py", True),
        (f"{TASK}. Also bump the number in mailer.py", False),
        (f"{TASK}. send_mail should try harder", False),
        (f"{TASK}. Also deliver each message twice", False),
        ("Deliver each message twice", False),
        ("fix issues 6 and 7", False),
    ],
)
def test_a_requested_edit_stays_though_it_is_called_beyond(taken, task, goes):
    assert taken({"mailer.py": MAILER.format(2)}, task) == ({"mailer.py"} if goes else set())


def test_when_nothing_is_asked_only_scripts_go(taken):
    assert taken({"repro.py": "print(total, cart, round)\n"}, asked=None) == {"repro.py"}


@pytest.mark.parametrize(
    ("text", "goes"),
    [
        ("*.key\n!public.key\n.env\n", False),
        ("*.key\n", False),
        ("*.key\n!public.key\n# a\n", True),
    ],
)
def test_no_file_stops_being_ignored(taken, text, goes):
    assert bool(taken({".gitignore": text})) == goes


def test_a_new_ignore_file_stays_even_if_it_is_staged(shop, taken):
    shop.write({"secrets/.gitignore": "*.pem\n"})
    shop.git("add", "-A")
    assert taken({}) == set()


def test_untracked_files_stay_unless_they_are_scripts(taken):
    mine = {".env": "A=1\n", "NOTES.md": "x\n", "users.csv": "a\n", "idea.py": "x = 1\n"}
    assert taken(mine | {"debug_sum.py": "print(1)\n"}) == {"debug_sum.py"}


def test_untracked_code_goes_with_the_code_that_it_belongs_to(taken):
    files = {
        "mailer.py": "import backoff\n\n\ndef resend():\n    backoff.wait()\n\n\n"
        + MAILER.format(1),
        "backoff.py": "def wait():\n    pass\n",
        "tests/test_resend.py": "from mailer import resend\n\n\ndef test_it():\n    resend()\n",
    }
    assert taken(files | {"idea.py": "def wait():\n    pass\n"}) == files.keys()


def test_a_staged_file_goes_but_local_settings_never_do(shop, taken):
    shop.write({"idea.py": "x = 1\n", ".env": "A=1\n", ".claude/settings.local.json": "2"})
    shop.git("add", "-A")
    assert taken({}) == {"idea.py"}


def test_under_an_open_task_new_code_goes_and_notes_stay(project):
    project.commit({"cart.py": CART.format("sum(items)")})
    project.write({"notes.txt": "one\n"})
    project.forge("task", f"{TASK}. Only change cart.py")
    project.write(FIX | {"idea.py": "x = 1\n", "notes.txt": "two\n", "users.csv": "a\n"})
    assert project.data("trim", "--apply")["files"] == ["idea.py"]
