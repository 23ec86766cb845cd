"""The places that a pasted stack trace or a checker's message points at."""

import re
from typing import NamedTuple

_MAX_FRAMES = 200
# `a/b.py", line 12`, `a/b.ts:12:5`, `B.java:12`, `B.cs:line 12` and `b.ts(12,5)`.
_PLACE = r"""(?<![\w-])([\w-]++(?:\.[A-Za-z]\w*+){1,9}+)(?:", line |:line |[:(])(\d{1,7})"""


class TracedPlace(NamedTuple):
    file_name: str  # without its folder, which may be another machine's
    line: int


def frames_in(text: str) -> list[TracedPlace]:
    return [TracedPlace(name, int(line)) for name, line in re.findall(_PLACE, text)[:_MAX_FRAMES]]
