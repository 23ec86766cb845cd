"""Make a small change in a temporary repository, and show what `forge lean` says about it."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from forge_analyzers.git.repo import init_repo
from forge_analyzers.git.selection import Selection, read_change
from forge_analyzers.lean.judge import judge
from forge_analyzers.lean.policy import Policy
from forge_hooks.commands import Reply
from forge_hooks.output.footprint import render_footprint
from forge_hooks.output.terminal import Paint

_TASK = "Fix page_count dropping the last partial page"
_BEFORE = """\
def page_count(items, size):
    return len(items) // size


def page(items, number, size):
    start = (number - 1) * size
    return items[start : start + size]
"""
_FIXED = _BEFORE.replace("len(items) // size", "(len(items) + size - 1) // size")
_UNASKED = """

class RoundingStrategy:
    def apply(self, value):
        raise NotImplementedError


class CeilingStrategy(RoundingStrategy):
    def apply(self, value):
        return -int(-value // 1)


def create_strategy(name="ceiling"):
    return {"ceiling": CeilingStrategy}[name]()
"""
_REPRODUCTION = """\
from paging import page_count

print(page_count(range(11), 5))
"""
_AUTHOR = ("-c", "user.name=forge demo", "-c", "user.email=demo@example.com")


def configure(parser: argparse.ArgumentParser) -> None:
    """The demo has no options."""


def run(args: argparse.Namespace) -> Reply:
    with tempfile.TemporaryDirectory(prefix="forge-demo-") as folder:
        _forget_git_settings(folder)
        repo = init_repo(folder)
        Path(folder, "paging.py").write_bytes(_BEFORE.encode())
        repo.git("add", "paging.py")
        repo.git(*_AUTHOR, "commit", "-m", "Add paging")
        Path(folder, "paging.py").write_bytes((_FIXED + _UNASKED).encode())
        Path(folder, "reproduce_bug.py").write_bytes(_REPRODUCTION.encode())
        footprint = judge(repo, read_change(repo, Selection(base="main"), None), _TASK, Policy())
    paint = Paint(sys.stdout)
    lines = (
        paint(
            "In a temporary repository: a one-line fix, and some things nobody asked for.", "dim"
        ),
        paint(f'$ forge lean "{_TASK}"', "bold"),
        "",
        render_footprint(footprint, paint),
    )
    return Reply(footprint, "\n".join(lines))


def _forget_git_settings(empty_home: str) -> None:
    """Otherwise the example could run the user's hooks, or land in their repository."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    os.environ.update(HOME=empty_home, XDG_CONFIG_HOME=empty_home, GIT_CONFIG_NOSYSTEM="1")
