"""The numbers equal git's own, and those of libgit2, which shares no code with it."""

import random

import pygit2
import pytest

from forge_analyzers.base.config import Policy
from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.history import default_base
from forge_analyzers.git.repo import open_repo
from forge_analyzers.lean.stats import measure

NAMES = ["a.py", "b c.py", "é.md", "HEAD", "src/d.go", "src/deep/e.rs", "tests/f.py", "g.bin"]
STARTS = ["", "++ ", "-- ", "@@ -1 +1 @@ ", "diff --git ", "\\ ", "\t", "é"]


def edit_at_random(project, dice):
    """Every line is unique, so that any right diff has the same counts."""
    for name in dice.sample(NAMES, 4):
        path, action = project.root / name, dice.choice(["edit", "edit", "move", "delete", "touch"])
        old = path.read_bytes().splitlines(keepends=True) if path.exists() else []
        if action == "delete" and old:
            project.write({name: None})
        elif action == "move" and old:
            project.write({name: None, f"moved/{dice.random()}": b"".join(old)})
        elif action == "touch" and old:
            path.touch()
        else:
            lines = [line for line in old if dice.random() < 0.8]
            for _ in range(dice.randrange(1, 8)):
                start = "\0" if name.endswith(".bin") else dice.choice(STARTS)
                line = f"{start}{dice.random()}" + dice.choice(["\n", "\n", "\r\n"])
                lines.insert(dice.randint(0, len(lines)), line.encode())
            project.write({name: b"".join(lines)[: dice.choice([None, None, -1])]})


def forge_counts(project, **selection):
    repo = open_repo(str(project.root))
    change = read_change(repo, Selection(**selection), None)
    for file in change.files:
        assert sum(len(hunk.added) for hunk in file.hunks) == (file.added or 0)
        assert sum(len(hunk.removed) for hunk in file.hunks) == (file.removed or 0)
    return {p.path: (p.added, p.removed) for p in measure(repo, change, Policy()).paths}


def git_counts(project, *arguments, command="diff"):
    fields, counts = iter(project.git(command, "--numstat", "-z", *arguments).split("\0")[:-1]), {}
    for field in fields:
        *numbers, path = field.split("\t")
        if not path:
            _, path = next(fields), next(fields)
        counts[path] = tuple(None if number == "-" else int(number) for number in numbers)
    return counts


def libgit2_counts(project, old, new):
    diff = pygit2.Repository(project.root).diff(old, new)
    diff.find_similar()
    return {
        patch.delta.new_file.path: (None, None) if patch.delta.is_binary else patch.line_stats[1:]
        for patch in diff
    }


@pytest.mark.parametrize("seed", range(20))
def test_every_way_of_reading_a_change_gives_gits_numbers(project, seed):
    dice = random.Random(seed)
    for _ in range(3):
        edit_at_random(project, dice)
    base = project.commit()
    project.git("switch", "-qc", "topic")
    edit_at_random(project, dice)
    tip = project.commit()
    assert forge_counts(project, range="main..") == git_counts(project, base, tip)
    assert forge_counts(project, range="main..") == libgit2_counts(project, base, tip)

    edit_at_random(project, dice)
    project.git("add", "-A")
    edit_at_random(project, dice)
    assert forge_counts(project, staged=True) == git_counts(project, "--cached")

    with_untracked = forge_counts(project)
    project.commit()
    assert with_untracked == git_counts(project, base)
    project.git("diff", base, "--output=../change.patch")
    patch = (project.root.parent / "change.patch").read_bytes()
    expected = git_counts(project, "../change.patch", command="apply")
    assert forge_counts(project, patch=patch) == expected


@pytest.mark.parametrize("seed", range(10))
def test_merge_bases_equal_libgit2s(project, seed):
    dice, oracle = random.Random(seed), pygit2.Repository(project.root)
    tree, commits = oracle.TreeBuilder().write(), []
    for number in range(25):
        parents = dice.sample(commits[-6:], min(len(commits), dice.choice([1, 1, 2])))
        author = pygit2.Signature("test", "test@example.com", 1_000_000 + number, 0)
        commits.append(oracle.create_commit(None, author, author, "x", tree, parents))
    main, topic = dice.sample(commits[-8:], 2)
    project.git("update-ref", "refs/heads/main", main)
    project.git("switch", "-qc", "topic", topic)
    assert default_base(open_repo(str(project.root))).rev == str(oracle.merge_base(main, topic))


def test_only_what_a_person_reads_is_reviewable(project):
    base = project.commit(
        {".gitattributes": "api.py linguist-generated\n", ".forge.toml": 'ignore = ["old/"]\n'}
    )
    project.write({"a.py": "a\n" * 3, "test_a.py": "t\n" * 2, "api.py": "g\n" * 50})
    project.write({"uv.lock": "l\n" * 1000, "logo.png": b"\0", "old/x.py": "x\n" * 7})
    assert project.data("stats")["reviewable"] == 5
    assert project.forge("stats").stdout.splitlines() == [
        f"6 files, +1,062 -0  from {base[:7]} (merge base with main)",
        "  source        2 files      +10       -0",
        "  test           1 file       +2       -0",
        "  binary         1 file",
        "  generated      1 file      +50       -0",
        "  lock           1 file   +1,000       -0",
        "5 lines to review",
    ]
