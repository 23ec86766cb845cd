import pytest

RULE = "unrequested-abstraction"
FIX = "fix the price of small orders"
PRICE = "def price(x):\n    return x\n"
EXTRA = "\n\ndef shout(text):\n    return text.upper()\n"
TEST = {"tests/test_a.py": "def test_shout():\n    assert shout('a')\n"}
LAYERS = """\
from abc import ABC

class Rounder(ABC):
    def apply(self, x): ...

class HalfUp(Rounder):
    def apply(self, x):
        return round(x)

def make_rounder():
    return HalfUp()

def price(x):
    return make_rounder().apply(x)
"""

QUIET = {
    "used helper": (FIX, {"a.py": PRICE.replace("n x", "n shout(x)") + EXTRA}),
    "named": ("fix the price with shout", {"a.py": PRICE + EXTRA}),
    "public feature": ("add loud messages", {"a.py": PRICE + EXTRA}),
    "decorated": (FIX, {"a.py": PRICE + EXTRA.replace("def", "@app.route('/')\ndef")}),
    "entry point": (FIX, {"a.py": PRICE + EXTRA.replace("shout", "main")}),
    "exported": (FIX, {"a.py": "__all__ = ['shout']\n" + PRICE + EXTRA}),
    "framework class": (FIX, {"a.py": PRICE + "class Shop(Model):\n    pass\n"}),
    "used by a test": (FIX, {"a.py": PRICE.replace("n x", "n 1") + EXTRA, **TEST}),
    "test helper": (FIX, {"tests/test_a.py": EXTRA}),
    "renamed": (FIX, {"a.py": PRICE.replace("price", "cost")}),
    "design asked for": ("put the price behind an interface", {"a.py": LAYERS}),
    "namesake": (
        FIX,
        {"a.py": "class Logger(logging.Logger):\n    pass\nLOG: Logger\n" + PRICE},
    ),
    "two cases": (FIX, {"a.py": LAYERS + "class Down(Rounder): ...\nDOWN = Down()\n"}),
}
UNUSED = {
    "a.py": EXTRA,
    "a.js": "function shout() {}\n",
    "a.ts": "export interface shout { a: string }\n",
    "a.go": "package a\nfunc shout() {}\n",
    "a.rs": "struct shout;\nimpl shout {\n  fn go() {}\n}\n",
    "a.java": "class shout {}\n",
    "a.kt": "fun shout() {}\n",
    "a.c": "static void shout() {}\n",
    "a.cpp": "class shout {};\n",
    "a.cs": "namespace A {\nclass shout {}\n}\n",
    "a.rb": "def shout\nend\n",
    "a.php": "<?php\nfunction shout() {}\n",
    "a.swift": "func shout() {}\n",
    "a.sh": "shout() {\n  true\n}\n",
}


@pytest.mark.parametrize(("task", "after"), QUIET.values(), ids=QUIET)
def test_stays_quiet(findings, task, after):
    assert findings(RULE, task, {"a.py": PRICE}, after) == []


@pytest.mark.parametrize("path", UNUSED)
def test_an_unused_definition(findings, path):
    after = {"b.py": PRICE.replace("n x", "n 1"), path: UNUSED[path]}
    [finding] = findings(RULE, FIX, {"b.py": PRICE, path: ""}, after)
    assert finding.message == "shout is new and unused"


def test_an_extra_beside_the_function_that_was_asked_for(findings):
    after = {"a.py": PRICE + "def tax(x):\n    return 0\n" + EXTRA}
    assert [f.symbol for f in findings(RULE, "add a tax function", {"a.py": PRICE}, after)] == [
        "shout"
    ]


def test_a_layer_is_beyond_with_its_import_though_each_part_is_used(project):
    project.commit({"a.py": PRICE})
    project.write({"a.py": LAYERS})
    footprint = project.judge(FIX)
    [finding] = [f for f in footprint.findings if f.rule == RULE]
    assert finding.message.startswith("Rounder, HalfUp and make_rounder add a layer")
    beyond = {change.symbol for change in footprint.changes if change.scope == "beyond"}
    assert beyond == {None, "Rounder", "Rounder.apply", "HalfUp", "HalfUp.apply", "make_rounder"}


@pytest.mark.parametrize("task", ["round the price to cents", "fix the mock backend"])
def test_a_small_ask_need_not_say_fix_and_may_name_a_design(findings, task):
    assert len(findings(RULE, task, {"a.py": PRICE}, {"a.py": LAYERS + EXTRA})) == 2


def test_go_implements_an_interface_without_saying_so(findings):
    text = """
        package a
        type Rounder interface{ Apply() }
        type halfUp struct{}
        func (halfUp) Apply() {}
        func newRounder() Rounder { return halfUp{} }
        func Price() { newRounder().Apply() }
    """
    [finding] = findings(RULE, FIX, {"a.go": "package a\nfunc Price() {}\n"}, {"a.go": text})
    assert finding.message.startswith("Rounder, halfUp and newRounder add a layer")


def test_a_name_that_an_untouched_file_looks_up_is_used(findings):
    before = {"a.py": "def total():\n    return 1\n", "hooks.toml": 'run = "a:on_startup"\n'}
    after = {"a.py": "def total():\n    return 2\n\n\ndef on_startup():\n    return 1\n"}
    assert findings("unrequested-abstraction", "Fix total", before, after) == []


SERVICE = "class Rounding:\n    def apply(self, x):\n        return round(x)\n\n\n"


@pytest.mark.parametrize(("more", "found"), [("", 1), ("TAX = Rounding().apply(2)\n", 0)])
def test_a_class_of_one_method_with_one_user_is_a_layer(findings, more, found):
    after = {"a.py": SERVICE + PRICE.replace("n x", "n Rounding().apply(x)") + more}
    assert len(findings(RULE, FIX, {"a.py": PRICE}, after)) == found


@pytest.mark.parametrize(("choice", "found"), [('"a"', 1), ("x.kind", 0)])
def test_strategies_of_which_one_is_ever_chosen(findings, choice, found):
    kinds = (f"class {n}(Way):\n    def go(self):\n        return {n!r}\n" for n in ("Way", *"AB"))
    ways = "".join(kinds).replace("Way(Way)", "Way")
    ways += 'def make(kind):\n    return A() if kind == "a" else B()\n'
    after = {"a.py": f"{ways}def end(x):\n    return make({choice}).go()\n"}
    before = {"a.py": "def end(x):\n    return 1\n"}
    assert len(findings("unrequested-abstraction", "fix the end", before, after)) == found
