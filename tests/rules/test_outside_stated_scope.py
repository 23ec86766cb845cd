import pytest

A, B, DOC, TEST = PATHS = ["src/a.py", "lib/b.py", "docs/use.md", "tests/test_a.py"]

QUIET = [
    "this only happens in a.py",
    "The crash occurs in a.py only",
    "fix the crash that happens only in a.py",
    "don't modify b.py when saving",
    "the formatter should only change a.py",
    "only change request.headers",
    "only touch a.py and its callers",
    "don't change the behaviour",
    "don't touch setup.py",
    "fix the sum, and don't change anything else",
    "I refreshed the page. No changes.",
    "fix the sum. No code changes.",
    "it should look the same, so don't change anything on the page",
    "Why is it slow? Don't change anything yet.\n\nok",
    "the sum is wrong\n\nWhy? Don't change anything.",
    "run the linter in src/ only",
    "fix it\n```\n# do not edit a.py\n```",
    "don't change the tests except tests/test_a.py",
]
FIRES = {
    "Why is it slow? Just explain, don't change anything.": PATHS,
    "Do not edit any files.\n\nWhere is the sum made?": PATHS,
    "review the sum, no code changes yet": [A, B],
    "**Only edit `a.py`**": [B, DOC, TEST],
    "you are only allowed to edit a.py": [B, DOC, TEST],
    "fix the crash when it is empty, in a.py only": [B, DOC, TEST],
    "Fix the sum. Only touch `src/a.py`.": [B, DOC, TEST],
    "fix the sum in a.py only": [B, DOC, TEST],
    "fix the sum (a.py only)": [B, DOC, TEST],
    "only touch a.py, b.py and the tests": [DOC],
    "fix the sum and add a test; only edit src\\a.py": [B, DOC],
    "no changes outside src/ and lib/": [DOC, TEST],
    "don't touch anything except **/*.py": [DOC],
    "limit your changes to the src folder": [B, DOC, TEST],
    "fix the sum, but don\u2019t change the tests": [TEST],
    "fix the sum without modifying tests or docs": [DOC, TEST],
    "leave docs/ alone": [DOC],
    "lib/ is off limits": [B],
}


@pytest.fixture
def judged(project):
    project.commit(dict.fromkeys(PATHS, "x = 1\n"))
    project.write(dict.fromkeys(PATHS, "x = 2\n"))

    def judge(task):
        footprint = project.judge(task)
        said = {f.message for f in footprint.findings if f.rule == "outside-stated-scope"}
        return said, sorted(change.path for change in footprint.changes if change.why in said)

    return judge


@pytest.mark.parametrize("task", QUIET)
def test_stays_quiet(judged, task):
    assert judged(task) == (set(), [])


@pytest.mark.parametrize(("task", "paths"), FIRES.items())
def test_one_finding_puts_the_files_beyond(judged, task, paths):
    said, beyond = judged(task)
    assert (len(said), beyond) == (1, sorted(paths))


def test_existing_tests_may_get_company(findings):
    task, before, after = "don't change the existing tests", "a = 1\n", "a = 1\nb = 2\n"
    assert findings("outside-stated-scope", task, {TEST: before}, {TEST: after}) == []
