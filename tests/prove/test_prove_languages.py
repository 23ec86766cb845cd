"""`forge prove` with the real runners of JavaScript, Go and Rust, where they are installed."""

import json
import shutil
from pathlib import Path

import pytest


def needs(program):
    return Path(shutil.which(program) or pytest.skip(f"{program} is not installed"))


def outcomes(project):
    data = project.data("prove", "--base", "HEAD")
    assert data["reason"] is None and not data["failures"], data
    tests = {test["name"]: (test["before"], test["after"]) for test in data["tests"]}
    return tests, {part["symbol"]: part["state"] for part in data["parts"]}


RATES = """
    function rate(kg) {
      return %s * 2;
    }

    function label(name) {
      return %s;
    }
"""
SPEC = """
    describe("rate", () => {
      it("rounds up", () => assert.equal(rate(1.5), 4));
      it("doubles", () => assert.equal(rate(1), 2));
      it.skip("later", () => {});
    });
"""


@pytest.mark.parametrize("script", ["vitest run", "jest", "node --test"])
def test_javascript_through_a_workspace_link(project, script):
    runner = script.split()[0]
    program, is_module = needs(runner), runner != "jest"
    kind = {"type": "module"} if is_module else {}
    exports = "export " if is_module else "module.exports = "
    rates = RATES + f"    {exports}{{ rate, label }};\n"
    heading = 'const assert = require("assert");\nconst { rate } = require("@depot/rates");\n'
    if is_module:
        source = "vitest" if runner == "vitest" else "node:test"
        heading = 'import assert from "assert";\nimport { rate } from "@depot/rates";\n'
        heading += f'import {{ describe, it }} from "{source}";\n'
    project.commit(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps(
                {"scripts": {"test": script}, "workspaces": ["rates"]} | kind
            ),
            "rates/package.json": json.dumps({"name": "@depot/rates"} | kind),
            "rates/index.js": rates % ("kg", "name"),
        }
    )
    packages = project.root / "node_modules"
    (packages / "@depot").mkdir(parents=True)
    (packages / "@depot/rates").symlink_to("../../rates")
    for name in (runner, ".bin") if runner != "node" else ():
        (packages / name).symlink_to(program.parent.parent / name)
    before = sorted(packages.iterdir())
    edited = rates % ("Math.ceil(kg)", "name.trim()")
    project.write({"rates/index.js": edited, "test/rate.test.js": heading + SPEC})
    assert outcomes(project) == (
        {
            "rate > rounds up": ("fails", "passes"),
            "rate > doubles": ("passes", "passes"),
            "rate > later": ("unknown", "unknown"),
        },
        {"rate": "noticed", "label": "unnoticed"},
    )
    assert sorted(packages.iterdir()) == before


QUEUE = """
    package depot
    %s
    func First(xs []int) int {%s
        return xs[0]
    }

    func Bay(name string) string {
        return %s
    }
"""
QUEUE_TESTS = """
    package depot

    import "testing"

    func TestEmpty(t *testing.T) { First(nil) }

    func TestSingle(t *testing.T) { First([]int{4}) }
"""


def test_go_behind_a_panic_and_with_imports_that_come_and_go(project):
    needs("go")
    old = QUEUE % ('import "fmt"', "", "fmt.Sprint(name)")
    project.commit({"go.mod": "module example.test/depot\n\ngo 1.21\n", "queue.go": old})
    guard = "\n        if len(xs) == 0 { return 0 }"
    new = QUEUE % ('import "strings"', guard, "strings.TrimSpace(name)")
    project.write({"queue.go": new, "queue_test.go": QUEUE_TESTS})
    assert outcomes(project) == (
        {"TestEmpty": ("fails", "passes"), "TestSingle": ("passes", "passes")},
        {"First": "noticed", "Bay": "unnoticed"},
    )


CRATE = """
    pub fn crates(items: u32) -> u32 {
        %s / 6
    }

    pub fn weight(items: u32) -> u32 {
        items * %d
    }
"""
CRATE_TESTS = """
    #[cfg(test)]
    mod tests {
        #[test]
        fn rounds_up() {
            assert_eq!(super::crates(7), 2);
        }
    }
"""


def test_rust_keeps_the_tests_inside_the_source(project):
    needs("cargo")
    manifest = '[package]\nname = "depot"\nversion = "0.1.0"\nedition = "2021"\n'
    project.commit({"Cargo.toml": manifest, "src/lib.rs": CRATE % ("items", 2)})
    project.write({"src/lib.rs": CRATE % ("(items + 5)", 3) + CRATE_TESTS})
    assert outcomes(project) == (
        {"tests::rounds_up": ("fails", "passes")},
        {"crates": "noticed", "weight": "unnoticed"},
    )
    assert not (project.root / "target").exists()


def test_a_part_is_not_accused_where_a_test_runs_its_build(project):
    needs("node")
    test = 'const { %s } = require("../%s/rates.js");\nrequire("node:test")("works", () => %s);\n'
    rates = RATES + "    module.exports = { rate, label };\n"
    new = rates % ("kg", "String(name).trim()")
    project.commit(
        {
            ".gitignore": "dist\n",
            "package.json": '{"scripts": {"test": "node --test"}}',
            "src/rates.js": rates % ("kg", "name"),
        }
    )
    project.write({"src/rates.js": new, "test/unit.test.js": test % ("rate", "src", "rate(1)")})
    project.write({"dist/rates.js": new})
    assert outcomes(project)[1] == {"label": "unnoticed"}
    project.write({"test/built.test.js": test % ("label", "dist", "label(1).length")})
    assert outcomes(project)[1] == {"label": "unknown"}
