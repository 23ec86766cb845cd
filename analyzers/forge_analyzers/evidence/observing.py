"""A command that an agent ran itself, of which forge sees only the text."""

import os
import time
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from forge_analyzers.base.journal import Journal, new_id
from forge_analyzers.base.text import decode
from forge_analyzers.code.languages import language_of
from forge_analyzers.git.files import files_with
from forge_analyzers.git.location import Location, locate, path_within
from forge_analyzers.git.repo import open_repo
from forge_analyzers.runners.command_line import (
    checks_in,
    folders_entered,
    is_plain,
    output_file,
    program_of,
    readers_of_output,
    success_is_the_checks,
)
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.selection import names_no_tests
from forge_analyzers.runners.tools import tool_named

if TYPE_CHECKING:
    from forge_analyzers.evidence.recording import LogState
    from forge_analyzers.git.repo import Repo

# Output with none of these holds no verdict, and reading it properly takes far longer than this.
_CUES = "pass fail error ok test panic exception success problem ✔ ✓ [100%]"
_LOOK_BACK = 60  # runs
# Of a long log, a hook has time for the start, which names the tool, and the end with its verdict.
_START_BYTES = 256 * 1024
_END_BYTES = 1280 * 1024
_FRESH_SECONDS = 120


class Observed(NamedTuple):
    command: str
    folder: str
    output: str
    exit_code: int | None
    interrupted: bool = False
    written: str = ""  # the file to which the command sent its output
    is_partial: bool = False  # the output lacks its end
    log: "LogState" = None  # of `written`

    def with_log(self, saved: str, since: float | None = None, start: int | None = 0) -> "Observed":
        """With the output from the file that the command sent it to, or else the host's `saved`.

        `start` is where this command's part of that file begins; None if it has no part in it.
        """
        since = since or time.time() - _FRESH_SECONDS
        seen = self
        if os.path.isfile(self.written):
            if start is None or os.path.getmtime(self.written) < since:
                seen = self._replace(log="old")
            elif written := _ends_of(self.written, start):
                return self._replace(output=written, is_partial=False, log="read")
        whole = _ends_of(saved)
        return seen._replace(output=whole, is_partial=False) if whole else seen


def tree_beside_log(repo: "Repo", log: str) -> tuple[str | None, list[str]]:
    """The present tree, and the by-products that it leaves out, with `log` among them."""
    from forge_analyzers.evidence.snapshots import known_by_products, tree_if_possible

    inside = path_within(repo.root, log) if log else None
    by_products = [*dict.fromkeys([*known_by_products(repo), *filter(None, [inside])])]
    return tree_if_possible(repo, by_products), by_products


def log_written_by(command: str, folder: str) -> str:
    """The path of the file that the command sends its output to; empty for none."""
    name = output_file(command)
    name = name and os.path.expanduser(os.path.expandvars(name))
    return os.path.join(_entered(folder, command), name) if name else ""


def record_observed(
    where: Location, session: str, seen: Observed, tree: str | None = None
) -> str | None:
    """Gives the advice on a loop, if there is news of one. `tree` is by default the present one."""
    command, output, exit_code = seen.command, seen.output, seen.exit_code
    if len(output) > _START_BYTES + _END_BYTES:
        output = output[:_START_BYTES] + output[-_END_BYTES:]
    checks = checks_in(command)
    # A script that failed with a traceback shows that it is mended by printing nothing.
    failed_before = (
        not exit_code
        and is_plain(command)
        and any(
            record.get("signature")
            and not record.get("executed")
            and checks_in(record.get("command", "")) == checks
            for record in islice(Journal(where.git_dir).read("run", session), _LOOK_BACK)
        )
    )
    lowered = f"{command}\n{output}".lower() if seen.interrupted else output.lower()
    if not (failed_before or any(cue in lowered for cue in _CUES.split())):
        return None
    from forge_analyzers.runners.read_log import read_text

    reading = read_text(output)
    if seen.is_partial and reading.failures:
        reading = _first_failure_only(reading)
    if seen.interrupted:
        is_test_run = reading.runner or "test" in command
        return _record(where, session, seen, read_text(""), tree) if is_test_run else None
    if reading.failed is None and reading.runner:
        from forge_analyzers.evidence.observing import with_unseen_passes

        reading = with_unseen_passes(reading, command, exit_code, where.root)
    if reading.failed is None and not failed_before:
        return None
    if reading.failed and reading.runner is None and exit_code == 0 and "|" not in command:
        return None  # it only speaks of errors
    return _record(where, session, seen, reading, tree)


def _record(
    where: Location, session: str, seen: Observed, reading: Reading, tree: str | None
) -> str | None:
    from forge_analyzers.base.config import load_config
    from forge_analyzers.evidence.recording import record_run
    from forge_analyzers.evidence.runs import Run
    from forge_analyzers.git.repo import open_repo

    repo, command, code = open_repo(where.root), seen.command, seen.exit_code
    inside = _folder_of(where, seen.folder, command)
    if inside is None:
        return None
    # In `pytest; grep x`, the exit code is not the tests'; the text alone decides.
    failed = reading.failed or (bool(code) and is_plain(command))
    run = Run(
        new_id(), command, "failed" if failed else "passed", code, folder=inside, session=session
    )
    if seen.interrupted:
        run = run._replace(outcome="stopped", stopped="the agent's host")
    # After `pytest && git stash`, the files are not those that were tested.
    present, by_products = tree_beside_log(repo, seen.written)
    tree = None if _edits_after_tests(repo, seen) else tree or present
    run = run._replace(tree=tree, by_products=by_products)
    threshold = load_config(repo.root).loop_threshold
    return record_run(repo, run, reading, threshold, log=seen.log)[0].advice


def _edits_after_tests(repo: "Repo", seen: Observed) -> bool:
    from forge_analyzers.git.snapshots import is_left_out
    from forge_analyzers.runners.later_edits import written_after_tests

    folder = _entered(seen.folder, seen.command)
    for name in written_after_tests(seen.command):
        full = os.path.join(folder, os.path.expanduser(os.path.expandvars(name)))
        path = path_within(repo.root, full)
        if path is not None and full != seen.written and not is_left_out(repo, path):
            return True
    return False


def _first_failure_only(reading: Reading) -> Reading:
    """How many others fit before the cut varies, which would make each run a new failure."""
    from forge_analyzers.runners.logs.signature import digest

    first = reading.failures[0]
    signature = digest([first.signature])
    return reading._replace(signature=signature, failures=[first], tests=[], complete=False)


def _ends_of(path: str, offset: int = 0) -> str:
    """Empty for what is not a file that can be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            file.seek(offset)
            size, start = os.path.getsize(path), file.read(_START_BYTES)
            file.seek(max(size - _END_BYTES, file.tell()))
            return decode(start + file.read(_END_BYTES))
    except OSError:
        return ""


def _entered(folder: str, command: str) -> str:
    entered = os.path.join(folder, *map(os.path.expanduser, folders_entered(command)))
    if os.path.isdir(entered):
        return entered
    # Some hosts give the folder that the shell is in afterwards. But one outside the repository
    # was a copy, which the line has cleared away.
    where, entered = locate(folder), os.path.normpath(entered)
    return entered if where and path_within(where.root, entered) is None else folder


def _folder_of(where: Location, folder: str, command: str) -> str | None:
    """Where it ran, from the root; None if it tested another working tree."""
    entered = _entered(folder, command)
    arguments = [word for words in checks_in(command) for word in program_of(words)[1]]
    named = [os.path.join(entered, word.partition("::")[0]) for word in arguments[:50]]
    for place in (entered, *filter(os.path.exists, named)):
        if (other := locate(place)) and other.root != where.root:
            return None
    return path_within(where.root, entered)


def with_unseen_passes(reading: Reading, line: str, exit_code: int | None, root: str) -> Reading:
    """`reading` has no verdict. It gets one if the runner was only quiet, or cut by `tail`."""
    if reading.passed_without_summary and exit_code == 0 and success_is_the_checks(line):
        return reading._replace(failed=False, passed=reading.passed_without_summary)
    signs = tool_named(reading.runner).test_signs
    # Such as the summary of no doctests, which cargo comes to only if the tests before it passed.
    lacks_the_count = reading.may_be_cut or reading.passed is None
    if not (signs and reading.ended and lacks_the_count) or reading.tests:
        return reading
    if readers_of_output(line) != {"tail"} or not names_no_tests(line):
        return reading
    has_tests = any(map(language_of, files_with(open_repo(root), signs)))
    return reading._replace(failed=False, passed=None) if has_tests else reading
