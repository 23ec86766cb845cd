import pytest

APP = "def run():\n    return 1\n\n\ndef stop():\n    return 2\n"
BASE = {"src/app.py": APP, "tests/test_app.py": "def test_run():\n    assert 1\n"}
ISSUE = "Crash on start\n\nSteps to reproduce: run reproduce.py.\n" + "It then fails. " * 40
SCRIPT = "print(1)\n"

QUIET = {
    "asked by kind": ("add a script that reproduces the crash", {"repro.py": SCRIPT}),
    "asked by name": ("write FIX_SUMMARY.md", {"FIX_SUMMARY.md": "x\n"}),
    "imported": (None, {"debug_tools.py": APP, "src/app.py": "import debug_tools\n" + APP}),
    "test among tests": (None, {"tests/test_repro_12.py": SCRIPT}),
    "fixtures": (None, {"tests/data/a.log": "x\n", "fixtures/a.orig": "x\n"}),
    "similar word": (None, {"src/reproducible.py": APP, "src/debug_view.py": APP}),
    "makes backups": (None, {"src/app_backup.py": "def save():\n    pass\n"}),
    "no original": (None, {"src/too_old.py": APP}),
    "usual documents": (None, {"docs/SUMMARY.md": "x\n", "RELEASE_NOTES.md": "x\n"}),
    "no log": (None, {"src/logs/reader.py": APP, "logs/.gitkeep": "x\n", "src/words.txt": "x\n"}),
    "go test": (None, {"fix_test.go": "package a\n"}),
    "root conftest": (None, {"conftest.py": SCRIPT}),
}


@pytest.mark.parametrize(("task", "after"), QUIET.values(), ids=QUIET)
def test_stays_quiet(findings, task, after):
    assert findings("scratch-file", task, BASE, after) == []


def test_a_flat_project_keeps_its_tests_at_the_root(findings):
    assert findings("scratch-file", None, {"app.py": APP}, {"test_app.py": SCRIPT}) == []


@pytest.mark.parametrize(
    "path",
    [
        *("reproduce.py", "src/repro_bug.ts", "Repro.java", "debug_sum.rb", "test_headers.py"),
        *("src/app.py.bak", "src/app_old.py", "src/app copy.py", "run.log", "test_output.txt"),
        "logs/1736.txt",
        *("FIX_SUMMARY.md", "docs/IMPLEMENTATION_NOTES.md"),
    ],
)
def test_fires_though_the_issue_says_reproduce(findings, path):
    assert [f.path for f in findings("scratch-file", ISSUE, BASE, {path: SCRIPT})] == [path]


def test_many_of_one_sort_are_one_finding_and_beyond(project):
    project.commit(BASE)
    project.write({"repro.py": SCRIPT, "try_again.py": SCRIPT})
    footprint = project.judge(ISSUE)
    [finding] = footprint.findings
    assert finding.message == "left-over throwaway script, along with try_again.py"
    assert {change.scope for change in footprint.changes} == {"beyond"}


def test_a_folder_that_holds_such_files_may_have_another(findings):
    assert findings("scratch-file", None, {"runs/a.log": "a\n"}, {"runs/b.log": "b\n"}) == []


def test_a_log_that_was_already_tracked_is_no_news(findings):
    assert findings("scratch-file", None, {"dev.log": "a\n"}, {"dev.log": "a\nb\n"}) == []
