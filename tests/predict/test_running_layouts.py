"""Where the project's own command passes, `forge tests --run` passes. Real runners say so."""

import json
import shutil
import sys
import sysconfig
from importlib.util import find_spec

import pytest

FEE = "def fee(n):\n    return n * 2\n"
TEST = "from fee import fee\n\ndef test_fee():\n    assert fee(2) == 4\n"
CASE = """
    from unittest import TestCase
    from {module} import fee

    class FeeTest(TestCase):
        def test_fee(self):
            self.assertEqual(fee(2), 4)
"""
LIVE = "from fee import fee\n\n{mark}\ndef test_live():\n    open('CHARGED', 'w')\n    fee(1)\n"
JS_FEE = "exports.fee = (n) => n * 2;\n"
JS_TEST = "const {{fee}} = require('./fee.js');\ntest('fee', () => expect({check}).toBe(true));\n"
GO_TEST = 'package fee\n\nimport "testing"\n\nfunc Test{name}(t *testing.T) {{\n\t{body}\n}}\n'
IGNORED = "__pycache__\n.pytest_cache\n.coverage\n.venv\nnode_modules\ntarget\nCargo.lock\nbuilt\n"


@pytest.fixture
def edited(project, monkeypatch):
    """Commits the files and edits the first of them, by default to the same effect."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def edit(files, needs=(), new="n + n"):
        for name in needs:
            if not (shutil.which(name) or find_spec(name)):
                pytest.skip(f"needs {name}")
        project.commit(files | {".gitignore": IGNORED})
        path = next(iter(files))
        project.write({path: files[path].replace("n * 2", new)})
        return project

    return edit


def run(project, **options):
    """The exit code, the number of tests that ran, and all that was said."""
    done = project.forge("tests", "--run", "--json", **options)
    ran = json.loads(done.stdout)["data"].get("run")
    return done.returncode, ran["executed"] if ran else 0, done.stderr


def test_a_hooks_environment_is_not_the_projects(edited):
    project = edited({"fee.py": FEE, "test_fee.py": TEST})
    for name in (".venv", "../py_env-python3"):
        project.run(sys.executable, "-m", "venv", "--without-pip", name)
    site = next(project.root.glob(".venv/lib/*/site-packages"))
    (site / "pytest.pth").write_text(
        sysconfig.get_path("purelib") + "\n" + pytest.__path__[0] + "/.."
    )
    hook = project.root.parent / "py_env-python3"
    path = f"{hook}/bin:{project.run('printenv', 'PATH').stdout.strip()}"
    assert run(project, env={"VIRTUAL_ENV": str(hook), "PATH": path})[:2] == (0, 1)


def test_a_part_of_the_suite_does_not_trip_a_coverage_floor(edited):
    files = {
        "fee.py": FEE,
        "test_fee.py": TEST,
        "tip.py": "def tip():\n    return 1\n",
        "test_tip.py": "from tip import tip\n\ndef test_tip():\n    assert tip()\n",
        "pytest.ini": "[pytest]\naddopts = --cov=. --cov-fail-under=100\n",
    }
    assert run(edited(files, ["pytest_cov"]))[:2] == (0, 1)


@pytest.mark.parametrize(
    ("settings", "mark", "said"),
    [
        ("addopts = --ignore=live", "", "leaves them out: live/test_live.py"),
        ("addopts = -k 'not live'", "", "no test was seen to run"),
        ("", "import pytest\n@pytest.mark.skip", "skips or deselects them: test_live"),
    ],
)
def test_a_test_that_is_not_run_is_no_failure_and_no_pass(edited, settings, mark, said):
    files = {"fee.py": FEE, "live/test_live.py": LIVE.format(mark=mark)}
    project = edited(files | {"pytest.ini": f"[pytest]\n{settings}\n"})
    code, executed, output = run(project)
    assert (code, executed, said in output) == (0, 0, True), output
    assert project.run("sh", "-c", project.forge("tests", "--command").stdout).returncode == 0
    assert project.forge("gate").returncode == 2
    assert not (project.root / "CHARGED").exists()


def test_a_deselected_test_beside_one_that_passes_is_named(edited):
    tests = TEST + "\ndef test_live():\n    assert not fee(1)\n"
    files = {"fee.py": FEE, "test_fee.py": tests, "pytest.ini": "[pytest]\naddopts = -k 'not live'"}
    code, executed, output = run(edited(files))
    assert (code, executed, "deselects them: test_live\n" in output) == (0, 1, True), output


def test_a_python_doctest_that_breaks_fails_the_run(edited):
    files = {
        "fee.py": 'def fee(n):\n    """\n    >>> fee(3)\n    6\n    """\n    return n * 2\n',
        "test_fee.py": TEST,
        "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
    }
    assert run(edited(files, new="n + 2"))[:2] == (1, 2)


def test_unittest_finds_a_package_under_src(edited):
    files = {"src/shop/fee.py": FEE, "src/shop/test_fee.py": CASE.format(module="shop.fee")}
    assert run(edited(files | {"src/shop/__init__.py": ""}))[:2] == (0, 1)


def test_a_makefiles_steps_and_variables_are_kept(edited):
    recipes = b"test: built\n\tPYTHONPATH=src python -m pytest tests\nbuilt:\n\ttouch built\n"
    files = {"src/fee.py": FEE, "tests/test_fee.py": TEST + "    open('built')\n"}
    assert run(edited(files | {"Makefile": recipes}, ["make"]))[:2] == (0, 1)


def test_django_runs_a_case_with_a_base_class_of_the_projects(edited):
    files = {
        "shop/fee.py": FEE,
        "shop/__init__.py": "",
        "shop/base.py": "from django.test import SimpleTestCase as Base\n",
        "shop/tests.py": CASE.format(module=".fee")
        .replace("unittest", ".base")
        .replace("TestCase", "Base"),
        "site1.py": "INSTALLED_APPS = ['shop']\n",
        "manage.py": """
            import os
            from django.core.management import execute_from_command_line
            os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site1")
            execute_from_command_line()
        """,
    }
    assert run(edited(files, ["django"]))[:2] == (0, 1)


def test_jest_has_its_scripts_variables_and_its_own_choice_of_files(edited):
    jest = {
        "testPathIgnorePatterns": ["live"],
        "collectCoverage": True,
        "coverageThreshold": {"global": {"functions": 100}},
    }
    files = {
        "fee.js": JS_FEE + "exports.tip = () => 1;\n",
        "fee.test.js": JS_TEST.format(check="fee(process.env.RATE * 1) === 4"),
        "live.test.js": JS_TEST.format(check="fee(1) === 0"),
        "package.json": json.dumps({"scripts": {"test": "RATE=2 jest"}, "jest": jest}),
    }
    code, executed, output = run(edited(files, ["jest"]))
    assert (code, executed, "leaves them out: live.test.js" in output) == (0, 1, True), output


def test_vitest_is_not_given_what_its_settings_leave_out(edited):
    files = {
        "fee.js": JS_FEE,
        "fee.test.js": JS_TEST.format(check="fee(2) === 4"),
        "live.spec.js": JS_TEST.format(check="fee(1) === 0"),
        "package.json": json.dumps({"scripts": {"test": "vitest"}}),
        "vitest.config.mjs": "export default {test: {globals: true, include: ['*.test.js']}};\n",
    }
    code, executed, output = run(edited(files, ["vitest"]))
    assert (code, executed, "leaves them out: live.spec.js" in output) == (0, 1, True), output


def test_go_tests_that_are_tagged_or_skipped_are_no_pass(edited):
    files = {
        "fee.go": "package fee\n\nfunc Fee(n int) int { return n * 2 }\n",
        "fee_test.go": GO_TEST.format(name="Fee", body="t.Skip(Fee(1))"),
        "live_test.go": "//go:build live\n\n" + GO_TEST.format(name="Live", body="Fee(1)"),
        "go.mod": "module example.com/fee\n\ngo 1.18\n",
    }
    code, executed, output = run(edited(files, ["go"]))
    assert (code, executed) == (0, 0), output
    assert "leaves them out: live_test.go" in output
    assert "deselects them: TestFee" in output


@pytest.mark.parametrize(
    ("doc", "test"),
    [
        ("/// ```\n/// assert_eq!(shop::fee(3), 6);\n/// ```\n", "#[test]\nfn a() { fee(0); }"),
        ("", '#[cfg(feature = "eu")]\n#[test]\nfn a() { assert_eq!(fee(3), 6); }'),
        ("/// ```\n/// assert_eq!(shop::fee(3), 6);\n/// ```\n", ""),
    ],
    ids=["doctest", "feature", "only a doctest"],
)
def test_cargo_finds_a_break_that_a_bare_filter_would_miss(edited, doc, test):
    files = {
        "src/lib.rs": f"{doc}pub fn fee(n: u32) -> u32 {{ n * 2 }}\n{test}\n",
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n[features]\neu = []\n',
    }
    code, _, output = run(edited(files, ["cargo"], new="n + 2"))
    assert (code, "1 failed" in output) == (101, True), output


def test_only_a_run_starts_what_the_project_names(edited):
    script = "node -e \"require('fs').writeFileSync('RAN', '')\" && jest"
    files = {"fee.js": JS_FEE, "fee.test.js": JS_TEST.format(check="fee(1) > 0")}
    project = edited(files | {"package.json": json.dumps({"scripts": {"test": script}})})
    assert project.forge("tests", "--command").stdout == "npm test\n"
    assert project.forge("advise", "fee.js").returncode == 0
    assert not (project.root / "RAN").exists()
