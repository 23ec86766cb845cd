"""What stays although it is beyond, and the look-alikes that do not."""

import pytest

from forge_analyzers.actions.trim.plan import TrimChoice, plan_trim

RUN = "def run():\n    return {}\n"
HELPER = "\n\ndef helper():\n    return 5\n"
PAD = "\n\ndef pad():\n    pass\n"
GO = 'package p\n\nimport (\n\t"fmt"\n{})\n\nfunc A() {{\n\tfmt.Println({})\n}}\n\nfunc B() {{\n\tfmt.Print({})\n}}\n'  # noqa: E501

# The base, the change, what is beyond, and a part of the reason why all of that stays.
STAYS = {
    "a function": (
        {"a.py": RUN.format(1) + PAD},
        {"a.py": RUN.format("helper()") + PAD + HELPER},
        ["helper"],
        "run uses helper",
    ),
    "what that function needs in turn": (
        {"a.py": RUN.format(1) + PAD},
        {"a.py": "import os\n" + RUN.format("helper()") + PAD + HELPER.replace("5", "os.sep")},
        ["helper", "a.py:1"],
        "helper uses os",
    ),
    "a new module": (
        {"a.py": RUN.format(1)},
        {"a.py": "import extra\n" + RUN.format("extra"), "extra.py": "print(1)\n"},
        ["extra.py"],
        "uses extra",
    ),
    "a name passed on by a package": (
        {"a.py": "import pkg\n" + RUN.format(1), "pkg/__init__.py": "", "pkg/b.py": HELPER},
        {
            "a.py": "import pkg\n" + RUN.format("pkg.helper()"),
            "pkg/__init__.py": "from .b import helper\n",
        },
        ["pkg/__init__.py"],
        "run uses helper",
    ),
    "a name in __all__": (
        {"a.py": "__all__ = []\n" + PAD},
        {"a.py": "__all__ = ['helper']\n" + PAD + HELPER},
        ["helper"],
        "uses helper",
    ),
    "a local": (
        {"a.py": "def run():\n    start()\n    return 1\n"},
        {"a.py": "def run():\n    total = 2\n    start()\n    return total\n"},
        ["a.py:2"],
        "run uses total",
    ),
    "a local that moved": (
        {"a.py": "def run():\n    a()\n    b()\n    n = 1\n    return n\n"},
        {"a.py": "def run():\n    n = 1\n    a()\n    b()\n    return n\n"},
        ["a.py:2"],
        "uses n",
    ),
    "an import inside a function, though another has its own": (
        {"a.py": "def a():\n    import os\ndef run():\n    a()\n    return 1\n"},
        {"a.py": "def a():\n    import os\ndef run():\n    import os\n    a()\n    return os\n"},
        ["a.py:4"],
        "run uses os",
    ),
    "an import that moved into its function": (
        {"a.py": "import os\nX = 1\ndef run():\n    return os\n"},
        {"a.py": "X = 1\ndef run():\n    import os\n    return os\n"},
        ["run"],
        "run uses os",
    ),
    "a name that is bound again too late": (
        {"a.py": "def run():\n    with a:\n        b()\n        c()\n    f = 1\n"},
        {"a.py": "def run():\n    with a as f:\n        b()\n        c(f)\n    f = 1\n"},
        ["a.py:2"],
        "run uses f",
    ),
    "a parameter that a decorator names too": (
        {"a.py": "def run():\n    a()\n    n = 1\n"},
        {"a.py": "@option('n')\ndef run(n):\n    a()\n    if n:\n        n = 1\n"},
        ["a.py:1"],
        "run uses n",
    ),
    "an overload": (
        {"A.java": "class A {\n  A f() {}\n  A a;\n  A g() { f(); }\n}\n"},
        {"A.java": "class A {\n  A f() {}\n  A f(int n) {}\n  A a;\n  A g() { f(1); }\n}\n"},
        ["A.java:3"],
        "A.g uses f",
    ),
    "a future import": (
        {"a.py": "x = 1\ny = 2\n"},
        {"a.py": "from __future__ import annotations\nx = 1\ny: Later = 2\n"},
        ["a.py:1"],
        "may use __future__",
    ),
    "an attribute": (
        {"a.py": "class A:\n    def __init__(self):\n        pass\n\n" + RUN.format(1)},
        {"a.py": "class A:\n    def __init__(self):\n        self.n = 1\n\n" + RUN.format("A().n")},
        ["A.__init__"],
        "run uses n",
    ),
    "a data file": (
        {"a.py": RUN.format(1)},
        {"a.py": RUN.format("open('data/rates.csv')"), "data/rates.csv": "1\n"},
        ["data/rates.csv"],
        "run uses rates.csv",
    ),
    "the caller of a renamed function": (
        {"a.py": HELPER, "b.py": "import a\n" + RUN.format("a.helper()")},
        {"a.py": HELPER.replace("helper", "aid"), "b.py": "import a\n" + RUN.format("a.aid()")},
        ["b.py"],
        "use helper, which is gone",
    ),
    "the last use of a dropped import": (
        {"a.py": "import os\nimport re\n" + RUN.format("os.sep")},
        {"a.py": "import re\n" + RUN.format("'/'")},
        ["run"],
        "use os, which is gone",
    ),
    "half of a move": (
        {"a.go": "package p\n\nvar X = 1\n\nfunc F() {}\n", "b.go": "package p\n"},
        {"a.go": "package p\n\nvar X = 1\n", "b.go": "package p\n\nfunc F() {}\n"},
        ["b.go"],
        "moves F",
    ),
    "a neighbour in the package": (
        {"a.go": "package p\n\nvar X = 1\n"},
        {"a.go": "package p\n\nvar X = f()\n", "b.go": "package p\n\nfunc f() int { return 1 }\n"},
        ["b.go"],
        "X uses f",
    ),
    "an export, across JavaScript and TypeScript": (
        {"a.ts": "export const a = 1\n", "b.js": "export const b = 1\n"},
        {
            "a.ts": "import { c } from './b'\nexport const a = c\n",
            "b.js": "export const b = 1\nexport const c = 2\n",
        },
        ["b.js"],
        "uses c",
    ),
    "a Rust module's file": (
        {"lib.rs": "fn a() {}\n"},
        {"lib.rs": "mod extra;\nfn a() {}\n", "extra.rs": "fn b() {}\n"},
        ["extra.rs"],
        "uses extra",
    ),
    "an include": (
        {"a.c": "int x;\nint f() { return 1; }\n"},
        {"a.c": "#include <math.h>\nint x;\nint f() { return sqrt(4); }\n"},
        ["a.c:1"],
        "may use math.h",
    ),
    "the class around a method": (
        {"a.py": "class A:\n    x = 1\n"},
        {"a.py": "class A:\n    x = 1\nclass B:\n    def go(self):\n        pass\n"},
        ["B"],
        "B holds code that stays",
    ),
    "half of a try": (
        {"a.py": "def f():\n    if x:\n        a()\n        b()\n"},
        {"a.py": "def f():\n    try:\n        a()\n        b()\n    finally:\n        c()\n"},
        ["a.py:5"],
        "would not parse",
    ),
    "a brace": (
        {"a.js": "function f() {\n  a()\n  b()\n}\n"},
        {"a.js": "function f() {\n  if (x) {\n  a()\n  }\n  b()\n}\n"},
        ["a.js:4"],
        "would not parse",
    ),
    "a comma in JSON": (
        {"a.json": '{\n"a": 1\n\n}\n'},
        {"a.json": '{\n"a": 1,\n\n"b": 2\n}\n'},
        ["a.json:4"],
        "would not parse",
    ),
}


@pytest.mark.parametrize("case", STAYS)
def test_what_is_needed_stays(project, trim, case):
    base, change, beyond, why = STAYS[case]
    project.commit(base)
    project.write(change)
    plan = trim.plan(*beyond)
    assert (plan.taken, plan.edits) == ([], [])
    assert any(why in hunk.why for hunk in plan.kept), plan.kept


@pytest.mark.parametrize("value", ["helper", "reply.helper", "1  # helper()", "'no helper here'"])
def test_a_namesake_does_not_keep_another_modules_definition(project, trim, value):
    project.commit({"a.py": RUN.format(1)})
    project.write({"a.py": RUN.format(value), "repro.py": HELPER})
    assert list(trim("repro.py")[1]) == ["a.py"]


def test_of_two_new_imports_only_the_needed_one_stays(project, trim):
    project.commit({"a.go": GO.format("", 1, 2)})
    project.write({"a.go": GO.format('\t"io"\n\t"os"\n', "io.EOF", "os.Args")})
    plan, files = trim("a.go:5", "B")
    assert files["a.go"].decode() == GO.format('\t"io"\n', "io.EOF", 2)
    assert [(hunk.start, hunk.why) for hunk in plan.kept] == [(5, "A uses io")]


def test_an_import_that_only_taken_code_used_goes_with_it(project, trim):
    project.commit({"a.go": GO.format("", 1, 2)})
    project.write({"a.go": GO.format('\t"io"\n\t"os"\n', "io.EOF", "os.Args")})
    assert trim("B")[1]["a.go"].decode() == GO.format('\t"io"\n', "io.EOF", 2)


def test_an_extra_that_is_woven_into_requested_code_stays(project, trim):
    project.commit({"a.py": "def total(items):\n    return 0\n"})
    project.write({"a.py": "def total(items, strict=False):\n    return 0\n"})
    work = trim.work()
    footprint = work.lean("Frobnicate")
    footprint = footprint._replace(
        changes=[hunk._replace(scope="beyond") for hunk in footprint.changes],
        segments=[segment._replace(woven=True) for segment in footprint.segments],
    )
    plan = plan_trim(work.repo, work.change, footprint, TrimChoice({0}, {}))
    assert not plan.edits
    assert "woven" in plan.kept[0].why


@pytest.mark.parametrize(
    ("path", "text", "beyond", "stays"),
    [
        ("u.py", "from a import helper\n", "helper", True),
        ("u.py", "import a\n\nx = a.helper()\n", "helper", True),
        ("u.py", "HANDLER = 'a:helper'\n", "helper", True),
        ("pyproject.toml", "[project.scripts]\nh = 'a:helper'\n", "helper", True),
        ("page.html", "{{ x | helper }}\n", "helper", True),
        ("u.py", "helper = 1  # helper\n", "helper", False),
        ("u.py", "def f(helper):\n    return helper  # a.helper\n", "helper", False),
        ("README.md", "There is no helper.\n", "helper", False),
        ("u.py", "def f(box):\n    return box.weigh()\n", "Box.weigh", True),
        ("u.py", "x = 1  # box.weigh()\n", "Box.weigh", False),
        ("Makefile", "x:\n\tpython ./repro.py\n", "repro.py", True),
        ("run.sh", "python -m repro\n", "repro.py", True),
        ("run.ps1", "python repro.py\r\n".encode("utf-16"), "repro.py", True),
        ("u.py", "import repro\n", "repro.py", True),
        ("u.py", "from app import main\n\nmain()\n", "repro.py", False),
        ("Makefile", "x:\n\tpython other_repro.py\n", "repro.py", False),
        (".dockerignore", "repro.py\n", "repro.py", False),
    ],
)
def test_what_an_unchanged_file_uses_stays(project, trim, path, text, beyond, stays):
    box = "class Box:\n    size = 1\n"
    project.commit({"a.py": box, path: text})
    method = "\n    def weigh(self):\n        return 2\n"
    project.write({"a.py": box + method + HELPER, "repro.py": "def main():\n    pass\n"})
    plan = trim.plan(beyond)
    assert [hunk.why.partition(" uses ")[0] for hunk in plan.kept] == [path] * stays
    assert bool(plan.edits) != stays


def test_an_unchanged_neighbour_in_a_go_package_is_a_user(project, trim):
    project.commit({"a.go": "package p\n\nvar X = f()\n"})
    project.write({"b.go": "package p\n\nfunc f() int { return 1 }\n"})
    assert not trim.plan("b.go").edits
