import json

import pytest

from forge_hooks.agents import HOSTS
from forge_hooks.agents.hook import load_host

THEIRS = {
    "model": "é",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "Other": []},
}


@pytest.mark.parametrize("name", HOSTS)
def test_installing_twice_and_uninstalling_leaves_nothing(project, name):
    project.forge("install", "--agent", name)
    path = project.root / load_host(name).SETTINGS
    first = path.read_text()
    project.forge("install", "--agent", name)
    assert path.read_text() == first and f"forge hook {name}" in first
    assert project.data("uninstall")["agents"] == [name]
    assert [entry.name for entry in project.root.iterdir()] == [".git"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_everything_else_in_the_file_is_kept(project, encoding):
    path = project.root / ".claude/settings.json"
    project.write({".claude/settings.json": json.dumps(THEIRS, indent=4).encode(encoding)})
    project.forge("install", "--agent", "claude")
    merged = json.loads(path.read_bytes())
    assert (merged["model"], len(merged["hooks"]["Stop"])) == ("é", 2)
    project.forge("uninstall", "--agent", "claude")
    assert path.read_text("utf-8") == json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n"


@pytest.mark.parametrize(
    "text", ["{ // note\n}", "[]", '{"hooks": 1}', '{"hooks": {"Stop": {}}}', '{"a": 1, "a": 2}']
)
def test_a_file_that_cannot_be_merged_is_refused_and_left_alone(project, text):
    project.write({".claude/settings.json": text})
    done = project.forge("install", "--agent", "claude")
    assert (done.returncode, ".claude/settings.json" in done.stderr) == (2, True)
    assert (project.root / ".claude/settings.json").read_text() == text


def test_the_installed_command_reaches_forge_and_survives_its_absence(claude, fees):
    fees.forge("install", "--agent", "claude")
    hooks = json.loads((fees.root / ".claude/settings.json").read_text())["hooks"]
    command = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    payload = json.dumps(claude.payload("UserPromptSubmit", prompt="Fix `fee` for large amounts"))
    assert "test_fee" in fees.run("sh", "-c", command, stdin=payload).stdout
    assert fees.run("/bin/sh", "-c", command, env={"PATH": ""}).returncode == 0
