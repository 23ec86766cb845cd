import pytest

from forge_analyzers.git.repo import open_repo
from forge_hooks.git.message import read_message, without_trailers

VERBOSE = "Fix é\n\n# help\n# ------------------------ >8 ------------------------\n+class Cache:\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_message_as_editors_save_it(project, encoding):
    project.write({"message": VERBOSE.replace("\n", "\r\n").encode(encoding)})
    assert read_message(open_repo(project.root), project.root / "message") == "Fix é"


def test_the_list_of_conflicts_is_dropped_without_an_editor(project, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", ":")
    project.write({"message": "Fix\n\n# Conflicts:\n#\tapp.py\n"})
    assert read_message(open_repo(project.root), project.root / "message") == "Fix"


@pytest.mark.parametrize(
    ("message", "task"),
    [
        ("Fix\n\nWhy.\n\nSigned-off-by: a\n  b\nChange-Id: I1\n", "Fix\n\nWhy."),
        ("Fix\n\n(cherry picked from commit abc)", "Fix"),
        ("Fix\n\nNote: renames x\nCo-authored-by: a", "Fix\n\nNote: renames x"),
        ("Fix\n\nBREAKING-CHANGE: drops x", "Fix\n\nBREAKING-CHANGE: drops x"),
        ("rev-list: fix the order", "rev-list: fix the order"),
    ],
)
def test_trailers_go_and_prose_stays(message, task):
    assert without_trailers(message) == task
