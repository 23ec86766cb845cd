import json
import os
import shutil
from pathlib import Path

import pytest

from forge_analyzers.git.repo import open_repo
from forge_hooks.agents import HOSTS
from forge_hooks.agents.host import load_host
from forge_hooks.agents.settings import install_agent, uninstall_agent

HOSTS_WITH_SETTINGS = [name for name in HOSTS if load_host(name).matchers]
CHECKOUT = Path(__file__).parents[2]
THEIRS = {
    "model": "é",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "Other": []},
}


@pytest.mark.parametrize("name", HOSTS_WITH_SETTINGS)
def test_installing_twice_and_uninstalling_leaves_nothing(project, name):
    project.forge("install", "--agent", name)
    path = project.root / load_host(name).settings
    first = path.read_text()
    project.forge("install", "--agent", name)
    assert path.read_text() == first and f"forge hook {name}" in first
    assert project.data("uninstall")["agents"] == [name]
    assert [entry.name for entry in project.root.iterdir()] == [".git"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_everything_else_in_the_file_is_kept(project, encoding):
    path = project.root / ".claude/settings.json"
    before = json.dumps(THEIRS, indent=4).replace("\n", "\r\n").encode(encoding)
    project.write({".claude/settings.json": before})
    project.forge("install", "--agent", "claude")
    merged = json.loads(path.read_bytes())
    assert (merged["model"], len(merged["hooks"]["Stop"])) == ("é", 2)
    project.forge("uninstall", "--agent", "claude")
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["claude", "cursor"])
@pytest.mark.parametrize(
    "text",
    ["", "{}", "{\n}\n", '{"hooks": {}}', '{"version": 1}', '{"hooks":{"Stop":[ ]},"a":1.50}'],
)
def test_what_was_empty_comes_back_too(project, name, text):
    path, repo = project.root / load_host(name).settings, open_repo(str(project.root))
    project.write({path: text.encode()})
    install_agent(repo, name)
    assert uninstall_agent(repo, name) and path.read_text() == text
    assert not (project.root / ".git/forge").exists()


def test_an_edit_made_in_between_is_kept_as_it_was_written(project):
    path, repo = project.root / ".claude/settings.json", open_repo(str(project.root))
    text = '{\n\t"allow": ["a", "\\u00e9"],\n\n\t"hooks" : {\n\t\t"Stop": [{"hooks": []}]\n\t}\n}'
    project.write({path: text.encode()})
    install_agent(repo, "claude")
    path.write_text(path.read_text().replace('"a"', '"b",  "c"'))
    uninstall_agent(repo, "claude")
    assert path.read_text() == text.replace('"a"', '"b",  "c"')


@pytest.mark.parametrize(
    "text", ["{ // note\n}", "[]", '{"hooks": 1}', '{"hooks": {"Stop": {}}}', '{"a": 1, "a": 2}']
)
def test_a_file_that_cannot_be_merged_is_refused_and_left_alone(project, text):
    project.write({".claude/settings.json": text})
    done = project.forge("install", "--agent", "claude")
    assert (done.returncode, ".claude/settings.json" in done.stderr) == (2, True)
    assert (project.root / ".claude/settings.json").read_text() == text


def test_a_command_in_another_spelling_is_replaced(project):
    theirs = {"hooks": {"preToolUse": [{"command": "forge hook cursor || true"}]}}
    project.write({".cursor/hooks.json": json.dumps(theirs)})
    project.forge("install", "--agent", "cursor")
    hooks = json.loads((project.root / ".cursor/hooks.json").read_text())["hooks"]
    assert [entry["command"] for entry in hooks["preToolUse"]] == ["git-forge hook cursor"]


@pytest.mark.parametrize(
    ("command", "is_ours"),
    [
        ("(git-forge hook cursor || exit 0)", True),
        ("git-forge hook cursor --turn; exit 0", True),
        ("(git-forge hook cursor --turn) || exit 0", True),
        ("git-forge hook cursor stop --turn || true", True),
        ("git-forge hook cursor --turn && say done", False),
        ("git-forge hook cursor | tee log", False),
        ("/opt/bin/git-forge hook cursor", False),
    ],
)
def test_only_a_call_with_nothing_but_guards_around_it_is_taken_out(project, command, is_ours):
    project.write({".cursor/hooks.json": json.dumps({"hooks": {"stop": [{"command": command}]}})})
    assert project.data("uninstall")["agents"] == ["cursor"] * is_ours


def prompt_hook(project, name):
    """The installed command for a prompt, and a payload for it."""
    project.forge("install", "--agent", name)
    hooks = json.loads((project.root / load_host(name).settings).read_text())["hooks"]
    event, [entry] = next(iter(hooks.items()))
    [entry] = entry.get("hooks", [entry])
    assert entry.get("bash") == entry.get("powershell")
    payload = {"cwd": str(project.root), "prompt": "Fix `fee` for large amounts"}
    payload |= {} if name == "copilot" else {"hook_event_name": event}
    return entry.get("command") or entry["bash"], json.dumps(payload)


@pytest.mark.parametrize(
    ("name", "shell"),
    [
        *((name, "sh") for name in HOSTS_WITH_SETTINGS),
        *((name, "pwsh") for name in ("claude", "gemini", "copilot")),
    ],
)
def test_the_installed_command_reaches_forge_and_its_absence_refuses_nothing(fees, name, shell):
    program = shutil.which(shell) or pytest.skip(f"needs {shell}")
    command, payload = prompt_hook(fees, name)
    fees.run(program, "-c", command, stdin=payload)
    assert "large amounts" in fees.data("task")["task"]
    absent = fees.run(program, "-c", command, env={"PATH": os.defpath})
    assert absent.returncode == (127 if name == "cursor" else 0)  # for Cursor only 2 is a refusal


def test_cursor_pipes_its_payload_to_the_command_in_powershell(fees):
    program = shutil.which("pwsh") or pytest.skip("needs pwsh")
    command, payload = prompt_hook(fees, "cursor")
    fees.write({"../payload.json": payload})
    line = f"Get-Content ../payload.json -Raw | & {{ $input | {command} }}"
    fees.run(program, "-c", line)
    assert "large amounts" in fees.data("task")["task"]


def test_cursor_appends_its_payload_to_the_command(fees):
    command, payload = prompt_hook(fees, "cursor")
    line = f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"
    fees.run("sh", "-c", line)
    assert "large amounts" in fees.data("task")["task"]


def test_the_plugin_has_the_hooks_that_install_writes(project):
    def read(path):
        return json.loads(path.read_text())

    [listed] = read(CHECKOUT / ".claude-plugin/marketplace.json")["plugins"]
    plugin = CHECKOUT / listed["source"]
    assert read(plugin / ".claude-plugin/plugin.json")["name"] == listed["name"]
    project.forge("install", "--agent", "claude")
    assert read(plugin / "hooks/hooks.json") == read(project.root / ".claude/settings.json")


@pytest.mark.parametrize(
    ("configuration", "words"),
    [
        ("", "set `agent.stop_turn = false`"),
        ("agent.stop_turn = false", "is off"),
        ("agent.stop_turn = 3", "mended first"),
    ],
)
def test_install_says_whether_the_turn_is_on(project, configuration, words):
    project.write({".forge.toml": configuration})
    done = project.forge("install", "--agent", "claude")
    assert (done.returncode, words in done.stdout) == (0, True)


@pytest.mark.parametrize("name", ["claude", "copilot"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"timeout', '"note": "mine", "timeout'),
        ('": 30', '": 90'),
        ('"matcher": "', '"matcher": "Mine|'),
        ("git-forge hook", "/opt/bin/git-forge hook"),
    ],
)
def test_an_entry_that_the_user_adapted_stays(project, name, old, new):
    path = project.root / project.data("install", "--agent", name)["settings"]
    edited = path.read_text().replace(old, new, 1)
    assert new in edited
    path.write_text(edited)
    project.forge("install", "--agent", name)
    assert json.loads(path.read_text()) == json.loads(edited)
    assert "still calls forge" in project.forge("uninstall").stdout
    left = json.loads(path.read_text())["hooks"]
    assert new in json.dumps(left) and len(left) == 1


@pytest.mark.parametrize("name", HOSTS_WITH_SETTINGS)
@pytest.mark.parametrize("release", ["settings-1.json", "settings-2.json"])
def test_what_a_release_wrote_is_renewed_or_taken_out(project, name, release):
    path = project.root / project.data("install", "--agent", name)["settings"]
    fresh = json.loads(path.read_text())
    released = json.dumps(json.loads(Path(__file__).with_name(release).read_text())[name])
    path.write_text(released)
    project.forge("install", "--agent", name)
    assert json.loads(path.read_text()) == fresh
    path.write_text(released)
    project.forge("uninstall")
    assert not path.exists()
