"""What else the project decides: the tests that stay out, and the environment."""

import os

import pytest
from tests.tools.layouts import (
    CASE,
    DJANGO,
    JEST,
    PYTEST,
    installed,
    line_of,
    makefile,
    package,
    settings,
)

from forge_analyzers.base.steps import Profile, shell_line
from forge_analyzers.predict import command
from forge_analyzers.predict.command import whole_suite_steps
from forge_analyzers.runners.tools.project import without_tool_environments

# The project's files, a test that it leaves out, and a look-alike that it runs.
LEFT_OUT = {
    "testpaths": (settings("testpaths = t") | {"t/a": ""}, "to/test_a.py", "t/u/test_a.py"),
    "--ignore": (settings("addopts = --ignore=t/e2e"), "t/e2e/test_a.py", "t/e2e2/test_a.py"),
    "an older build tag": (
        {"a_test.go": "// +build e2e,!x\npackage a", "b_test.go": "// +build e2e !x\npackage a"},
        "a_test.go",
        "b_test.go",
    ),
    "python_files": (settings("python_files = *_spec.py"), "test_a.py", "a_spec.py"),
    "Jest's pattern": (package("jest --testPathPattern=unit"), "db/a.test.js", "unit/a.test.js"),
    "Vitest's filter": (package("vitest run src/"), "e2e/a.test.js", "src/a.test.js"),
    "Playwright's specs": (
        package("vitest") | {"a.spec.js": 'import {test} from "@playwright/test"'},
        "a.spec.js",
        "b.spec.js",
    ),
    "Mocha's folder": (package("mocha") | {"test/a.js": ""}, "test/live/a.js", "test/a.js"),
    "a build tag": (
        {"a_test.go": "//go:build e2e\npackage a", "b_test.go": "//go:build !e2e\npackage a"},
        "a_test.go",
        "b_test.go",
    ),
    "another system": ({"go.mod": ""}, "a_plan9_test.go", "plan9_test.go"),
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
        (package("jest") | {"pnpm-lock.yaml": ""}, f"pnpm run test {JEST} a.test.js"),
        (package("jest --coverage") | {".pnp.cjs": ""}, f"yarn exec jest {JEST} a.test.js"),
    ],
)
def test_the_package_manager_is_the_projects_own(plan, files, line):
    assert line_of(plan(files, "a.test.js", ["pnpm", "yarn"])) == line


@pytest.mark.parametrize(
    ("profile", "left_out", "kept"),
    [
        ("pytest -v unit", "test_a.py", "unit/test_a.py"),
        ("go test ./a/...", "b/b_test.go", "a/b/b_test.go"),
    ],
)
def test_what_a_profile_leaves_out_stays_out(plan, profile, left_out, kept):
    planned = plan(DJANGO, f"{left_out},{kept}", profiles={"test": Profile(profile.split())})
    assert (planned.left_out, len(planned.steps)) == ([left_out], 1)


def test_tests_that_a_build_renames_are_all_run(plan, project):
    files = package("tsc && jest") | installed("jest") | {"dist/a.test.js": ""}
    planned = plan(files, "a.test.ts", ask=lambda _: f"{project.root}/dist/a.test.js\n")
    assert line_of(planned) == "npm test -- --bail"


@pytest.mark.parametrize(("edited", "runs"), [("shop.py", False), ("examples/blog/app.py", True)])
def test_an_example_project_runs_only_when_it_is_edited(plan, edited, runs):
    planned = plan({"examples/blog/pytest.ini": ""}, "examples/blog/test_a.py", edited=[edited])
    assert (bool(planned.steps), bool(planned.left_out)) == (runs, not runs)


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
        (
            settings("addopts = -x") | {"test_a.py": CASE},
            f"{PYTEST} -q --maxfail=0 --continue-on-collection-errors",
        ),
        ({"tests/test_a.py": CASE}, "python -m unittest discover -s tests"),
        (DJANGO, "python manage.py test"),
    ],
)
def test_the_whole_python_suite_runs_to_its_end(project, files, line):
    project.commit(files)
    assert shell_line(whole_suite_steps(str(project.root))) == line
