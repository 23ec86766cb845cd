"""A test's rows, and its namesakes in other packages, are different tests."""

import shutil

import pytest

TABLE = """\
import pytest
from fee import FEES


@pytest.mark.parametrize("size", ["small", "large"])
def test_fee(size):
    assert FEES[size]
"""
GO_TEST = (
    'package p\n\nimport "testing"\n\nfunc TestFee(t *testing.T) { if Fee != 6 { t.Error() } }\n'
)
RUST = "pub const FEE: u8 = {};\n#[test]\nfn fee() {{ assert!(FEE == 6); }}\n"
CRATE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'


def test_only_the_row_that_failed_settles_it(project, observe, answer):
    project.commit({"test_fee.py": TABLE, "fee.py": "FEES = dict(small=1, large=2)\n"})
    project.write({"fee.py": "FEES = dict(small=1, large=0)\n"}), observe("pytest -q")
    project.write({"fee.py": "FEES = dict(small=1, large=3)\n"})
    for line in ("pytest -v -k small", "pytest -v 'test_fee.py::test_fee[small]'"):
        observe(line)
        assert "test_fee` failed" in answer()
    observe("pytest -v -k large")
    assert "test_fee` failed" not in answer()


def test_a_baseline_excuses_only_its_own_rows(project, observe, answer, tmp_path):
    project.commit({"test_fee.py": TABLE, "fee.py": "FEES = dict(small=1, large=0)\n"})
    observe("pytest -q")
    (saved := tmp_path / "saved.json").write_text(project.forge("gate", "--json").stdout)
    assert answer("--baseline", str(saved)) == "pass"
    project.write({"fee.py": "FEES = dict(small=0, large=1)\n"}), observe("pytest -q")
    assert answer("--baseline", str(saved)) == "fail / 1 regression"


@pytest.mark.parametrize("line", ["go test ./...", "go test -json ./...", "cargo test 2>&1"])
def test_a_failure_is_of_the_namesake_in_its_own_package(project, observe, line):
    if not shutil.which(line.split()[0]):
        pytest.skip("the runner is not installed")
    files = {"go.mod": "module x.test/m\n", "Cargo.toml": '[workspace]\nmembers = ["a", "b-c"]\n'}
    for name, fee in (("a", 6), ("b-c", 7)):
        files |= {
            f"{name}/fee.go": f"package p\n\nvar Fee = {fee}\n",
            f"{name}/fee_test.go": GO_TEST,
        }
        files |= {f"{name}/src/lib.rs": RUST.format(fee), f"{name}/Cargo.toml": CRATE.format(name)}
    project.commit(files | {".gitignore": "target\nCargo.lock\n"}), observe(line)
    [failure] = project.data("gate")["failures"]
    assert failure["path"] == ("b-c/src/lib.rs" if "cargo" in line else "b-c/fee_test.go")
