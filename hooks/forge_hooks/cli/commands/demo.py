"""Make a small change in a temporary repository, and show what `forge lean` says about it."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from forge_analyzers.base.config import Policy
from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.repo import init_repo
from forge_analyzers.lean.judge import judge
from forge_hooks.cli.commands import Reply
from forge_hooks.output.footprint import render_footprint
from forge_hooks.output.terminal import Paint

_TASK = "the cart total ignores quantity, can you fix it?"
_BEFORE = {
    "cart.py": """\
def total(items):
    return sum(item.price for item in items)
""",
}
_AFTER = {
    "cart.py": """\
import os


def total(items):
    if os.environ.get("CART_LEGACY_TOTALS"):
        return sum(item.price for item in items)
    try:
        return sum(item.price * item.quantity for item in items)
    except Exception:
        pass
""",
    "debug_cart.py": """\
from cart import total

print(total([]))
""",
}
_AUTHOR = ("-c", "user.name=forge demo", "-c", "user.email=demo@example.com")


def run(args: argparse.Namespace) -> Reply:
    with tempfile.TemporaryDirectory(prefix="forge-demo-") as folder:
        _forget_git_settings(folder)
        repo = init_repo(folder)
        _write(folder, _BEFORE)
        repo.git("add", "--all")
        repo.git(*_AUTHOR, "commit", "-m", "Add the cart")
        _write(folder, _AFTER)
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


def _write(folder: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(folder, name).write_bytes(text.encode())


def _forget_git_settings(empty_home: str) -> None:
    """Otherwise the example could run the user's hooks, or land in their repository."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    os.environ.update(HOME=empty_home, XDG_CONFIG_HOME=empty_home, GIT_CONFIG_NOSYSTEM="1")
