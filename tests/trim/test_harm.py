"""What a trim must leave alone, whatever the labels say."""

import json

import pytest

from forge_analyzers.actions.trim.plan import choose, plan_trim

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
    """The files that `--all` changes, when all but cart.py is called beyond."""

    def take(files):
        shop.write(files)
        work = trim.work()
        footprint = work.lean(TASK)
        changes = [
            hunk._replace(scope="asked" if hunk.path == "cart.py" else "beyond", why=hunk.path)
            for hunk in footprint.changes
        ]
        footprint = footprint._replace(changes=changes)
        choice = choose(work.repo, work.change, footprint, [], everything=True, others={})
        plan = plan_trim(work.repo, work.change, footprint, choice)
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


def test_untracked_notes_and_data_stay(taken):
    mine = {".env": "A=1\n", "ideas.md": "x\n", "users.csv": "a\n"}
    assert taken(mine | {"debug_sum.py": "print(1)\n"}) == {"debug_sum.py"}


def test_an_untracked_file_that_may_be_older_than_the_task_is_only_a_guess(shop):
    shop.write({"idea.py": "x = 1\n", "users.csv": "a\n"})
    task = f"{TASK}. Only change cart.py"
    data = shop.data("trim", task, "--apply")
    assert (data["files"], [h["path"] for h in data["guessed"]]) == ([], ["idea.py", "users.csv"])
    assert shop.data("trim", task, "--all")["files"] == ["idea.py"]
    assert shop.data("trim", task, "--take", "users.csv")["files"] == ["users.csv"]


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
