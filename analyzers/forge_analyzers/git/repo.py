"""Finding a repository, and running git's plumbing in it."""

import os
import re
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import keep_private, objects_folder, remove_damaged_objects
from forge_analyzers.git.location import newly_opened
from forge_analyzers.git.patch_names import quoted

# Each of these changes the text that plumbing prints, or how it reads a path.
_MEDDLING = (
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
)


class GitError(ForgeError):
    def __init__(self, args: tuple[str, ...], stderr: bytes) -> None:
        command = next(arg for arg in args if arg[0] != "-" and "=" not in arg)
        # The cause and git's own remedy may follow any number of warnings.
        said = " ".join(os.fsdecode(stderr).rpartition("fatal: ")[2].split())[-400:]
        super().__init__("git-failed", f"git {command} failed: {said}")


class Repo(NamedTuple):
    root: str
    git_dir: str  # this worktree's own
    common_dir: str  # shared by all worktrees
    # During `commit -a` or `commit PATH` a temporary file, which alone is committed.
    index_file: str
    object_format: str

    def start(
        self, *args: str, env: Mapping[str, str] | None = None, stderr: int = subprocess.PIPE
    ) -> subprocess.Popen[bytes]:
        """Starts git at the root, with a pipe on each stream."""
        environment = {name: value for name, value in os.environ.items() if name not in _MEDDLING}
        environment |= {
            "GIT_DIR": self.git_dir,
            "GIT_WORK_TREE": self.root,
            "GIT_INDEX_FILE": self.index_file,
            "GIT_OPTIONAL_LOCKS": "0",
        }
        if os.path.isdir(snapshots := objects_folder(self.git_dir)):
            environment |= also_reading(snapshots)
        environment |= env or {}
        # A file-system monitor is a command from the repository's configuration.
        return _start(("-c", "core.fsmonitor=", *args), self.root, environment, stderr)

    def git(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        with self.start(*args, env=env) as process:
            stdout, stderr = process.communicate(stdin)
        if not process.returncode:
            return stdout
        names_an_object = re.search(rb"[0-9a-f]{38}", stderr)
        if names_an_object and remove_damaged_objects(self.git_dir):
            return self.git(*args, stdin=stdin, env=env)
        raise GitError(args, stderr)

    def git_capped(
        self, *args: str, limit: int, env: Mapping[str, str] | None = None
    ) -> bytes | None:
        """Stops git and gives None once it has printed more than `limit` bytes."""
        with self.start(*args, env=env, stderr=subprocess.DEVNULL) as process:
            assert process.stdout is not None
            stdout = process.stdout.read(limit + 1)
            if len(stdout) > limit:
                process.kill()
                return None
        # A pipe that nobody reads could fill with warnings, so the complaint takes a second run.
        return self.git(*args, env=env) if process.returncode else stdout

    def ask(self, *args: str) -> str | None:
        """For questions that git answers with "no" by failing."""
        try:
            return os.fsdecode(self.git(*args)).removesuffix("\n")
        except GitError:
            return None

    def resolve(self, revision: str, kind: str = "commit") -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{{kind}}}")

    def empty_tree(self) -> str:
        return self.git("hash-object", "-t", "tree", "--stdin").decode().strip()


def open_repo(folder: str = ".") -> Repo:
    questions = ("--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "index")
    args = ("rev-parse", "--path-format=absolute", *questions, "--show-object-format")
    with _start(args, folder, {**os.environ, "LC_ALL": "C"}) as process:
        stdout, stderr = process.communicate()
    if b"not a git repository" in stderr or b"work tree" in stderr:
        where = os.path.abspath(folder)
        message = f"{where} is not in a git working tree; go to one, or run `git init`"
        raise ForgeError("not-a-repository", message)
    if process.returncode:
        raise GitError(args, stderr)
    answers = os.fsdecode(stdout).removesuffix("\n").split("\n")
    if len(answers) != len(Repo._fields):
        message = "forge needs git 2.31 or newer, and a repository path without line breaks"
        raise ForgeError("git-failed", message)
    repo = Repo(*answers)
    for git_dir in {repo.git_dir, repo.common_dir}:
        keep_private(git_dir)  # an earlier release may have left the store open to others
    remove_damaged_objects(repo.git_dir, only_new=True)
    newly_opened[repo.root] = repo.git_dir
    return repo


def init_repo(folder: str) -> Repo:
    """A new repository on `main`, without hooks."""
    args = ("init", "--initial-branch=main", "--template=")
    with _start(args, folder, os.environ) as process:
        _, stderr = process.communicate()
    if process.returncode:
        raise GitError(args, stderr)
    return open_repo(folder)


def also_reading(objects: str) -> dict[str, str]:
    """The variable that makes git look in one more folder of objects."""
    name = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
    entry = f'"{objects}"' if quoted(objects) == objects else quoted(objects)
    return {name: os.pathsep.join(filter(None, (os.environ.get(name), entry)))}


def outside_environment(repo: Repo) -> dict[str, str]:
    """For the user's commands. With a hook's variables, their git would work on our index."""
    local = repo.git("rev-parse", "--local-env-vars").decode().split()
    return {name: value for name, value in os.environ.items() if name not in local}


def is_inside(path: str) -> bool:
    """Whether a path from outside git, as in a patch, could name a file of the working tree."""
    parts = path.replace(os.sep, "/").lower().split("/")
    return not os.path.splitdrive(path)[0] and {"", "..", ".git"}.isdisjoint(parts)


def nul_separated(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _start(
    args: tuple[str, ...], folder: str, env: Mapping[str, str], stderr: int = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            ("git", *args), cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=stderr
        )
    except OSError as error:
        message = f"cannot start git in {folder} ({error.strerror}); is git installed and on PATH?"
        raise ForgeError("no-git", message) from error
