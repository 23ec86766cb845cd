"""Finding a repository, and running git's plumbing in it."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import (
    first_line,
    keep_private,
    note_working_tree,
    objects_folder,
    remove_damaged_objects,
)

_MAX_ARGUMENT_CHARACTERS = 16_000  # half of what Windows allows
_BRANCHES = ("refs/heads/", "refs/remotes/")
# Each of these changes the text that plumbing prints, or how it reads a path.
_MEDDLING = (
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
)

# For a command that writes a throwaway index.
SELF_CONTAINED = (
    *("-c", "core.splitIndex=false"),  # it would write its shared half into the git directory
    *("-c", "core.ignoreStat=false"),  # it would mark new entries as never to be read from disk
    *("-c", "index.skipHash=true"),  # nobody checks a throwaway index, and hashing it takes time
    *("-c", "index.threads=1"),  # to start more costs a sixth of a status of 7,000 files
    *("-c", "core.hooksPath=" + os.devnull),
)

_C_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))
_ESCAPE = rb"\\(?:([0-3][0-7]{2})|(.))"


class GitError(ForgeError):
    def __init__(self, args: tuple[str, ...], stderr: bytes) -> None:
        command = next(arg for arg in args if arg[0] != "-" and "=" not in arg)
        # The cause and git's own remedy may follow any number of warnings.
        said = " ".join(os.fsdecode(stderr).rpartition("fatal: ")[2].split())[-400:]
        super().__init__("git-failed", f"git {command} failed: {said}")


class WorktreeStatus(NamedTuple):
    staged: list[str]  # the index differs from HEAD
    edited: list[str]  # the working tree differs from the index, or lacks the file
    untracked: list[str]  # and not ignored; a nested repository ends with a slash


class Repo(NamedTuple):
    root: str
    git_dir: str  # this worktree's own
    common_dir: str  # shared by all worktrees
    # During `commit -a` or `commit PATH` a temporary file, which alone is committed.
    index_file: str
    object_format: str
    # An agent's hook is over in a moment, so one look at the working tree serves all of it.
    status: WorktreeStatus | None = None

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
        if kind == "commit" and (commit := self.loose_ref(revision)):
            return commit
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{{kind}}}")

    def loose_ref(self, name: str) -> str | None:
        """The commit of HEAD or of a branch's full name, if a file has it. Git is not started."""
        if name == "HEAD":
            name = first_line(os.path.join(self.git_dir, name)).removeprefix("ref: ")
        elif not name.startswith(_BRANCHES):
            return None
        if name.startswith(_BRANCHES) and is_inside(name):
            name = first_line(os.path.join(self.common_dir, name))
        return name if len(name) == self.id_length and not name.strip("0123456789abcdef") else None

    @property
    def id_length(self) -> int:
        return 40 if self.object_format == "sha1" else 64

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
    if len(answers) != len(Repo._fields) - len(Repo._field_defaults):
        message = "forge needs git 2.31 or newer, and a repository path without line breaks"
        raise ForgeError("git-failed", message)
    repo = Repo._make([*answers, None])
    for git_dir in {repo.git_dir, repo.common_dir}:
        keep_private(git_dir)  # an earlier release may have left the store open to others
    remove_damaged_objects(repo.git_dir, only_new=True)
    note_working_tree(repo.root, repo.git_dir)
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


def limited_to(paths: Iterable[str]) -> list[str]:
    """Arguments that keep git to these paths; none if they would not fit on a command line."""
    arguments = [f":(literal){path.removesuffix('/')}" for path in paths]
    return arguments if sum(map(len, arguments)) <= _MAX_ARGUMENT_CHARACTERS else []


def nul_joined(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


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


class Setting(NamedTuple):
    scope: str  # "system", "global", "local", "worktree" or "command"
    key: str  # its section and name in lower case
    value: str
    is_from_worktree: bool  # whose files the repository's own configuration may include


def read_settings(repo: Repo, pattern: str) -> list[Setting]:
    """The user's git settings whose key matches, in git's order: the last one wins."""
    listing = repo.ask("config", "-z", "--show-scope", "--show-origin", "--get-regexp", pattern)
    fields, settings = nul_separated(os.fsencode(listing or "")), []
    for scope, origin, entry in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        file = os.path.realpath(os.path.join(repo.root, origin.removeprefix("file:")))
        within = [
            file.startswith(os.path.realpath(f) + os.sep) for f in (repo.root, repo.common_dir)
        ]
        is_from_worktree = scope in ("local", "worktree") and within == [True, False]
        settings.append(Setting(scope, *entry.partition("\n")[::2], is_from_worktree))
    return settings


@contextmanager
def scratch_index(repo: Repo) -> Iterator[Repo]:
    """The repository with a throwaway copy of its index, which git may then change."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(prefix="forge-") as folder:
        view = repo._replace(index_file=os.path.join(folder, "index"))
        if os.path.exists(repo.index_file):
            # Git compares entries with the index's own time to catch same-second edits.
            shutil.copy2(repo.index_file, view.index_file)
        yield view


def quoted(path: str) -> str:
    """The name as git writes it in a patch header."""
    escaped = "".join(
        f"\\{_C_ESCAPES.get(byte, f'{byte:03o}')}"
        if byte in _C_ESCAPES or not 32 <= byte < 127
        else chr(byte)
        for byte in os.fsencode(path)
    )
    return path if escaped == path else f'"{escaped}"'


def unquoted(name: str) -> str:
    if len(name) < 2 or not name[0] == name[-1] == '"':
        return name
    letters = {letter.encode(): bytes([byte]) for byte, letter in _C_ESCAPES.items()}

    def unescaped(match: re.Match[bytes]) -> bytes:
        return bytes([int(match[1], 8)]) if match[1] else letters.get(match[2], match[2])

    return os.fsdecode(re.sub(_ESCAPE, unescaped, name[1:-1].encode()))
