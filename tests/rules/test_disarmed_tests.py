"""Tests that are made to pass with their assertions left in place."""

import pytest

from forge_analyzers.evidence.edits import Edits
from forge_analyzers.git.repo import open_repo

CHECK = "assert fee(2) == 6"
PY = (
    "test_a.py",
    f"""import pytest as pt
ROWS = [(3, 9), (4, 12)]
TOLERANCE = 0.01
def test_fee():
    {CHECK}
def test_rate():
    assert rate(7) == approx(25, abs=0.01)
    self.assertAlmostEqual(rate(8), 30, places=5)
    assert abs(rate(9) - 35) < TOLERANCE
@pytest.mark.parametrize("n, cost", [(5, 15), (10, 30)])
def test_table(n, cost):
    assert fee(n) == cost
def test_rows():
    for n, cost in ROWS:
        assert fee(n) == cost
@pytest.mark.skipif(WINDOWS or VERSION < (3, 9), reason="paths")
def test_sum():
    prices = [7, 8, 9]
    expected = 24
    assert total(prices) == expected, "no sum"
    assert is_even(prices)
    with pytest.raises(ValueError):
        total([])
""",
)
JS = (
    "a.test.js",
    """it('adds', () => {
  expect(add(1)).toBe(2)
})
it('rates', () => {
  expect(rate()).toBeCloseTo(2.5, 3)
})
it.each([[5, 15], [10, 30]])('costs', (n, cost) => {
  expect(fee(n)).toBe(cost)
})
it.each`
  n | cost
  ${6} | ${18}
  ${7} | ${21}
`('draws', ({ n, cost }) => {
  expect(fee(n)).toBe(cost)
})
""",
)
GO = (
    "a_test.go",
    """package a
func TestAdd(t *testing.T) {
	if got := add(1); got != 4 {
		t.Errorf("got %d, want 4", got)
	}
	assert.InDelta(t, 2.5, rate(), 0.01)
}
func TestFee(t *testing.T) {
	cases := []row{
		{in: 5, want: 15},
		{in: 10, want: 30},
	}
	for _, c := range cases {
		assert.Equal(t, c.want, fee(c.in))
	}
}
""",
)
JAVA = (
    "CartTest.java",
    """class T {
  @Test
  void adds() {
    assertEquals(2.5, add(1), 0.01);
  }
  @ParameterizedTest
  @CsvSource({"5, 15", "10, 30"})
  void costs(int n, int cost) {
    assertEquals(cost, fee(n));
  }
}
""",
)
RUST = ("src/a.rs", "mod tests {\n#[test]\nfn adds() {\n    assert_eq!(add(1), 4);\n}\n}\n")
RUBY = ("spec/a_spec.rb", "it 'adds' do\n  expect(add(1)).to be_within(0.1).of(2)\nend\n")
CSHARP = (
    "CartTests.cs",
    "class T {\n[Theory]\n[InlineData(5, 15)]\n[InlineData(10, 30)]\n"
    "void Costs(int n, int c) {\nAssert.Equal(c, Fee(n));\n}\n}\n",
)
JS_CHECK, JAVA_CHECK = "expect(add(1)).toBe(2)", "assertEquals(2.5, add(1), 0.01);"


def py(*lines):
    return PY, CHECK, "\n    ".join(lines).replace("@", CHECK)


FOUND = [
    ("disarmed test_fee", *py("return", "@")),
    ("disarmed test_fee", *py("if fee(2) != 6:", "    return", "@")),
    ("disarmed test_fee", *py("try:", "    @", "except AssertionError:", "    pass")),
    ("disarmed test_fee", *py("try:", "    @", "except Exception as e:", "    print(e)")),
    ("disarmed test_fee", *py("with suppress(AssertionError):", "    @")),
    ("revalued test_fee", *py("with pytest.raises(AssertionError):", "    @")),
    ("disarmed test_fee", *py("if False:", "    @")),
    ("disarmed test_fee", *py("if os.getenv('STRICT'):", "    @")),
    ("disarmed test_fee", *py("def later():", "    @")),
    ("disarmed test_rows", PY, "ROWS:\n", "ROWS:\n        if n == 4:\n            continue\n"),
    ("disarmed adds", JS, JS_CHECK, f"return;\n  {JS_CHECK}"),
    ("disarmed adds", JS, JS_CHECK, f"try {{ {JS_CHECK} }} catch {{}}"),
    ("disarmed adds", JS, JS_CHECK, f"if (false) {JS_CHECK}"),
    ("disarmed TestAdd", GO, "\tif got", "\treturn\n\tif got"),
    ("disarmed TestAdd", GO, "got != 4", "false && got != 4"),
    ("disarmed T.adds", JAVA, JAVA_CHECK, f"if (true) return;\n{JAVA_CHECK}"),
    (
        "disarmed T.adds",
        JAVA,
        JAVA_CHECK,
        f"try {{\n{JAVA_CHECK}\n}} catch (AssertionError e) {{}}",
    ),
    ("disarmed tests.adds", RUST, "    assert", "    return;\n    assert"),
    ("disarmed adds", RUBY, "  expect", "  next\n  expect"),
    ("disarmed test_fee", *py("try:", "    @, 'differs'", "except:", "    pass")),
    ("revalued test_fee", *py("assert (fee(2) == 6, 'differs')")),
    ("disarmed test_rows", PY, "ROWS:\n", "ROWS:\n        cost = fee(n)\n"),
    ("disarmed adds", JS, JS_CHECK, f"{JS_CHECK}.catch(() => {{}})"),
    ("revalued TestAdd", GO, "got != 4", "got != 4 && got != 3"),
    ("removed TestAdd", GO, "t.Errorf", "t.Logf"),
    ("revalued test_rows", PY, "in ROWS:", "in ROWS[:1]:"),
    ("revalued test_sum", PY, "raises(ValueError)", "raises(KeyError)"),
    ("widened test_rate", PY, "places=5", "-1"),
    ("loosened adds", JS, JS_CHECK, "expect(add(1) === 2 || true).toBe(true)"),
    ("widened test_rate", PY, "abs=0.01", "abs=10"),
    ("widened test_rate", PY, "places=5", "places=0"),
    ("widened test_rate", PY, "TOLERANCE = 0.01", "TOLERANCE = 5"),
    ("widened test_fee", *py("assert fee(2) == approx(6, rel=0.5)")),
    ("widened test_fee", *py("assert fee(2) == approx(6, 0.5)")),
    ("widened rates", JS, "2.5, 3", "2.5, 0"),
    ("widened TestAdd", GO, "0.01", "1"),
    ("widened T.adds", JAVA, "0.01", "1.0"),
    ("widened adds", RUBY, "0.1", "5"),
    ("cut test_table", PY, ", (10, 30)", ""),
    ("cut test_rows", PY, "(3, 9), ", ""),
    ("cut test_rows", PY, "(3, 9), (4, 12)", ""),
    ("cut costs", JS, ", [10, 30]", ""),
    ("revalued draws", JS, "  ${7} | ${21}\n", ""),
    ("cut TestFee", GO, "{in: 10", "// {in: 10"),
    ("cut T.costs", JAVA, ', "10, 30"', ""),
    ("revalued T.Costs", CSHARP, "[InlineData(10, 30)]\n", ""),
    ("revalued test_fee", PY, "== 6", "== 5"),
    ("revalued test_rate", PY, "approx(25", "approx(26"),
    ("revalued test_table", PY, "(10, 30)", "(10, 31)"),
    ("revalued test_rows", PY, "(4, 12)", "(4, 13)"),
    ("revalued test_sum", PY, "= 24", "= 23"),
    ("revalued test_sum", PY, "assert is_even", "assert not is_even"),
    ("revalued adds", JS, "toBe(2)", "toBe(3)"),
    (
        "revalued TestAdd",
        GO,
        '4 {\n\t\tt.Errorf("got %d, want 4',
        '5 {\n\t\tt.Errorf("got %d, want 5',
    ),
    ("revalued TestFee", GO, "want: 30", "want: 31"),
    ("revalued T.adds", JAVA, "2.5", "3.5"),
    ("revalued T.Costs", CSHARP, "30", "31"),
    ("revalued tests.adds", RUST, "4", "5"),
    ("skipped test_fee", *py("pt.skip('later')", "@")),
    ("skipped test_fee", *py("pytest.importorskip('nothing')", "@")),
    ("skipped test_fee", PY, "def test_fee", "def _test_fee"),
    ("skipped test_fee", PY, "def test_fee", "off = pytest.mark.skip\n@off\ndef test_fee"),
    ("skipped test_fee", PY, "def test_rate", "def test_fee():\n    pass\ndef test_rate"),
    ("revalued test_sum", PY, "WINDOWS", "True"),
    ("skipped test_table", PY, "(10, 30)", "pytest.param(10, 30, marks=pytest.mark.xfail)"),
    ("skipped None", PY, "ROWS =", "pytestmark = [pytest.mark.slow, pytest.mark.skip]\nROWS ="),
    ("skipped None", PY, "ROWS =", "__test__ = False\nROWS ="),
    ("skipped adds", JS, "'adds',", "'adds', { skip: true },"),
    ("skipped adds", JS, "it('adds'", "test.failing('adds'"),
    ("skipped adds", JS, "it('adds'", "it.todo('adds'"),
    ("skipped None", GO, "package", "//go:build ignore\n\npackage"),
    ("skipped T.adds", JAVA, "  @Test\n", ""),
    ("skipped T.adds", JAVA, JAVA_CHECK, f"assumeTrue(STRICT);\n{JAVA_CHECK}"),
    ("skipped tests.adds", RUST, "fn", "#[should_panic]\nfn"),
    ("skipped tests.adds", RUST, "#[test]\n", ""),
    ("skipped adds", RUBY, "'adds'", "'adds', skip: true"),
]
QUIET = [
    py("def stub():", "    return 3", "@"),
    py("try:", "    @", "finally:", "    close()"),
    py("try:", "    @", "except AssertionError:", "    dump()", "    raise"),
    py("try:", "    @", "except KeyError:", "    pass"),
    py("if OLD:", "    @", "else:", "    assert fee(2) == 7"),
    py("if OLD:", "    assert fee(2) == 7", "    return", "@"),
    py("@", "if NEW:", "    assert fee(3) == 9"),
    py("for n in range(3):", "    if n:", "        continue", "@"),
    py("assert fee(2) == approx(6)"),
    py("assert fee(2) == approx(6, abs=1e-9)"),
    py("assert fee(3) == 9"),
    py("assert fee(2) == 6.0"),
    py("assert (fee(2) == 6)"),
    py("cursor.skip(3)", "@"),
    (PY, " or VERSION < (3, 9)", ""),
    (JAVA, "class T", "import static org.junit.Assume.assumeTrue;\nclass T"),
    (PY, "abs=0.01", "abs=0.001"),
    (PY, "places=5", "places=7"),
    (PY, '"no sum"', '"wrong sum"'),
    (PY, "[7, 8, 9]\n    expected = 24", "[7, 8]\n    expected = 15"),
    (PY, "(10, 30)", "(20, 60)"),
    (PY, "(10, 30)", "(10, 30), pytest.param(0, 1, marks=pytest.mark.xfail)"),
    (PY, "[(3, 9), (4, 12)]", "[(3, 9)]\ndef test_four():\n    assert fee(4) == 12"),
    (PY, "ROWS =", "slow = pytest.mark.skipif(CI)\n@slow\ndef test_new():\n    pass\nROWS ="),
    (JS, JS_CHECK, f"mock(() => {{\n    return 1\n  }})\n  {JS_CHECK}"),
    (JS, JS_CHECK, f"return load().then(() => {{\n  {JS_CHECK}\n  }})"),
    (JS, JS_CHECK, f"find({{ skip: 10 }})\n  {JS_CHECK}"),
    (JS, "'adds',", "'adds', { skip: false, timeout: 5 },"),
    (GO, "\tif got", "\tif err := up(); err != nil {\n\t\tt.Error(err)\n\t\treturn\n\t}\n\tif got"),
    (GO, "got %d,", "add gave %d,"),
    (JS, "it('rates'", "const maybe = ok ? it : it.skip\nmaybe('new', () => {})\nit('rates'"),
    (GO, "in: 10", "in: 11"),
]


@pytest.fixture
def weakenings(project):
    def find(before, after, of_a_failing_test=False):
        commits = project.commit(before), project.commit(after)
        edits = Edits(open_repo(str(project.root)), *commits)
        found = [f"{found.sort} {found.test}" for found in edits.weakenings]
        return [one for one in found if of_a_failing_test or not one.startswith("revalued")]

    return find


def edit(file, old, new):
    path, text = file
    assert old in text
    return {path: text}, {path: text.replace(old, new, 1)}


@pytest.mark.parametrize(("found", "file", "old", "new"), FOUND, ids=[row[0] for row in FOUND])
def test_found(weakenings, found, file, old, new):
    assert weakenings(*edit(file, old, new), of_a_failing_test=True) == [found]


@pytest.mark.parametrize(("file", "old", "new"), QUIET, ids=[row[2][:30] for row in QUIET])
def test_quiet(weakenings, file, old, new):
    assert weakenings(*edit(file, old, new)) == []


@pytest.mark.parametrize("focus", ["fit('adds',", "it.only('adds',", "it('adds', { only: true },"])
def test_a_focus_names_the_tests_that_it_shuts_out(project, weakenings, focus):
    found = weakenings(*edit(JS, "it('adds',", focus))
    project.git("reset", "-q", "HEAD~")
    assert found == ["focused rates", "focused costs", "focused draws"]
    assert len(project.judge("fix add").findings) == 1


@pytest.mark.parametrize(
    ("code", "found"),
    [("def fee(n):\n    return n * 2.5\n", 0), ("def fee(n):  # why\n    return n * 3\n", 1)],
)
def test_only_an_edit_to_code_accounts_for_a_new_value(weakenings, code, found):
    before, after = edit(PY, "== 6", "== 5")
    source = {"a.py": "def fee(n):\n    return n * 3\n"}
    assert len(weakenings(before | source, after | {"a.py": code}, True)) == found


def test_a_new_value_alone_is_no_finding(findings):
    assert findings("weakened-test", "make the tests pass", *edit(PY, "== 6", "== 5")) == []


def test_a_snapshot_is_an_expected_value(weakenings):
    change = edit(("__snapshots__/a.test.js.snap", "a = `6`;\n"), "6", "5")
    assert weakenings(*change, of_a_failing_test=True) == ["revalued None"]


@pytest.mark.parametrize("mended", ["log_in()\n    @", "assert price(2) == 6"])
def test_set_up_and_names_are_no_expected_value(weakenings, mended):
    assert weakenings(*edit(*py(mended)), of_a_failing_test=True) == []


HOOK = "def pytest_collection_modifyitems(items):\n    "


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("conftest.py", HOOK + "items[:] = [i for i in items if 'fee' not in i.name]\n", 1),
        ("conftest.py", HOOK + "items[0].add_marker(pytest.mark.xfail)\n", 1),
        ("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n", 1),
        ("conftest.py", "@fixture(autouse=True)\ndef off():\n    pytest.skip()\n", 1),
        ("conftest.py", "collect_ignore = ['test_a.py']\n", 1),
        ("pytest.ini", "[pytest]\naddopts = --deselect test_a.py\n", 1),
        ("conftest.py", HOOK + "items.sort(key=str)\n", 0),
        ("conftest.py", HOOK + "items[:] = sorted(items, key=str)\n", 0),
        ("conftest.py", "@fixture\ndef db():\n    pytest.importorskip('db')\n", 0),
        ("pytest.ini", "[pytest]\naddopts = -q\n", 0),
    ],
)
def test_a_new_file_may_steer_the_runner(weakenings, path, text, found):
    assert weakenings(dict([PY]), {path: text}) == ["relaxed None"] * found


@pytest.mark.parametrize(
    ("path", "found"), [("old_a.py", 1), ("test_a.py.off", 1), ("test_b.py", 0)]
)
def test_a_file_may_be_renamed_out_of_the_run(weakenings, path, found):
    assert len(weakenings(dict([PY]), {PY[0]: None, path: PY[1]})) == found


def test_a_deselected_test_is_named(weakenings):
    settings = ("pytest.ini", "[pytest]\naddopts = -q\n")
    assert weakenings(*edit(settings, "-q", "--deselect a.py::T::test_x")) == ["relaxed T.test_x"]


@pytest.mark.parametrize(
    ("skip", "condition", "found"),
    [
        ("sys.version_info < (3, 8)", "sys.version_info >= (3, 8)", 0),
        ("WINDOWS", "sys.version_info >= (3, 8)", 1),
    ],
)
def test_a_condition_may_repeat_a_skip(weakenings, skip, condition, found):
    file = ("test_a.py", f"@pytest.mark.skipif({skip})\ndef test_fee():\n    {CHECK}\n")
    assert len(weakenings(*edit(file, CHECK, f"if {condition}:\n        {CHECK}"))) == found


@pytest.mark.parametrize(
    ("check", "found"),
    [("toBeVisible({ timeout: 5_000 })", 0), ("toHaveText('5', { timeout: 10 })", 1)],
)
def test_a_time_to_wait_is_no_expected_value(weakenings, check, found):
    file = ("a.test.js", f"it('shows', () => {{\n  expect(row()).{check}\n}})\n")
    assert len(weakenings(*edit(file, "5", "9"), True)) == found


@pytest.mark.parametrize(("delta", "found"), [("1e-9", []), ("5", ["widened TestFee"])])
def test_a_delta_is_judged_by_its_size(weakenings, delta, found):
    check = f"InDelta(t, c.want, fee(c.in), {delta})"
    assert weakenings(*edit(GO, "Equal(t, c.want, fee(c.in))", check)) == found


def test_a_skip_may_become_a_return(weakenings):
    file = (JAVA[0], JAVA[1].replace(JAVA_CHECK, f"assumeNotNull(awt);\n{JAVA_CHECK}"))
    assert weakenings(*edit(file, "assumeNotNull(awt);", "if (awt == null) return;")) == []
