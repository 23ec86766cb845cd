"""Make a small change in a temporary repository, and show what `forge lean` says about it."""

import argparse
import os
import tempfile
from pathlib import Path

from forge_analyzers.base.config import Policy
from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.repo import init_repo
from forge_analyzers.lean.judge import judge
from forge_hooks.cli.commands import Reply
from forge_hooks.output.footprint import render_footprint
from forge_hooks.output.terminal import paint

_TASK = "the cart total ignores quantity, can you fix it?"
_CART = "def total(items):\n    return sum(item.price for item in items)\n"
_NEW_CART = """\
import os


def total(items):
    if os.environ.get("CART_LEGACY_TOTALS"):
        return sum(item.price for item in items)
    try:
        return sum(item.price * item.quantity for item in items)
    except Exception:
        pass
"""
_SCRATCH = "from cart import total\n\nprint(total([]))\n"
_AUTHOR = ("-c", "user.name=forge demo", "-c", "user.email=demo@example.com")


def run(args: argparse.Namespace) -> Reply:
    with tempfile.TemporaryDirectory(prefix="forge-demo-") as folder:
        _forget_git_settings(folder)
        repo = init_repo(folder)
        Path(folder, "cart.py").write_bytes(_CART.encode())
        repo.git("add", "--all")
        repo.git(*_AUTHOR, "commit", "-m", "Add the cart")
        Path(folder, "cart.py").write_bytes(_NEW_CART.encode())
        Path(folder, "debug_cart.py").write_bytes(_SCRATCH.encode())
        footprint = judge(repo, read_change(repo, Selection(base="main"), None), _TASK, Policy())
    story = "In a temporary repository: a one-line fix, and some things nobody asked for."
    lines = [paint(story, "dim"), paint(f'$ forge lean "{_TASK}"', "bold"), ""]
    return Reply(footprint, "\n".join([*lines, render_footprint(footprint)]))


def _forget_git_settings(empty_home: str) -> None:
    """Otherwise the example could run the user's hooks, or land in their repository."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    os.environ.update(HOME=empty_home, XDG_CONFIG_HOME=empty_home, GIT_CONFIG_NOSYSTEM="1")
