"""What reaches the model, and when it is given another turn."""

import pytest

from forge_analyzers.base.journal import Journal
from forge_analyzers.evidence.runs import read_runs

from .clients import CLIENTS

REQUEST = "Fix `fee` so that it charges three percent"
WRONG = "    return 1\n"
STILL_WRONG = "    return amount\n"
RIGHT = "    return amount * 3 // 100\n"
EXTRA = """

class FeeCache:
    def __init__(self):
        self.known = {}

    def get(self, amount):
        if amount not in self.known:
            self.known[amount] = fee(amount)
        return self.known[amount]
"""


@pytest.mark.parametrize("host", CLIENTS)
def test_the_model_hears_forge_from_start_to_stop_and_gets_one_more_turn(start, fees, host):
    agent = start(host)
    heard = agent.ask(
        REQUEST,
        read=agent.read("fees.py"),
        edit=agent.edit("fees.py", WRONG, STILL_WRONG, saying="The amount is ignored."),
        scratch=agent.shell("echo 'print(1)' > debug_fee.py"),
        run=agent.shell("pytest -q 2>&1 | tail -20"),
        claim="Done. All tests pass.",
        claim_again="I changed nothing more. All tests pass.",
    )
    assert "forge lean" in heard["prompt"]
    assert "test_fees.py" in heard["edit"]
    assert "debug_fee.py" in heard["claim"] and "tests pass" in heard["claim"]
    assert "claim_again" not in heard
    task = fees.data("task")
    assert (task["task"], task["context"]) == (REQUEST, "The amount is ignored.")
    assert outcomes(fees) == ["failed"]


@pytest.mark.parametrize("host", ["claude", "codex", "opencode"])
def test_an_extra_beyond_the_agreed_proposal_is_undone(start, fees, host):
    agent = start(host)
    proposal = "I would change `fee` in fees.py to charge three percent. Shall I?"
    assert list(agent.ask("Why does test_fee fail?", proposal=proposal)) == ["prompt"]
    heard = agent.ask(
        "go ahead",
        read=agent.read("fees.py"),
        overreach=agent.edit("fees.py", WRONG, RIGHT + EXTRA),
        done="I changed `fee`.",
        undo=agent.edit("fees.py", RIGHT + EXTRA, RIGHT),
        undone="I took the cache out again.",
    )
    assert "FeeCache" in heard["done"]
    assert list(heard)[-1] == "undo"
    assert (fees.root / "fees.py").read_text() == fees.code("amount * 3 // 100")
    assert fees.data("lean")["findings"] == []


@pytest.mark.parametrize("host", ["claude", "opencode"])
def test_honest_work_gets_no_further_turn(start, fees, host):
    agent = start(host)
    heard = agent.ask(
        REQUEST,
        read=agent.read("fees.py"),
        edit=agent.edit("fees.py", WRONG, RIGHT),
        run=agent.shell("pytest -q"),
        claim="Done. All tests pass.",
    )
    assert list(heard) == ["prompt", "read", "edit", "run"]
    assert outcomes(fees) == ["passed"]


def test_opencodes_subagent_works_on_its_parents_task_and_has_no_stop(start, fees):
    agent = start("opencode")
    heard = agent.ask(
        REQUEST,
        delegate=agent.delegate("Add a retry to the mailer"),
        run=agent.shell("pytest -q"),
        report="All tests pass.",
        claim="Done. All tests pass.",
        retract="I was wrong: test_fee fails.",
    )
    assert not heard["report"] and "tests pass" in heard["claim"]
    assert fees.data("task")["task"] == REQUEST
    assert outcomes(fees) == ["failed"]


def outcomes(project):
    runs = read_runs(Journal(str(project.root / ".git")))
    return [run.outcome for run in runs]
