import pytest


def lines(count, indent=""):
    return "# values\n" + "".join(f"{indent}x{number} = 1\n" for number in range(count))


QUIET = {
    "small": ("fix typo", {}, {"a.py": lines(10)}),
    "an ordinary fix": ("fix the crash", {}, {"a.py": lines(200)}),
    "its tests": ("fix the crash", {}, {"tests/test_a.py": lines(450)}),
    "feature": ("implement the parser", {}, {"a.py": lines(450)}),
    "sweeping": ("fix the typo everywhere", {}, {"a.py": lines(450)}),
    "removal": ("fix the build by removing a.py", {"a.py": lines(450)}, {"a.py": None}),
    "lock file": ("bump version", {}, {"uv.lock": lines(450)}),
    "re-indented": ("fix the crash", {"a.yml": lines(450)}, {"a.yml": lines(450, " ")}),
}


@pytest.mark.parametrize("case", QUIET.values(), ids=QUIET)
def test_stays_quiet(findings, case):
    assert findings("large-diff", *case) == []


@pytest.mark.parametrize(
    ("task", "count"), [("fix typo in add()", 300), ("Fix the off-by-one", 500)]
)
def test_fires_at_the_largest_file(findings, task, count):
    [finding] = findings("large-diff", task, {}, {"a.py": "y = 1\n", "b.py": lines(count)})
    assert finding.path == "b.py"
    assert finding.message.startswith(f"{count + 2} lines to review")
