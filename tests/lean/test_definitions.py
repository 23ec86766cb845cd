import pytest

from forge_analyzers.base.config import Policy
from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.repo import open_repo
from forge_analyzers.lean.files import load_files
from forge_analyzers.lean.parsed import compare_definitions
from forge_analyzers.lean.stats import measure

TOTAL = """\
def total(items, rate):
    prices = [item.price * item.count for item in items if item.count > 0]
    return round(sum(prices) * (1 + rate), 2)
"""
OTHER = "".join(f"LIMIT_{number} = {number}\n" for number in range(30))
GREET = "def greet(name):\n    print('hello', name)\n"
RENAMED = TOTAL.replace("total", "amount")
SHOP = "class Shop:\n    def run(self):\n        return 1\n"

CASES = {
    "edited": ({"a.py": OTHER + TOTAL.replace("2)", "3)")}, []),
    "reordered": ({"a.py": TOTAL + OTHER}, []),
    "file renamed": ({"a.py": None, "b.py": OTHER + TOTAL}, []),
    "moved": ({"a.py": OTHER, "b.py": TOTAL}, [("total", "moved", "total")]),
    "renamed": ({"a.py": OTHER + RENAMED}, [("amount", "renamed", "total")]),
    "renamed, moved and edited": (
        {"a.py": OTHER, "b.py": RENAMED.replace("2)", "3)")},
        [("amount", "renamed", "total")],
    ),
    "copied": ({"a.py": OTHER + TOTAL + RENAMED}, [("amount", "new", None)]),
    "replaced": ({"a.py": OTHER + GREET}, [("greet", "new", None), ("total", "removed", None)]),
    "members": ({"b.py": SHOP}, [("Shop", "new", None), ("Shop.run", "new", None)]),
}


@pytest.mark.parametrize(("after", "expected"), CASES.values(), ids=CASES)
def test_what_came_and_went(project, after, expected):
    project.commit({"a.py": OTHER + TOTAL})
    project.write(after)
    repo = open_repo(str(project.root))
    change = read_change(repo, Selection(base="HEAD"), None)
    files, _ = load_files(repo, change, measure(repo, change, Policy()))
    assert [
        (found.symbol.qualified, found.status, found.was and found.was.qualified)
        for found in compare_definitions(files)
    ] == expected
