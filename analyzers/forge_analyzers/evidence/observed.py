"""A command that an agent ran itself, of which forge sees only the text."""

import os
import re
from itertools import islice

from forge_analyzers.evidence.journal import Journal, new_id
from forge_analyzers.failures.checks import checks_in, edits_after_check, folder_entered
from forge_analyzers.failures.reading import Reading
from forge_analyzers.git.location import Location, path_within

# Output with none of these holds no verdict, and reading it properly takes far longer than this.
_CUES = (
    "pass",
    "fail",
    "error",
    "ok",
    "test",
    "panic",
    "exception",
    "success",
    "problem",
    "✔",
    "✓",
)
_LOOK_BACK = 60  # runs


def record_observed(
    where: Location, session: str, folder: str, command: str, output: str, exit_code: int | None
) -> str | None:
    """Gives the advice on a loop, if there is news of one."""
    checks = checks_in(command)
    # A script that failed with a traceback shows that it is mended by printing nothing.
    failed_before = any(
        record.get("signature") and checks_in(record.get("command", "")) == checks
        for record in islice(Journal(where.git_dir).read("run", session), _LOOK_BACK)
    )
    lowered = output.lower()
    if not (failed_before or any(cue in lowered for cue in _CUES)):
        return None
    from forge_analyzers.failures.log import read_text

    reading = read_text(output)
    if reading.failed is None and not (failed_before and not exit_code):
        return None
    if reading.failed and reading.runner is None and exit_code == 0 and "|" not in command:
        return None  # it only speaks of errors
    return _record(where, session, folder, command, reading, exit_code)


def _record(
    where: Location, session: str, folder: str, command: str, reading: Reading, code: int | None
) -> str | None:
    from forge_analyzers.config import load_config
    from forge_analyzers.evidence.recording import record_run
    from forge_analyzers.evidence.runs import Run
    from forge_analyzers.evidence.trees import known_by_products, tree_if_possible
    from forge_analyzers.git.repo import open_repo

    repo = open_repo(where.root)
    entered = os.path.join(folder, folder_entered(command))
    inside = path_within(where.root, entered if os.path.isdir(entered) else folder)
    if inside is None:
        return None
    # In `pytest; grep x`, the exit code is not the tests'; the text alone decides.
    failed = reading.failed or (bool(code) and len(re.split(r"[;|&\n]", command)) == 1)
    run = Run(
        new_id(), command, "failed" if failed else "passed", code, folder=inside, session=session
    )
    # After `pytest && git stash`, the files are not those that were tested.
    tree = None if edits_after_check(command) else tree_if_possible(repo)
    run = run._replace(tree=tree, by_products=known_by_products(repo))
    return record_run(repo, run, reading, load_config(repo.root).loop_threshold)[0].advice
