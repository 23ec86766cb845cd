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
    "a shell script by itself": (
        {"scripts/test.sh": 'cd "$(dirname "$0")/.."\nA=1 pytest\n'},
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
