"""The change is read as git sees it, in every state that a repository gets into."""

import os
import sys

import pytest

from forge_analyzers.git import diff
from forge_analyzers.git.change import Hunk
from forge_analyzers.git.files import read_blobs, with_texts
from forge_analyzers.git.history import head_base
from forge_analyzers.git.repo import open_repo

TEN = "".join(f"line {number}\n" for number in range(10))


def git_files(project):
    return {
        path: path.read_bytes() for path in (project.root / ".git").rglob("*") if path.is_file()
    }


def test_before_the_first_commit_every_line_is_added(project, counts):
    project.write({"a.py": "1\n"})
    project.git("add", "a.py")
    project.write({"a.py": "1\n2\n", "b.py": "1\n"})
    assert counts(project) == {"a.py": (2, 0), "b.py": (1, 0)}
    assert counts(project, staged=True) == {"a.py": (1, 0)}


def test_hunks_have_no_context_and_an_empty_side_starts_at_the_line_before(project, read):
    project.commit({"a": "1\n2\n3\n4\n5\n"})
    project.write({"a": "0\n1\nx\n3\n5\n"})
    expected = [Hunk(0, 1, [], ["0"]), Hunk(2, 3, ["2"], ["x"]), Hunk(4, 4, ["4"], [])]
    assert read(project)["a"].hunks == expected


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_repository_formats(project, make_project, counts, option):
    if project.run("git", "init", option, "../probe").returncode:
        pytest.skip(f"this git is too old for {option}")
    other = make_project("other", option)
    other.write({"a": "1\n"})
    assert counts(other) == {"a": (1, 0)}
    other.commit()
    other.git("switch", "-qc", "topic")
    other.commit({"a": "2\n"})
    other.write({"b": "1\n"})
    assert counts(other) == {"a": (1, 1), "b": (1, 0)}


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "sparse-checkout set --cone in",
        "sparse-checkout set --cone --sparse-index in",
        "update-index --split-index",
        "update-index --index-version 4",
        "config core.splitIndex true",
        "config core.ignoreStat true",
        "config feature.manyFiles true",
    ],
)
def test_any_kind_of_index_is_read_and_nothing_is_written(project, counts, command):
    project.commit({"in/a": "1\n", "out/b": "1\n"})
    project.git(*command.split())
    project.write({"in/a": "2\n", "in/new": "1\n", "elsewhere/new": "x\n"})
    before = git_files(project)
    assert counts(project) == {"in/a": (1, 1), "in/new": (1, 0), "elsewhere/new": (1, 0)}
    assert git_files(project) == before


def test_a_partial_clone(project, clone, counts):
    base = project.commit({"a": TEN})
    project.commit({"a": TEN + "more\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    assert counts(clone(project, "--filter=blob:none"), base=base) == {"a": (1, 0)}


def test_a_linked_worktree(project, project_at, counts, tmp_path):
    project.commit({"a": "1\n"})
    project.git("worktree", "add", "-q", tmp_path / "linked")
    linked = project_at(tmp_path / "linked")
    linked.write({"a": "2\n", "b": "1\n"})
    assert counts(linked) == {"a": (1, 1), "b": (1, 0)}
    assert counts(project) == {}


@pytest.mark.parametrize(
    ("arguments", "expected"), [(["-a"], ["a", "b"]), (["a"], ["a"]), ([], ["b"])]
)
def test_inside_a_commit_the_index_is_the_one_being_committed(project, arguments, expected):
    project.commit({"a": "1\n", "b": "1\n"})
    project.write({"a": "2\n", "b": "2\n"})
    project.git("add", "b")
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nforge stats --staged --json > ../seen\n"})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    project.git("commit", "-qm", "x", *arguments)
    seen = (project.root.parent / "seen").read_text()
    assert [name for name in "ab" if f'"path": "{name}"' in seen] == expected


def test_intent_to_add_is_not_staged(project, counts):
    project.commit({"a": "1\n"})
    project.write({"b": "x\n"})
    project.git("add", "-N", "b")
    assert counts(project, staged=True) == {}
    assert counts(project) == {"b": (1, 0)}


@pytest.mark.parametrize("content", [b"text\n", b"\0binary", b""])
def test_a_file_that_was_only_touched_or_untracked_is_unchanged(project, counts, read, content):
    project.commit({"touched": content, "untracked": content})
    os.utime(project.root / "touched", (1, 1))
    project.git("rm", "-q", "--cached", "untracked")
    assert counts(project) == {}
    assert read(project, staged=True)["untracked"].status == "deleted"


def test_line_ends_and_clean_filters_are_gits(project, counts):
    project.git("config", "core.autocrlf", "true")
    project.git("config", "filter.upper.clean", "tr a-z A-Z")
    project.commit({".gitattributes": "*.up filter=upper\n", "a": "1\n2\n", "b.up": "x\n"})
    project.write({"a": b"1\r\n3\r\n"})
    os.utime(project.root / "b.up", (1, 1))
    assert counts(project) == {"a": (1, 1)}


def test_changes_without_added_text_are_counted(project, read):
    project.commit({"src/a.py": TEN, "tests/t.py": "x\n", "logo": b"\0a", "run": "y\n"})
    project.write({"src/a.py": None, "lib/a.py": TEN, "tests/t.py": None, "logo": b"\0b"})
    project.write({"empty": "", "wide.py": "x = 1\n".encode("utf-16")})
    assert {path: file[1:5] for path, file in read(project).items()} == {
        "lib/a.py": ("src/a.py", "renamed", 0, 0),
        "tests/t.py": (None, "deleted", 0, 1),
        "logo": (None, "modified", None, None),
        "empty": (None, "added", 0, 0),
        "wide.py": (None, "added", None, None),
    }


def test_a_renamed_files_old_text_is_found(project, read):
    project.commit({"a b.py": TEN})
    project.git("mv", "a b.py", "c d.py")
    project.write({"c d.py": TEN + "x\n"})
    [file] = with_texts(open_repo(str(project.root)), list(read(project).values()))
    assert (file.old_path, file.old_text, file.new_text) == ("a b.py", TEN, TEN + "x\n")
    assert file.hunks == [Hunk(10, 11, [], ["x"])]


def test_content_is_not_taken_for_patch_syntax(project, read):
    old, new = ["-- a", "@@ -1 +1 @@"], ["++ b", "diff --git a/x b/x", "\\ No", "a\rb\fc"]
    project.commit({"HEAD": "\n".join(old) + "\n", "main": "1\n"})
    project.write({"HEAD": "\n".join(new).encode()})
    assert read(project)["HEAD"].hunks == [Hunk(1, 1, old, new)]


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse some of these")
@pytest.mark.parametrize(
    "name", ["é f.py", 'q"\\.py', "t\tn\n.py", "\udcff.py", "-x", ":(top)*", " a b/c ", "a => b"]
)
def test_odd_names(project, read, name):
    project.commit({name: "1\n"})
    project.write({name: "2\n", f"{name}2": "x\n"})
    assert {path: file.hunks for path, file in read(project).items()} == {
        name: [Hunk(1, 1, ["1"], ["2"])],
        f"{name}2": [Hunk(0, 1, [], ["x"])],
    }
    assert [path["path"] for path in project.data("stats")["paths"]] == [name, f"{name}2"]


def test_symlinks_are_not_followed(project, read, posix):
    project.commit({"was-file": "1\n2\n", "target": TEN, "folder/a": "a\n"})
    project.write({"was-file": None, "folder/a": None})
    (project.root / "folder").rmdir()
    for name in ("was-file", "new", "folder"):
        (project.root / name).symlink_to("target")
    assert {path: (f.added, f.removed, f.regular) for path, f in read(project).items()} == {
        "was-file": (1, 2, False),
        "new": (1, 0, False),
        "folder": (1, 0, False),
        "folder/a": (0, 1, True),
    }


def test_a_submodule_is_one_entry(project, make_project, read):
    inner = make_project("project/inner")
    inner.commit({"a": TEN})
    project.commit()
    project.git("config", "diff.submodule", "log")
    inner.commit({"b": TEN})
    assert [(f.path, f.added, f.removed, f.regular) for f in read(project).values()] == [
        ("inner", 1, 1, False)
    ]


@pytest.mark.parametrize("committed", [True, False])
def test_a_nested_repository_is_one_entry(project, make_project, read, committed):
    project.commit({"a": "1\n"})
    inner = make_project("project/inner")
    (inner.commit if committed else inner.write)({"x": TEN, "y": TEN})
    assert [(f.path, f.status, f.regular) for f in read(project).values()] == [
        ("inner", "added", False)
    ]


def test_during_a_conflict(project, counts):
    project.commit({"a": "1\n", "gone": "g\n"})
    project.git("switch", "-qc", "topic")
    project.commit({"a": "topic\n", "gone": "h\n"})
    project.git("switch", "-q", "main")
    project.commit({"a": "main\n", "gone": None})
    assert project.run("git", "merge", "topic").returncode == 1
    project.write({"new": "n\n"})
    assert counts(project) == {"a": (4, 0), "gone": (1, 0), "new": (1, 0)}
    staged = project.data("stats", "--staged")
    assert staged["files"] is None
    assert "conflict" in staged["reason"]


def test_the_users_settings_change_nothing(project, read, monkeypatch):
    project.commit({"é": TEN, "old": TEN.upper(), ".gitattributes": "* diff=shout\n"})
    project.write({"é": TEN.replace("2", "x").replace("4", "y"), "old": None, "new": TEN.upper()})
    expected = read(project)
    for setting in (
        *("diff.noprefix=true", "diff.mnemonicPrefix=true", "diff.srcPrefix=x/", "color.ui=always"),
        *("diff.external=false", "diff.interHunkContext=9", "diff.context=9", "core.abbrev=4"),
        *("diff.renames=false", "core.quotePath=false", "diff.shout.textconv=false"),
        *("core.fsmonitor=touch ../ran #", "status.showUntrackedFiles=no", "diff.relative=true"),
    ):
        project.git("config", *setting.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u5")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "false")
    assert read(project) == expected
    assert len(expected["é"].hunks) == 2
    assert not (project.root.parent / "ran").exists()


def test_from_a_subfolder_paths_start_at_the_root(project):
    project.commit({"sub/a": "1\n", ".gitignore": "*.log\n"})
    project.write({"sub/a": "2\n", "top": "x\n", "ignored.log": "x\n"})
    assert [path["path"] for path in project.data("stats", cwd="sub")["paths"]] == ["sub/a", "top"]


def test_a_large_change_is_read_to_its_end_or_names_the_limit(project, read, monkeypatch):
    project.commit()
    project.write({"big": ("x" * 99 + "\n") * 21_000, "last.py": "breakpoint()\n"})
    assert read(project)["last.py"].hunks == [Hunk(0, 1, [], ["breakpoint()"])]
    monkeypatch.setattr(diff, "MAX_PATCH_BYTES", 1 << 20)
    repo = open_repo(str(project.root))
    change = diff.read_worktree(repo, head_base(repo))
    assert [file.added for file in change.files] == [21_000, 1]
    assert "1 MB" in change.hunks_missing


def test_a_missing_or_oversized_blob_leaves_the_next_one_whole(project):
    project.commit({"big": "x" * 2_500_000, "a": "1\n"})
    names = ["HEAD:big", "HEAD:no such 1", "HEAD:line\nbreak", "HEAD", "HEAD:a"]
    assert list(read_blobs(open_repo(str(project.root)), names)) == [*[None] * 4, b"1\n"]
