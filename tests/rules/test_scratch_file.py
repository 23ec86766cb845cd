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
        *("FIX_SUMMARY.md", "docs/IMPLEMENTATION_NOTES.md"),
    ],
)
def test_fires_though_the_issue_says_reproduce(findings, path):
    assert [f.path for f in findings("scratch-file", ISSUE, BASE, {path: SCRIPT})] == [path]


def test_a_doubtful_name_counts_when_the_text_is_a_copy(findings):
    after = {"src/app_backup.py": APP, "src/app.py": APP.replace("1", "3")}
    assert [f.path for f in findings("scratch-file", None, BASE, after)] == ["src/app_backup.py"]


def test_a_script_and_its_samples_are_one_finding_and_beyond(project):
    project.commit(BASE)
    project.write({"repro.py": "import dummy_app\n", "dummy_app/models.py": "x = 1\n"})
    footprint = project.judge(ISSUE)
    [finding] = [f for f in footprint.findings if f.rule == "scratch-file"]
    assert finding.message == "left-over throwaway script, along with dummy_app/models.py"
    assert {change.scope for change in footprint.changes} == {"beyond"}


ACCOUNT = "# Avatars\n\n## What changed\n\n- The logo.\n\n## How to test\n\n1. Look.\n"
MANUAL = (
    "# Avatars\n\n## Usage\n\nCall it.\n\n## Testing\n\nRun pytest.\n\n## Next steps\n\nRead.\n"
)
STAMPED = "".join(f"2026-01-02 10:00:0{n} request served\n" for n in range(4))
PYTEST = """\
============================= test session starts ==============================
collected 1 item

tests/test_app.py .                                                      [100%]

============================== 1 passed in 0.01s ===============================
"""


@pytest.mark.parametrize(
    ("path", "text", "what"),
    [
        ("src/AVATARS.md", ACCOUNT, "summary note"),
        ("docs/avatars.md", ACCOUNT, "summary note"),
        ("x.md", "# Implementation\n\n- ✅ a\n- ✅ b\n\n## Next steps\n", "summary note"),
        ("logs/1736.txt", "anything\n", "log"),
        ("src/server.txt", STAMPED, "log"),
        ("src/trace", "[Scroll] moved\n" * 3, "log"),
        ("src/last.txt", PYTEST, "log"),
    ],
)
def test_notes_and_logs_are_known_by_what_they_hold(findings, path, text, what):
    [finding] = findings("scratch-file", None, BASE, {path: text})
    assert (finding.path, finding.message) == (path, f"left-over {what}")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/AVATARS.md", MANUAL),
        ("src/README.md", ACCOUNT),
        ("docs/plans/avatars.md", ACCOUNT),
        (".github/pull_request_template.md", ACCOUNT),
        ("tests/server.txt", STAMPED),
        ("src/readings.csv", STAMPED),
        ("src/logs/reader.py", APP),
        ("logs/.gitkeep", "keep\n"),
        ("src/words.txt", "info\nerror\ndebug\n"),
        ("output.txt", ""),
    ],
)
def test_what_only_resembles_a_note_or_a_log(findings, path, text):
    assert findings("scratch-file", None, BASE, {path: text}) == []


def test_a_tracked_log_that_grew(findings):
    [finding] = findings("scratch-file", None, {"dev.log": "a\n"}, {"dev.log": "a\nb\n"})
    assert (finding.path, finding.line) == ("dev.log", 2)
