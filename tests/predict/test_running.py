import json
import shutil

import pytest

from forge_analyzers.base.steps import shell_line
from forge_analyzers.predict.command import MAX_CHARACTERS, plan_for
from forge_analyzers.predict.records import Prediction

NODE_TEST = """
    const {test} = require('node:test');
    const {fee} = require('./fee.js');
    test('fee', () => require('node:assert').strictEqual(fee(), 6));
"""
GLOBALS_TEST = """
    const {fee} = require('./fee.js');
    describe('fees', () => it('is (flat)', () => require('node:assert').strictEqual(fee(), 6)));
"""
UNITTEST = """
    import unittest
    from fee import fee

    class FeeTest(unittest.TestCase):
        def test_fee(self):
            self.assertEqual(fee(), 6)
"""
GO_TEST = """
    package fee

    import "testing"

    func TestFee(t *testing.T) {
        if Fee() != 6 {
            t.Fatal("wrong")
        }
    }
"""
RUST = """
    pub fn fee() -> i32 { 6 }

    #[cfg(test)]
    mod tests {
        #[test]
        fn charges() { assert_eq!(super::fee(), 2 * 3); }
    }
"""
# The program that it needs, the file to edit, and the rest of the project.
PROJECTS = {
    "unittest": ("python", {"fee.py": "def fee():\n    return 6\n", "tests/test_fee.py": UNITTEST}),
    "node": (
        "node",
        {"fee.js": "exports.fee = () => 6;\n", "fee.test.js": NODE_TEST, "package.json": "{}"},
    ),
    **{
        runner: (
            runner,
            {
                "fee.js": "exports.fee = () => 6;\n",
                "fee.test.js": GLOBALS_TEST,
                "package.json": json.dumps({"scripts": {"test": runner}}),
                "vitest.config.mjs": "export default {test: {globals: true}};\n",
            },
        )
        for runner in ("jest", "mocha", "vitest")
    },
    "go": (
        "go",
        {
            "fee/fee.go": "package fee\n\nfunc Fee() int { return 6 }\n",
            "fee/fee_test.go": GO_TEST,
            "go.mod": "module example.com/shop\n\ngo 1.18\n",
        },
    ),
    "cargo": (
        "cargo",
        {"src/lib.rs": RUST, "Cargo.toml": '[package]\nname = "fee"\nversion = "0.1.0"\n'},
    ),
}


@pytest.mark.parametrize("runner", PROJECTS)
def test_the_projects_own_runner_finds_the_break(project, runner):
    program, files = PROJECTS[runner]
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    files = {f"a b/{path}": text for path, text in files.items()}
    project.commit(
        files | {"a b/setup.cfg": "", ".gitignore": "target\nCargo.lock\nnode_modules\n"}
    )
    if program in ("jest", "mocha", "vitest"):
        installed = project.root / "a b/node_modules/.bin" / program
        installed.parent.mkdir(parents=True)
        installed.symlink_to(shutil.which(program))
    edited = next(iter(files))
    project.write({edited: files[edited].replace("6", "70")})
    run = project.data("tests", "--run")["run"]
    assert (run["outcome"], run["failing"]) == ("failed", 1)
    assert project.run("sh", "-c", project.forge("tests", "--command").stdout).returncode != 0
    project.write({edited: files[edited].replace("6", "5 + 1")})
    assert project.forge("tests", "--run").returncode == 0
    assert project.forge("gate").returncode == 0


def test_the_likeliest_runs_first_and_the_prediction_is_kept(fees):
    fees.commit(
        {"test_a.py": "import fees\n\ndef test_first():\n    assert fees.tip(fees.fee(0)) == 9\n"}
    )
    fees.edit("5")
    done = fees.forge("tests", "--run", "--json")
    run = json.loads(done.stdout)["data"]["run"]
    assert (done.returncode, [test["name"] for test in run["results"]]) == (1, ["test_fee"])
    found = fees.data("calibrate")["predictions"]
    assert (found["hit_rate"], found["first_hit_rate"], 0 < found["brier"] < 1) == (1, 1, True)


def test_with_nothing_to_run_nothing_is_run(fees):
    assert fees.forge("tests", "--command").stdout == ""
    assert fees.forge("tests", "--run").returncode == 0
    assert fees.forge("gate").returncode == 2


def test_the_command_works_from_a_subfolder_and_keeps_names_as_text(fees):
    fees.commit({"test_$(touch x) é.py": fees.TESTS, "test_fees.py": None, "docs/a.md": "a\n"})
    fees.mend()
    command = fees.forge("tests", "--command", "--top", "1", cwd="docs").stdout
    assert "1 passed" in fees.run("sh", "-c", command, cwd="docs").stdout
    assert not [*fees.root.rglob("x")]


def test_a_name_that_pytest_does_not_collect_falls_back_to_files(fees):
    unseen = "\n        class TestOld:\n            __test__ = False\n"
    unseen += "            def test_fee(self):\n                fee(0)\n"
    fees.commit({"test_fees.py": fees.TESTS + unseen})
    fees.mend()
    assert fees.data("tests", "--run")["run"]["outcome"] == "passed"


@pytest.mark.parametrize("files", [10, 5000])
def test_thousands_of_tests_fit_in_one_line_for_a_shell(tmp_path, files):
    tests = [Prediction(f"tests/test_{n % files}.py", f"test_{n}", 0.1, "") for n in range(9000)]
    first, rest = plan_for(str(tmp_path), tests).steps
    assert first.argv[-50:] == [f"{test.path}::{test.name}" for test in tests[:50]]
    assert len([word for word in rest.argv if word.endswith(".py")]) == (10 if files == 10 else 0)
    assert len(shell_line([first, rest])) < 2 * MAX_CHARACTERS
