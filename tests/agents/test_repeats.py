"""Loops that arrive as prompts, and advice on tests that is given only when sure."""

import pytest


def log(error):
    return (
        'Traceback (most recent call last):\n  File "fees.py", line 2, in fee\n'
        f"    return RATES[plan]\n{error}\n"
    )


@pytest.mark.parametrize(
    ("prompts", "is_loop"),
    [
        (["The fee is wrong", "still wrong", "nope, same problem"], True),
        (["The fee is wrong", "it still fails", "why?", "That didn't work"], True),
        ([log("KeyError: 'FR'")] * 3, True),
        ([f"still fails\n{log(e)}" for e in ("KeyError: 1", "TypeError: x", "OSError: y")], False),
        (["The fee is wrong", "still wrong", "Add a tip jar", "still wrong"], False),
        (["Round fees", "it should still show cents", "make sure it still gives no tip"], False),
    ],
)
def test_the_third_report_of_a_failure_is_a_loop(claude, fees, prompts, is_loop):
    for number, prompt in enumerate(prompts[:-1]):
        assert claude.prompt(prompt) == ""
        fees.edit(str(number + 2)), claude.stop("Fixed.")
    said = claude.prompt(prompts[-1])
    assert ("`fees.py`" in said and "reproduce" in said) if is_loop else said == ""


def test_a_test_that_only_reaches_the_edit_is_not_named(claude, fees):
    code = "from mailer import send\n\n\ndef remind():\n    return send('a')\n"
    test = "from remind import remind\n\n\ndef test_it():\n    assert remind()\n"
    fees.commit({"remind.py": code, "test_remind.py": test}), fees.forge("tests", "mailer.py")
    assert claude.edit("mailer.py", "= 3", "= 4") == ""
    assert "test_remind.py" in claude.edit("remind.py", "'a'", "'b'")
    assert claude.edit("remind.py", "'b'", "'c'") == ""
