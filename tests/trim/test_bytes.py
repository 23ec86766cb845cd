"""What a trim leaves in files, however they were saved."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge_analyzers.actions.trim.saved import apply, undo

posix = pytest.mark.skipif(os.name == "nt", reason="needs modes and symlinks")


def module(first, second):
    return f"def first():\n    return {first}  # é\n\n\ndef second():\n    return {second}  # ü\n"


SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed ends": lambda text: text.replace("ü\n", "ü\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "no final newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize(("beyond", "left"), [("first", (1, 4)), ("second", (3, 2))])
def test_only_the_taken_lines_change(project, trim, form, beyond, left):
    save = SAVED_AS[form]
    project.commit({"é f.py": save(module(1, 2))})
    project.write({"é f.py": save(module(3, 4))})
    assert trim(beyond)[1] == {"é f.py": save(module(*left))}


@pytest.mark.parametrize("autocrlf", ["true", "input"])
@pytest.mark.parametrize("form", ["plain", "crlf"])
@pytest.mark.parametrize(("beyond", "left"), [("second", (3, 2)), ("a.py", (1, 2))])
def test_under_autocrlf_a_file_keeps_its_line_ends(project, trim, autocrlf, form, beyond, left):
    save = SAVED_AS[form]
    project.git("config", "core.autocrlf", autocrlf)
    project.commit({"a.py": save(module(1, 2))})
    project.write({"a.py": save(module(3, 4))})
    assert trim(beyond)[1] == {"a.py": save(module(*left))}
    assert trim.reapplied["a.py"].replace(b"\r", b"") == module(3, 4).encode()


def test_a_working_tree_encoding(project, trim):
    project.write({".gitattributes": "*.py working-tree-encoding=UTF-16LE-BOM\n"})
    project.commit({"a.py": f"\ufeff{module(1, 2)}".encode("utf-16-le")})
    project.write({"a.py": f"\ufeff{module(3, 4)}".encode("utf-16-le")})
    assert trim("second")[1]["a.py"] == f"\ufeff{module(3, 2)}".encode("utf-16-le")


def test_a_last_line_without_an_end_is_not_joined_to_the_next(project, trim):
    project.commit({"a.py": "x = 1"})
    project.write({"a.py": "x = 2\ny = 3"})
    assert trim("x")[1] == {"a.py": b"x = 1\ny = 3"}


def test_a_file_whose_encoding_changed_is_not_divided(project, trim):
    project.commit({"a.py": module(1, 2).encode("utf-16")})
    project.write({"a.py": module(3, 4)})
    plan, _ = trim("second")
    assert not plan.edits and "cannot be divided" in plan.kept[0].why


def test_added_deleted_renamed_empty_and_binary_files(project, trim):
    base = {"old/gone.py": b"x = 1\n", "from.py": module(1, 2).encode(), "a.png": b"\0\1"}
    project.commit(base)
    added = {"new/deep/more.py": "y = 2\n", "empty": "", "b.png": b"\0\3", "to.py": module(1, 5)}
    project.write({**added, "old/gone.py": None, "from.py": None, "a.png": b"\0\2", "stays": "s"})
    assert trim(*added, "old/gone.py", "a.png")[1] == {**base, "stays": b"s"}


def test_a_rename_stays_with_the_edits_that_stay(project, trim):
    padding = "".join(f"VALUE_{n} = {n}\n" for n in range(20))
    project.commit({"from.py": module(1, 2) + padding})
    project.write({"from.py": None, "to.py": module(3, 4) + padding})
    assert trim("second")[1] == {"to.py": (module(3, 2) + padding).encode()}


@posix
def test_modes(project, trim):
    project.write({"part.py": module(1, 2), "gone.sh": "a\n", "flag.sh": "b\n"})
    for name in ("part.py", "gone.sh"):
        (project.root / name).chmod(0o750)
    project.commit()
    project.write({"part.py": module(3, 4), "gone.sh": None})
    (project.root / "flag.sh").chmod(0o700)
    after = {e.path: e.after.mode for e in trim.plan("second", "gone.sh", "flag.sh").edits}
    assert (after["part.py"], after["flag.sh"], after["gone.sh"] & 0o100) == (0o750, 0o600, 0o100)
    trim("second", "gone.sh", "flag.sh")


@posix
def test_symlinks_and_what_lies_behind_them_stay(project, trim, tmp_path):
    project.commit({"lib/a.py": "x = 1\n"})
    project.write({"lib/a.py": None})
    (project.root / "lib").rmdir()
    (tmp_path / "outside").mkdir()
    (project.root / "lib").symlink_to(tmp_path / "outside")
    plan = trim.plan("lib", "lib/a.py")
    assert not plan.edits and [hunk.path for hunk in plan.kept] == ["lib", "lib/a.py"]


def test_an_ignored_file_is_not_overwritten_by_a_deleted_namesake(project, trim):
    project.commit({"local.cfg": "shared\n"})
    project.git("rm", "-q", "--cached", "local.cfg")
    project.write({"local.cfg": "mine\n", ".gitignore": "local.cfg\n"})
    assert trim("local.cfg")[1]["local.cfg"] == b"mine\n"


def test_any_choice_of_hunks_can_be_taken_and_brought_back(project, trim):
    project.commit({"other": ""})
    line = st.sampled_from([b"a\n", b"b\r\n", b"\n", b"\xe9\n", b"-- c\n", b"d\re\n", b"\x0c\n"])
    text = st.tuples(st.lists(line, max_size=8), st.sampled_from([b"", b"z"]))

    @settings(max_examples=15)
    @given(text, text, st.randoms())
    def check(old, new, random):
        project.commit({"notes.txt": b"".join(old[0]) + old[1]})
        project.write({"notes.txt": b"".join(new[0]) + new[1]})
        hunks = [f"notes.txt:{hunk.start}" for hunk in trim.work().lean("a task").changes]
        chosen = [hunk for hunk in hunks if random.random() < 0.6]
        _, files = trim(*chosen)
        if chosen == hunks:
            assert files["notes.txt"] == b"".join(old[0]) + old[1]

    check()


@posix
@pytest.mark.parametrize("clean", ["sed s/mine/HOST/", "sed /mine/d"])
def test_what_a_clean_filter_hides_is_not_lost(project, trim, clean):
    project.git("config", "filter.local.clean", clean)
    project.commit({".gitattributes": "*.py filter=local\n", "a.py": "# mine\n" + module(1, 2)})
    project.write({"a.py": "# mine\n" + module(1, 4)})
    plan = trim.plan("a.py")
    assert not plan.edits and "filter" in plan.kept[0].why


@posix
def test_a_file_whose_lines_go_back_keeps_its_mode(project, trim):
    project.commit({"a.py": module(1, 2)})
    project.write({"a.py": module(1, 4)})
    (project.root / "a.py").chmod(0o750)
    assert trim.plan("a.py").edits[0].after.mode == 0o750


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root gives files away")
def test_files_keep_their_owner(project, trim):
    project.commit({"a.py": module(1, 2)})
    project.write({"a.py": module(1, 4), "b.py": "x = 1\n"})
    paths = [project.root / "a.py", project.root / "b.py"]
    for path in paths:
        os.chown(path, 1234, 5678)
    repo, plan = trim.work().repo, trim.plan("a.py", "b.py")
    apply(repo, plan.edits, plan.patch)
    undo(repo)
    assert {(path.stat().st_uid, path.stat().st_gid) for path in paths} == {(1234, 5678)}
