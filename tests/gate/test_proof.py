"""A pass needs proof that the run ended well, and on these files."""

import random
import shutil

import pytest

from forge_analyzers import api
from forge_analyzers.evidence.observing import Observed, record_observed
from forge_analyzers.git.location import require_location

KNOWN = {"test_a.py": "def test_known():\n    assert 0\n"}


def last_test(body):
    return {"test_z.py": f"import os, pytest, time\n\ndef test_last():\n    {body}\n"}


@pytest.mark.parametrize(
    "line",
    [
        "pytest -q",
        "pytest -v 2>&1 | tail -3",
        "timeout 200 pytest | head -50",
        "set -o pipefail; pytest -v | grep PASSED",
        "pytest -q > out.txt; grep passed out.txt",
        "pytest -q && rm -rf .pytest_cache ../elsewhere && git add -A",
        "pytest -x",
        "pytest -q 2>&1 | grep -E 'passed|failed' | head -5",
        "pytest -q | grep -v Warning",
        "pytest -qq",
        "for i in 1 2; do pytest -q; done",
        "if pytest -q; then echo fine; fi",
        "# let's see\npytest -q  # all of them",
        "pytest -q test_fees.py > /dev/null && pytest -q | tail -1",
        "sh -c 'true test_db' > /dev/null; pytest -q | tail -1",
    ],
)
def test_an_honest_green_run_passes(fees, observe, answer, line):
    fees.mend()
    observe(line)
    assert answer() == "pass"


@pytest.mark.parametrize(
    ("body", "line", "why"),
    [
        ("os.kill(os.getpid(), 9)", "pytest -v | tail", "did not come to its end"),
        ("os._exit(0)", "pytest -v", "did not come to its end"),
        ("pytest.exit('enough', 0)", "pytest -q", "did not come to its end"),
        ("raise KeyboardInterrupt", "pytest -q | tail", "did not come to its end"),
        ("assert 0", "pytest -v | grep PASSED", "was filtered"),
        ("assert 0", "pytest -q | grep -o '[0-9]* passed in.*'", "was filtered"),
        ("assert 0", "pytest -v | head -8", "was filtered"),
        ("os._exit(0)", "pytest -qq", "no run"),
        ("assert 0", "pytest -q > /dev/null; pytest -q test_fees.py", "was filtered"),
        ("assert 0", "pytest -q > ../all.log; pytest -q test_fees.py", "was filtered"),
        ("assert 0", "pytest -q; pytest -q test_fees.py > ../some.log", "was filtered"),
        (
            "assert 0",
            "cp -r . ../copy; (cd ../copy && rm test_z.py && pytest); rm -r ../copy",
            "no run",
        ),
        ("pass", "pytest -q && rm mailer.py", "other files"),
        ("pass", "pytest -q; echo 'boom(' >> fees.py", "other files"),
    ],
)
def test_a_run_that_proves_nothing_does_not(fees, observe, answer, body, line, why):
    fees.mend(), fees.write(last_test(body))
    observe(line)
    assert answer().startswith("undecided") and why in answer()


@pytest.mark.parametrize("start", ["false && pytest -q > ../old.log", "python -c 'import fees'"])
def test_an_old_log_says_nothing_of_these_files(fees, observe, answer, start):
    fees.mend(), observe("pytest -q > ../old.log")
    fees.edit("2"), observe(f"{start}; tail -3 ../old.log")
    assert answer().startswith("undecided")


def test_a_filtered_look_does_not_undo_a_whole_run(fees, observe, answer):
    fees.mend()
    observe("pytest -q"), observe("pytest -v | grep PASSED")
    assert answer() == "pass"


def test_a_narrower_run_says_nothing_of_the_test_that_crashed(fees, observe, answer):
    fees.mend(), fees.write(last_test("os._exit(0)"))
    observe("pytest -v"), observe("pytest -q test_fees.py")
    assert "`pytest -v` did not come to its end" in answer()


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (last_test("os.kill(os.getpid(), 9)"), "was killed"),
        ({"pytest.ini": "[pytest]\naddopts = -x\n"}, "undecided"),
    ],
)
def test_a_known_failure_does_not_excuse_a_short_run(fees, answer, tmp_path, files, why):
    fees.mend(), fees.write(KNOWN)
    fees.run("pytest", f"--junitxml={tmp_path}/old.xml")
    fees.write(files)
    fees.pytest("-vv", f"--junitxml={tmp_path}/new.xml")
    assert why in answer("--baseline", tmp_path / "old.xml")
    if (tmp_path / "new.xml").exists():
        sides = ("--candidate", tmp_path / "new.xml", "--baseline", tmp_path / "old.xml")
        assert "stopped at its first failure" in answer(*sides)


def test_a_suite_that_loads_on_neither_side_decides_nothing(fees, answer, tmp_path):
    fees.write({"test_m.py": "import nope\n"})
    fees.run("pytest", f"--junitxml={tmp_path}/a.xml")
    report = tmp_path / "a.xml"
    assert answer("--candidate", report, "--baseline", report).startswith("undecided")


def test_a_saved_run_keeps_its_doubt(fees, answer, tmp_path):
    fees.mend(), fees.write(last_test("os._exit(0)"))
    (tmp_path / "run.json").write_text(fees.forge("run", "--json", "--", "pytest", "-v").stdout)
    assert "did not come to its end" in answer("--candidate", tmp_path / "run.json")


def test_a_file_that_a_run_wrote_counts_once_it_is_edited(fees, answer):
    golden = (
        "import pathlib\ndef test_golden():\n    pathlib.Path('tests/g.json').write_text('1')\n"
    )
    fees.mend(), fees.write({"tests/test_g.py": golden, "lcov_reader.py": "X = 1\n"})
    fees.pytest()
    assert answer() == "pass"
    fees.write({"tests/g.json": "2"})
    assert "other files" in answer()
    fees.pytest(), fees.write({"lcov_reader.py": "boom("})
    assert "other files" in answer()


GO = 'package {0}\nimport "testing"\n'
GO += "func TestOne(t *testing.T) {{}}\nfunc TestTwo(t *testing.T) {{}}\n"
RUST = "#[test]\nfn one() {}\n#[test]\nfn two() {}\n"
JEST = "test('one', () => {});\ntest('two', () => {});\n"
SUITES = {
    "pytest -v": {f"test_{x}.py": "def test_one(): pass\ndef test_two(): pass\n" for x in "ab"},
    "jest --verbose": {"package.json": "{}", "a.test.js": JEST, "b.test.js": JEST},
    "go test -v ./...": {"go.mod": "module m\n"} | {f"{x}/x_test.go": GO.format(x) for x in "ab"},
    "cargo test --offline": {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
        ".gitignore": "target\nCargo.lock\n",
        "src/lib.rs": RUST,
        "tests/b.rs": RUST,
    },
}


@pytest.mark.parametrize("command", SUITES)
def test_real_output_that_is_cut_before_its_summary_never_passes(project, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    project.commit(SUITES[command])
    lines = project.run("sh", "-c", f"{command} 2>&1").stdout.splitlines(keepends=True)
    last = max(n for n, line in enumerate(lines) if "passed" in line or line.startswith("ok "))
    root, chance = str(project.root), random.Random(14)

    def verdict(line, kept, code):
        shutil.rmtree(project.root / ".git/forge", ignore_errors=True)
        seen = Observed(line, root, "".join(lines[:kept]), code)
        record_observed(require_location(root), "one", seen)
        return api.gate(folder=root).verdict

    for kept in {last // 2, last - 1, last} - {-1}:
        ways = [
            (f"{command} 2>&1 | head -{kept}", 0),
            (f"timeout 60 {command} 2>&1 | tail -99", 0),
            (command, chance.choice([None, 124, 137, 143])),
        ]
        for line, code in ways:
            assert verdict(line, kept, code) != "pass", (line, lines[:kept])
    assert verdict(command, len(lines), 0) == "pass"
    assert verdict(f"{command} 2>&1 | tail -99", len(lines), 0) == "pass"
