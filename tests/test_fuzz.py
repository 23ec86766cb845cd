"""Seeded properties of the parsers that have no such test beside their examples."""

import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.repo import open_repo
from forge_analyzers.session.prompts import meaning_of
from forge_analyzers.task.bounds import read_bounds
from forge_analyzers.task.task import read_task

TASK_PARTS = [
    *("only touch ", "do not change ", "except ", "leave ", " alone", " and ", "fees.py", "src/"),
    *("*.py", "[", "(", "`", "```", "<!--", "-->", "\n", ". ", "\\", "../", "/", "fix(", "?"),
]
tasks = st.lists(st.sampled_from(TASK_PARTS) | st.text(max_size=4), max_size=25).map("".join)

NAME_PARTS = ["a", "b/", " ", '"', "\\", "\t", "\n", "é", ":", "-", "*", " b/", "@@", "\x1b", "'"]
LINES = ["diff --git a/a b/a", "@@ -1 +1 @@", "--- a/a", "+++ b/a", "", "-", "+", "\\ No newline"]


@given(tasks)
def test_any_task_is_judged_and_the_change_keeps_its_size(fees, text):
    fees.mend()
    footprint = fees.judge(text)
    assert (footprint.stats.added, footprint.stats.removed) == (1, 1)
    assert [change.path for change in footprint.changes] == ["fees.py"] * bool(read_task(text))


@given(tasks)
def test_a_limit_read_from_a_task_names_a_place(text):
    task = read_task(text)
    for bound in read_bounds(task, ["fees.py", "src/tips.py"]) if task else ():
        assert bound.places


@given(tasks)
def test_no_prompt_adds_to_a_task_that_is_not_there(text):
    assert meaning_of(text, None) in ("new", "none")


@pytest.mark.skipif(os.name != "posix", reason="such names are not allowed")
@pytest.mark.parametrize("seed", range(4))
def test_hunks_rebuild_each_file_whatever_its_name_and_lines(project, seed):
    chance = random.Random(seed)
    names = [f"{n}{''.join(chance.choices(NAME_PARTS, k=4))}x" for n in range(25)]
    old, new = ({name: chance.choices(LINES, k=6) for name in names} for _ in range(2))
    for side, save in ((old, project.commit), (new, project.write)):
        save({name: "\n".join([*lines, ""]).encode() for name, lines in side.items()})
    for file in read_change(open_repo(str(project.root)), Selection(base="HEAD"), None).files:
        for hunk in reversed(file.hunks):
            start = hunk.old_start - bool(hunk.removed)
            assert old[file.path][start : start + len(hunk.removed)] == hunk.removed
            old[file.path][start : start + len(hunk.removed)] = hunk.added
    assert old == new
