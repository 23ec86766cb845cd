import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from forge_hooks.agents import HOSTS
from forge_hooks.agents.host import load_host

AGENT_FILES = Path(__file__).parent / "agents"
PRE_COMMIT = """
    repos:
      - repo: local
        hooks:
          - id: forge-staged
            name: staged
            entry: git-forge hook pre-commit
            language: system
            stages: [pre-commit]
          - id: forge-lean
            name: lean
            entry: git-forge hook commit-msg
            language: system
            stages: [commit-msg]
"""


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "SKIP", "HUSKY", "LEFTHOOK"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def only_git(tmp_path):
    """An environment without forge on PATH."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    return {"PATH": str(tmp_path / "bin")}


def examine(project, env=None, cwd="."):
    done = project.run(sys.executable, "-m", "forge_hooks", "doctor", "--json", env=env, cwd=cwd)
    data = json.loads(done.stdout)["data"]
    checks = {check["name"]: check for key in ("hooks", "agents", "setup") for check in data[key]}
    assert done.returncode == 0
    assert data["healthy"] == all(check["state"] != "broken" for check in checks.values())
    return checks


def expect(project, name, state, words, env=None, cwd="."):
    check = examine(project, env, cwd)[name]
    assert check["state"] == state and words in f"{check['detail']} {check['fix']}", check


def script(project, path, body):
    project.write({path: f"#!/bin/sh\n{body}\n"})
    (project.root / path).chmod(0o755)


def test_from_nothing_to_everything_installed_and_run(project):
    project.commit({"a.py": "x = 1\n"})
    assert {check["state"] for check in examine(project).values()} == {"absent", "ok"}
    assert not (project.root / ".git/forge").exists()
    for options in ([], *(["--agent", name] for name in HOSTS)):
        project.forge("install", *options)
    project.git("commit", "--allow-empty", "-m", "Nothing")
    project.forge("hook", "codex", stdin='{"hook_event_name": "Stop"}')
    checks = examine(project)
    assert {check["state"] for check in checks.values()} == {"ok"}
    ran = [name for name, check in checks.items() if check["last_run"]]
    assert ran == ["pre-commit", "commit-msg", "codex"]
    assert ".codex/hooks.json  (last ran 2" in project.forge("doctor").stdout


def test_a_script_that_cannot_run(project, only_git):
    project.forge("install")
    hooks = project.root / ".git/hooks"
    (hooks / "pre-push").chmod(0o644)
    expect(project, "pre-push", "broken", "chmod +x")
    text = (hooks / "commit-msg").read_text()
    (hooks / "commit-msg").write_text(text.replace(shlex.quote(sys.executable), "'/old env/py'"))
    expect(project, "commit-msg", "warning", "/old env/py, which is gone")
    expect(project, "commit-msg", "broken", "forge install", only_git)


def test_a_hooks_path_that_was_set_later(project):
    project.forge("install")
    project.git("config", "core.hooksPath", os.devnull)
    expect(project, "commit-msg", "broken", "core.hooksPath")


def test_a_stage_that_pre_commit_never_installed(project):
    project.commit({".pre-commit-config.yaml": PRE_COMMIT})
    project.run("pre-commit", "install")
    expect(project, "commit-msg", "broken", "pre-commit install -t commit-msg")
    expect(project, "pre-push", "absent", "forge install")
    project.run("pre-commit", "install", "-t", "commit-msg")
    expect(project, "commit-msg", "ok", "through pre-commit")
    expect(project, "commit-msg", "warning", "SKIP", {"SKIP": "ruff,forge-lean"})


def test_husky_and_lefthook_in_a_fresh_clone(project):
    lefthook = "pre-push:\n  commands:\n    forge:\n      run: git-forge hook pre-push\n"
    project.write({".husky/commit-msg": 'git-forge hook commit-msg "$1"', "lefthook.yml": lefthook})
    expect(project, "pre-push", "broken", "lefthook install")
    expect(project, "commit-msg", "broken", "npx husky")
    script(project, ".husky/_/commit-msg", '. "$(dirname "$0")/h"')
    project.git("config", "core.hooksPath", ".husky/_")
    expect(project, "commit-msg", "ok", "through husky")
    expect(project, "commit-msg", "broken", "unset HUSKY", {"HUSKY": "0"})


def test_what_is_on_path(project, only_git):
    project.forge("install", "--agent", "claude")
    script(project, "../bin/forge", "echo 'forge Version: 1.3.5-stable'")
    expect(project, "forge", "warning", "1.3.5-stable", only_git)
    expect(project, "git-forge", "warning", "not on PATH", only_git)
    expect(project, "claude", "broken", "git-forge", only_git)


def test_a_hook_of_ones_own_that_needs_forge_on_path(project, only_git):
    script(project, ".git/hooks/pre-push", "git-forge hook pre-push")
    expect(project, "pre-push", "ok", "your own hook")
    expect(project, "pre-push", "broken", "not on PATH", only_git)


def test_claude_codes_other_settings(project):
    place = ".claude/settings.local.json"
    hooks = (Path(__file__).parent.parent / "plugin/hooks/hooks.json").read_text()
    project.write({place: hooks.encode("utf-16")})
    expect(project, "claude", "ok", place)
    project.write({place: hooks[:-3]})
    expect(project, "claude", "warning", "not plain JSON")


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("claude", "../.claude/settings.json", '{"disableAllHooks": true}'),
        ("codex", "../.codex/config.toml", "[features]\nhooks = false"),
        ("gemini", "../.gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
        ("copilot", ".github/copilot/settings.json", '{"disableAllHooks": true}'),
    ],
)
def test_hooks_that_are_turned_off(project, name, path, text):
    project.write({path: text})
    project.forge("install", "--agent", name)
    expect(project, name, "broken", path.removeprefix("../"))


def test_an_unreadable_file_of_the_users_matters_only_once_forge_is_installed(project):
    project.write({"../.gemini/settings.json": "{ // mine\n}"})
    expect(project, "gemini", "absent", "install")
    project.forge("install", "--agent", "gemini")
    expect(project, "gemini", "warning", "~/.gemini/settings.json")


def test_the_nearest_settings_decide(project):
    project.forge("install", "--agent", "claude")
    project.write({"../.claude/settings.json": '{"disableAllHooks": true}'})
    project.write({".claude/settings.local.json": '{"disableAllHooks": false}'})
    expect(project, "claude", "ok", ".claude/settings.json")


@pytest.mark.parametrize("name", ["claude", "copilot"])
def test_the_first_releases_hooks_lack_events_that_install_adds(project, only_git, name):
    released = json.loads((AGENT_FILES / "settings-1.json").read_text())[name]
    project.write({load_host(name).settings: json.dumps(released)})
    expect(project, name, "warning", f"run `forge install --agent {name}`")
    expect(project, name, "broken", "not on PATH", only_git)
    assert "agent.stop_turn = false" in project.forge("install", "--agent", name).stdout
    assert examine(project)[name]["state"] == "ok"


def test_only_claude_code_and_gemini_miss_their_settings_from_a_subfolder(project):
    project.write({"web/app.js": ""})
    expect(project, "claude", "absent", "install", cwd="web")
    for name in HOSTS:
        project.forge("install", "--agent", name)
    checks = examine(project, cwd="web")
    assert [name for name in HOSTS if checks[name]["state"] != "ok"] == ["claude", "gemini"]
    expect(project, "gemini", "warning", f"start it in {project.root}", cwd="web")
    expect(project, "gemini", "ok", "not in a subfolder")


@pytest.mark.parametrize(
    "place",
    ["../.claude/settings.json", "web/.claude/settings.json"],
)
def test_what_claude_code_does_find_from_a_subfolder(project, place):
    project.forge("install", "--agent", "claude")
    project.write({"web/app.js": "", place: (project.root / ".claude/settings.json").read_bytes()})
    expect(project, "claude", "ok", place.replace("..", "~"), cwd="web")


def test_the_plugin_holds_in_a_subfolder_and_its_server_needs_the_sdk(project, tmp_path):
    enabled = '{"enabledPlugins": {"forge@forge": true}}'
    project.write({"web/app.js": "", "../.claude/settings.json": enabled})
    expect(project, "claude", "ok", "the plugin", cwd="web")
    project.write({"../sdk-1/mcp/__init__.py": ""})
    expect(project, "claude", "warning", "`mcp` extra", {"PYTHONPATH": str(tmp_path / "sdk-1")})


def test_opencodes_plugin(project, only_git):
    path = project.root / ".opencode/plugins/forge.js"
    project.write({path: "export const Smithy = async () => ({})"})
    expect(project, "opencode", "absent", "install")
    path.unlink()
    project.forge("install", "--agent", "opencode")
    expect(project, "opencode", "broken", "not on PATH", only_git)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert examine(project)["opencode"]["fix"] is None
    path.write_text(path.read_text().replace("30_000", "1"))
    expect(project, "opencode", "ok", "your own")


def test_every_fault_of_the_set_up_is_told_at_once(project):
    project.commit({".forge.toml": "colour = 1"})
    project.write({".git/forge/journal.jsonl": '{"schema": 99}\n'})
    project.git("branch", "-m", "one"), project.git("branch", "two")
    checks = examine(project)
    assert "colour" in checks["configuration"]["detail"]
    assert checks["journal"]["fix"] == "upgrade forge"
    assert "default_branch" in checks["base"]["fix"]
