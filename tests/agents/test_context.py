"""What the agent said becomes the task's context, and the task stays with its conversation."""

import json

import pytest

TASK = "Fix `fee` so that it charges three percent"
PROPOSAL = "I would make `fee` in fees.py charge three percent of the amount."
BEFORE, AFTER = "The cause is in `fee`, with password=hunter2hunter2.", "I also rewrote `send`."
SCRATCH = {"debug_fee.py": "from fees import fee\n\nprint(fee(200))\n"}


def claude_says(role, text):
    parts = [{"type": "text", "text": text}] if text else [{"type": "tool_use", "name": "Edit"}]
    return {"type": role, "message": {"content": parts}}


def codex_says(role, text):
    if not text:
        return {"payload": {"type": "item_completed", "item": {"type": "FileChange"}}}
    return {"type": "response_item", "payload": {"role": role, "content": [{"text": text}]}}


def gemini_says(role, text):
    calls = [] if text else [{"name": "replace"}]
    return {"type": "user" if role == "user" else "gemini", "content": text, "toolCalls": calls}


def copilot_says(role, text):
    calls = [] if text else [{"name": "edit"}]
    return {"type": f"{role}.message", "data": {"content": text, "toolRequests": calls}}


def transcript(fees, records):
    path = fees.root.parent / "transcript é.jsonl"
    path.write_text("not json\n[]\n" + "".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def test_go_ahead_adopts_the_proposal_that_it_answers(claude, fees):
    claude.prompt("How are fees worked out?"), claude.stop(PROPOSAL)
    claude.prompt("go ahead"), fees.mend()
    assert PROPOSAL in fees.data("task")["task"] and PROPOSAL in fees.forge("task").stdout
    assert fees.data("lean")["verdict"] == "lean"


def test_a_plan_that_is_approved_with_a_button_is_adopted(claude, fees):
    claude.prompt("sort out the money side")
    claude.event("PostToolUse", tool_name="ExitPlanMode", tool_input={"plan": PROPOSAL})
    assert fees.data("task")["task"] == f"sort out the money side\n\n{PROPOSAL}"


@pytest.mark.parametrize(
    ("name", "says", "stop", "key"),
    [
        ("claude", claude_says, "Stop", "transcript_path"),
        ("codex", codex_says, "Stop", "transcript_path"),
        ("gemini", gemini_says, "AfterAgent", "transcript_path"),
        ("copilot", copilot_says, "agentStop", "transcriptPath"),
    ],
)
def test_what_is_said_before_the_first_edit_is_kept_redacted(hosts, fees, name, says, stop, key):
    agent, prompt = hosts[name](fees), "customers are charged the wrong sum"
    said = [("assistant", "Old news."), ("user", prompt), ("assistant", BEFORE), ("assistant", "")]
    records = [says(*entry) for entry in (*said, ("assistant", AFTER))]
    agent.prompt(prompt), fees.mend()
    agent.event(stop, **{key: transcript(fees, records)})
    assert fees.data("task")["context"] == "The cause is in `fee`, with password=[redacted]"


def test_the_words_at_which_an_agent_was_interrupted_are_no_plan(claude, fees):
    claude.prompt(TASK)
    path = transcript(fees, [claude_says("assistant", "I will cache the result too.")])
    claude.event("UserPromptSubmit", prompt="ok, continue", transcript_path=path)
    assert fees.data("task")["task"] == TASK


def test_what_the_agent_says_after_a_go_ahead_is_context_and_no_plan(claude, fees):
    claude.prompt("How are fees worked out?"), claude.stop(PROPOSAL), claude.prompt("go ahead")
    said = [("user", "go ahead"), ("assistant", "I will cache the result too."), ("assistant", "")]
    claude.event("Stop", transcript_path=transcript(fees, [claude_says(*entry) for entry in said]))
    task = fees.data("task")
    assert (task["task"], task["context"]) == (f"go ahead\n\n{PROPOSAL}", said[1][1])


def test_a_transcript_that_cannot_be_read_only_means_no_context(claude, fees):
    for path in (fees.root, fees.root / "absent", fees.root / ".git/index"):
        claude.event("UserPromptSubmit", prompt=TASK, transcript_path=str(path))
    assert (fees.data("task")["task"], fees.data("task")["context"]) == (TASK, "")


def test_a_first_prompt_of_any_wording_takes_a_snapshot(claude, fees):
    fees.write({"debug_old.py": "print(1)\n"})
    claude.prompt("hello"), fees.write(SCRATCH)
    note = claude.stop("Hello.")
    assert "debug_fee.py" in note and "debug_old.py" not in note
    assert (fees.data("task")["task"], fees.data("stats")["files"]) == (None, 2)
    assert fees.forge("task", "--close").returncode == 2


def test_the_persons_edits_while_the_agent_only_talked_are_not_the_tasks(claude, fees):
    claude.prompt("How are fees worked out?"), claude.stop("By `fee`.")
    fees.write(SCRATCH), claude.prompt(TASK), fees.mend()
    assert claude.stop("Done.") == ""


def test_nor_are_they_after_an_earlier_task_was_closed(claude, fees):
    claude.prompt("Make `send` retry"), fees.write({"mailer.py": "x = 1\n"}), claude.stop("Done.")
    fees.forge("task", "--close")
    claude.prompt("How are fees worked out?"), claude.stop("By `fee`.")
    fees.write(SCRATCH), claude.prompt(TASK), fees.mend()
    assert claude.stop("Done.") == ""


def test_a_pure_question_leaves_the_task_and_its_snapshot(claude, fees):
    claude.prompt(TASK), fees.mend(), claude.prompt("What does the mailer send?")
    assert (fees.data("task")["task"], fees.data("stats")["files"]) == (TASK, 1)


def test_a_new_conversation_is_not_judged_by_anothers_task(hosts, claude, fees):
    claude.prompt(TASK), hosts["claude"](fees, "two").prompt("hello")
    assert fees.data("lean")["task"] is None


@pytest.mark.parametrize("told_by", ["transcript", "start"])
def test_a_fork_goes_on_with_the_task(hosts, claude, fees, told_by):
    claude.prompt(TASK), fees.mend(), fees.write(SCRATCH)
    fork, records = hosts["claude"](fees, "two"), []
    if told_by == "start":
        fork.event("SessionStart", source="fork")
    else:
        records = [claude_says("assistant", "Done.") | {"requestSessionId": "one"}]
    prompt = {"prompt": "also add a docstring", "transcript_path": transcript(fees, records)}
    fork.event("UserPromptSubmit", **prompt)
    assert "debug_fee.py" in fork.stop("Done.")
    assert fees.data("task", "--session", "two")["task"].startswith(TASK)
    assert fees.data("task", "--session", "one")["task"] == TASK


def test_the_task_follows_into_a_worktree_even_past_a_commit(hosts, claude, fees, project_at):
    claude.prompt(TASK)
    fees.git("worktree", "add", "-qb", "side", "../side")
    side = project_at(fees.root.parent / "side")
    side.commit(SCRATCH)
    assert "debug_fee.py" in hosts["claude"](side).stop("Done.")
    assert side.data("task")["task"] == TASK


def test_a_subagent_works_on_its_parents_task(hosts, fees):
    parent, child = hosts["copilot"](fees), hosts["copilot"](fees, "child")
    parent.prompt(TASK)
    child.event("userPromptSubmitted", prompt="Rewrite the mailer's retries", parentAgentId="one")
    assert "outside the task" in child.edit("mailer.py", "    retries = 3", "    retries = 4")
    assert fees.data("task")["task"] == TASK


def test_gemini_is_not_advised_on_an_edit_that_failed(hosts, fees):
    gemini, given = hosts["gemini"](fees), {"file_path": "mailer.py", "new_string": "x"}
    gemini.prompt(TASK)
    failure = {"error": {"message": "no match"}}
    assert (
        gemini.event("AfterTool", tool_name="replace", tool_input=given, tool_response=failure)
        == ""
    )
    assert "outside the task" in gemini.edit("mailer.py", "    retries = 3", "    retries = 4")
