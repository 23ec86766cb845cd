"""The command that each runner is given. tests/predict/test_running.py runs some for real."""

import os

import pytest

from forge_analyzers.base.steps import shell_line
from forge_analyzers.predict.command import command_for, plan_for
from forge_analyzers.predict.records import Prediction
from forge_analyzers.runners.selection import selects, stops_early

CASE = "import unittest\nclass Fee(unittest.TestCase): ...\n"
VENV = {".venv/bin/python": ""}


def depends_on(*packages):
    names = ", ".join(f'"{name}": "1"' for name in packages)
    return {"package.json": f'{{"devDependencies": {{{names}}}}}'}


# The project's files, the tests as PATH or PATH#NAME, and the command.
COMMANDS = {
    "pytest": (
        VENV,
        ["test_a.py#Fee::test_flat", "-b_test.py"],
        "./.venv/bin/python -m pytest -xq test_a.py::Fee::test_flat ./-b_test.py",
    ),
    "pytest for unittest's cases": (
        VENV | {"api/setup.cfg": "[tool:pytest]", "api/test_a.py": CASE},
        ["api/test_a.py"],
        "(cd ./api && ../.venv/bin/python -m pytest -xq test_a.py)",
    ),
    "unittest": (
        VENV | {"tests/test_a.py": CASE, "tests/test_b.py": CASE},
        ["tests/test_a.py#Fee::test_flat", "tests/test_b.py"],
        "./.venv/bin/python -m unittest --failfast tests.test_a.Fee.test_flat tests.test_b",
    ),
    "django": (
        VENV | {"site/manage.py": "import django", "site/shop/tests.py": CASE},
        ["site/shop/tests.py#Fee"],
        "(cd ./site && ../.venv/bin/python manage.py test --failfast shop.tests.Fee)",
    ),
    "mocha": (
        depends_on("mocha") | {"node_modules/.bin/mocha": ""},
        ["test/a.js#cart > adds (twice)", "test/a.js#empties"],
        r"./node_modules/.bin/mocha --bail --grep '(adds \(twice\)|empties)' test/a.js",
    ),
    "mocha with a whole file": (
        {"api/package.json": '{"scripts": {"test": "mocha"}}'} | depends_on("eslint"),
        ["api/test/a.js#adds", "api/test/a.js"],
        "(cd ./api && npm test -- --bail test/a.js)",
    ),
    "vitest before jest and mocha": (
        depends_on("jest", "mocha", "vitest") | {"node_modules/.bin/vitest": ""},
        ["a.test.ts#cart > adds (twice)"],
        "./node_modules/.bin/vitest run --bail=1 --coverage.enabled=false --passWithNoTests=true"
        r" -t '(adds \(twice\))' a.test.ts",
    ),
    "jest before mocha": (
        depends_on("mocha", "jest"),
        ["a.test.js#adds"],
        "npx --no -- jest --bail -t '(adds)' --coverage=false --passWithNoTests"
        " --runTestsByPath a.test.js",
    ),
    "jest with a computed title": (
        {"web/package.json": '{"scripts": {"test": "jest --ci"}}'},
        ["web/a.test.js#adds %i"],
        "(cd ./web && npm test -- --bail --coverage=false --passWithNoTests"
        " --runTestsByPath a.test.js)",
    ),
    "node before the others": (
        depends_on("jest", "vitest", "mocha", "tsx") | {"a.test.ts": "import 'node:test'"},
        ["a.test.ts#adds"],
        "node --import=tsx --test a.test.ts",
    ),
    "go": (
        {"api/go.mod": ""},
        ["api/fee/a_test.go#TestFee/flat", "api/fee/a_test.go#TestTip"],
        "(cd ./api && go test -failfast -run '^(TestFee|TestTip)$' ./fee)",
    ),
    "go with a suite's method": (
        {"go.mod": ""},
        ["a_test.go#Suite::TestFee"],
        "go test -failfast .",
    ),
    "cargo": (
        {"Cargo.toml": ""},
        ["tests/fees.rs#charges"],
        "cargo test --test=fees -- charges",
    ),
    "cargo with its own targets": ({"Cargo.toml": "[[test]]"}, ["tests/fees.rs"], "cargo test"),
    "gradle before maven": (
        {"app/build.gradle.kts": "", "gradlew": "", "pom.xml": ""},
        ["app/src/test/FeeTest.kt#FeeTest::flat"],
        "(cd ./app && ../gradlew test --fail-fast --tests FeeTest.flat)",
    ),
    "maven": (
        {"pom.xml": "", "core/pom.xml": ""},
        ["core/src/test/FeeTest.java#FeeTest::flat"],
        "mvn -B test -Dsurefire.skipAfterFailureCount=1 '-Dtest=FeeTest#flat'"
        " -Dsurefire.failIfNoSpecifiedTests=false",
    ),
    "no runner": (depends_on("mochawesome"), ["a.test.js"], ""),
}


@pytest.mark.parametrize("case", COMMANDS)
def test_each_runner_is_asked_in_its_own_words(project, monkeypatch, case):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PATH", "")
    files, tests, command = COMMANDS[case]
    project.write(files)
    wanted = [test.partition("#") for test in tests]
    predictions = [Prediction(path, name or None, 1, "") for path, _, name in wanted]
    assert shell_line(plan_for(str(project.root), predictions).steps) == command


@pytest.mark.parametrize(
    ("line", "stops"),
    [
        ("pytest -xq", True),
        ("pytest --maxfail=2", True),
        ("python -m unittest -f", True),
        ("npm test -- --bail", True),
        ("go test -failfast ./...", True),
        ("./gradlew test --fail-fast", True),
        ("pytest -q", False),
        ("jest --bail=false", False),
        ("cargo test --no-fail-fast", False),
        ("GOFLAGS=-failfast go test ./...", True),
        ("mvn -f api/pom.xml test", False),
    ],
)
def test_a_stop_at_the_first_failure_is_seen(line, stops):
    assert stops_early(line) is stops


@pytest.mark.parametrize(
    ("line", "selected"),
    [
        ("yarn jest -t flat", True),
        ("yarn jest -t tip", False),
        ("pnpm exec vitest run --exclude fee", False),
        ("mocha --require test/setup.js", True),
        ("mocha --grep tip", False),
        ("node --test --test-name-pattern=tip", False),
        ("cargo nextest run --release", True),
        ("cargo test -- --skip flat", False),
        ("mvn verify", True),
        ("mvn verify -Dtest=TipTest", False),
        ("./gradlew test --tests TipTest", False),
        ("python manage.py test tips", False),
        ("bundle exec rspec -e tip", False),
        ("phpunit --filter tip", False),
    ],
)
def test_each_tools_arguments_are_understood(line, selected):
    assert selects(line, "tests/fee", "Fee::flat") is selected


@pytest.mark.parametrize(
    ("programs", "start"),
    [
        (["a/python", "a/pytest"], "python -m pytest"),
        (["a/python", "b/pytest"], "pytest"),
        ([], "python3 -m pytest"),
    ],
)
def test_a_pytest_that_is_installed_apart_is_started_itself(project, monkeypatch, programs, start):
    project.write({program + (".exe" if os.name == "nt" else ""): "" for program in programs})
    monkeypatch.setenv("PATH", os.pathsep.join(str(project.root / folder) for folder in "ab"))
    steps = plan_for(str(project.root), [Prediction("test_a.py", None, 1, "")]).steps
    assert shell_line(steps) == f"{start} -xq test_a.py"


def test_a_settings_module_that_tox_passes_on_is_no_sign_of_pytest(project):
    project.write(
        {
            "tox.ini": "[testenv]\npassenv = DJANGO_SETTINGS_MODULE\n",
            "tests/runtests.py": "import django\n",
            "tests/app/test_a.py": "from django.test import TestCase\n",
        }
    )
    command = command_for(str(project.root), [Prediction("tests/app/test_a.py", None, 1, "")])
    assert "runtests.py --failfast app.test_a" in command
