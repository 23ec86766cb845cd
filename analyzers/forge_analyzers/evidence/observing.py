"""A command that an agent ran itself, of which forge sees only the text."""

import os
import re
import time
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from forge_analyzers.base.config import load_config
from forge_analyzers.base.journal import Journal, new_id
from forge_analyzers.base.names import folders_above
from forge_analyzers.base.text import start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.evidence.recording import LogState, record_run
from forge_analyzers.evidence.runs import Run, read_runs
from forge_analyzers.evidence.snapshots import known_by_products, tree_if_possible
from forge_analyzers.git.files import files_with
from forge_analyzers.git.location import Location, locate, path_within
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.git.snapshots import is_left_out
from forge_analyzers.git.status import worktree_status
from forge_analyzers.runners.command_line import (
    checks_in,
    folders_entered,
    is_plain,
    output_file,
    program_of,
    readers_of_output,
    success_is_the_checks,
)
from forge_analyzers.runners.filters import cutting_filters
from forge_analyzers.runners.later_edits import written_after_tests
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.logs.signature import digest
from forge_analyzers.runners.read_log import read_text
from forge_analyzers.runners.selection import folder_given, names_no_tests, tool_called
from forge_analyzers.runners.tools import tool_named

_DURATION = r"(?i)\b(?:in|time:|duration) +(\d++\.?\d*+) ?s(?:econds)?\b"
_PASSED_OVER = r"(?:^|/)(?:testdata|fixtures|vendor|examples|benches|[._][^/]*)/"
_LOOK_BACK = 60  # runs


class Observed(NamedTuple):
    command: str
    folder: str
    output: str
    exit_code: int | None
    interrupted: bool = False
    is_partial: bool = False  # the output lacks its end
    log: LogState = None
    tree: str | None = None  # the files that it started on, if not the present ones
    launched: float | None = None  # when the host began the line, if it tells


def record_observed(where: Location, session: str, seen: Observed) -> str | None:
    """Gives the advice on a loop, if there is news of one."""
    command, code = seen.command, seen.exit_code
    reading = _reading_of(where, session, seen)
    if reading is None or (folder := _folder_of(where, seen)) is None:
        return None
    # In `pytest; grep x`, the exit code is not the tests'; the text alone decides.
    failed = reading.failed or (bool(code) and is_plain(command))
    run = Run(new_id(), command, "failed" if failed else "passed", code, folder=folder)
    if seen.interrupted:
        run = run._replace(outcome="stopped", stopped="the agent's host")
    repo = open_repo(where.root)
    present, by_products = tree_beside_log(repo, log_written_by(command, seen.folder))
    # After `pytest && git stash`, the files are not those that were tested.
    is_void = _edits_after_tests(repo, seen) or _was_edited_meanwhile(repo, seen)
    tree = None if is_void else seen.tree or present
    run = run._replace(session=session, tree=tree, by_products=by_products)
    threshold = load_config(repo.root).loop_threshold
    return record_run(repo, run, reading, threshold, seen.log, seen.output)[0].advice


def tree_beside_log(repo: Repo, log: str) -> tuple[str | None, list[str]]:
    """The present tree, and the by-products that it leaves out, with `log` among them."""
    inside = path_within(repo.root, log) if log else None
    by_products = [*dict.fromkeys([*known_by_products(repo), *filter(None, [inside])])]
    return tree_if_possible(repo, by_products), by_products


def log_written_by(command: str, folder: str) -> str:
    """The path of the file that the command sends its output to; empty for none."""
    name = output_file(command)
    return _place_of(name, folder, command) if name else ""


def _reading_of(where: Location, session: str, seen: Observed) -> Reading | None:
    """None where the command was no check that is worth recording."""
    command, code, reading = seen.command, seen.exit_code, read_text(seen.output)
    if seen.interrupted:
        return read_text("") if reading.runner or "test" in command else None
    if seen.is_partial and (first := reading.failures[:1]):
        # How many others fit before the cut varies, which would make each run a new failure.
        signature = digest([first[0].signature])
        return reading._replace(signature=signature, failures=first, tests=[], complete=False)
    if reading.failed and reading.runner is None and code == 0 and "|" not in command:
        return None  # it only speaks of errors
    if reading.failed is not None:
        return reading
    if reading.passed_without_summary and code == 0 and success_is_the_checks(command):
        return reading._replace(failed=False, passed=reading.passed_without_summary)
    if _lost_its_count(reading, seen, where):
        return reading._replace(failed=False, passed=None)
    # A script that failed with a traceback shows that it is mended by printing nothing.
    runs = islice(read_runs(Journal(where.git_dir), session), _LOOK_BACK)
    scripts = (checks_in(run.command) for run in runs if run.signature and not run.executed)
    return reading if not code and is_plain(command) and checks_in(command) in scripts else None


def _lost_its_count(reading: Reading, seen: Observed, where: Location) -> bool:
    """`tail` may leave only the summary of no doctests, which cargo reaches if all else passed."""
    tool, line = tool_named(reading.runner), seen.command
    lacks_the_count = reading.may_be_cut or reading.passed is None
    if not (tool.test_signs and reading.ended and lacks_the_count) or reading.tests:
        return False
    was_cut = readers_of_output(line) == {"tail"} and cutting_filters(line, seen.output)
    if not (was_cut and names_no_tests(line)):
        return False
    repo, folder = open_repo(where.root), _folder_of(where, seen) or ""
    sure = set(files_with(repo, tool.test_signs)) - set(files_with(repo, tool.test_conditions))
    return any(_is_in_reach(repo.root, folder, path, line) for path in sure)


def _is_in_reach(root: str, folder: str, path: str, line: str) -> bool:
    """Whether a runner that is started in the folder surely comes to the tests of this file."""
    language, start = language_of(path), f"{folder}/".lstrip("/")
    if (
        language is None
        or not path.startswith(start)
        or re.search(_PASSED_OVER, path[len(start) :])
    ):
        return False
    names = language.modules.package_manifests.split()
    inner = [above for above in folders_above(path) if len(above) > len(start)]
    if not any(os.path.exists(os.path.join(root, above, n)) for above in inner for n in names):
        return True
    # A package inside the folder is tested only as a member of its workspace.
    own = "".join(start_of_file(os.path.join(root, start, name)) for name in names)
    has_all = "--workspace" in line or not re.search(r"\[package]|default-members", own)
    return "[workspace]" in own and "exclude" not in own and has_all


def _edits_after_tests(repo: Repo, seen: Observed) -> bool:
    names = set(written_after_tests(seen.command)) - {output_file(seen.command)}
    paths = (path_within(repo.root, _place_of(name, seen.folder, seen.command)) for name in names)
    return any(path is not None and not is_left_out(repo, path) for path in paths)


def _was_edited_meanwhile(repo: Repo, seen: Observed) -> bool:
    """Code was written while the tests ran. A script or a longer line may edit it before that."""
    if (began := seen.launched) is None:
        return False
    tools = (tool_called(program_of(words)[0]) for words in checks_in(seen.command))
    if not (is_plain(seen.command) and all(tool and tool.kind == "runner" for tool in tools)):
        durations = re.findall(_DURATION, seen.output[-1000:]) or [0]
        began = max(began, time.time() - float(durations[-1]))
    status = worktree_status(repo)
    for path in filter(language_of, (*status.staged, *status.edited)):
        with suppress(OSError):  # it was deleted
            if os.path.getmtime(os.path.join(repo.root, path)) > began:
                return True
    return False


def _expanded(word: str, line: str) -> str:
    """With the variables that the line sets. What `mktemp` makes is outside any repository."""
    for name, value in re.findall(r"""(?<![^\s;(])(\w+)=["']?(\$\(mktemp|[^\s;&"']+)""", line):
        word = re.sub(rf"\$(?:{name}\b|{{{name}}})", value.replace("\\", "/"), word)
    return os.sep if word.startswith("$(mktemp") else os.path.expanduser(word)


def _place_of(name: str, folder: str, command: str) -> str:
    return os.path.join(_entered(folder, command), os.path.expanduser(os.path.expandvars(name)))


def _entered(folder: str, command: str) -> str:
    entered = os.path.join(folder, *(_expanded(w, command) for w in folders_entered(command)))
    if os.path.isdir(entered):
        return entered
    # Some hosts give the folder that the shell is in afterwards. But one outside the repository
    # was a copy, which the line has cleared away.
    where, entered = locate(folder), os.path.normpath(entered)
    return entered if where and path_within(where.root, entered) is None else folder


def _folder_of(where: Location, seen: Observed) -> str | None:
    """Where it ran, from the root; None if it tested another working tree."""
    entered = _entered(seen.folder, seen.command)
    arguments = [word for words in checks_in(seen.command) for word in program_of(words)[1]]
    named = [os.path.join(entered, word.partition("::")[0]) for word in arguments[:50]]
    for place in (
        os.path.join(entered, folder_given(seen.command)),
        *filter(os.path.exists, named),
    ):
        if (other := locate(place)) and other.root != where.root:
            return None
    return path_within(where.root, entered)
