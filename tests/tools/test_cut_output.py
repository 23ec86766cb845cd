"""Real output that is cut before its summary is never proof of a green run."""

import random
import re
import shutil
import subprocess
import sys

import pytest

from forge_analyzers.runners.read_log import read_text

PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
# What a test may print, which another tool would end a green run with.
CHATTER = ["3 passed", "OK", "PASS", "All tests passed", "5 tests, 0 failures", "done"]


def python_files(said):
    test = "def test_{}():\n    print({!r})\n"
    return {f"test_{n}.py": test.format(n, text) for n, text in enumerate(said)}


def jest_files(said):
    test = "test('t{}', () => {{ console.log('{}') }});\n"
    files = {f"t{n}.test.js": test.format(n, text) for n, text in enumerate(said)}
    return {"package.json": "{}", **files}


def go_files(said):
    test = (
        'package p\nimport ("fmt"; "testing")\nfunc TestT(t *testing.T) {{ fmt.Println("{}") }}\n'
    )
    files = {f"p{n}/p_test.go": test.format(text) for n, text in enumerate(said)}
    return {"go.mod": "module shop\ngo 1.20\n", **files}


def rust_files(said):
    test = '#[test]\nfn t() {{ println!("{}"); }}\n'
    files = {f"tests/t{n}.rs": test.format(text) for n, text in enumerate(said)}
    return {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n',
        "src/lib.rs": "",
        **files,
    }


RUNNERS = {
    "pytest": (python_files, PYTEST, [[], ["-q"], ["-rA"], ["-sv"]], r"\d passed in "),
    "jest": (jest_files, ["jest", "-i"], [[], ["--verbose"]], "^Tests: "),
    "go": (go_files, ["go", "test", "-vet=off", "./..."], [[], ["-v"], ["-json"]], "ok  "),
    "cargo": (rust_files, ["cargo", "test"], [[], ["-q"], ["--", "--nocapture"]], "^test result"),
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_no_cut_looks_like_a_whole_green_run(project, monkeypatch, runner):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    files, command, modes, summary = RUNNERS[runner]
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    chance = random.Random(14)
    project.write(files(chance.sample(CHATTER, 3)))
    for mode in modes:
        output = subprocess.run(
            [*command, *mode],
            cwd=project.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=True,
        ).stdout
        whole = read_text(output)
        assert (whole.failed, whole.ended) == (False, True), output
        lines = output.splitlines(keepends=True)
        last = max(n for n, line in enumerate(lines) if re.search(summary, line))
        for number in range(last + 1):
            before = "".join(lines[:number])
            for cut in (before, before + lines[number][: chance.randrange(3)]):
                reading = read_text(cut)
                assert reading.failed is not False or not reading.ended or reading.may_be_cut, cut
