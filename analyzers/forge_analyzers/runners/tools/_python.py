"""What Python's runners share."""

from collections.abc import Sequence
from itertools import pairwise

PROJECT_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "manage.py")


def locate(dotted: str) -> tuple[str | None, str]:
    """`tests.test_a.TestX.test_y` gives `tests/test_a.py` and `TestX::test_y`."""
    parts = dotted.split(".")
    start = len(parts) - 1
    while start > 1 and parts[start - 1].lstrip("_")[:1].isupper():
        start -= 1
    module = "/".join(parts[:start])
    return None if module in ("", "__main__") else f"{module}.py", "::".join(parts[start:])


def without_coverage(start: Sequence[str]) -> list[str]:
    """`coverage run -m pytest` as `python -m pytest`: a part must not replace the suite's data."""
    at = next((n for n, pair in enumerate(pairwise(start)) if pair == ("coverage", "run")), None)
    if at is None:
        return [*start]
    ends = (n for n in range(at, len(start)) if start[n] == "-m" or start[n].endswith(".py"))
    rest = start[next(ends, len(start) - 1) :]
    if start[at - 1 : at] and start[at - 1] == "-m":
        return [*start[: at - 1], *rest]
    return [*start[:at], "python", *rest]
