"""What a conversation's record knows, and what its hooks cost in imports and git processes."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from forge_analyzers.session.record import Session

TASK = "Fix `fee` so that it charges three percent"
HOOK = """
import sys
from forge_hooks.agents.hook import main
main("claude", [])
print(*(name for name in sys.modules if name.startswith("forge_")), file=sys.stderr)
"""


def turns(project, field, session="one"):
    return [turn[field] for turn in Session(str(project.root / ".git"), session).turns]


def test_it_keeps_the_prompts_in_order(claude, fees):
    claude.prompt("Why is it wrong? Use password=hunter2hunter2"), claude.stop("I would fix `fee`.")
    claude.prompt("go ahead"), claude.prompt("go ahead")  # two settings files call forge
    assert turns(fees, "prompt") == ["Why is it wrong? Use password=[redacted]", "go ahead"]


def test_a_turn_has_what_changed_during_it_and_not_what_changed_before(claude, fees):
    fees.write({"earlier.py": "x = 1\n"})
    claude.prompt(TASK), fees.mend(), claude.stop("Done.")
    fees.write({"mailer.py": "y = 1\n"})
    (
        claude.prompt("also add a helper"),
        fees.commit({"a helper é.py": "z = 1\n"}),
        claude.stop("Done."),
    )
    claude.prompt("drop the mailer"), fees.write({"mailer.py": None})
    claude.prompt("wait, stop")
    assert turns(fees, "changed") == [["fees.py"], ["a helper é.py"], ["mailer.py"], []]


def test_each_conversation_has_the_files_that_it_announced(hosts, fees):
    one, two = hosts["claude"](fees, "one"), hosts["codex"](fees, "two")
    one.prompt(TASK), two.prompt("Make the mailer retry once more")
    one.edit("fees.py", "    return 1", "    return 2")
    two.edit("mailer.py", "    retries = 3", "    retries = 4")
    announced = [turns(fees, "announced", session) for session in ("one", "two")]
    assert announced == [[["fees.py"]], [["mailer.py"]]]


def test_hooks_that_run_at_the_same_moment_lose_nothing(claude, fees):
    names = [f"file_{number}.py" for number in range(6)]
    payloads = [
        claude.payload("PreToolUse", tool_name="Write", tool_input={"file_path": name})
        for name in names
    ]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(claude.send, payloads))
    assert [sorted(files) for files in turns(fees, "announced")] == [names]


def test_a_damaged_record_is_begun_again(claude, fees):
    claude.prompt(TASK), fees.write({"debug_fee.py": "print(1)\n"})
    for path in fees.root.glob(".git/forge/cache/sessions/*.json"):
        path.write_text('{"turns": [')
    assert "debug_fee.py" in claude.stop("Done.")


def test_a_second_edit_to_a_changed_file_is_judged_again(claude, fees):
    claude.prompt(TASK), fees.mend()
    assert claude.stop("Done.") == ""
    fees.edit("breakpoint()")
    assert "debug-leftover" in claude.stop("Done.")


@pytest.fixture
def cost(claude, fees, tmp_path):
    """Gives the git commands that one event starts, and the packages and modules that it loads."""
    log = tmp_path / "git.log"
    fees.write(
        {"../bin/git": f'#!/bin/sh\necho "$@" >> "{log}"\nexec "{shutil.which("git")}" "$@"\n'}
    )
    (tmp_path / "bin/git").chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "FORGE_DEBUG": "1"}

    def measure(name, **fields):
        log.write_text("")
        payload = json.dumps(claude.payload(name, **fields))
        modules = fees.run(sys.executable, "-c", HOOK, stdin=payload, env=env).stderr.split()
        assert all(module.startswith("forge_") for module in modules), modules
        calls = [line.split() for line in log.read_text().splitlines()]
        return [next(w for w in call if w[0] != "-" and "=" not in w) for call in calls], modules

    return measure


def test_a_prompt_neither_predicts_nor_judges(cost, fees):
    fees.mend()
    git, modules = cost("UserPromptSubmit", prompt=TASK)
    assert git.count("status") == 1 and len(git) <= 9, git
    assert not [m for m in modules if ".predict" in m or ".rules" in m] and len(modules) <= 55


def test_with_nothing_uncommitted_a_prompt_writes_no_snapshot(cost):
    git, _ = cost("UserPromptSubmit", prompt=TASK)
    assert git == ["rev-parse", "status", "rev-parse", "log"]


def test_a_stop_with_nothing_new_looks_once_and_judges_nothing(cost, claude, fees):
    claude.prompt(TASK), fees.mend()
    git, _ = cost("Stop", last_assistant_message="Done.")
    assert git.count("status") == 1 and len(git) <= 9, git
    claude.prompt("what does it return now?")
    git, modules = cost("Stop", last_assistant_message="Six.")
    assert git == ["rev-parse", "status"]
    assert not [m for m in modules if ".rules" in m] and len(modules) <= 55


def test_only_the_first_edit_for_a_task_starts_git(cost, claude, fees):
    claude.prompt(TASK), claude.edit("fees.py", "    return 1", "    return 2")
    git, modules = cost("PreToolUse", tool_name="Edit", tool_input={"file_path": "fees.py"})
    assert git == [] and len(modules) <= 55, modules
