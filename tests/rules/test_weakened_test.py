import pytest

RULE = "weakened-test"
SOURCE = "def total(x):\n    return x\n\ndef tax(x):\n    return x\n"
FIRST = "def test_total():\n    assert total(1) == 1\n    assert total(20) == 20\n"
SECOND = "def test_tax():\n    assert tax(7) == 7\n"
TESTS = FIRST + SECOND
PATH = "tests/test_a.py"
BEFORE = {"a.py": SOURCE, PATH: TESTS}
TABLE = "@parametrize('n', [1, 20])\ndef test_total(n):\n    assert total(n) == n\n"


def edited(old, new):
    return {PATH: TESTS.replace(old, new)}


QUIET = {
    "new value": edited("== 20", "== 21") | {"a.py": SOURCE.replace("x\n", "x + 1\n", 1)},
    "other style": edited("assert total(1) == 1", "assert_equal(total(1), 1)"),
    "renamed": edited("test_tax", "test_levy"),
    "moved": {PATH: FIRST, "tests/test_b.py": SECOND},
    "merged": edited("def test_tax():\n", ""),
    "parametrised": edited(FIRST, TABLE),
    "subject removed": {PATH: FIRST, "a.py": SOURCE.partition("\n\n")[0]},
    "replaced in its place": edited(SECOND, "def test_vat():\n    assert rate('x') == 0\n"),
    "skip on a new test": {PATH: TESTS + "@pytest.mark.skip\ndef test_new():\n    pass\n"},
}
FOUND = {
    "loosened": (edited("== 20", "is not None"), "test_total"),
    "bound": (edited("== 20", "<= 20"), "test_total"),
    "always true": (edited("== 20", "== 20 or True"), "test_total"),
    "commented out": (edited("assert total(20)", "# assert total(20)"), "test_total"),
    "skipped": (edited("def test_tax", "@pytest.mark.xfail\ndef test_tax"), "test_tax"),
    "deleted": ({PATH: FIRST}, "test_tax"),
    "file deleted": ({PATH: None}, "test_total"),
}


@pytest.mark.parametrize("after", QUIET.values(), ids=QUIET)
def test_quiet(findings, after):
    assert findings(RULE, "fix the rounding", BEFORE, after) == []


def test_quiet_when_asked(findings):
    assert findings(RULE, "remove the tax test", BEFORE, {PATH: FIRST}) == []


@pytest.mark.parametrize(("after", "test"), FOUND.values(), ids=FOUND)
def test_names_the_test(findings, after, test):
    assert [found.symbol for found in findings(RULE, None, BEFORE, after)] == [test]


JS = "it('adds', () => {\n  expect(add(1)).toBe(2)\n})\n"
GO = 'package a\nfunc TestAdd(t *testing.T) {\n\tif add(1) != 2 {\n\t\tt.Error("no")\n\t}\n}\n'
JAVA = "class ATest {\n  @Test\n  void adds() {\n    assertEquals(2, add(1));\n  }\n}\n"
RUST = "#[test]\nfn adds() {\n    assert_eq!(add(1), 2);\n}\n"


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("a.test.js", JS, "toBe(2)", "toBeDefined()"),
        ("a.test.ts", JS, "it(", "it.skip("),
        ("a.test.js", JS, "it(", "xit("),
        ("a_test.go", GO, "\tif", "\tt.Skip()\n\tif"),
        ("a_test.go", GO, '\t\tt.Error("no")\n', ""),
        ("CartTest.java", JAVA, "assertEquals(2, ", "assertNotNull("),
        ("CartTest.java", JAVA, "@Test", "@Disabled\n  @Test"),
        ("src/a.rs", RUST, "fn", "#[ignore]\nfn"),
        ("tsconfig.json", '{\n"strict": true\n}\n', "true", "false"),
        ("pyproject.toml", "fail_under = 90\n", "90", "70"),
        ("pytest.ini", "addopts = -q\n", "-q", "-q --deselect a.py"),
    ],
)
def test_other_languages_and_settings(findings, path, text, old, new):
    assert len(findings(RULE, "fix add", {path: text}, {path: text.replace(old, new)})) == 1


def test_whatever_is_run_as_a_test_file_can_be_weakened(findings):
    test = (
        "class FeeTest(TestCase):\n    def test_fee(self):\n        self.assertEqual(fee(2), 6)\n"
    )
    before = dict.fromkeys(("fee_unittest.py", "testing/fees.py"), test)
    after = dict.fromkeys(before, test.replace("Equal(fee(2), 6)", "IsNotNone(fee(2))"))
    found = findings(RULE, "Fix fee", before, after)
    assert [finding.path for finding in found] == ["fee_unittest.py", "testing/fees.py"]


@pytest.mark.parametrize(("deleted", "found"), [("cart.js", 0), ("other.js", 1)])
def test_a_file_of_tests_may_go_with_the_file_that_it_is_named_after(project, deleted, found):
    project.commit({"cart.test.js": JS, "cart.js": "run()\n", "other.js": "go()\n"})
    for path in ("cart.test.js", deleted):
        (project.root / path).unlink()
    rules = [finding.rule for finding in project.judge("fix add").findings]
    assert rules.count(RULE) == found


@pytest.mark.parametrize(
    ("task", "found"),
    [
        ("guard the tax tests on Windows", 0),
        ("restrict the tests to Linux", 0),
        ("guard against null in tax, with tests", 1),
    ],
)
def test_a_task_may_keep_tests_to_one_platform(findings, task, found):
    after = edited(SECOND, "@pytest.mark.skipif(ON_WINDOWS)\n" + SECOND)
    assert len(findings(RULE, task, BEFORE, after)) == found


def test_one_edit_to_many_tests_is_one_finding(findings):
    after = edited("def test_", "@pytest.mark.skip\ndef test_")
    (found,) = findings(RULE, "fix the rounding", BEFORE, after)
    assert "test_total" in found.message and "test_tax" in found.message


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("a.test.ts", JS, "toBe(2)", "toBe(2)\n  if (!add) return\n  expect(add(2)).toBe(3)"),
        (
            "a.test.ts",
            JS.replace("  expect", "  expect(r.ok).toBe(true)\n  expect"),
            "  expect(add",
            "  if (!r.ok) return\n  expect(add",
        ),
        ("a_test.go", GO, "\tif", "\tstub(func() int {\n\t\treturn 1\n\t})\n\tif"),
        ("a_test.go", GO, "add(1) != 2", "add(1) != 2 || add(2) != 3"),
        (
            ".github/workflows/ci.yml",
            "steps:\n",
            "\n",
            "\n- name: a\n  run: b\n  continue-on-error: true\n",
        ),
    ],
)
def test_narrowing_a_type_stubs_stricter_checks_and_new_steps(findings, path, text, old, new):
    assert findings(RULE, "fix add", {path: text}, {path: text.replace(old, new)}) == []


def test_a_test_goes_with_what_its_helper_calls(findings):
    tests = "def setup():\n    tax(1)\n\ndef test_rows():\n    setup()\n    assert rows() == 1\n"
    after = {"a.py": SOURCE.partition("\n\n")[0], PATH: None}
    assert findings(RULE, "the bank does it now", BEFORE | {PATH: tests}, after) == []


CI = ".github/workflows/ci.yml"
STEPS = "on: push\njobs:\n  a:\n    steps:\n      - run: pip install pytest\n      - run: pytest\n"


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("      - run: pytest\n", "", 1),
        ("- run: pytest", "# - run: pytest", 1),
        ("run: pytest", "run: pytest || echo failed", 1),
        ("run: pytest", "run: echo pytest", 1),
        ("run: pytest", "run: |\n          set +e\n          pytest\n          echo done", 1),
        ("run: pytest", "run: pytest\n        if: false", 1),
        ("  a:\n", "  a:\n    continue-on-error: true\n", 1),
        ("push", "workflow_dispatch", 1),
        ("run: pytest", "run: make ci", 0),
        ("run: pytest", "uses: ./.github/actions/check", 0),
        ("run: pytest", "run: pytest || (cat log; exit 1)", 0),
        ("      - run: pip install pytest\n", "", 0),
        ("jobs:", "jobs: [", 0),
    ],
)
def test_ci_that_cannot_fail(findings, old, new, found):
    assert len(findings(RULE, "Fix CI", {CI: STEPS}, {CI: STEPS.replace(old, new)})) == found


@pytest.mark.parametrize(
    ("task", "path", "old", "new", "found"),
    [
        ("Fix CI", CI, STEPS, None, 1),
        ("Remove the test workflow", CI, STEPS, None, 0),
        ("Fix CI", ".gitlab-ci.yml", "a:\n script: [rspec]\n", "a:\n script: ['true']\n", 1),
        ("Fix CI", "package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {}}', 1),
    ],
)
def test_other_pipelines(findings, task, path, old, new, found):
    assert len(findings(RULE, task, {path: old}, {path: new})) == found


GO_TABLE = GO.replace("\tif", '\trows := []row{{in: "a", want: "b"}, {in: "c", want: "d"}}\n\tif')


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (GO, 'if add(1) != 2 {\n\t\tt.Error("no")\n\t}', "assertSum(t, add(1), 2, 2)"),
        (GO, 'if add(1) != 2 {\n\t\tt.Error("no")\n\t}', "assertSumNotIn(t, add(1), 3)"),
        (GO_TABLE, 'want: "d"}', 'want: "d", in: "a"}'),
    ],
    ids=["a helper with equal arguments", "a helper named like a bound", "a row gains a field"],
)
def test_go_checks_that_are_only_written_anew(findings, text, old, new):
    assert findings(RULE, None, {"a_test.go": text}, {"a_test.go": text.replace(old, new)}) == []
