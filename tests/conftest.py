"""Real repositories in temporary folders, cut off from the user's git settings."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from forge_analyzers import api

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

AMBIENT = ("GIT_", "FORGE_", "GITHUB_", "CI_", "PRE_COMMIT", "NO_COLOR", "FORCE_COLOR")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(AMBIENT)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


class WarmForge:
    """The tests' side of `warm_forge.py`."""

    server = None

    def is_usable(self):
        return hasattr(os, "fork") and threading.current_thread() is threading.main_thread()

    def run(self, args, cwd, env, stdin):
        if self.server is None:
            command = [sys.executable, "-P", Path(__file__).with_name("warm_forge.py")]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.server = subprocess.Popen(command, cwd=tempfile.gettempdir(), text=True, **pipes)
        os.umask(umask := os.umask(0))
        argv, text = ["forge", *map(str, args)], {"encoding": "utf-8", "errors": "surrogateescape"}
        with tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in ("in", "out", "err")]
            for stream, content in zip(streams, (stdin or "", "", ""), strict=True):
                stream.write_text(content, **text)
            call = {"argv": argv, "cwd": cwd, "env": env, "umask": umask, "streams": streams}
            print(json.dumps(call, default=str), file=self.server.stdin, flush=True)
            code = int(self.server.stdout.readline())
            out, err = (stream.read_text(**text) for stream in streams[1:])
        return subprocess.CompletedProcess(argv, code, out, err)


WARM_FORGE = WarmForge()


def pytest_sessionfinish():
    if WARM_FORGE.server:
        WARM_FORGE.server.communicate()


class Project:
    """A working tree, and the ways to run git and forge in it."""

    def __init__(self, root):
        self.root = Path(root)

    def write(self, files):
        """Text is dedented; bytes are written as they are; None deletes."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                path.write_bytes(textwrap.dedent(content).removeprefix("\n").encode())

    def commit(self, files=None, message="base"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *command, cwd=".", env=None, stdin=""):
        return subprocess.run(
            [str(part) for part in command],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
        )

    def git(self, *args):
        done = self.run("git", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.removesuffix("\n")

    def forge(self, *args, cwd=".", env=None, stdin=""):
        """`run("forge", ...)` is the same in a new interpreter, for tests of how forge starts."""
        if not WARM_FORGE.is_usable() or any(name.startswith("PYTHON") for name in env or ()):
            return self.run("forge", *args, cwd=cwd, env=env, stdin=stdin)
        return WARM_FORGE.run(args, self.root / cwd, {**os.environ, **(env or {})}, stdin)

    def data(self, command, *args, **options):
        """The `data` of a command run with --json."""
        done = self.forge(command, "--json", *args, **options)
        answer = json.loads(done.stdout)
        assert "data" in answer, answer
        return answer["data"]

    def judge(self, task=None, context=""):
        """The library's footprint of the uncommitted change."""
        return api.lean(task, context=context, base="HEAD", folder=str(self.root))


@pytest.fixture
def make_project(tmp_path):
    def make(name, *init_options):
        (tmp_path / name).mkdir()
        project = Project(tmp_path / name)
        project.git("init", "-q", "-b", "main", *init_options)
        return project

    return make


@pytest.fixture
def project(make_project):
    """An empty repository on `main`."""
    return make_project("project")


@pytest.fixture
def project_at():
    """Wraps a folder that a test made itself, such as a clone or a linked worktree."""
    return Project


class Fees(Project):
    """A project whose one function is wrong, with real pytest to say so."""

    TESTS = """
        from fees import fee, tip

        def test_fee():
            assert fee(200) == 6

        def test_tip():
            assert tip(200) == 20
    """

    @staticmethod
    def code(body):
        return (
            f"def fee(amount):\n    return {body}\n\n\ndef tip(amount):\n    return amount // 10\n"
        )

    def edit(self, body):
        self.write({"fees.py": self.code(body)})

    def pytest(self, *args):
        return self.forge("run", "--", "pytest", "-q", *args)

    def attempt(self, body, *args):
        self.edit(body)
        return self.pytest(*args)

    def get_stuck(self):
        return [self.attempt(body) for body in ("0", "0 * amount", "amount - amount")]

    def mend(self):
        self.edit("amount * 3 // 100")


@pytest.fixture
def fees(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    # Python takes an edit of the same size, within the same second, for no edit.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    fees = Fees(project.root)
    mailer = "def send(message):\n    retries = 3\n    return message, retries\n"
    fees.commit({"fees.py": Fees.code("1"), "test_fees.py": Fees.TESTS, "mailer.py": mailer})
    return fees
