"""XML reports. Each sample has a test that fails, one that passes and one that is skipped."""

import pytest

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.runners.read_log import read_log, read_text
from forge_analyzers.runners.xml_reports import read_junit

STACK = "at Shop.CartTests.Adds(Int32 n) in /shop/CartTests.cs:line 12"
FAILURE = (
    f"<failure><message>Expected 4, not 3</message><stack-trace>{STACK}</stack-trace></failure>"
)
TRX = f"""<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
  <UnitTestResult testId="1" testName="Adds" outcome="Failed"><InnerResults>
    <UnitTestResult testId="1" testName="Adds (3)" outcome="Failed"><Output><ErrorInfo>
      <Message>Expected 4, not 3</Message><StackTrace>{STACK}</StackTrace>
    </ErrorInfo></Output></UnitTestResult>
  </InnerResults></UnitTestResult>
  <UnitTestResult testId="2" testName="Shop.CartTests.Empties" outcome="Passed"/>
  <UnitTestResult testId="3" testName="Shop.CartTests.Later" outcome="NotExecuted"/>
</Results><TestDefinitions>
  <UnitTest id="1"><TestMethod className="Shop.CartTests, Shop" name="Adds"/></UnitTest>
</TestDefinitions><ResultSummary outcome="Failed"/></TestRun>"""
NUNIT_3 = f"""<test-run><test-suite result="Failed" site="Child">
  <failure><message>One or more child tests had errors</message></failure>
  <test-case name="Adds(3)" fullname="Shop.CartTests.Adds(3)" result="Failed">{FAILURE}</test-case>
  <test-case name="Empties" fullname="Shop.CartTests.Empties" result="Passed"/>
  <test-case name="Later" fullname="Shop.CartTests.Later" result="Skipped"/>
</test-suite></test-run>"""
NUNIT_2 = f"""<!-- a <b> comment --><test-results><test-suite success="False"><results>
  <test-case name="Shop.CartTests.Adds(3)" executed="True" success="False">{FAILURE}</test-case>
  <test-case name="Shop.CartTests.Empties" executed="True" success="True"/>
  <test-case name="Shop.CartTests.Later" executed="False"/>
</results></test-suite></test-results>"""
XUNIT = f"""<assemblies><assembly><errors/><collection>
  <test name="Shop.CartTests.Adds(n: 3)" result="Fail">{FAILURE}</test>
  <test name="Shop.CartTests.Empties" result="Pass"/>
  <test name="Shop.CartTests.Later" result="Skip"/>
</collection></assembly></assemblies>"""
TESTNG = """<testng-results><suite><test><class name="shop.CartTests">
  <test-method name="setUp" is-config="true" status="PASS"/>
  <test-method name="Adds" status="FAIL"><exception class="java.lang.AssertionError">
    <full-stacktrace>java.lang.AssertionError: Expected 4, not 3
      at shop.CartTests.Adds(CartTests.java:12)</full-stacktrace></exception></test-method>
  <test-method name="Empties" status="FAIL" retried="true"/>
  <test-method name="Empties" status="PASS"/>
  <test-method name="Later" status="SKIP"/>
</class></test></suite></testng-results>"""
SAMPLES = {"trx": TRX, "nunit3": NUNIT_3, "nunit2": NUNIT_2, "xunit": XUNIT, "testng": TESTNG}
GREEN = '<testsuite name="A"><testcase classname="A" name="fine"/></testsuite>'


@pytest.mark.parametrize("xml", SAMPLES.values(), ids=SAMPLES)
def test_every_format_names_tests_alike(xml):
    reading = read_junit(xml.encode("utf-16"))
    assert reading == read_log(bytes([byte]) for byte in xml.encode())
    assert reading.tests == [
        (None, "CartTests::Adds", "failed"),
        (None, "CartTests::Empties", "passed"),
        (None, "CartTests::Later", "skipped"),
    ]
    (failure,) = reading.failures
    assert (failure.message, failure.frames[0].line) == ("Expected 4, not 3", 12)
    assert (reading.passed, reading.ended) == (1, True)


@pytest.mark.parametrize("xml", SAMPLES.values(), ids=SAMPLES)
def test_a_report_that_breaks_off_has_not_ended(xml):
    assert not read_text(xml[:-5]).ended
    with pytest.raises(ForgeError, match="cannot read the XML report"):
        read_junit(xml[:-5].encode())


def test_robot_framework():
    reading = read_text("""<robot><suite name="Cart">
      <test name="Adds"><kw><status status="PASS"/></kw><status status="FAIL">3 != 4</status></test>
      <test name="Empties"><kw><status status="FAIL"/></kw><status status="PASS"/></test>
      <status status="FAIL"/></suite></robot>""")
    assert [(f.test, f.message) for f in reading.failures] == [("Cart > Adds", "3 != 4")]
    assert reading.passed == 1


@pytest.mark.parametrize(
    "xml",
    [
        f'<testsuites>{GREEN}<testsuite name="B"><error message="no Db"/></testsuite></testsuites>',
        f'<testsuites>{GREEN}<testsuite name="B" errors="1"/></testsuites>',
        '<TestRun><UnitTestResult testName="A" outcome="Passed"/><ResultSummary outcome="Failed">'
        '<RunInfo outcome="Error"><Text>It crashed</Text></RunInfo></ResultSummary></TestRun>',
        '<test-run><test-suite result="Failed" site="TearDown"><test-case result="Passed"/>'
        f"{FAILURE}</test-suite></test-run>",
        f'<assemblies><error>{FAILURE}</error><test name="A" result="Pass"/></assemblies>',
    ],
)
def test_an_error_outside_the_tests_fails_the_run(xml):
    reading = read_junit(xml.encode())
    assert (reading.failed, [failure.test for failure in reading.failures]) == (True, [None])


@pytest.mark.parametrize(
    ("case", "outcome", "ended"),
    [
        ('<testcase name="t" status="notrun"/>', "skipped", False),
        ('<testcase name="t" status="notrun" result="suppressed"/>', "skipped", True),
        ('<testcase name="t" status="disabled"/>', "skipped", True),
        ('<testcase name="t" status="fail"/>', "failed", True),
        ('<testcase name="t"><flakyFailure message="once"/></testcase>', "passed", True),
        ('<testcase name="t"><failure>&#27;[31mno</failure></testcase>', "failed", True),
    ],
)
def test_how_a_case_went(case, outcome, ended):
    reading = read_text(f"<testsuite>{case}</testsuite>")
    assert (reading.tests, reading.ended) == ([(None, "t", outcome)], ended)


def test_counts_of_failures_that_are_not_listed():
    assert not read_text(GREEN.replace('name="A">', 'failures="1">')).ended


def test_reports_one_after_another():
    red = '<testsuite><testcase name="adds"><failure/></testcase></testsuite>'
    reading = read_text("".join(f'<?xml version="1.0"?>\n{xml}\n' for xml in (GREEN, red)))
    assert (reading.failed, reading.passed, reading.ended) == (True, 1, True)
    assert read_text(f"{GREEN}\nwrote 1 < 2 files & left").failed is False
