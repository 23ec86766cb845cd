"""The plugin's file, and what the adapter reads. tests/live runs both in opencode itself."""

import json
import os
import shutil
from pathlib import Path

import pytest

from forge_hooks.agents import opencode
from forge_hooks.agents.host import Payload

RELEASED = Path(__file__).with_name("released-opencode-plugin.js")


def parse(host, payload, arguments):
    return host.parse(Payload(payload), arguments)


def test_installing_twice_and_uninstalling_leaves_nothing(project):
    for _ in range(2):
        assert project.data("install", "--agent", "opencode")["settings"] == opencode.HOST.settings
    assert project.data("uninstall")["agents"] == ["opencode"]
    assert [entry.name for entry in project.root.iterdir()] == [".git"]


@pytest.mark.parametrize("text", ["// mine\n", 'spawnSync("git-forge", ["hook", "claude"])\n'])
def test_a_file_of_the_users_is_neither_replaced_nor_removed(project, text):
    project.write({opencode.HOST.settings: text.encode()})
    done = project.forge("install", "--agent", "opencode")
    assert (done.returncode, "rename or delete it" in done.stderr) == (2, True)
    assert project.data("uninstall")["agents"] == []
    assert (project.root / opencode.HOST.settings).read_text() == text


def test_the_released_plugin_is_replaced_however_it_was_saved(project):
    project.write(
        {opencode.HOST.settings: RELEASED.read_text().replace("\n", "\r\n").encode("utf-8-sig")}
    )
    assert project.data("doctor")["agents"][-1]["state"] == "warning"
    project.forge("install", "--agent", "opencode")
    assert "--turn" not in (project.root / opencode.HOST.settings).read_text("utf-8")


def test_a_folder_that_links_to_outside_the_repository_is_refused(project, tmp_path):
    (project.root / ".opencode").symlink_to(tmp_path)
    assert project.forge("install", "--agent", "opencode").returncode == 2
    assert not (tmp_path / "plugins").exists()


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        (r'"Say \"hello\" twice"', 'Say "hello" twice'),
        ('"a" must become "b"', '"a" must become "b"'),
        ("Fix the fee", "Fix the fee"),
    ],
)
def test_the_quotes_of_opencode_run_are_taken_off(sent, typed):
    assert (
        parse(opencode, {"hook_event_name": "UserPromptSubmit", "prompt": sent}, []).text == typed
    )


def test_a_patch_is_an_edit():
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch"
    payload = {"hook_event_name": "PreToolUse", "tool_input": {"patchText": patch}}
    [edit] = parse(opencode, payload, []).edits
    assert (edit.path, edit.old, edit.new) == ("a.py", "x = 1", "x = 2")


def test_a_command_has_its_own_folder_and_a_file_with_its_whole_output():
    result = {"output": "…", "metadata": {"exit": 1, "outputPath": "whole"}}
    payload = {"hook_event_name": "PostToolUse", "cwd": "repo", "tool_response": result}
    event = parse(opencode, payload | {"tool_input": {"command": "npm test", "workdir": "web"}}, [])
    assert (Path(event.folder), event.log, event.exit_code) == (Path("repo/web"), "whole", 1)


@pytest.mark.parametrize("program", [None, "echo not JSON"])
def test_without_a_working_forge_the_plugin_changes_nothing(project, tmp_path, program):
    node = shutil.which("node") or pytest.skip("needs node")
    project.forge("install", "--agent", "opencode")
    if program:
        project.write({"../git-forge": f"#!/bin/sh\n{program}\n"})
        os.chmod(tmp_path / "git-forge", 0o755)
    calls = """
        const client = { session: { get: async () => ({ data: {} }) } }
        const hooks = await Forge({ client, directory: "." })
        const parts = [{ id: "prt_1", type: "text", text: "Fix it" }], result = { output: "ok" }
        await hooks.event({ event: { type: "session.created", properties: { info: { id: "s" } } } })
        await hooks["chat.message"]({ sessionID: "s" }, { message: {}, parts })
        await hooks["tool.execute.before"]({ sessionID: "s", tool: "edit" }, { args: {} })
        await hooks["tool.execute.after"]({ sessionID: "s", tool: "bash", args: {} }, result)
        console.log(JSON.stringify([parts.length, result.output]))
    """
    project.write(
        {"run.mjs": (project.root / opencode.HOST.settings).read_bytes() + calls.encode()}
    )
    done = project.run(node, "run.mjs", env={"PATH": str(tmp_path)})
    assert (json.loads(done.stdout), done.stderr) == ([1, "ok"], "")


def test_only_what_was_said_before_the_first_edit_is_context():
    parts = [{"text": "The rate is wrong."}, {"tool": "read"}, {"tool": "edit"}, {"text": "Done."}]
    event = parse(opencode, {"hook_event_name": "Stop", "parts": parts}, [])
    assert event.said_before_editing() == ["The rate is wrong."]


def test_lines_added_to_the_plugin_are_never_dropped(project):
    project.forge("install", "--agent", "opencode")
    plugin = project.root / opencode.HOST.settings
    edited = plugin.read_bytes() + b"export const Bell = async () => ({})\n"
    plugin.write_bytes(edited)
    assert "was edited" in project.forge("install", "--agent", "opencode").stderr
    assert "still calls forge" in project.forge("uninstall").stdout
    assert plugin.read_bytes() == edited
