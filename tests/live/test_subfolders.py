"""`forge doctor` says of a subfolder what the clients do there."""

import pytest

from .clients import CLIENTS


@pytest.mark.parametrize("host", CLIENTS)
def test_doctor_warns_exactly_where_no_hook_fires(start, fees, host):
    agent = start(host)
    assert is_heard_in_subfolder(agent, fees) == (state_in_subfolder(host, fees) == "ok")


def test_claude_code_finds_its_local_settings(start, fees):
    agent = start("claude")
    fees.git("mv", ".claude/settings.json", ".claude/settings.local.json")
    assert is_heard_in_subfolder(agent, fees) and state_in_subfolder("claude", fees) == "ok"


def is_heard_in_subfolder(agent, project):
    project.commit({"web/app.js": ""})
    agent.folder = project.root / "web"
    return bool(agent.ask("Hello", greeting="Hello.")["prompt"])


def state_in_subfolder(host, project):
    checks = project.data("doctor", cwd="web")["agents"]
    return next(check["state"] for check in checks if check["name"] == host)
