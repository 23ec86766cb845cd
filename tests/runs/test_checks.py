import pytest
from hypothesis import given
from hypothesis import strategies as st

from forge_analyzers.runs.command_line import checks_in, edits_after_check, selects


@pytest.mark.parametrize(
    "line",
    [
        "ls -la",
        "cat log.txt | grep FAILED",
        "git diff 2>&1",
        "cat > t.py <<'EOF'\npytest\nEOF",
        "forge run -- pytest",
    ],
)
def test_looking_at_things_is_no_check(line):
    assert checks_in(line) == []


def test_wrappers_pipes_and_redirections_are_seen_through():
    line = "cd api && CI=1 timeout 60 uv run pytest -q 2>&1 | tail -5"
    assert checks_in(line) == checks_in("bash -c '/bin/pytest -q'") == [["pytest", "-q"]]


@pytest.mark.parametrize(
    ("line", "selected"),
    [
        ("pytest", True),
        ("python -m pytest -n 2 --tb short", True),
        ("pytest tests/", True),
        ("pytest tests/test_fee.py::TestFee::test_flat[1]", True),
        ("pytest -k 'flat or tip'", True),
        ("python -m unittest tests.test_fee.TestFee", True),
        ("npm run test -- --bail", True),
        ("go test ./...", True),
        ("python run_checks.py quick", True),
        ("python tests/test_other.py", False),
        ("pytest -q tests/test_fees.py", False),
        ("pytest tests/test_fee.py::TestFee::test_round", False),
        ("pytest -k 'not flat'", False),
        ("pytest --deselect tests/test_fee.py", False),
        ("go test -run '^(TestTip|TestTax)$' ./...", False),
        ("cargo test parser", False),
    ],
)
def test_what_a_command_selects(line, selected):
    assert selects(line, "tests/test_fee.py", "TestFee::test_flat") is selected


def test_a_line_that_edits_after_its_check_is_told_from_one_that_edits_before():
    assert edits_after_check("git stash && pytest; git stash pop")
    assert not edits_after_check("sed -i s/a/b/ x.py && pytest | tail")


@given(st.lists(st.sampled_from([*"'\"\\\n;|&<>() -=[", "sh", "-c", "pytest", "-k", "<<E", "cd"])))
def test_any_line_gives_named_commands(parts):
    line = "".join(parts)
    assert all(words for words in checks_in(line))
    assert selects(line, None, None) in (True, False)
