"""Pieces of projects, and of the commands that run their tests."""

import json

from forge_analyzers.base.steps import shell_line

CASE = "import unittest\nclass Fee(unittest.TestCase):\n    def test_fee(self): ...\n"
DJANGO = {"manage.py": "import django", "shop/__init__.py": "", "shop/tests.py": CASE}
JEST = "--bail --coverage=false --passWithNoTests --runTestsByPath"
VITEST = "--bail=1 --coverage.enabled=false --passWithNoTests=true"
PYTEST = "python -m pytest"
CRATE = '[package]\nname = "shop"\n[features]\ndefault = ["std"]\nstd = []\ntax = []\neu = []\n'
PHP = {"phpunit.xml": "", "vendor/bin/phpunit": ""}
PHPUNIT = "--stop-on-failure --no-coverage"


def package(test, folder="", **scripts):
    return {folder + "package.json": json.dumps({"scripts": {"test": test, **scripts}})}


def installed(*programs):
    return {f"node_modules/.bin/{program}": "" for program in programs}


def settings(*lines):
    return {"pytest.ini": "\n".join(["[pytest]", *lines])}


def makefile(*lines):
    """As bytes, which keep their tabs."""
    return {"Makefile": "\n".join(lines).encode()}


def line_of(planned):
    return shell_line([step._replace(no_tests=None) for step in planned.steps])
