import pytest

from forge_analyzers.code.languages import language_of
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.test_edits.strength import strength_of

CASES = """
py ALWAYS assert True
py ALWAYS assert f(1) == 2 or True
py ALWAYS self.assertEqual(x, x)
py VAGUE assert f(1) is not None
py VAGUE assert len(x) > 0, "why"
py VAGUE assert isinstance(x, int)
py VAGUE self.assertIsNotNone(x)
py VAGUE pytest.raises(Exception)
py PARTIAL assert (f(1) <= 2)
py PARTIAL self.assertIn("a", x)
py PARTIAL self.assertNotEqual(x, 1)
py EXACT assert f(a > 1) == [n for n in x]
py EXACT assert (f(1)) == (2)
py EXACT assert x is None
py EXACT self.assertTrue(f(1) == 2)
py EXACT self.assertIsNone(x)
py EXACT pytest.raises(KeyError)
js ALWAYS expect(true).toBe(true)
js VAGUE expect(x).toBeTruthy()
js VAGUE expect(x).not.toBeNull()
js VAGUE expect(x).toEqual(expect.any(Number))
js VAGUE expect(f).toThrow()
js VAGUE expect(x).to.exist
js PARTIAL expect(x).toContain(1)
js EXACT expect(x).toBe(2)
js EXACT expect(x).toEqual({ a: null })
js EXACT expect(f).toThrow("no")
js EXACT assert.strictEqual(x, 1)
js PLAIN expect(x).toHaveLength(2)
rb EXACT assert_equal 1, f(x)
rb VAGUE expect(x).to be_present
"""


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_strength(case):
    extension, strength, text = case.split(" ", 2)
    language = language_of(f"a.{extension}")
    (assertion,) = Source(text, language).constructs.assertions
    assert strength_of(assertion.code, language).name == strength
