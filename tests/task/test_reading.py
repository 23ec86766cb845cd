import pytest

from forge_analyzers.task.kinds import NOUNS
from forge_analyzers.task.task import read_task

TRACE = 'Traceback (most recent call last):\n  File "/app/cart.py", line 3, in total\nKeyError: 1'
REQUESTS = {
    "Fix the total": ["Fix the total"],
    "Fix the purge and add a button to admin": ["Fix the purge", "add a button to admin"],
    "Find the stale lock and delete it afterwards": [
        "Find the stale lock and delete it afterwards"
    ],
    "nits: 1) caps in urls 2) trim hosts": ["caps in urls", "trim hosts"],
    "Two things:\n- wider page\n  - on phones too\n- blue button": [
        "wider page. on phones too",
        "blue button",
    ],
    "The total is wrong. Round it to cents.": ["The total is wrong. Round it to cents"],
    "Round the total. Also the footer is cut off": [
        "Round the total",
        "Also the footer is cut off",
    ],
    "Hide the banner. What do you think?\n\ngo ahead": ["Hide the banner"],
    "Fix the total. No logging, no docs.": ["Fix the total"],
    f"The cart crashes\n\n```\n{TRACE}\n```": ["The cart crashes"],
    "<ide_opened_file>a.py is open</ide_opened_file>\nHide the <b>banner</b>": [
        "Hide the <b>banner</b>"
    ],
    "<command-name>/fix</command-name><command-args>hide the banner</command-args>": [
        "hide the banner"
    ],
    "## Summary\nCap the fine\n## Type of change\n- [x] Bug fix\n- [ ] New feature": [
        "Cap the fine"
    ],
    "Cap the fine\n\n- [ ] Update dependencies": ["Cap the fine"],
    "- [ ] cap the fine\n- [ ] hide the banner": ["cap the fine", "hide the banner"],
}


@pytest.mark.parametrize(("text", "requests"), REQUESTS.items(), ids=range(len(REQUESTS)))
def test_requests(text, requests):
    assert read_task(text).requests == requests


@pytest.mark.parametrize(
    "text",
    [
        "go ahead",
        "Yes please, sounds good!",
        "fix issues 6 and 7",
        "do the second one",
        "PAY-1432",
        "fix #41",
        "https://example.com/shop/issues/12",
        "check the review comments from sonar on PR 9",
        "implement @docs/plan.md",
    ],
)
def test_a_task_that_only_points(text):
    assert read_task(text).only_points
    assert read_task(text, "I will round the total, and add logging.").points_elsewhere


def test_a_plan_that_the_person_accepted_is_part_of_the_task():
    accepted = read_task("go ahead", plan="I will round the total, and add logging.")
    assert accepted.requests and accepted.mentions("log") and not accepted.points_elsewhere


@pytest.mark.parametrize(
    "text",
    [
        "Fix all typos",
        "Fix step 2 of checkout",
        "Fix #12: totals are off",
        "Round the total\n\nFixes #12",
        "Fix page_count dropping the last partial page, from code review",
        "The banner and the footer overlap. Can you fix these?",
        "add tests for it",
        "Decode as UTF-8",
        TRACE,
    ],
)
def test_a_task_that_says_something(text):
    assert not read_task(text).points_elsewhere
    assert not read_task(text, "I will also add logging.").mentions("log")


def test_a_follow_up_may_point_elsewhere_or_accept_a_plan():
    partly = read_task("Round the total\n\nnow fix the review comments")
    assert partly.points_elsewhere and not partly.only_points
    assert read_task("Is the total right?\n\ngo ahead", "I would add a cache.").mentions("cache")


@pytest.mark.parametrize(
    ("text", "forbidden"),
    [
        ("Fix it. No new settings, no logging", {"option", "setting", "log"}),
        ("Fix the total, and don't add caching or retries", {"cache", "retry"}),
        ("Fix the total without adding any new dependencies", {"dependency"}),
        ("There are no logs when the export fails", set()),
        ("Fix the total, and don't forget the docs", set()),
        ("Load their own photo, with no fallback to another one", set()),
        ("The page has no cache header", set()),
    ],
)
def test_prohibitions(text, forbidden):
    task = read_task(text)
    assert {kind for kind in NOUNS if task.forbids(kind)} == forbidden
    assert not any(task.mentions(name) for name in forbidden)


def test_an_order_counts_anywhere_in_a_long_task_and_a_story_does_not():
    story = "The total is wrong.\n\nI added some logging to see why. " + "It then fails. " * 90
    assert not read_task(story).mentions("log")
    assert read_task(f"{story}\n\nPlease keep the logging.").mentions("log")


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("address pr feedback and failing lint jobs, if any", True),
        ("Resolve the reviewer's comments about naming in the exporter", True),
        ("implement ticket PAY-1432 quickly", True),
        ("/deliver saved-carts", True),
        ("<command-name>/deliver</command-name><command-args>saved carts</command-args>", True),
        ("Follow docs/missing.md for the exporter", True),
        ("Show the review comments under each product", False),
        ("Validate the address in the checkout form", False),
        ("/checkout is slow on phones", False),
        ("/api/carts gives a 500", False),
        ("Round the total\n\n<command-name>/context</command-name>", False),
        ("Fix the typo in docs/plan.md", False),
    ],
)
def test_whether_a_task_points_elsewhere(text, points):
    assert read_task(text, "I am reading it now.").points_elsewhere == points
