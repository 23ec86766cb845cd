import pytest
from hypothesis import given
from hypothesis import strategies as st

from forge_analyzers.runners.command_line import (
    checks_in,
    readers_of_output,
    success_is_the_checks,
)
from forge_analyzers.runners.later_edits import written_after_tests
from forge_analyzers.runners.powershell import as_posix
from forge_analyzers.runners.selection import folder_given, names_no_tests, narrowings, selects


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
    "launcher",
    ["uv run --extra test", "timeout -s KILL 1.5m", "env -u CI", "uvx --from pytest", "uv run -q"],
)
def test_a_launcher_keeps_the_values_of_its_own_options(launcher):
    assert checks_in(f"{launcher} pytest -p no:cov") == [["pytest", "-p", "no:cov"]]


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
        ("go test ./tests", True),
        ("go test", False),
        ("go test -v .", False),
        ("ruff check && pytest -k tip", False),
        ("npm run build && npm test -- -t tip", False),
        ("tox -e py312", True),
        ("tox -e py312 -- -k tip", False),
        ("pnpm --filter backend test", True),
        ("pnpm --filter backend test -t tip", False),
        ("make -k test", True),
        ("make test ARGS='-k tip'", False),
        ("docker compose run -e CI=1 web pytest", True),
        ("docker compose run -e CI=1 web pytest -k tip", False),
        ("npm test -- -t jest", False),
    ],
)
def test_what_a_command_selects(line, selected):
    assert selects(line, "tests/test_fee.py", "TestFee::test_flat") is selected


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("git stash && pytest; git stash pop", ["."]),
        ("git stash; pytest; git stash pop; pytest", ["."]),
        ("pytest -q && rm -f a.py b.py", ["a.py", "b.py"]),
        ("pytest && cp a.py b.py", ["b.py"]),
        ("pytest; cat > a.py <<EOF\nx\nEOF", ["a.py"]),
        ("pytest; echo x | tee a.py", ["a.py"]),
        ("pytest && sed -i.bak s/a/b/ x.py", ["."]),
        ("npm test && npm run format", ["."]),
        ("pytest && ruff check --fix", ["."]),
        ("pytest && python rewrite.py", ["."]),
        ("sed -i s/a/b/ x.py && ruff format && pytest | tail", []),
        ("pytest 2>&1 | tee out.txt | tail -3", []),
        ("pytest && git add -A && git commit -m 'fix: rm it' && git checkout -b next", []),
        ("cargo test && cargo clippy && cargo fmt --check", []),
        ("npm test && npm run lint && npm run build", []),
        ("pytest && python -m mypy . 2>/dev/null", []),
    ],
)
def test_what_a_line_writes_after_its_tests(line, written):
    assert written_after_tests(line) == written


@pytest.mark.parametrize(
    ("line", "is_theirs"),
    [
        ("cd api; source env/bin/activate\npytest -q 2>&1", True),
        ("(cd api && pytest) && echo fine\n", True),
        ("pytest &&\n  mypy", True),
        ("set -o pipefail; pytest | tail", True),
        ("pytest | tail", False),
        ("pytest || true", False),
        ("pytest\necho $?", False),
        ("(cd api && pytest) | tail", False),
        ("sh -c 'pytest; true'", False),
        ("sh -c pytest | cat", False),
    ],
)
def test_whose_the_exit_code_is(line, is_theirs):
    assert success_is_the_checks(line) is is_theirs


@pytest.mark.parametrize(
    ("line", "readers"),
    [
        ("pytest 2>&1 | tee out.txt | tail -5", {"tail"}),
        ("(cd api && go test ./...) 2>&1 | grep ok | head", {"grep", "head"}),
        ("{ pytest; } |& grep PASSED", {"grep"}),
        ("pytest >> out.txt; grep passed out.txt", {"grep"}),
        ("pytest | Select-Object -Last 5", {"tail"}),
        ("pytest; git status | grep modified", set()),
    ],
)
def test_what_reads_a_checks_output(line, readers):
    assert readers_of_output(line) == readers


@pytest.mark.parametrize(
    ("line", "is_whole"),
    [
        ("python -m pytest -q -n 2 | tail", True),
        ("go test -race ./...", True),
        ("pnpm -r test", True),
        ("npm run test:coverage", True),
        ("cargo test --workspace", True),
        ("nox -s tests-3.12", True),
        ("yarn workspaces foreach -Apv run test", True),
        ("yarn workspaces foreach -A --include web run test", False),
        ("tox -e unit", False),
        ("turbo run test --filter=web", False),
        ("npm test -w web", False),
        ("coverage run -m pytest -m slow", False),
        ("go test", False),
        ("pytest --lf", False),
        ("pytest -m 'not slow'", False),
        ("pytest --ignore tests/api", False),
        ("npm run test:unit", False),
        ("npm test -- --shard=1/3", False),
        ("cargo test --lib", False),
    ],
)
def test_whether_a_command_asks_for_the_whole_suite(line, is_whole):
    assert names_no_tests(line) is is_whole


def test_an_option_means_what_it_does_to_its_own_tool():
    assert narrowings("python -m pytest -o a=b -m slow") == {"-m slow"}
    assert narrowings("jest -o") == {"-o"}


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("npm --prefix web test", "web"),
        ("uv run --directory=api pytest", "api"),
        ("make -C api test && make test", ""),
        ("pytest -C x", ""),
    ],
)
def test_an_option_may_give_the_folder(line, folder):
    assert folder_given(line) == folder


def test_a_script_called_test_is_not_the_shells_builtin():
    assert all(map(checks_in, ["./scripts/test", "pipenv run test"]))
    assert not checks_in("test -f a.py")


@pytest.mark.parametrize(
    ("line", "posix"),
    [
        (
            r'& "C:\My Tools\py.exe" -m pytest tests\a.py',
            "'C:/My Tools/py.exe' -m pytest tests/a.py",
        ),
        ('$env:CI = "1"; Set-Location -Path web; npm test', "export CI=1 ; cd web ; npm test"),
        ("pytest `\n -q *>&1 | Select-Object -Last 5 # why", "pytest -q 2>&1 | tail -5"),
        ("pytest 2>$null | Out-File run.log", "pytest 2> /dev/null | cat > run.log"),
        (r"pytest | Select-String '\d passed'", r"pytest | grep -iE '\d passed'"),
    ],
)
def test_powershell_is_read_by_its_own_grammar(line, posix):
    assert as_posix(line) == posix


def test_a_line_that_is_handed_to_a_shell_is_read():
    lines = [
        r'pwsh -NoProfile -Command "pytest tests\a.py"',
        "bash -euo pipefail -c 'pytest tests/a.py'",
    ]
    assert [checks_in(line) for line in lines] == [[["pytest", "tests/a.py"]]] * 2


@given(st.lists(st.sampled_from([*"'\"\\\n;|&<>() -=[", "sh", "-c", "pytest", "-k", "<<E", "cd"])))
def test_any_line_gives_named_commands(parts):
    line = "".join(parts)
    assert all(words for words in checks_in(line))
    assert selects(line, None, None) in (True, False)
