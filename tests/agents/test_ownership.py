"""Whose work a change is, and the person's work that a turn wipes."""

import pytest

TASK = "Fix `fee` so that it charges three percent"
SCRATCH = {"debug_fee.py": "from fees import fee\n\nprint(fee(200))\n"}
WORK = "\n\ndef grace_days(member):\n    return 3 if member.is_child else 0\n"


def append(project, path, text):
    project.write({path: (project.root / path).read_text() + text})


def test_the_persons_file_between_turns_is_neither_blamed_nor_trimmed(claude, fees):
    claude.prompt(TASK), fees.mend(), claude.stop("Done."), fees.write(SCRATCH)
    assert fees.data("trim")["taken"] == []
    claude.prompt("also add a docstring")
    assert claude.stop("Done.") == ""
    assert fees.data("trim")["taken"] == []
    assert fees.data("trim", "--take", "debug_fee.py")["files"] == ["debug_fee.py"]


def test_in_a_file_that_both_edit_the_agent_answers_for_its_own_lines(claude, fees):
    claude.prompt(TASK), fees.mend(), claude.stop("Done.")
    append(fees, "fees.py", "\n\nbreakpoint()\n")
    claude.prompt("also round it"), claude.edit("fees.py", "amount * 3", "round(amount) * 3")
    assert claude.stop("Done.") == ""
    claude.edit("fees.py", "    return round", "    print('DEBUG')\n    return round")
    assert "debug-leftover" in claude.stop("Done.")


def test_another_conversations_edit_is_its_own(hosts, claude, fees):
    other = hosts["claude"](fees, "two")
    claude.prompt(TASK), other.prompt("Retry the mail five times"), fees.mend()
    other.edit("mailer.py", "retries = 3", "retries = 5\n    breakpoint()")
    assert claude.stop("Done.") == ""
    assert "mailer.py" in other.stop("Done.")


def test_an_older_branch_is_measured_without_the_task(claude, fees):
    fees.git("switch", "-qc", "older"), fees.commit({"notes.py": "A = 1\n"})
    fees.git("switch", "-qc", "fee", "main")
    claude.prompt(TASK), fees.mend(), fees.commit(), fees.git("switch", "-q", "older")
    assert fees.data("stats")["files"] == 1


@pytest.mark.parametrize("between_turns", [False, True])
def test_wiped_work_comes_back_beside_the_agents(claude, fees, between_turns):
    if between_turns:
        claude.prompt(TASK), claude.edit("fees.py", "return 1", "return 2"), claude.stop("Done.")
    append(fees, "fees.py", WORK)
    claude.prompt(TASK), fees.git("checkout", "fees.py"), fees.mend()
    command = claude.stop("Done.").partition("Bring it back with: ")[2]
    assert command and not claude.turns
    claude.prompt("new task: write a changelog")
    fees.run("sh", "-c", command)
    text = (fees.root / "fees.py").read_text()
    assert WORK in text and "amount * 3" in text


@pytest.mark.parametrize(
    ("prompt", "files"),
    [
        ("Discard my changes to the mailer", {}),
        ("Move `grace_days` to its own module", {"grace.py": WORK}),
        ("Give children five days", {"mailer.py": WORK.replace("3", "5").replace("er", "ers")}),
    ],
)
def test_work_that_was_discarded_moved_or_reworded_is_not_wiped(claude, fees, prompt, files):
    append(fees, "mailer.py", WORK)
    claude.prompt(prompt), fees.git("checkout", "mailer.py"), fees.write(files)
    assert "wiped" not in claude.stop("Done.") + claude.stop("Done.", continued=True)


def test_a_finding_that_the_agent_explained_is_not_told_again(claude, fees):
    claude.prompt(TASK), fees.mend(), fees.write(SCRATCH), claude.stop("Done.")
    assert claude.turns and claude.stop("debug_fee.py stays for you to try.", continued=True) == ""


def test_a_request_is_not_held_against_a_later_turn(claude, fees):
    claude.prompt(f"{TASK}. Update mailer.py too."), fees.edit("2")
    assert "missing-edit" in claude.stop("Is two right?")
    claude.prompt("no, three"), fees.mend(), claude.stop("Done.")
    assert not claude.turns
