"""What the first line claims, and the additions that are only listed."""

import pytest

TASK = "Fix page_count dropping the last partial page"
BEFORE = """\
import logging

log = logging.getLogger(__name__)


def page_count(items, size):
    return len(items) // size
"""
FIXED = BEFORE.replace("len(items) // size", "(len(items) + size - 1) // size")
LOGGED = FIXED.replace("    return", '    log.info("counting pages")\n    return')


@pytest.fixture
def paging(project):
    project.commit({"paging.py": BEFORE, "README.md": "# Paging\n"})
    return project


def first_line(project, *words):
    return project.forge("lean", TASK, *words).stdout.splitlines()[0]


def test_a_change_that_was_read_whole_says_that_nothing_was_found(paging):
    paging.write({"paging.py": FIXED})
    assert "nothing found beyond the task" in first_line(paging)
    assert "also adds" not in paging.forge("lean", TASK).stdout


def test_a_finding_is_counted_in_place_of_that_claim(paging):
    swallowing = BEFORE.replace(
        "    return len(items) // size",
        "    try:\n        return (len(items) + size - 1) // size\n    except:\n        pass",
    )
    paging.write({"paging.py": swallowing})
    assert paging.data("lean", TASK)["findings"]
    assert "nothing found" not in first_line(paging)


def test_a_file_that_was_not_read_is_owned_up_to(paging):
    paging.write({"paging.py": FIXED, "package-lock.json": "{}\n"})
    assert "1 file not fully read" in first_line(paging)


def test_every_format_lists_an_unasked_addition_that_is_no_finding(paging):
    paging.write({"paging.py": LOGGED})
    data = paging.data("lean", TASK)
    assert (data["verdict"], data["findings"]) == ("lean", [])
    assert "also_adds" not in data
    assert "nothing found" not in first_line(paging)
    for words in (["lean"], ["lean", "--format", "markdown"], ["review", "--format", "html"]):
        text = paging.forge(*words, TASK).stdout.lower()
        assert "also adds:" in text and "log call log.info, at paging.py:7" in text


def test_an_addition_that_is_a_finding_is_not_listed_again(paging):
    paging.write({"paging.py": LOGGED})
    text = paging.forge("lean", f"{TASK}. No logging.").stdout
    assert "unasked-addition" in text and "also adds" not in text
