"""Each tool's JUnit XML: asking for it, finding it, and the names in it."""

import pytest

from forge_analyzers.base.steps import Step
from forge_analyzers.evidence.execution import asking_for_report, with_reports
from forge_analyzers.runners.read_log import read_text
from forge_analyzers.runners.xml_reports import read_junit


def report(attributes, failure=""):
    inside = f"<failure>{failure}</failure>" if failure else ""
    return f"<testsuites><testcase {attributes}>{inside}</testcase></testsuites>".encode()


@pytest.mark.parametrize(
    ("line", "settings", "asked"),
    [
        ("pytest -q", "", "pytest --junitxml=r -q"),
        ("uv run pytest -- a", "", "uv run pytest --junitxml=r -- a"),
        ("pytest --junit-xml=mine.xml", "", None),
        ("pytest", "addopts = --junitxml=mine.xml", None),
        ("uv add pytest", "", None),
        ("docker run image pytest", "", None),
        ("jest", "", None),
    ],
)
def test_a_report_is_asked_for_only_where_that_is_harmless(project, line, settings, asked):
    project.write({"pytest.ini": settings})
    assert asking_for_report(line.split(), [project.root], {}, "r") == (asked or line).split()


@pytest.mark.parametrize(
    ("program", "path", "found"),
    [
        ("./mvnw", "core/target/surefire-reports/TEST-Fee.xml", True),
        ("gradle", "build/test-results/test/TEST-Fee.xml", True),
        ("make", "build/test-results/test/TEST-Fee.xml", False),
    ],
)
def test_a_build_tools_own_reports_name_the_passes(project, program, path, found):
    project.write({path: report('classname="shop.FeeTest" name="flat()"')})
    reading = with_reports(read_text(""), [Step([program, "test"], str(project.root))], 0)
    assert reading.tests == ([(None, "FeeTest::flat", "passed")] if found else [])


@pytest.mark.parametrize(
    ("attributes", "failure", "expected"),
    [
        (
            'classname="src/a.test.ts" name="cart &gt; adds"',
            "AssertionError: expected 3 to be 4",
            ("src/a.test.ts", "cart > adds", "AssertionError", "expected 3 to be 4"),
        ),
        (
            'classname="src/a.test.ts" name="src/a.test.ts"',
            "SyntaxError: no",
            ("src/a.test.ts", None, "SyntaxError", "no"),
        ),
        (
            'classname="test" name="/shop/a.test.js"',
            "[Error: test failed] { code: 'ERR_TEST_FAILURE',\n  cause: TypeError: no",
            ("/shop/a.test.js", None, "TypeError", "no"),
        ),
        (
            'classname="tests.test_a.Fee" name="test_flat"',
            "Traceback (most recent call last):\n  File \"a.py\", line 2, in f\n    f()\nOops: 'q'",
            ("tests/test_a.py", "Fee::test_flat", "Oops", "'q'"),
        ),
        (
            'classname="" name="tests.test_a" file="tests/test_a.py"',
            "tests/test_a.py:1: in module\nE   ImportError: no",
            ("tests/test_a.py", None, "ImportError", "no"),
        ),
    ],
    ids=["vitest", "vitest-unloaded", "node-unloaded", "unittest", "pytest-unloaded"],
)
def test_a_failure_is_named_as_in_the_tools_log(attributes, failure, expected):
    assert [found[:4] for found in read_junit(report(attributes, failure)).failures] == [expected]


@pytest.mark.parametrize(
    ("file", "test"),
    [("/shop/a.test.js", (None, "cart > adds")), ("src/a.test.js", ("src/a.test.js", "adds"))],
    ids=["node", "another"],
)
def test_a_recent_node_names_the_class_after_the_suites(file, test):
    case = f'<testcase classname="cart" name="adds" file="{file}"/>'
    xml = f'<testsuite name="cart">{case}</testsuite>'
    assert read_junit(xml.encode()).tests == [(*test, "passed")]


def test_a_recent_node_names_a_file_that_did_not_load_without_its_folder():
    xml = report('classname="test" name="a.test.js" file="/shop/a.test.js"', "test failed")
    assert [found[:2] for found in read_junit(xml).failures] == [("a.test.js", None)]
