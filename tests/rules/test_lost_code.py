import pytest

RULE, TASK = "lost-code", "cap the fine"
FINE = "def fine(days):\n    return days * 25\n"
CAPPED = FINE.replace("days * 25", "min(days * 25, 500)")
REST = """

def refund(paid, owed):
    # The till has no single cents.
    change = paid - owed  # It may be negative.
    # Never ask for more.
    return max(change - change % 5, 0)
"""
BARE = "\n\ndef refund(paid, owed):\n    change = paid - owed\n" + REST.splitlines(True)[-1]


@pytest.mark.parametrize("rest", ["", "\n\n# ... rest unchanged ...\n", BARE])
def test_a_loss_is_over(findings, project, rest):
    assert len(findings(RULE, TASK, {"a.py": FINE + REST}, {"a.py": CAPPED + rest})) == 1
    assert project.judge(TASK).verdict == "over"


DOCSTRING = '    """The till has no single cents. It may be negative. Never ask for more."""\n'
QUIET = {
    "asked for": ("cap the fine and drop refunds", FINE, {"a.py": CAPPED}),
    "named": ("cap the fine; nobody needs refund", FINE, {"a.py": CAPPED}),
    "moved": (TASK, FINE, {"a.py": CAPPED, "b.py": REST}),
    "its user went": (TASK, FINE.replace("25", "refund(30, 5)"), {"a.py": CAPPED}),
    "replaced": (TASK, FINE, {"a.py": CAPPED + "\n\ndef settle(x):\n    return -x\n"}),
    "reworded": (TASK, FINE, {"a.py": CAPPED + REST.replace(".\n", "!\n")}),
    "into a docstring": (TASK, FINE, {"a.py": CAPPED + BARE.replace(":\n", f":\n{DOCSTRING}")}),
}


@pytest.mark.parametrize(("task", "fine", "after"), QUIET.values(), ids=QUIET)
def test_quiet(findings, task, fine, after):
    assert findings(RULE, task, {"a.py": fine + REST}, after) == []


def test_a_long_end_that_is_cut_off(findings):
    many = "".join(f"function f{n}() {{\n  return {n};\n}}\n" for n in range(200))
    before = {"a.js": f"function fine() {{}}\n\n{many}module.exports = {{ fine, f1 }};\n"}
    [found] = findings(RULE, "fix the dropdown", before, {"a.js": "function fine(cap) {}\n"})
    assert found.message.startswith("f1 vanished"), "nothing used the others"


def test_dead_code_may_go(findings):
    before = {"a.py": FINE + REST.replace("refund", "_refund")}
    assert findings(RULE, TASK, before, {"a.py": CAPPED}) == []
