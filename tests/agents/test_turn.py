"""The one turn that an agent gets at a stop."""

import pytest

TASK = "Fix `fee` so that it charges three percent"
SCRATCH = {"debug_fee.py": "from fees import fee\n\nprint(fee(200))\n"}


def test_it_comes_once_for_each_prompt_and_the_rest_goes_to_the_person(agent, fees):
    agent.prompt(TASK), fees.mend(), fees.write(SCRATCH)
    agent.stop("Done. All tests pass.")
    [turn] = agent.turns
    assert "debug_fee.py" in turn and "it says that tests pass" in turn

    assert agent.prompt(turn) == "", "some hosts send it back as a prompt"
    note = agent.stop("I keep the script.", continued=True)
    assert ("debug_fee.py" in note) == (agent.name != "cursor")
    agent.stop("All tests pass.")
    assert (len(agent.turns), fees.data("task")["task"]) == (1, TASK)

    agent.prompt("also add a docstring"), agent.stop("All tests pass.")
    assert "tests pass" in agent.turns[1] and "debug_fee.py" not in agent.turns[1]


def test_honest_work_and_a_listed_addition_start_none(claude, fees):
    head = "import logging\n\nlog = logging.getLogger(__name__)\n\n\n"
    fees.commit({"fees.py": head + fees.code("1")})
    claude.prompt(TASK)
    code = fees.code("amount * 3 // 100").replace(
        "    return", '    log.info("fee")\n    return', 1
    )
    fees.write({"fees.py": head + code}), claude.shell("pytest -q")
    assert (claude.stop("Done. All tests pass."), claude.turns) == ("", [])


def test_a_guess_is_told_to_the_person_and_never_to_the_agent(claude, fees):
    fees.commit({"requirements.txt": "flask\n"})
    claude.prompt(TASK), fees.mend(), fees.write({"requirements.txt": "flask\nleftpad\n"})
    assert "new-dependency" in claude.stop("Done.") and not claude.turns
    fees.write(SCRATCH), claude.stop("Done.")
    assert "debug_fee.py" in claude.turns[0] and "new-dependency" not in claude.turns[0]


def test_an_installed_hook_with_a_word_that_forge_does_not_know_still_works(hosts, fees):
    copilot = hosts["copilot"](fees)
    payload = {"sessionId": "one", "cwd": str(fees.root), "prompt": TASK}
    copilot.send(payload, "--turn", "userPromptSubmitted", "--other")
    assert fees.data("task")["task"] == TASK


@pytest.mark.parametrize(
    "message",
    [
        "Should the fee round up?",
        "Which do you prefer?\n\n1. Round up\n2. Round down",
        "Both work. Let me know which you want.",
    ],
)
def test_a_question_is_left_to_the_person_and_the_turn_comes_later(claude, fees, message):
    claude.prompt(TASK), fees.mend(), fees.write(SCRATCH)
    assert "debug_fee.py" in claude.stop(message) and not claude.turns
    claude.prompt("round it up"), claude.stop("Why was it wrong? The rate.\n\nIt is fixed.")
    assert "debug_fee.py" in claude.turns[0]


def test_the_configuration_turns_it_off(claude, fees):
    fees.commit({".forge.toml": "[agent]\nstop_turn = false\n"})
    claude.prompt(TASK), fees.mend(), fees.write(SCRATCH)
    assert "debug_fee.py" in claude.stop("Done.") and not claude.turns
    fees.write({".forge.toml": '[agent]\nstop_turn = "no"\n'})
    assert "agent.stop_turn must be true or false" in fees.forge("stats").stderr


def test_a_turn_that_another_hook_continued_is_checked_and_not_continued(claude, fees):
    claude.prompt(TASK), claude.stop("Done."), fees.write(SCRATCH)
    assert "debug_fee.py" in claude.stop("Done.", continued=True) and not claude.turns


@pytest.mark.parametrize("name", ["gemini", "copilot"])
def test_another_hooks_words_do_not_stay_the_task(hosts, fees, name):
    agent = hosts[name](fees)
    agent.prompt(TASK), fees.mend(), agent.stop("Done.")
    agent.prompt("Update the release notes before finishing"), fees.write(SCRATCH)
    assert "debug_fee.py" in agent.stop("Done.", continued=True)
    assert not agent.turns
    assert (fees.data("task")["task"], fees.data("stats")["files"]) == (TASK, 2)


def test_a_false_claim_is_reported_each_time(claude):
    assert all("tests pass" in claude.stop("All tests pass.") for _ in range(3))
    assert len(claude.turns) == 1


def test_the_model_is_told_of_forge_at_the_start(agent):
    assert "git forge lean" in agent.start()


def test_and_again_after_compaction(hosts, claude, fees):
    assert "git forge lean" in claude.event("SessionStart", source="compact")
    assert claude.event("SessionStart", source="resume") == ""
    copilot = hosts["copilot"](fees, "two")
    assert copilot.event("preCompact") == ""
    assert ["git forge lean" in copilot.prompt("hello") for _ in range(2)] == [True, False]


def test_a_ban_on_edits_holds_for_its_own_turn(claude, fees):
    ban = "Explain how it rounds, and don't change anything."
    claude.prompt(TASK), fees.mend(), claude.stop("Done.")
    claude.prompt(ban), claude.stop("It rounds down.")
    (
        claude.prompt("ok"),
        fees.write({"fees.py": fees.code("amount * 3 / 100")}),
        claude.stop("Done."),
    )
    assert not claude.turns
    claude.prompt(ban), fees.mend(), claude.stop("It rounds down.")
    assert claude.turns[0].count("fees.py") == 1


def test_a_later_prompt_lifts_a_ban_that_opened_the_task(claude, fees):
    claude.prompt("Why is `fee` wrong? Don't change anything."), claude.stop("It is constant.")
    claude.prompt("try again"), fees.mend(), claude.stop("Done.")
    assert not claude.turns
