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
    "test helper": (FIX, {"tests/test_a.py": EXTRA}),
    "renamed": (FIX, {"a.py": PRICE.replace("price", "cost")}),
    "design asked for": ("make the price pluggable", {"a.py": LAYERS}),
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
    [finding] = findings(RULE, FIX, {}, {path: UNUSED[path]})
    assert finding.message == "shout is new, and not asked for"


def test_in_a_fix_its_own_test_is_no_user(findings):
    [finding] = findings(RULE, FIX, {"a.py": PRICE}, {"a.py": PRICE + EXTRA, **TEST})
    assert finding.evidence == "only tests use it"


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


@pytest.mark.parametrize(("task", "found"), [("test: steady the clock", 0), ("fix the clock", 1)])
def test_work_on_tests_may_add_a_seam_for_them(findings, task, found):
    after = {
        "clock.py": "ticks = []\n\n\ndef _rewind():\n    ticks.clear()\n",
        "test_clock.py": "import clock\n\n\ndef test_a():\n    clock._rewind()\n",
    }
    assert len(findings(RULE, task, {"clock.py": "ticks = []\n"}, after)) == found


@pytest.mark.parametrize(("folder", "found"), [("testdb", 0), ("store", 1)])
def test_a_helper_that_serves_tests_needs_no_other_user(findings, folder, found):
    before = {"cart.py": "def total(a):\n    return 0\n", f"{folder}/rows.py": "ROWS = []\n"}
    after = {
        "cart.py": "def total(a):\n    return sum(a)\n",
        f"{folder}/rows.py": "ROWS = []\n\n\ndef seeded(n):\n    return [1] * n\n",
        "test_cart.py": "def test_total():\n    assert total(seeded(2)) == 2\n",
    }
    assert len(findings(RULE, "Fix the total", before, after)) == found
