import json
import shutil
import sqlite3
import subprocess
import sys

import pytest

import forge_analyzers
from forge_analyzers.git.location import require_location
from forge_analyzers.git.repo import open_repo
from forge_analyzers.predict.graph import search
from forge_analyzers.predict.index.refresh import refresh_index
from forge_analyzers.predict.quick import quick_tests
from forge_analyzers.predict.targets import places_in_task

FEE = "def fee():\n    return 1\n\nclass Till:\n    def due_now(self):\n        return fee()\n"
FILES = {
    "é shop/fee.py": FEE,
    "é shop/test_bill.py": "from fee import Till\ndef test_due():\n    Till().due_now()\n",
    "é shop/test_other.py": "def test_other():\n    pass\n",
}
EDIT = {"é shop/fee.py": FEE.replace("1", "2")}


@pytest.fixture(autouse=True)
def repo(project):
    project.commit(FILES)
    return open_repo(str(project.root))


@pytest.fixture
def index_file(project):
    return project.root / ".git/forge/cache/index.sqlite"


def names(data):
    return [test["name"] for test in data["tests"]]


def test_only_blobs_that_differ_are_read(project, repo):
    totals = []

    def progress(files, total):
        totals.append(total)
        return files

    refresh_index(repo, progress)
    project.commit(EDIT)
    refresh_index(repo, progress)
    project.git("checkout", "-q", "HEAD~")
    refresh_index(repo, progress)
    assert totals == [3, 1]


def test_other_inventories_in_the_index_change_nothing(project, impact, repo, index_file):
    project.write({"test_gone.py": "from fee import fee\ndef test_fee():\n    fee()\n"})
    refresh_index(repo)
    project.write({"test_gone.py": None, **EDIT})
    warm = impact()
    index_file.unlink()
    assert impact() == warm and [test.name for test in warm.tests] == ["test_due"]


@pytest.mark.parametrize(
    "damage",
    [
        b"not a database" * 99,
        "UPDATE facts SET units = x'00'",
        "UPDATE postings SET units = x'00'",
        "UPDATE state SET version = 'older'",
        "DROP TABLE postings",
        "UPDATE listing SET entries = x'00'",
    ],
    ids=["overwritten", "facts", "postings", "outdated", "table", "listing"],
)
def test_a_damaged_index_is_rebuilt(project, impact, index_file, damage):
    project.write(EDIT)
    sound = impact()
    if isinstance(damage, bytes):
        index_file.write_bytes(damage)
    else:
        db = sqlite3.connect(index_file)
        db.executescript(damage)
        db.close()
    assert impact() == sound


def test_works_in_memory_when_nothing_can_be_written(project, impact):
    project.write({".git/forge": "a file where the folder should be", **EDIT})
    assert [test.name for test in impact().tests] == ["test_due"]


def test_a_read_only_index_is_still_used(project, impact, repo, index_file, monkeypatch):
    refresh_index(repo)
    kept, connect = index_file.read_bytes(), sqlite3.connect

    def read_only(location, **options):  # permissions would not stop root
        location = location if location == ":memory:" else f"file:{location}?mode=ro"
        return connect(location, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    project.write(EDIT)
    totals = []
    refresh_index(repo, lambda files, total: totals.append(total) or files)
    assert (impact().tests[0].name, totals, index_file.read_bytes()) == ("test_due", [1], kept)


def test_several_processes_at_once(project):
    project.write(EDIT)
    command = ["forge", "tests", "--json"]
    running = [
        subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE) for _ in range(4)
    ]
    answers = [json.loads(process.communicate()[0])["data"] for process in running]
    assert answers == [project.data("tests")] * 4 and names(answers[0]) == ["test_due"]


def test_a_search_that_runs_out_of_work_widens(project, impact, monkeypatch):
    project.commit({"é shop/test_idle.py": "import fee\ndef test_idle():\n    pass\n"})
    project.write(EDIT)
    assert [test.name for test in impact().tests] == ["test_due"]
    monkeypatch.setattr(search, "SELECTION_WORK", 0)
    assert [test.name for test in impact().tests] == ["test_due", "test_idle", "test_other"]


def test_staged_range_and_patch_ignore_the_working_tree(project):
    project.write(EDIT)
    patch = project.git("diff") + "\n"
    project.git("add", "-A")
    project.write({"é shop/test_bill.py": None})
    assert names(project.data("tests", "--staged")) == ["test_due"]
    project.git("commit", "-qm", "edit")
    tip = project.git("rev-parse", "HEAD")
    project.git("checkout", "-qf", "HEAD~")
    assert names(project.data("tests", "--range", f"HEAD..{tip}")) == ["test_due"]
    assert names(project.data("tests", "--patch", "-", stdin=patch)) == ["test_due"]


@pytest.mark.parametrize("target", ["fee.py", "fee.py:2", "fee", "Till.due_now", "fee.Till"])
def test_targets_before_an_edit(project, target):
    assert names(project.data("tests", target, cwd="é shop")) == ["test_due"]


@pytest.mark.parametrize("target", ["nothing", "é shop/fee.py:99", "../elsewhere.py"])
def test_an_unknown_target_is_refused(project, target):
    done = project.forge("tests", target, "--json")
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (2, "bad-target")


def test_the_terminal_view(project):
    project.write({"é shop/fee.py": FEE.replace("1", "2") + "\ndef spare():\n    pass\n"})
    first, _, file, test, why, *rest = project.forge("tests").stdout.splitlines()
    assert first == "1 test may break, in 1 of 2 test files  from é shop/fee.py"
    assert (file, test.split()[1]) == ("é shop/test_bill.py", "test_due")
    assert (
        why.strip() == "↳ calls Till.due_now, which calls fee, which you changed (é shop/fee.py:2)"
    )
    assert rest == ["", "No test reaches", "  é shop/fee.py:8  spare"]


def test_places_in_a_task(repo):
    found = places_in_task(repo, "The fee is wrong: due_now in test_bill.py should call `fee`.")
    assert found == [
        ("é shop/fee.py", 5, "Till.due_now"),
        ("é shop/test_bill.py", None, None),
        ("é shop/fee.py", 1, "fee"),
    ]


def test_the_quick_predictor_never_builds_or_waits(repo, index_file):
    def look():
        return quick_tests(require_location(repo.root), "é shop/fee.py", 2, "fee")

    assert look() == [] and not index_file.exists()
    refresh_index(repo)
    (test,) = look()
    assert (test.name, test.why) == ("test_due", "uses Till.due_now, which uses fee")
    writer = sqlite3.connect(index_file)
    writer.execute("BEGIN EXCLUSIVE")
    assert look() == []
    writer.close()


def test_the_quick_predictor_imports_nothing_heavy(project):
    code = "import sys, forge_analyzers.predict.quick; print(*sys.modules)"
    loaded = project.run(sys.executable, "-c", code).stdout.split()
    assert "sqlite3" in loaded and {"subprocess", "tree_sitter", "hashlib"}.isdisjoint(loaded)


def test_processes_agree_on_the_version_though_one_writes_bytecode(project):
    source, uncompiled = forge_analyzers.__path__[0], shutil.ignore_patterns("__pycache__")
    shutil.copytree(source, project.root / "forge_analyzers", ignore=uncompiled)
    code = "from forge_analyzers.code.syntax.source import PARSER_VERSION; print(PARSER_VERSION)"
    before, after = (project.run(sys.executable, flag, "-c", code).stdout for flag in ("-B", "-E"))
    assert (project.root / "forge_analyzers/code/syntax/__pycache__").exists()
    assert before == after != ""


def many_tests(number):
    test = "from fee import fee\ndef test_{0}():\n    fee()\n"
    return {f"é shop/test_{n}.py": test.format(n) for n in range(number)}


@pytest.mark.parametrize(("program", "own_shares"), [(None, [102]), ("exit(1)", [102, 101])])
def test_processes_share_many_files_and_one_that_fails_loses_none(
    project, repo, impact, monkeypatch, program, own_shares
):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    if program:
        monkeypatch.setattr("forge_analyzers.predict.index.refresh._WORKER", program)
    project.commit(many_tests(200))
    totals = []
    refresh_index(repo, lambda files, total: totals.append(total) or files)
    project.write(EDIT)
    assert totals == own_shares
    assert {test.name for test in impact().tests} == {
        "test_due",
        *map("test_{}".format, range(200)),
    }
