import os
import subprocess
import sys

import pytest

PRICES = """
def total(prices):
    return sum(prices)


def label(name):
    return name.title()
"""
TESTS = """
from prices import label, total


def test_total():
    assert total([1, 2]) == 3


def test_total_of_nothing():
    assert total([]) == 0


def test_label():
    assert label("tea") == "Tea"
"""


@pytest.fixture
def shop(project, monkeypatch):
    """A small project whose `total` has been edited for a task, with no run yet."""
    project.commit(
        {
            ".gitignore": "__pycache__/\n.pytest_cache/\n",
            "README.md": "# Shop\n",
            "prices.py": PRICES,
            "test_prices.py": TESTS,
        }
    )
    monkeypatch.setenv("FORGE_TASK", "Round the result of total in prices.py")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def edit(result):
        project.write({"prices.py": PRICES.replace("sum(prices)", result)})

    def test(*arguments):
        return project.data("run", "--", sys.executable, "-m", "pytest", "-q", *arguments)["id"]

    def save(name, *options, **environment):
        """As a shell does it: the file exists, and is empty, before forge starts."""
        with open(project.root / name, "wb") as file:
            command = ["forge", "review", *options]
            subprocess.run(
                command, cwd=project.root, env=os.environ | environment, stdout=file, check=True
            )
        return project.root / name

    project.edit, project.test, project.save = edit, test, save
    edit("round(sum(prices), 2)")
    return project
