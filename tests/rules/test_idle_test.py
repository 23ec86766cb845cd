import pytest

PY, JS, JAVA = "tests/test_a.py", "a.test.js", "ATest.java"
AROUND = {
    PY: "def test_cap():\n    %s\n",
    JS: "it('caps', () => {\n  %s\n});\n",
    JAVA: "class ATest {\n  @Test\n  void caps() {\n    %s\n  }\n}\n",
}
CAUGHT = "try:\n        assert f() == 1\n    except %s:\n        pass"


@pytest.mark.parametrize(
    ("path", "body", "found"),
    [
        (PY, "f()\n    assert True", 1),
        (PY, CAUGHT % "Exception", 1),
        (PY, "return\n    assert f() == 1", 1),
        (JS, "expect(true).toBe(true);", 1),
        (JAVA, "assertTrue(true);", 1),
        (PY, "f()", 0),
        (PY, "assert 0", 0),
        (PY, "try:\n        f()\n    except OSError:\n        return\n    assert g()", 0),
        (PY, CAUGHT % "OSError", 0),
        (PY, "assert True\n    assert f() == 1", 0),
        (PY, "if not f():\n        pytest.fail('no')\n    assert True", 0),
        (PY, "if windows:\n        return\n    assert f() == 1", 0),
        (JAVA, 'assertTrue("it is capped", f());', 0),
    ],
)
def test_a_new_test(findings, path, body, found):
    assert len(findings("idle-test", None, {"a": ""}, {path: AROUND[path] % body})) == found


def test_a_weakened_test_is_reported_once(findings):
    before, after = ({PY: AROUND[PY] % body} for body in ("assert f() == 1", "assert True"))
    assert findings("idle-test", None, before, after) == []
