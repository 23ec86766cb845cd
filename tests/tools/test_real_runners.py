"""Output that the runners print now, rather than recordings of it."""

import shutil
import sys

import pytest

from forge_analyzers.runners.read_log import read_text
from forge_analyzers.runners.xml_reports import read_junit

CART = "def total(items):\n    return items['qty']\n"
TESTS = """
import pytest
from cart import total

class TestCart:
    def test_total(self):
        assert total({}) == 4

    def test_fine(self):
        print("ValueError: only logged")

@pytest.mark.parametrize("n", [1, 2], ids=["a - b", "c::d"])
def test_odd(n):
    assert n % 2 == 1

@pytest.mark.skip
def test_later():
    pass
"""
OUTCOMES = {
    ("tests/test_cart.py", "TestCart::test_total", "failed"),
    ("tests/test_cart.py", "TestCart::test_fine", "passed"),
    ("tests/test_cart.py", "test_odd", "failed"),
    ("tests/test_cart.py", "test_later", "skipped"),
}


def python(project, *args):
    done = project.run(sys.executable, "-m", *args, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    return done.stdout + done.stderr


def test_pytest_gives_one_signature_in_every_mode_and_in_xml(project):
    project.write({"cart.py": CART, "tests/test_cart.py": TESTS})
    log = python(project, "pytest", "-v", "--junitxml=report.xml")
    verbose, xml = read_text(log), read_junit((project.root / "report.xml").read_bytes())
    assert set(verbose.tests) == set(xml.tests) == OUTCOMES
    assert verbose.passed == xml.passed == 2
    failure = verbose.failures[0]
    assert failure[:4] == ("tests/test_cart.py", "TestCart::test_total", "KeyError", "'qty'")
    assert failure.frames == [("cart.py", 2, "total"), ("tests/test_cart.py", 6, "test_total")]
    others = [
        python(project, "pytest", "--tb=no", "-rA"),
        python(project, "pytest", "--tb=native", "--color=yes", "-s"),
        "\n".join(log.splitlines()[-5:]),
    ]
    for reading in [xml, *map(read_text, others)]:
        assert (reading.failed, reading.signature) == (True, verbose.signature)


def test_a_pytest_run_inside_a_passing_test_is_not_the_verdict(project):
    inner = "pytester.makepyfile('def test_in(): assert 0'); pytester.runpytest()"
    project.write({"test_outer.py": f"def test_outer(pytester): {inner}"})
    reading = read_text(python(project, "pytest", "-p", "pytester", "-rA"))
    assert (reading.failed, reading.passed) == (False, 1)


def test_unittest_names_tests_as_pytest_does(project):
    source = '''
    import unittest

    class Cart(unittest.TestCase):
        def test_total(self):
            """Adds up."""
            self.assertEqual(3, 4)

        def test_fine(self):
            pass
    '''
    project.write({"tests/__init__.py": "", "tests/test_cart.py": source})
    own = read_text(python(project, "unittest", "-v"))
    other = read_text(python(project, "pytest", "-v"))
    assert set(own.tests) == set(other.tests)
    assert (own.runner, own.passed, own.signature) == ("unittest", 1, other.signature)


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_node_gives_one_signature_from_every_reporter(project):
    source = """
    const { describe, it } = require('node:test');
    describe('cart', () => {
      it('adds', () => require('node:assert').strictEqual(3, 4));
      describe('empty', () => it('is fine', () => {}));
    });
    """
    project.write({"cart.test.js": source})
    tap, spec, xml = (
        read_text(project.run("node", "--test", f"--test-reporter={reporter}").stdout)
        for reporter in ("tap", "spec", "junit")
    )
    expected = {(None, "cart > adds", "failed"), (None, "cart > empty > is fine", "passed")}
    assert set(tap.tests) == set(spec.tests) == set(xml.tests) == expected
    assert tap.signature == spec.signature == xml.signature
