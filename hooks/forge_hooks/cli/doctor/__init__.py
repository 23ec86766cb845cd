"""What `forge doctor` looks at. It changes nothing, and runs no hook."""

from typing import Literal, NamedTuple

# "broken" is set up but cannot work; "warning" works in part, or could not be told.
Health = Literal["ok", "absent", "warning", "broken"]


class SetupCheck(NamedTuple):
    name: str
    state: Health
    detail: str
    fix: str | None = None
    last_run: float | None = None  # of a hook, in seconds since the epoch


def not_on_path(host: str, places: str) -> SetupCheck:
    detail = f"git-forge, which is called by {places}, is not on PATH"
    return SetupCheck(host, "broken", detail, "put its folder on the PATH that the agent has")


def without_turn(host: str, places: str) -> SetupCheck:
    fix = f"passive: for the agent's extra turn at a stop, run `forge install --agent {host}`"
    return SetupCheck(host, "ok", places, fix)
