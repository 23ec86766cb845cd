"""The project's own command, narrowed: what is kept of it, and which tests stay out."""

import json
import os

import pytest

from forge_analyzers.predict import command
from forge_analyzers.predict.command import plan_for, whole_suite_steps
from forge_analyzers.predict.records import Prediction
from forge_analyzers.steps import Profile, shell_line
from forge_analyzers.tools import without_tool_environments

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


@pytest.fixture
def plan(project, monkeypatch, tmp_path):
    """With only the named programs on PATH. Tests are PATH or PATH#NAME, with commas between."""
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "GOFLAGS", "PYTEST_ADDOPTS"):
        monkeypatch.delenv(name, raising=False)

    def make(files, tests, programs=(), **options):
        project.write(files)
        project.write({f"../bin/{name}": "" for name in ("python", *programs)})
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        wanted = [test.partition("#") for test in tests.split(",")]
        predictions = [Prediction(path, name or None, 1, "") for path, _, name in wanted]
        return plan_for(str(project.root), predictions, **options)

    return make


def line_of(planned):
    return shell_line([step._replace(no_tests=None) for step in planned.steps])


# The project's files, the tests, and the command.
NARROWED = {
    "a plain script gets more arguments": (
        package("cross-env TZ=UTC jest --ci"),
        "a.test.js",
        f"npm test -- {JEST} a.test.js",
    ),
    "the script's own folders give way": (
        package("cross-env TZ=UTC jest --coverage src") | installed("jest"),
        "src/a.test.js",
        f"TZ=UTC ./node_modules/.bin/jest {JEST} src/a.test.js",
    ),
    "a build stays, and a linter and a report go": (
        package("npm run lint && tsc && jest && codecov", lint="eslint .", pretest="node seed.js")
        | installed("jest", "tsc"),
        "a.test.js",
        f"npm run pretest && ./node_modules/.bin/tsc && ./node_modules/.bin/jest {JEST} a.test.js",
    ),
    "a service is stopped again": (
        package("docker compose up -d && jest && docker compose down") | installed("jest"),
        "a.test.js",
        f"docker compose up -d && ./node_modules/.bin/jest {JEST} a.test.js && docker compose down",
    ),
    "scripts that call scripts": (
        package("run-s test:*", **{"test:types": "tsc --noEmit", "test:unit": "vitest --coverage"})
        | installed("vitest"),
        "a.test.ts",
        f"./node_modules/.bin/vitest run {VITEST} a.test.ts",
    ),
    "a wrapper finds the runner": (
        package("dotenv -e .env.test -- vitest run src") | installed("dotenv", "vitest"),
        "src/a.test.ts",
        "./node_modules/.bin/dotenv -e .env.test -- ./node_modules/.bin/vitest run"
        f" {VITEST} src/a.test.ts",
    ),
    "a script that watches": (
        package("react-scripts test"),
        "src/a.test.js",
        f"npm test -- --watchAll=false {JEST} src/a.test.js",
    ),
    "a workspace's package": (
        package("turbo run test") | package("vitest run", "apps/web/"),
        "apps/web/a.test.ts",
        f"(cd ./apps/web && npm test -- {VITEST} a.test.ts)",
    ),
    "a workspace's root": (
        package("vitest") | {"lib/package.json": '{"devDependencies": {"vitest": "3"}}'},
        "lib/a.test.ts",
        f"npm test -- run {VITEST} lib/a.test.ts",
    ),
    "a script that hands on to other packages": (
        package("pnpm -r exec jest"),
        "lib/a.test.js",
        "npm test",
    ),
    "a runner that forge cannot narrow": (package("ava"), "a.test.js,b.test.js", "npm test"),
    "a script that needs a shell": (package("jest | tap-spec"), "a.test.js", "npm test"),
    "a step that needs a shell": (package("rm -f out/* && jest"), "a.test.js", "npm test"),
    "scripts that go in circles": (package("npm run a", a="npm test"), "a.test.js", "npm test"),
    "npm's placeholder": (
        package('echo "Error: no test specified" && exit 1', **{"test:unit": "jest"}),
        "a.test.js",
        f"npm run test:unit -- {JEST} a.test.js",
    ),
    "a broken package.json": (
        {"package.json": '{"scripts": {"test": "jest",'},
        "a.test.js",
        f"npx --no -- jest {JEST} a.test.js",
    ),
    "mocha keeps its set-up and loses its floor": (
        package("c8 --100 mocha -r esm test/setup.js 'test/*.spec.js'") | installed("c8", "mocha"),
        "test/a.spec.js",
        "./node_modules/.bin/c8 --check-coverage=false ./node_modules/.bin/mocha -r esm --bail"
        " test/setup.js test/a.spec.js",
    ),
    "mocha with files in its settings": (
        package("mocha") | {".mocharc.yml": "spec:\n  - 'src/**/*.spec.{js,ts}'\n"},
        "src/a.spec.ts#adds",
        "npm test -- --bail --grep '(adds)'",
    ),
    "mocha keeps the hooks beside its tests": (
        package("mocha")
        | {"test/a.js": "it('a')", "test/b.js": "it('b')", "test/hooks.js": "init()"},
        "test/a.js",
        "npm test -- --bail test/hooks.js test/a.js",
    ),
    "compiled tests": (
        package("tsc && node --test dist/") | installed("tsc"),
        "src/a.test.ts",
        "./node_modules/.bin/tsc && node --test dist/",
    ),
    "node's own runner": (
        package("node --import tsx --test --test-coverage-lines=90 test/*.ts"),
        "test/a.ts",
        "node --import tsx --test test/a.ts",
    ),
    "a floor in pytest's settings": (
        settings("addopts = --cov=shop --cov-fail-under=90"),
        "test_a.py",
        f"{PYTEST} --no-cov -xq test_a.py",
    ),
    "settings at a workspace's root": (
        settings("pythonpath = lib/src") | {"lib/pyproject.toml": ""},
        "lib/test_a.py",
        f"{PYTEST} -xq lib/test_a.py",
    ),
    "a project of its own further down": (
        makefile("test:", "\tpytest tests") | {"api/pytest.ini": ""},
        "api/test_a.py",
        f"(cd ./api && {PYTEST} -xq test_a.py)",
    ),
    "testpaths that do not exist": (
        settings("testpaths = gone"),
        "test_a.py",
        f"{PYTEST} -xq test_a.py",
    ),
    "a conftest that ignores files": (
        {"conftest.py": "collect_ignore = find_live_tests()"},
        "live/test_a.py,test_b.py",
        f"{PYTEST} -xq -k 'test_a.py or test_b.py'",
    ),
    "pytest's doctests": (
        settings("addopts = --doctest-modules", "python_files = check_*.py"),
        "check_a.py",
        f"{PYTEST} -xq check_a.py && {PYTEST} -xq '--ignore-glob=check_*.py'"
        " '--ignore-glob=*/check_*.py'",
    ),
    "a Makefile": (
        makefile(
            "PY := python3",
            "export MODE = test",
            "test: lint install schema",
            "\t@echo testing",
            "\t$(info *** testing ***)",
            "\tPYTHONPATH=src $(PY) -m coverage run --branch -m pytest \\",
            "\t  -m 'not live' tests $(ARGS)",
            "\tcoverage report --fail-under=100",
            "schema:",
            "\t./generate",
        )
        | {"../bin/python3": ""},
        "tests/test_a.py",
        "make schema && MODE=test PYTHONPATH=src python3 -m pytest -m 'not live' -xq"
        " tests/test_a.py",
    ),
    "a Makefile for two languages": (
        makefile("test: web api", "web:", "\tnpm test", "api:", "\tcd api && pytest --cov api"),
        "api/test_a.py",
        f"(cd ./api && {PYTEST} -xq test_a.py)",
    ),
    "a Makefile that only make can read": (
        makefile("test:", "\tpytest $(shell cat list)"),
        "test_a.py",
        "make test",
    ),
    "a Makefile for something else": (
        makefile("test:", "\tshellcheck *.sh", "clean:", "\trm -r .pytest_cache"),
        "test_a.py",
        f"{PYTEST} -xq test_a.py",
    ),
    "a shell script": (
        makefile("test:", "\t./t.sh") | {"t.sh": '#!/bin/sh\nset -e\nexport A=1\npytest "$@"\n'},
        "test_a.py",
        f"A=1 {PYTEST} -xq test_a.py",
    ),
    "tox": (
        {
            "tox.ini": """
                [testenv]
                setenv =
                    PYTHONPATH = {toxinidir}/src
                    COVERAGE_FILE = {envtmpdir}/c
                commands =
                    lint: flake8
                    pytest --basetemp={envtmpdir} --ds=site.test {posargs:tests}
            """
        },
        "tests/test_a.py",
        f"PYTHONPATH=./src {PYTEST} --ds=site.test -xq tests/test_a.py",
    ),
    "PDM's script": (
        {"pyproject.toml": '[tool.pdm.scripts]\ntest = {cmd = "pytest -W error", env = {A = "1"}}'},
        "test_a.py",
        f"A=1 {PYTEST} -W error -xq test_a.py",
    ),
    "unittest in a src layout": (
        {"src/shop/__init__.py": "", "src/shop/test_a.py": CASE},
        "src/shop/test_a.py#Fee",
        "PYTHONPATH=src python -m unittest --failfast shop.test_a.Fee",
    ),
    "unittest's discovery": (
        makefile("test:", "\tpython -m unittest discover -v -s checks -p '*_check.py'"),
        "checks/a_check.py",
        "PYTHONPATH=checks python -m unittest -v --failfast a_check",
    ),
    "Django's settings module": (
        DJANGO | makefile("test:", "\t./manage.py test shop -v 2 --settings site.test"),
        "shop/tests.py#Fee",
        "python ./manage.py test -v 2 --settings site.test --failfast shop.tests.Fee",
    ),
    "Django with a pytest that cannot run it": (
        DJANGO | {"requirements.txt": "django\npytest\n"},
        "shop/tests.py",
        "python manage.py test --failfast shop.tests",
    ),
    "Django under pytest": (
        DJANGO | {"requirements.txt": "pytest-django\n"} | settings("python_files = tests.py"),
        "shop/tests.py",
        f"{PYTEST} -xq shop/tests.py",
    ),
    "Go's tags": (
        makefile("test:", "\tgo vet ./...", "\tgo test -race -tags db -cover ./...")
        | {"go.mod": "", "a/a_test.go": "//go:build db && !(slow || e2e)\n\npackage a\n"},
        "a/a_test.go",
        "go test -failfast -race -tags db ./a",
    ),
    "a Go test that may skip": (
        {"go.mod": "", "a_test.go": "package a\nfunc TestA(t *testing.T) { t.Skip() }"},
        "a_test.go",
        "go test -failfast -v .",
    ),
    "only the features that a test needs": (
        {
            "Cargo.toml": CRATE,
            "src/lib.rs": '#[cfg(feature = "tax")]\nmod tax;\n#[cfg(feature = "eu")]\nmod eu;\n',
            "src/tax.rs": '#[cfg(all(test, feature = "std"))]\nmod tests { #[test] fn a() {} }',
            "src/fee.rs": '#[cfg(not(feature = "eu"))]\n#[test]\nfn b() {}',
        },
        "src/tax.rs#tax::tests::a,src/fee.rs#fee::b",
        "cargo test --features=tax -- tax::tests::a && cargo test -- fee::b",
    ),
    "a target's features": (
        {"Cargo.toml": CRATE + '[[test]]\nname = "vat"\nrequired-features = ["eu"]\n'},
        "tests/vat.rs",
        "cargo test --features=eu",
    ),
    "Rust's doctests": (
        {"Cargo.toml": CRATE, "src/lib.rs": "/// ```\n/// shop::fee();\n/// ```\n"},
        "tests/fees.rs",
        "cargo test --test=fees && cargo test --doc",
    ),
    "RSpec": (
        {"Gemfile": "gem 'rspec'"},
        "spec/a_spec.rb#Fee > is flat",
        "bundle exec rspec --fail-fast spec/a_spec.rb",
    ),
    "RSpec with a floor": (
        {"spec/spec_helper.rb": "SimpleCov.minimum_coverage 90"},
        "spec/a_spec.rb",
        "rspec --fail-fast",
    ),
    "PHPUnit": (
        PHP,
        "tests/FeeTest.php#FeeTest::testFlat",
        f"php vendor/bin/phpunit {PHPUNIT} --filter /FeeTest::testFlat/",
    ),
    "Composer's script": (
        PHP | {"composer.json": '{"scripts": {"test": ["@putenv A=1", "phpunit --group unit"]}}'},
        "tests/FeeTest.php",
        f"A=1 php vendor/bin/phpunit --group unit {PHPUNIT} --filter /FeeTest::/",
    ),
}


@pytest.mark.parametrize("case", NARROWED)
def test_the_projects_command_is_narrowed(plan, case):
    files, tests, line = NARROWED[case]
    planned = plan(files, tests)
    assert (line_of(planned), planned.left_out) == (line, [])


# The project's files, a test that it leaves out, and a look-alike that it runs.
LEFT_OUT = {
    "testpaths": (settings("testpaths = t") | {"t/a": ""}, "to/test_a.py", "t/u/test_a.py"),
    "--ignore": (settings("addopts = --ignore=t/e2e"), "t/e2e/test_a.py", "t/e2e2/test_a.py"),
    "--ignore-glob": (settings("addopts = --ignore-glob=*_db.py"), "t/test_db.py", "t/test_d.py"),
    "a conftest's list": (
        {"t/conftest.py": "collect_ignore = ['db']"},
        "t/db/test_a.py",
        "db/test_a.py",
    ),
    "an older build tag": (
        {"a_test.go": "// +build e2e,!x\npackage a", "b_test.go": "// +build e2e !x\npackage a"},
        "a_test.go",
        "b_test.go",
    ),
    "norecursedirs": (settings("norecursedirs = old*"), "t/older/test_a.py", "t/test_old.py"),
    "python_files": (settings("python_files = *_spec.py"), "test_a.py", "a_spec.py"),
    "a recipe's folder": (makefile("test:", "\tpytest -v unit"), "test_a.py", "unit/test_a.py"),
    "Django's labels": (
        DJANGO | makefile("test:", "\tpython manage.py test shop"),
        "shopping/tests.py",
        "shop/tests.py",
    ),
    "Jest's pattern": (package("jest --testPathPattern=unit"), "db/a.test.js", "unit/a.test.js"),
    "Vitest's filter": (package("vitest run src/"), "e2e/a.test.js", "src/a.test.js"),
    "Playwright's specs": (
        package("vitest") | {"a.spec.js": 'import {test} from "@playwright/test"'},
        "a.spec.js",
        "b.spec.js",
    ),
    "Mocha's folder": (package("mocha") | {"test/a.js": ""}, "test/live/a.js", "test/a.js"),
    "Mocha's settings": (
        package("mocha") | {".mocharc.json": '{"spec": ["t/**/*.js"], "ignore": ["t/db/**"]}'},
        "t/db/a.js",
        "t/dbs/a.js",
    ),
    "a build tag": (
        {"a_test.go": "//go:build e2e\npackage a", "b_test.go": "//go:build !e2e\npackage a"},
        "a_test.go",
        "b_test.go",
    ),
    "another system": ({"go.mod": ""}, "a_plan9_test.go", "plan9_test.go"),
    "Go's packages": (makefile("test:", "\tgo test ./a/..."), "b/b_test.go", "a/b/b_test.go"),
    "PHPUnit's suites": (
        {
            "phpunit.xml": "<p><testsuite><directory>./t</directory>"
            "<exclude>t/db</exclude></testsuite></p>"
        },
        "t/db/ATest.php",
        "t/ATest.php",
    ),
    "RSpec's pattern": (
        {".rspec": '--exclude-pattern "spec/{system,live}/**/*_spec.rb"'},
        "spec/live/a_spec.rb",
        "spec/lively/a_spec.rb",
    ),
}


@pytest.mark.parametrize("case", LEFT_OUT)
def test_what_the_project_leaves_out_stays_out(plan, case):
    files, left_out, kept = LEFT_OUT[case]
    planned = plan(files, f"{left_out},{kept}")
    assert (planned.left_out, len(planned.steps)) == ([left_out], 1)
    assert plan(files, left_out).steps == []


@pytest.mark.parametrize(
    ("files", "programs", "start"),
    [
        ({"poetry.lock": ""}, ["poetry"], "poetry run python"),
        ({"poetry.lock": ""}, [], "python"),
        ({"uv.lock": ""}, ["uv"], "uv run --frozen python"),
        ({"uv.lock": "", ".venv/bin/python": ""}, ["uv"], "./.venv/bin/python"),
        ({"Pipfile": ""}, ["pipenv"], "pipenv run python"),
    ],
)
def test_python_is_the_projects_own(plan, monkeypatch, files, programs, start):
    monkeypatch.setenv("VIRTUAL_ENV", "/cache/pre-commit/repo1/py_env-python3")
    assert line_of(plan(files, "test_a.py", programs)) == f"{start} -m pytest -xq test_a.py"


@pytest.mark.parametrize(("active", "start"), [("env312", "python"), ("../x", "./venv/bin/python")])
def test_only_an_active_environment_of_this_project_wins(plan, project, monkeypatch, active, start):
    monkeypatch.setenv("VIRTUAL_ENV", str(project.root / active))
    assert plan({"venv/bin/python": ""}, "test_a.py").steps[0].argv[0] == start


def test_a_tools_environment_is_taken_off_the_path(project):
    project.write({"pipx/pipx_metadata.json": "{}"})
    hook, pipx, own = (str(project.root / name) for name in ("py_env-python3", "pipx", "py_env"))
    path = os.pathsep.join(f"{folder}/bin" for folder in (hook, pipx, own))
    assert without_tool_environments({"VIRTUAL_ENV": hook, "PATH": path}) == {"PATH": f"{own}/bin"}


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (package("jest") | {"pnpm-lock.yaml": ""}, f"pnpm test {JEST} a.test.js"),
        (package("jest a") | {".pnp.cjs": ""}, f"yarn exec jest {JEST} a.test.js"),
    ],
)
def test_the_package_manager_is_the_projects_own(plan, files, line):
    assert line_of(plan(files, "a.test.js", ["pnpm", "yarn"])) == line


@pytest.mark.parametrize(
    ("programs", "line"),
    [(["tox"], "tox -e py"), (["tox", "pytest"], f"PYTHONPATH=./src {PYTEST} -xq test_a.py")],
)
def test_tox_itself_is_started_only_where_nothing_else_has_the_packages(plan, programs, line):
    files = {"tox.ini": "[testenv]\ncommands = pytest {posargs}", "src/shop.py": ""}
    assert line_of(plan(files, "test_a.py", programs)) == line


def test_tests_that_a_build_renames_are_all_run(plan, project):
    files = package("tsc && jest") | installed("jest") | {"dist/a.test.js": ""}
    planned = plan(files, "a.test.ts", ask=lambda _: f"{project.root}/dist/a.test.js\n")
    assert line_of(planned) == "tsc && ./node_modules/.bin/jest --bail"


@pytest.mark.parametrize(("edited", "runs"), [("shop.py", False), ("examples/blog/app.py", True)])
def test_an_example_project_runs_only_when_it_is_edited(plan, edited, runs):
    planned = plan({"examples/blog/pytest.ini": ""}, "examples/blog/test_a.py", edited=[edited])
    assert (bool(planned.steps), bool(planned.left_out)) == (runs, not runs)


def test_a_just_recipe_is_read(plan):
    files = {"justfile": 'mark := "fast"\n\ntest *args:\n    uv run pytest -m {{mark}} {{args}}\n'}
    assert line_of(plan(files, "test_a.py", ["just"])) == "uv run pytest -m fast -xq test_a.py"


def test_a_test_profile_comes_first_and_no_other_is_used(plan):
    profile = Profile(["docker", "compose", "run", "web", "pytest", "t"], setup=[["make", "db"]])
    files = makefile("test:", "\tpytest -v")
    planned = plan(files, "t/test_a.py", profiles={"unit": profile})
    assert line_of(planned) == "make db && docker compose run web pytest -xq t/test_a.py"
    assert plan(files, "t/test_a.py", profiles={"live": profile}).profile is None


def test_a_variable_of_the_users_is_never_printed(plan, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    assert line_of(plan(package("KEY=$TOKEN jest src"), "src/a.test.js")) == "npm test"


@pytest.mark.parametrize("title", ["a | b", "c" * 7000])
def test_on_windows_a_command_is_one_that_cmd_takes(plan, monkeypatch, title):
    monkeypatch.setattr(command, "_WINDOWS", True)
    planned = plan(package("jest"), f"a.test.js#{title}")
    assert line_of(planned) == f"npm test -- {JEST} a.test.js"


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"a.test.js": ""}, ""),
        (settings("addopts = -x") | {"test_a.py": CASE}, f"{PYTEST} -q --maxfail=0"),
        ({"tests/test_a.py": CASE}, "python -m unittest discover -s tests"),
        (
            DJANGO | makefile("test:", "\tpython manage.py test --failfast shop"),
            "python manage.py test shop",
        ),
    ],
)
def test_the_whole_python_suite_runs_to_its_end(project, files, line):
    project.commit(files)
    assert shell_line(whole_suite_steps(str(project.root))) == line
