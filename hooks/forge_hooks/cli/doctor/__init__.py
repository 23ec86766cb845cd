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
