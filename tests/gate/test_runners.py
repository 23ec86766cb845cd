"""What real runners print through `tail`, and when they are told to run nothing."""

import shutil

import pytest

GO_TEST = 'package {}\n\nimport "testing"\n\nfunc {}(t *testing.T) {{\n\t{}\n}}\n'
JS_TEST = "it('fee', () => {{\n  {}\n}});\nit('other', () => {{}});\n"
ASSERTS = JS_TEST.format("require('node:assert').equal(require('../fee.js'), 6);")
JS = {"package.json": "{}", "fee.js": "module.exports = 2 * 3;\n"}
PROJECTS = {
    "go": {
        "a/fee.go": "package a\n\nconst Fee = 2 * 3\n",
        "go.mod": "module m\n",
        "a/fee_test.go": GO_TEST.format("a", "TestFee", 'if Fee != 6 {\n\t\tt.Error("no")\n\t}'),
        "b/b_test.go": GO_TEST.format("b", "TestOther", ""),
        "c/c.go": "package c\n",
    },
    "cargo": {
        "src/lib.rs": "pub const FEE: u8 = 2 * 3;\n#[test]\nfn fee() { assert!(FEE == 6); }\n",
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
        ".gitignore": "target\nCargo.lock\n",
        "tests/b.rs": "#[test]\nfn other() {}\n",
    },
    "node": JS | {"test/a.test.js": "const { it } = require('node:test');\n" + ASSERTS},
    "mocha": JS | {"test/a.test.js": ASSERTS},
    "jest": JS | {"test/a.test.js": ASSERTS},
}


@pytest.fixture
def start(project):
    """Commits a green project for a line's runner, and gives what sets its one factor."""

    def commit(line):
        runner = next(word for word in line.split() if word in PROJECTS)
        if not shutil.which(runner):
            pytest.skip(f"{runner} is not installed")
        project.commit(PROJECTS[runner])
        [(path, text)] = [file for file in PROJECTS[runner].items() if "2 * 3" in file[1]]
        return lambda factor: project.write({path: text.replace("2 * 3", f"2 * {factor}")})

    return commit


@pytest.mark.parametrize(
    "line",
    [
        "go test ./... | tail -3",
        "go test ./... | tail -1",
        "go test -v ./... 2>&1 | tail -4",
        "cargo test | tail -5",
        "cargo test 2>&1 | tail -5",
        "cargo test --no-fail-fast 2>&1 | tail -15",
        "node --test --test-reporter=tap | tail -5",
    ],
)
def test_the_last_lines_tell_a_green_run_from_a_red_one(start, observe, answer, line):
    set_factor = start(line)
    set_factor(4), observe(line)
    assert answer() != "pass"
    set_factor("(3)"), observe(line)
    assert answer() == "pass"


@pytest.mark.parametrize(
    "line",
    [
        "go test -list . ./...",
        "go test -run '^$' -bench . ./...",
        "cargo test nothing | tail -5",
        "cargo test --doc | tail -5",
        "cargo test --no-fail-fast 2>/dev/null | tail -12",
        "node --test --test-reporter=tap | tail -4",
        "mocha --dry-run",
    ],
)
def test_a_run_that_cannot_show_the_failure_proves_nothing(start, observe, answer, line):
    start(line)(4), observe(line)
    assert answer().startswith("undecided")


def test_the_tests_of_another_crate_do_not_pass_through_tail(start, project, observe, answer):
    start("cargo"), project.write({"src/lib.rs": "", "tests/b.rs": None})
    manifest = '[package]\nname = "inner"\nversion = "0.1.0"\n'
    project.write({"inner/Cargo.toml": manifest, "inner/src/lib.rs": "#[test]\nfn a() {}\n"})
    observe("cargo test | tail -5")
    assert "no run has been recorded" in answer()


def test_a_crate_without_tests_does_not_pass_through_tail(start, project, observe, answer):
    start("cargo"), project.write({"src/lib.rs": "", "tests/b.rs": None})
    observe("cargo test | tail -5")
    assert answer().startswith("undecided")


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("go test ./a", "pass"),
        ("go test ./b", "undecided"),
        ("# test it again\ngo test ./b", "undecided"),
        ("GOFLAGS=-run=Other go test ./...", "undecided"),
        ("export GOFLAGS='-run=Other'; go test ./...", "undecided"),
    ],
)
def test_a_failure_stands_until_its_package_runs_it(start, observe, answer, line, verdict):
    set_factor = start(line)
    set_factor(4), observe("go test ./...")
    set_factor("(3)"), observe(line)
    assert answer().startswith(verdict)


@pytest.mark.parametrize(
    ("line", "number", "verdict"),
    [("jest", 2, "pass"), ("jest", 40, "fail"), ("cargo test 2>&1 | tail -12", 2, "pass")],
)
def test_a_count_is_held_against_a_run_that_has_one(
    start, observe, answer, tmp_path, line, number, verdict
):
    start(line), observe(line)
    (tmp_path / "summary.md").write_text(f"All {number} tests pass.")
    assert answer("--claims", tmp_path / "summary.md").startswith(verdict)
