"""A small application in which real commits and pushes are made."""

import pytest

APP = "def total(prices):\n    return sum(prices)\n"


class Shop:
    """A `Project`, with the edits and the git commands that these tests repeat."""

    def __init__(self, project):
        self.project = project

    def __getattr__(self, name):
        return getattr(self.project, name)

    def leave_breakpoint(self, path="app.py"):
        self.write({path: APP.replace("    return", "    breakpoint()\n    return")})
        self.git("add", path)

    def edit(self, path="app.py"):
        self.write({path: APP.replace("sum(prices)", "round(sum(prices), 2)")})
        self.git("add", path)

    def block(self, rule="debug-leftover"):
        self.commit({".forge.toml": f'[rules]\n{rule} = "block"\n'}, "Configure forge")

    def script(self, path, body, interpreter="/bin/sh"):
        self.write({path: f"#!{interpreter}\n{body}\n"})
        (self.root / path).chmod(0o755)

    def says(self, *args, code=0, **options):
        """All that a git command prints."""
        done = self.run("git", *args, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def commits(self, message="Round the total", *args, **options):
        return self.says("commit", "-q", "-m", message, *args, **options)

    def add_remote(self):
        path = self.root.with_name(self.root.name + "-remote.git")
        hashing = self.git("rev-parse", "--show-object-format")
        self.git("init", "-q", "--bare", "-b", "main", f"--object-format={hashing}", path)
        self.git("remote", "add", "origin", path)
        return path


@pytest.fixture
def make_shop(make_project):
    def make(name, *init_options):
        shop = Shop(make_project(name, *init_options))
        shop.commit({"app.py": APP, "cart.py": APP.replace("total", "subtotal")}, "Add totals")
        return shop

    return make


@pytest.fixture
def shop(make_shop):
    return make_shop("the shop's")


@pytest.fixture
def hooked(shop):
    assert shop.forge("install").returncode == 0
    return shop


@pytest.fixture
def linked(shop, project_at, tmp_path):
    shop.git("worktree", "add", "-q", "-b", "linked", tmp_path / "linked")
    return Shop(project_at(tmp_path / "linked"))
