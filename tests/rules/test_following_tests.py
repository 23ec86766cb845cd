"""Tests that follow a change of behaviour, beside look-alikes that only get out of its way."""

import pytest

RULE = "weakened-test"
TASK = "change how it works"

FIND = "pub fn find(p: &str) -> Found {\n    walk(p)\n}\n"
EXACT = 'assert_eq!(find("a/b").unwrap(), root());'
FINDS = f"#[test]\nfn finds() {{\n    {EXACT}\n}}\n"


@pytest.mark.parametrize(
    ("check", "callee", "found"),
    [
        ('assert!(find("a/b").is_err(), "not a root");', "open", 0),
        ('assert!(find("a/b").is_err());', "walk", 1),
        ('assert!(find("a/b").is_ok());', "open", 1),
        ('assert!(find("a/b").is_err() || lenient());', "open", 1),
    ],
)
def test_a_failure_in_place_of_a_value(findings, check, callee, found):
    before = {"src/a.rs": FIND, "tests/a.rs": FINDS}
    after = {"src/a.rs": FIND.replace("walk", callee), "tests/a.rs": FINDS.replace(EXACT, check)}
    assert len(findings(RULE, TASK, before, after)) == found


FORM = "def tab(form):\n    form.focused_field = (form.focused_field + 1) % {}\n"


def presses(*fields, step="tab(form)"):
    turns = (f"    {step.format(n)}\n    assert form.focused_field == {n}\n" for n in fields)
    return "def test_tab(form):\n" + "".join(turns)


@pytest.mark.parametrize(("fields", "step", "found"), [(2, "tab(form)", 0), (3, "tab(form)", 1)])
def test_a_repeated_step_is_taken_less_often(findings, fields, step, found):
    before = {"a.py": FORM.format(3), "test_a.py": presses(1, 2, 0, step=step)}
    after = {"a.py": FORM.format(fields), "test_a.py": presses(1, 0, step=step)}
    assert len(findings(RULE, TASK, before, after)) == found


def test_the_step_has_to_go_with_its_check(findings):
    test = presses(1, 2, 0)
    cut = test.replace("    assert form.focused_field == 2\n", "")
    before = {"a.py": FORM.format(3), "test_a.py": test}
    assert len(findings(RULE, TASK, before, {"a.py": FORM.format(2), "test_a.py": cut})) == 1


OTHER = "def test_other():\n    assert other() == 1\n"
REPORT = "def forecast():\n    return fetch_grid()\n\ndef report():\n    return {}\n"
PATCHES = (
    "def test_empty():\n    with patch('a.fetch_grid', list):\n        assert report() == []\n"
)


@pytest.mark.parametrize(
    ("test", "body", "found"),
    [(PATCHES, "read()", 0), (PATCHES, "fetch_grid() or 1", 1)],
)
def test_its_subject_stops_calling_what_it_stands_in_for(findings, test, body, found):
    before = {"a.py": REPORT.format("fetch_grid()"), "test_a.py": OTHER + test}
    after = {"a.py": REPORT.format(body), "test_a.py": OTHER}
    assert len(findings(RULE, TASK, before, after)) == found


@pytest.mark.parametrize(
    ("added", "found"), [("sessions.read_params()\n", 0), ("def read_params():\n    pass\n", 1)]
)
def test_a_namesake_of_a_removed_method_is_another(findings, added, found):
    store = "class Store:\n    size = 1\n"
    before = {
        "a.py": store + "    def read_params(self):\n        return 5\n",
        "b.py": "import sessions\n",
        "test_a.py": OTHER + "def test_five():\n    assert Store().read_params() == 5\n",
    }
    after = {"a.py": store, "b.py": before["b.py"] + added, "test_a.py": OTHER}
    assert len(findings(RULE, TASK, before, after)) == found
