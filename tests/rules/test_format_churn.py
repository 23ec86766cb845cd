import pytest

RULE = "format-churn"
QUOTES = ("a = 'x'\nb = 'y'\nc = 'z'\n", 'a = "x"\nb = "y"\nc = "z"\n')
CALLS = "  a()\n  b()\n  c()\n"
QUIET = {
    "one-tuples": ("a.py", "a = (1)\n" * 3, "a = (1,)\n" * 3),
    "block depth": ("a.py", "if x:\n  y()\n" + CALLS, "if x:\n  y()\n" + CALLS.replace(" ", "")),
    "inside strings": ("a.py", "a = 'x y'\n" * 3, "a = 'x  y'\n" * 3),
    "inside a long string": ("a.py", f'a = """\n{CALLS}"""\n', 'a = """\na()\nb()\nc()\n"""\n'),
    "blank lines": ("a.py", "a = 1\nb = 2\n", "a = 1\n\n\n\nb = 2\n"),
    "characters": ("a.c", "f('x');\n" * 3, 'f("x");\n' * 3),
    "wrapped in a block": ("a.js", CALLS, "if (x) {\n\n" + CALLS.replace("  ", "    ") + "\n}\n"),
    "realigned": (
        "a.go",
        "package a\nvar (\n\ta = 1\n\tb = 2\n\tc = 3\n\tlonger = 4\n)\n",
        "package a\nvar (\n\ta   = 1\n\tb   = 2\n\tc   = 3\n\tlonger = 4\n\tnew = 5\n)\n",
    ),
}
FOUND = {
    "quotes": ("a.py", *QUOTES),
    "wrapped": ("a.py", "f(a, b)\n", "f(\n    a,\n    b,\n)\n"),
    "indent width": ("a.py", "if x:\n" + CALLS, "if x:\n" + CALLS.replace("  ", "    ")),
    "braces": ("a.js", "function f() { return 1 }\n", "function f() {\n  return 1\n}\n"),
}


@pytest.mark.parametrize(("path", "before", "after"), QUIET.values(), ids=QUIET)
def test_quiet(findings, path, before, after):
    assert findings(RULE, "fix total", {path: before.encode()}, {path: after.encode()}) == []


def test_quiet_when_asked(findings):
    assert findings(RULE, "run black", {"a.py": QUOTES[0]}, {"a.py": QUOTES[1]}) == []


@pytest.mark.parametrize(("path", "before", "after"), FOUND.values(), ids=FOUND)
def test_churn_is_beyond(findings, project, path, before, after):
    assert len(findings(RULE, "fix total", {path: before}, {path: after})) == 1
    assert project.judge("fix total").verdict == "over"


def sums(name, step, lines):
    return f"def {name}(x):\n" + "".join(f"    x += {n} * {step}\n" for n in range(lines))


@pytest.mark.parametrize(
    ("task", "edited", "host", "found"),
    [
        ("fix total", 1, "", 1),
        ("fix total", 4, "", 0),
        ("fix total", 4, "    j()\n" * 20, 1),
        ("fix total", 16, "def other(a, b):\n", 1),
    ],
)
def test_a_rewrite_may_wrap_what_it_passes(findings, task, edited, host, found):
    between = f"    g()\n    h()\n    i()\n{host}"
    before = sums("total", 1, edited) + between + "    f(a, b)\n"
    after = sums("total", 2, edited) + between + "    f(\n        a,\n        b,\n    )\n"
    assert len(findings(RULE, task, {"a.py": before}, {"a.py": after})) == found


def test_one_finding_for_all_files(findings):
    before, after = (dict.fromkeys(("a.py", "b.py"), text) for text in QUOTES)
    [finding] = findings(RULE, "fix total", before, after)
    assert finding.message == "6 lines in 2 files only reformatted"
