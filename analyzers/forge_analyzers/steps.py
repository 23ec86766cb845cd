"""Commands that run one after another until one fails, and the same as a line for a shell."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple


class Step(NamedTuple):
    argv: Sequence[str]
    folder: str = ""  # from where the whole is run


def shell_line(steps: Sequence[Step]) -> str:
    return " && ".join(
        f"(cd {shlex.quote('./' + folder)} && {shlex.join(argv)})"
        if folder not in ("", ".")
        else shlex.join(argv)
        for argv, folder in steps
    )
