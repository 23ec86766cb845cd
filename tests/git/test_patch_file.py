"""A patch gives the same change as the repository that it was made in."""

import random

import pytest

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.git.change import Hunk
from forge_analyzers.git.patches import read_patch
from forge_analyzers.git.repo import open_repo

TEN = "".join(f"line {number}\n" for number in range(10))
PLAIN = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n é\n-old\n+new\n"
GIT = "diff --git a/a.py b/a.py\nindex 1234567..89abcde 100644\n"


def files(patch, project=None):
    repo = open_repo(str(project.root)) if project else None
    return read_patch(repo, patch.encode() if isinstance(patch, str) else patch).files


@pytest.mark.parametrize(
    "command",
    [
        "diff HEAD~",
        "diff HEAD~ -U0",
        "diff HEAD~ --binary --full-index",
        "diff HEAD~ --no-prefix",
        "diff HEAD~ --src-prefix=old/ --dst-prefix=newer/",
        "-c diff.mnemonicPrefix=true -c core.quotePath=false diff HEAD~",
        "show --stat -p",
        "format-patch -1 --stdout",
    ],
)
def test_gits_patches(project, read, posix, command):
    project.commit(
        {"a b.py": TEN, "same": TEN.upper(), "x b/y": "-- a\n1\n2", "gone": "g\n", "bin": b"\0a"}
        | {"link": "l\n", "mode": "m\n", "dos": b"\xef\xbb\xbf1\r\n2\r\n"}
    )
    project.write({"a b.py": None, "same": None, "gone": None, "link": None})
    (project.root / "link").symlink_to("mode")
    (project.root / "mode").chmod(0o755)
    project.commit(
        {"c é.py": TEN.replace("line 4\n", "") + "x\n", "mo ved": TEN.upper(), "bin": b"\0b"}
        | {"x b/y": "++ b\n1\n3", 'é "f"\t.py': "n\n", "em pty": "", "dos": b"0\r\n2\r\n"},
        message="Quote a diff\n\n+++ b/quoted\n@@ -1 +1 @@",
    )
    expected = [file[:7] for file in read(project, base="HEAD~").values()]
    assert [file[:7] for file in files(project.git(*command.split()) + "\n")] == expected


def test_a_series_of_mails(project):
    project.commit()
    for name in "aba":
        project.commit({name: name + project.git("rev-parse", "HEAD")})
    assert [f.path for f in files(project.git("format-patch", "-2", "--stdout"))] == ["b", "a"]
    with pytest.raises(ForgeError, match=r"changes a more than once.*--range"):
        files(project.git("format-patch", "-3", "--stdout"))


def test_plain_diff(project, posix):
    project.write({"old/s/a b": "1\n", "new/s/a b": "2\n", "old/gone": "g\n", "new/é": "n\n"})
    project.write({"x.py": "1\n", "x.py.orig": "0\n"})
    assert sorted(file[:5] for file in files(project.run("diff", "-ruN", "old", "new").stdout)) == [
        ("gone", None, "deleted", 0, 1),
        ("s/a b", None, "modified", 1, 1),
        ("é", None, "added", 1, 0),
    ]
    for names in (("x.py.orig", "x.py"), ("./x.py", "./x.py.orig")):
        [file] = files(project.run("diff", "-u", *names).stdout)
        assert file[:5] == ("x.py", None, "modified", 1, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_however_it_was_saved(encoding, line_end):
    [file] = files((GIT + PLAIN).rstrip().replace("\n", line_end).encode(encoding))
    assert (file.path, file.hunks) == ("a.py", [Hunk(2, 2, ["old"], ["new"])])


def test_only_an_empty_patch_is_no_change():
    assert files("") == files("\n") == []


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("hello\n", "no unified diff"),
        (b"\x89PNG\0\xff", "no unified diff"),
        ("1c1\n< a\n---\n> b\n", "no unified diff"),
        ("".join(f"\x1b[1m{line}\n" for line in PLAIN.splitlines()), "no unified diff"),
        (GIT, "a.py is incomplete"),
        (GIT + "--- a/a.py\n+++ b/a.py\n", "a.py is incomplete"),
        (GIT + PLAIN.removesuffix("+new\n"), "a.py is damaged"),
        (PLAIN + "+more\n", "more lines than its header"),
        ("@@ -1 +1 @@\n-a\n+b\n", "damaged"),
        ("diff --cc a.py\n", "combined diff"),
        (PLAIN.replace("+1,2", "+99999999999,2"), "over the limit"),
        (PLAIN.replace("a.py", "a\0"), "no usable name"),
        ("diff --git " + "a " * 5000, "over the limit"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_not_a_whole_patch_is_refused(patch, cause):
    with pytest.raises(ForgeError, match=cause):
        files(patch)


@pytest.mark.parametrize(("old", "new"), [(TEN, TEN + "x\n"), (TEN + "x\n", TEN)], ids=["+", "-"])
@pytest.mark.parametrize("known", ["blob", "before", "after", "nothing"])
def test_whole_texts_come_from_any_side_that_fits(project, make_project, old, new, known):
    project.commit({"a.py": old})
    project.write({"a.py": new})
    patch = project.git("diff") + "\n"
    other = make_project("other")
    if known == "blob":
        other.commit({"a.py": old})
    other.write({"a.py": {"before": old, "after": new}.get(known, "different\n" * 20)})
    [file] = files(patch, other)
    assert (file.old_text, file.new_text) == ((None, None) if known == "nothing" else (old, new))


def test_added_and_deleted_files_need_no_repository():
    added, deleted = files(
        "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+n\n--- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-o\n"
    )
    assert (added.path, added.old_text, added.new_text) == ("new", "", "n\n")
    assert (deleted.path, deleted.old_text, deleted.new_text) == ("old", "o\n", "")


@pytest.mark.parametrize("path", ["../outside/a.py", "link/a.py", ".git/a.py", "{root}/a.py"])
def test_nothing_outside_the_working_tree_is_read(project, posix, tmp_path, path):
    project.write({"../outside/a.py": "é\nold\n", ".git/a.py": "é\nold\n"})
    (project.root / "link").symlink_to(tmp_path / "outside")
    patch = PLAIN.replace("a.py", path.format(root=tmp_path / "outside"))
    assert files(patch, project)[0].old_text is None
    assert project.data("stats", "--patch", "-", stdin=patch)["added"] == 1


def test_a_mangled_patch_is_read_or_refused_but_never_crashes():
    dice, outcomes = random.Random(0), set()
    lines = (GIT + PLAIN).splitlines(keepends=True)
    extras = ["\n", "\\ No newline at end of file\n", "@@ -0,0 +0,0 @@\n", "GIT binary patch\n"]
    extras += [
        "Binary files a and b differ\n",
        "new file mode 1\n",
        'rename to "\\7\\"\n',
        "--- \n",
    ]
    for _ in range(2000):
        mangled = [line for line in lines if dice.random() < 0.9]
        for line in dice.sample(lines + extras, 2):
            mangled.insert(dice.randint(0, len(mangled)), line[: dice.choice([None, None, 11])])
        try:
            outcomes.add("read" if files("".join(mangled)) else "empty")
        except ForgeError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
