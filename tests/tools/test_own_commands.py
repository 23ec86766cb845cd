"""The project's own command, narrowed: what is kept of it, and what goes."""

import pytest
from tests.tools.layouts import (
    CASE,
    CRATE,
    DJANGO,
    JEST,
    PHP,
    PHPUNIT,
    PYTEST,
    VITEST,
    installed,
    line_of,
    makefile,
    package,
    settings,
)

from forge_analyzers.base.steps import Profile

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
    "a script that ends with the runner gets the arguments": (
        package("npm run lint && tsc && jest", lint="eslint .", pretest="node seed.js"),
        "a.test.js,b.test.js",
        f"npm test -- {JEST} a.test.js b.test.js",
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
    "mocha keeps its set-up": (
        package("mocha -r esm test/setup.js 'test/*.spec.js'") | installed("mocha"),
        "test/a.spec.js",
        "./node_modules/.bin/mocha -r esm --bail test/setup.js test/a.spec.js",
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
    "files that only pytest can choose": (
        settings("addopts = --ignore-glob=*_db.py"),
        "t/test_db.py",
        f"{PYTEST} -xq -k test_db.py",
    ),
    "a folder that pytest may not enter": (
        settings("norecursedirs = old*"),
        "t/older/test_a.py",
        f"{PYTEST} -xq -k test_a.py",
    ),
    "RSpec with a pattern": (
        {".rspec": "--exclude-pattern spec/live/*"},
        "spec/live/a_spec.rb",
        "rspec --fail-fast",
    ),
    "pytest's doctests": (
        settings("addopts = --doctest-modules", "python_files = check_*.py"),
        "check_a.py",
        f"{PYTEST} -xq check_a.py && {PYTEST} -xq '--ignore-glob=check_*.py'"
        " '--ignore-glob=*/check_*.py'",
    ),
    "a Makefile for something else": (
        makefile("test:", "\tshellcheck *.sh", "check: lint", "live:", "\tpytest live"),
        "test_a.py",
        f"{PYTEST} -xq test_a.py",
    ),
    "unittest in a src layout": (
        {"src/shop/__init__.py": "", "src/shop/test_a.py": CASE},
        "src/shop/test_a.py#Fee",
        "PYTHONPATH=src python -m unittest --failfast shop.test_a.Fee",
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
        PHP | {"composer.json": '{"scripts": {"test": "A=1 phpunit --group unit"}}'},
        "tests/FeeTest.php",
        f"A=1 php vendor/bin/phpunit --group unit {PHPUNIT} --filter /FeeTest::/",
    ),
}


@pytest.mark.parametrize("case", NARROWED)
def test_the_projects_command_is_narrowed(plan, case):
    files, tests, line = NARROWED[case]
    planned = plan(files, tests, ["make"])
    assert (line_of(planned), planned.left_out, planned.run_whole) == (line, [], [])


TOX = {"tox.ini": "[testenv]\ncommands = pytest {posargs}"}
# The project's files, a test, and the command that is run whole.
WHOLE = {
    "other packages' scripts": (package("pnpm -r exec jest"), "lib/a.test.js", "npm test"),
    "a runner that forge cannot narrow": (package("ava"), "a.test.js", "npm test"),
    "a coverage floor": (package("c8 --100 mocha"), "test/a.js", "npm test"),
    "a pipe": (package("jest | tap-spec"), "a.test.js", "npm test"),
    "a step after the runner": (package("jest && docker compose down"), "a.test.js", "npm test"),
    "two runners": (package("mocha && jest"), "a.test.js", "npm test"),
    "another folder": (package("cd web && jest"), "web/a.test.js", "npm test"),
    "scripts that call scripts": (package("npm run a", a="npm test"), "a.test.js", "npm test"),
    "compiled tests": (package("tsc && node --test dist/"), "src/a.test.ts", "npm test"),
    "a step before folders": (package("jest src", pretest="seed"), "src/a.test.js", "npm test"),
    "Composer's list": (
        PHP | {"composer.json": '{"scripts": {"test": ["@putenv A=1", "phpunit"]}}'},
        "tests/FeeTest.php",
        "composer test",
    ),
    "a Makefile": (makefile("test: db", "\tA=1 $(PYTEST) tests"), "tests/test_a.py", "make test"),
    "a target of targets": (makefile("test: go", "go:", "\tgo test"), "a_test.go", "make test"),
    "a justfile": ({"justfile": "test *args:\n    pytest {{args}}\n"}, "test_a.py", "just test"),
    "a shell script": ({"scripts/test.sh": "A=1 pytest\n"}, "test_a.py", "bash scripts/test.sh"),
    "tox": (TOX, "test_a.py", "tox -e py"),
    "PDM": ({"pyproject.toml": '[tool.pdm.scripts]\ntest = "pytest"'}, "test_a.py", "pdm run test"),
}


@pytest.mark.parametrize("case", WHOLE)
def test_what_cannot_take_test_files_is_run_whole(plan, case):
    files, test, line = WHOLE[case]
    planned = plan(files, test, ["make", "just", "tox", "pdm"])
    assert (line_of(planned), planned.left_out, planned.run_whole) == (line, [], [line])


def test_a_script_whose_program_is_not_installed_is_passed_over(plan):
    assert line_of(plan(TOX, "test_a.py")) == f"{PYTEST} -xq test_a.py"


@pytest.mark.parametrize(
    ("command", "files", "test", "line"),
    [
        ("pytest -m fast t", {}, "t/test_a.py", f"{PYTEST} -m fast -xq t/test_a.py"),
        ("coverage run -m pytest", {}, "test_a.py", "coverage run -m pytest"),
        ("cargo test --workspace", {"Cargo.toml": CRATE}, "tests/a.rs", "cargo test --workspace"),
        ("python -m unittest -s t", {}, "t/test_a.py", "python -m unittest -s t --failfast"),
        (
            "./manage.py test -v 2 --settings site.test",
            DJANGO,
            "shop/tests.py#Fee",
            "python ./manage.py test -v 2 --settings site.test --failfast shop.tests.Fee",
        ),
        (
            "go test -race -tags db -cover ./...",
            {"go.mod": "", "a/a_test.go": "//go:build db && !(slow || e2e)\n\npackage a\n"},
            "a/a_test.go",
            "go test -failfast -race -tags db ./a",
        ),
        ("npm run ci", package("ava", ci="jest"), "a.test.js", f"npm run ci -- {JEST} a.test.js"),
        ("npm test", package("jest"), "test_a.py", f"{PYTEST} -xq test_a.py"),
        ("make all", {}, "test_a.py", "make all"),
    ],
)
def test_a_profile_is_narrowed_where_it_starts_a_runner(plan, command, files, test, line):
    assert line_of(plan(files, test, profiles={"test": Profile(command.split())})) == line
