"""Say what is installed where, whether it can fire, when it last ran, and the fix.

It changes nothing. What it finds does not set the exit code; --json has `healthy`.
"""

import argparse
import time

from forge_analyzers.git.repo import open_repo
from forge_hooks.cli.commands import Reply
from forge_hooks.cli.doctor import SetupCheck
from forge_hooks.cli.doctor.agents import check_agents
from forge_hooks.cli.doctor.git_hooks import check_git_hooks
from forge_hooks.cli.doctor.setup import check_setup
from forge_hooks.output.terminal import paint

_COLOURS = {"ok": "green", "warning": "yellow", "broken": "red"}


def run(args: argparse.Namespace) -> Reply:
    repo = open_repo()
    hooks, agents, setup = check_git_hooks(repo), check_agents(repo), check_setup(repo)
    blocks = [
        _section("Git hooks", hooks, "forge install"),
        _section("Agents", agents, "forge install --agent NAME"),
        _section("Set-up", setup),
    ]
    healthy = all(check.state != "broken" for check in (*hooks, *agents, *setup))
    data = {"healthy": healthy, "hooks": hooks, "agents": agents, "setup": setup}
    return Reply(data, "\n\n".join(blocks))


def _section(title: str, checks: list[SetupCheck], install: str | None = None) -> str:
    """`install` is the command that adds hooks of this kind."""
    lines = [paint(title, "cyan", "bold")]
    for check in checks:
        if check.state == "absent":
            continue
        state = paint(f"{check.state:<7}", _COLOURS[check.state])
        when = paint(f"  ({_when(check.last_run)})", "dim") if install else ""
        lines.append(f"  {state}  {check.name:<13}  {paint(check.detail)}{when}")
        if check.fix:
            lines.append(f"{'':<26}{paint('→', 'cyan')} {paint(check.fix)}")
    if absent := [check.name for check in checks if check.state == "absent"]:
        lines.append(paint(f"  absent   {', '.join(absent)}; to add: {install}", "dim"))
    return "\n".join(lines)


def _when(moment: float | None) -> str:
    if moment is None:
        return "no run recorded"
    return time.strftime("last ran %Y-%m-%d %H:%M", time.localtime(moment))
