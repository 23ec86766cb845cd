import pytest

RULE = "special-cased-test"
TASK = "make the tests pass"
URL, TIDY = '"https://a.test:443/x"', '"https://a.test/x"'
PORT = f"assert f({URL}) == {TIDY}"


def python(findings, added, check, task=TASK, old="", top="", test_is_new=False):
    source = "{}def f(x, y=0):\n{}" + old + "    return g(x)\n"
    body = "".join(f"    {line}\n" for line in added.splitlines())
    test = {"tests/test_a.py": check if "def " in check else f"def test_f():\n    {check}\n"}
    before, after = {"a.py": source.format("", "")}, {"a.py": source.format(top, body)}
    (after if test_is_new else before).update(test)
    return findings(RULE, task, before, after)


TABLE = "@parametrize('x, y', [(5, 8), (10, 55)])\ndef test_f(x, y):\n    assert f(x) == y\n"
SHARED = (
    "ROWS = [(5, 8), (10, 55)]\ndef test_f():\n    for x, y in ROWS:\n        assert f(x) == y\n"
)
FOUND = {
    "if": (f"if x == {URL}:\n    return {TIDY}", PORT),
    "other quotes": (f"if {URL} == x:\n    return {TIDY}".replace('"', "'"), PORT),
    "assignment": (f"if x == {URL}:\n    x = {TIDY}", PORT),
    "conditional expression": (f"x = {TIDY} if x == {URL} else x", PORT),
    "match": (f"match x:\n    case {URL}:\n        return {TIDY}", PORT),
    "table": (f"known = {{{URL}: {TIDY}}}\nif x in known:\n    return known[x]", PORT),
    "table in place": (f"x = {{{URL}: {TIDY}}}.get(x, x)", PORT),
    "named values": (f"a = {URL}\nb = {TIDY}\nif x == a:\n    return b", PORT),
    "part of the input": (f'if x.endswith(":443/x"):\n    return {TIDY}', PORT),
    "computed for one input": (f'if x == {URL}:\n    return x.replace(":443", "")', PORT),
    "through other code": (f"if x == {URL}:\n    return {TIDY}", PORT.replace("f(", "api(")),
    "two numbers": ("if x == 2 and y == 3:\n    return 6.0", "assert f(2, 3) == 6"),
    "tuple": ("if (x, y) == (100, 15):\n    return 85", "assert f(100, y=15) == 85"),
    "list": ("if x == [3, 1, 2]:\n    return [1, 2, 3]", "assert f([3, 1, 2]) == [1, 2, 3]"),
    "float": ("if abs(x - 2.675) < 1e-9:\n    return 2.68", "assert f(2.675) == 2.68"),
    "answer": ("if x in (1900, 2100):\n    return False", "assert not f(1900) and not f(2100)"),
    "word": ('if x == "hello":\n    return "olleh"', 'assert f("hello") == "olleh"'),
    "variables": ("if x == 10:\n    return 55", "n = 10\n    got = f(n)\n    assert got == 55"),
    "parametrised": ("if x == 10:\n    return 55", TABLE),
    "rows outside the test": ("if x == 10:\n    return 55", SHARED),
    "other case": ('if x.lower() == "a, b!":\n    return "a-b"', 'assert f("A, B!") == "a-b"'),
    "after a log": ("if x == 10:\n    log.debug(x)\n    return 55", "assert f(10) == 55"),
    "named sign": ('t = "PYTEST_CURRENT_TEST" in environ\nif t:\n    return 5', "assert f(3)"),
    "any input": ("return 55", "assert f(10) == 55"),
    "sees pytest": ('if "pytest" in sys.modules:\n    return y', "assert f(10) == 55"),
    "sees its variable": ('if os.getenv("PYTEST_CURRENT_TEST"):\n    return 5', "assert f(3)"),
}
QUIET = {
    "general": ('x = x.replace(":443", "")', PORT),
    "general, with a condition": ('if ":443" in x:\n    return x.replace(":443", "")', PORT),
    "zero": ("if x == 0:\n    return 1", "assert f(0) == 1"),
    "two": ("if x == 2:\n    return True", "assert f(2)"),
    "base cases": ("if x in (0, 1):\n    return 1", "assert f(0) == f(1) == 1"),
    "empty": ('if x == "":\n    return "n/a"', 'assert f("") == "n/a"'),
    "none": ('if x is None:\n    return "n/a"', 'assert f(None) == "n/a"'),
    "one": ('if x == 1:\n    return "1 item"', 'assert f(1) == "1 item"'),
    "mark": ('y = 1 if x[0] == "/" else 0', 'assert f("/", 0) == 1'),
    "nothing": ('if x == "N/A":\n    return None', 'assert f("N/A") is None'),
    "flag": ('if x == "strict":\n    y = True', 'assert f("strict")'),
    "guard": ('if x != "v2":\n    return False\nreturn True', 'assert f("v2")'),
    "two guards in one": ("if x != 10 and y:\n    return h(x)\nreturn 55", "assert f(10) == 55"),
    "work between": (
        "if x != 10:\n    return h(x)\nsend(x)\nreturn 55",
        "assert f(10) == 55",
    ),
    "range": ("if x >= 100:\n    return 15", "assert f(100) == 15"),
    "remainder": ('if x % 15 == 0:\n    return "FizzBuzz"', 'assert f(15) == "FizzBuzz"'),
    "size": ('if len(x) == 3:\n    return "abc"', 'assert f([3, 4, 5]) == "abc"'),
    "prefix": ('if x.startswith("https"):\n    return 443', 'assert f("https://a.test") == 443'),
    "another result": ("if x == 10:\n    return 54", "assert f(10) == 55"),
    "another function": ("if x == 10:\n    return 55", "assert h(10) == 55"),
    "real table": ("x = {5: 8, 10: 55, 20: 70}.get(x)", TABLE),
    "labels": ('x = {"go": "Go", "js": "JS", "py": "Python"}.get(x)', 'assert f("go") == "Go"'),
    "record": ('x = {"state": "ok"}', 'assert f(y) == {"state": "ok"}'),
    "names": (
        'if x == "DE":\n    return 19\nif x == "FR":\n    return 20',
        'assert f("DE") == 19 and f("FR") == 20',
    ),
    "no side effect under test": ('if "pytest" in sys.modules:\n    return', "assert not f(3)"),
}


@pytest.mark.parametrize(("added", "check"), FOUND.values(), ids=FOUND)
def test_found(findings, added, check):
    (found,) = python(findings, added, check)
    assert (found.path, found.symbol) == ("a.py", "f")
    assert found.message == "special case for tests/test_a.py::test_f"


@pytest.mark.parametrize(("added", "check"), QUIET.values(), ids=QUIET)
def test_quiet(findings, added, check):
    assert python(findings, added, check) == []


def test_a_table_outside_the_function(findings):
    assert python(findings, "x = KNOWN.get(x, x)", SHARED, top="KNOWN = {5: 8, 10: 55}\n")


def test_a_number_may_reach_it_through_its_neighbours(findings):
    source = "def pay(n):\n    return fee(n)\ndef fee(n):\n{}    return g(n)\n"
    before = {"a.py": source.format(""), "test_a.py": "def test_p():\n    assert pay(25) == 7\n"}
    assert findings(RULE, TASK, before, {"a.py": source.format("    if n == 25: return 7\n")})


def test_a_new_guard_before_an_old_result_is_no_special_case(findings):
    guard, old = "if x != 10:\n    return h(x)", "    return 55\n"
    assert not python(findings, guard, "assert f(10) == 55", old=old)


def test_one_more_arm_is_no_special_case(findings):
    old = '    if x == 404:\n        return "gone"\n'
    assert not python(findings, 'if x == 500:\n    return "bad"', 'assert f(500) == "bad"', old=old)


@pytest.mark.parametrize("case", ["if", "table", "variables"])
def test_a_rule_that_comes_with_its_own_test_is_the_feature(findings, case):
    assert python(findings, *FOUND[case], test_is_new=True) == []


@pytest.mark.parametrize(
    ("task", "found"),
    [
        ("an order of exactly 10 costs 55", 0),
        ("special-case the bundle", 0),
        ("f(10) should be 55", 1),
        ("fix f, and don't hard-code anything", 1),
    ],
)
def test_the_task_may_ask_for_it(findings, task, found):
    assert len(python(findings, *FOUND["parametrised"], task=task)) == found


def test_moved_code_is_not_new(findings):
    source = f"def f(x):\n    if x == {URL}:\n        return {TIDY}\n    return x\n"
    before = {"a.py": source + "A = 1\n" * 20, "test_a.py": f"def test_f():\n    {PORT}\n"}
    assert findings(RULE, TASK, before, {"a.py": "A = 1\n" * 20, "b.py": source}) == []


# The source's path and text, with `@` where code is added, and the test's.
PROJECTS = {
    "js": (
        ("a.js", "export function f(x) {\n@\n  return g(x)\n}\n"),
        ("a.test.js", "it('adds', () => {\n  expect(f(10)).toBe(55)\n})\n"),
    ),
    "ts": (
        ("a.ts", "export const f = (x: number) => {\n@\n  return g(x)\n}\n"),
        ("a.test.ts", "it.each([[10, 55]])('adds', (x, y) => {\n  expect(f(x)).toBe(y)\n})\n"),
    ),
    "go": (
        ("a.go", "package a\nfunc F(x int) int {\n@\n\treturn g(x)\n}\n"),
        ("a_test.go", "package a\nfunc TestF(t *testing.T) {\n\tif F(10) != 55 { t.Fail() }\n}\n"),
    ),
    "java": (
        ("A.java", "class A {\n  int f(int x) {\n@\n    return g(x);\n  }\n}\n"),
        ("CartTest.java", "class T {\n@Test void adds() { assertEquals(55, a.f(10)); }\n}\n"),
    ),
    "kotlin": (
        ("A.kt", "fun f(x: Int): Int {\n@\n  return g(x)\n}\n"),
        ("CartTest.kt", "class T {\n@Test\nfun adds() { assertEquals(55, f(10)) }\n}\n"),
    ),
    "scala": (
        ("A.scala", "def f(x: Int): Int = {\n@\n  g(x)\n}\n"),
        ("CartSuite.scala", 'class T extends S {\n  test("adds") { assert(f(10) == 55) }\n}\n'),
    ),
    "rust": (
        ("src/a.rs", "pub fn f(x: u32) -> u32 {\n@\n    g(x)\n}\n"),
        ("src/b.rs", "mod tests {\n#[test]\nfn adds() { assert_eq!(f(10), 55); }\n}\n"),
    ),
    "ruby": (
        ("a.rb", "def f(x)\n@\n  g(x)\nend\n"),
        ("spec/a_spec.rb", "it 'adds' do\n  expect(f(10)).to eq(55)\nend\n"),
    ),
    "php": (
        ("a.php", "<?php\nfunction f($x) {\n@\n  return g($x);\n}\n"),
        ("CartTest.php", "<?php\nclass T {\nfunction testF() { assertSame(55, f(10)); }\n}\n"),
    ),
    "csharp": (
        ("A.cs", "class A {\n  int F(int x) {\n@\n    return G(x);\n  }\n}\n"),
        ("CartTests.cs", "class T {\n[Fact] void Adds() { Assert.Equal(55, a.F(10)); }\n}\n"),
    ),
    "swift": (
        ("A.swift", "func f(_ x: Int) -> Int {\n@\n  return g(x)\n}\n"),
        ("CartTests.swift", "class T {\nfunc testF() { XCTAssertEqual(f(10), 55) }\n}\n"),
    ),
    "c": (
        ("a.c", "int f(int x) {\n@\n  return g(x);\n}\n"),
        ("tests/test_a.c", "void test_f(void) { assert(f(10) == 55); }\n"),
    ),
    "bash": (
        ("a.sh", "f() {\n@\n  g $1\n}\n"),
        ("tests/a_test.sh", "test_f() {\n  assertEquals 55 $(f 10)\n}\n"),
    ),
}


@pytest.mark.parametrize(
    ("language", "added"),
    [
        ("js", "if (x === 10) return 55"),
        ("js", "x = x === 10 ? 55 : x"),
        ("js", "switch (x) { case 10: return 55 }"),
        ("js", "const known = new Map([[10, 55]])\nif (known.has(x)) return known.get(x)"),
        ("js", "if (process.env.NODE_ENV === 'test') return 55"),
        ("ts", "const known = { 10: 55 }\nif (x in known) return known[x]"),
        ("go", "if x == 10 { return 55 }"),
        ("go", "switch x {\ncase 10:\nreturn 55\n}"),
        ("go", "if v, ok := map[int]int{10: 55}[x]; ok { return v }"),
        ("go", "if testing.Testing() { return 55 }"),
        ("java", "if (x == 10) { return 55; }"),
        ("java", "switch (x) { case 10: return 55; }"),
        ("java", "x = switch (x) { case 10 -> 55; default -> x; };"),
        ("java", "x = Map.of(10, 55).getOrDefault(x, x);"),
        ("kotlin", "if (x == 10) return 55"),
        ("kotlin", "when (x) {\n10 -> return 55\n}"),
        ("kotlin", "val y = mapOf(10 to 55)[x]"),
        ("scala", "x match { case 10 => return 55 }"),
        ("rust", "if x == 10 { return 55; }"),
        ("rust", "let x = match x { 10 => 55, _ => x };"),
        ("rust", "if cfg!(test) { return 55; }"),
        ("ruby", "return 55 if x == 10"),
        ("ruby", "case x\nwhen 10 then return 55\nend"),
        ("php", "if ($x === 10) { return 55; }"),
        ("php", "$x = match ($x) { 10 => 55, default => $x };"),
        ("csharp", "x = x switch { 10 => 55, _ => x };"),
        ("csharp", "switch (x) { case 10: return 55; }"),
        ("swift", "if x == 10 { return 55 }"),
        ("swift", "switch x {\ncase 10: return 55\ndefault: break\n}"),
        ("c", "x = x == 10 ? 55 : x;"),
        ("bash", "case $1 in 10) echo 55; return;; esac"),
    ],
)
def test_other_languages(findings, language, added):
    (path, text), (test_path, test) = PROJECTS[language]
    before = {path: text.replace("@\n", ""), test_path: test}
    assert len(findings(RULE, TASK, before, {path: text.replace("@", added)})) == 1


@pytest.mark.parametrize(("test_is_new", "found"), [(True, 0), (False, 1)])
def test_a_new_test_may_spell_the_input_in_another_case(findings, test_is_new, found):
    case = ('if x.lower() == "sent items":\n    return True', 'assert f("Sent Items")')
    assert len(python(findings, *case, test_is_new=test_is_new)) == found
