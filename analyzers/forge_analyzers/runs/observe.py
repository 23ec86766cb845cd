"""A command that an agent ran itself, of which forge sees only the text."""

import os
from itertools import islice

from forge_analyzers.git.location import Location, locate, path_within
from forge_analyzers.journal import Journal, new_id
from forge_analyzers.logs.reading import Reading
from forge_analyzers.runs.command_line import (
    checks_in,
    edits_after_check,
    folders_entered,
    is_plain,
    program_of,
)

# Output with none of these holds no verdict, and reading it properly takes far longer than this.
_CUES = "pass fail error ok test panic exception success problem ✔ ✓"
_LOOK_BACK = 60  # runs


def record_observed(
    where: Location, session: str, folder: str, command: str, output: str, exit_code: int | None
) -> str | None:
    """Gives the advice on a loop, if there is news of one."""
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
    lowered = output.lower()
    if not (failed_before or any(cue in lowered for cue in _CUES.split())):
        return None
    from forge_analyzers.logs.log import read_text

    reading = read_text(output)
    if reading.failed is None and not failed_before:
        return None
    if reading.failed and reading.runner is None and exit_code == 0 and "|" not in command:
        return None  # it only speaks of errors
    return _record(where, session, folder, command, reading, exit_code)


def _record(
    where: Location, session: str, folder: str, command: str, reading: Reading, code: int | None
) -> str | None:
    from forge_analyzers.config import load_config
    from forge_analyzers.git.repo import open_repo
    from forge_analyzers.runs.history import Run
    from forge_analyzers.runs.save import record_run
    from forge_analyzers.runs.trees import known_by_products, tree_if_possible

    repo = open_repo(where.root)
    inside = _folder_of(where, folder, command)
    if inside is None:
        return None
    # In `pytest; grep x`, the exit code is not the tests'; the text alone decides.
    failed = reading.failed or (bool(code) and is_plain(command))
    run = Run(
        new_id(), command, "failed" if failed else "passed", code, folder=inside, session=session
    )
    # After `pytest && git stash`, the files are not those that were tested.
    tree = None if edits_after_check(command) else tree_if_possible(repo)
    run = run._replace(tree=tree, by_products=known_by_products(repo))
    return record_run(repo, run, reading, load_config(repo.root).loop_threshold)[0].advice


def _folder_of(where: Location, folder: str, command: str) -> str | None:
    """Where it ran, from the root; None if it tested another working tree."""
    entered = os.path.join(folder, *map(os.path.expanduser, folders_entered(command)))
    # Some hosts give the folder that the shell is in afterwards.
    entered = entered if os.path.isdir(entered) else folder
    arguments = [word for words in checks_in(command) for word in program_of(words)[1]]
    named = [os.path.join(entered, word.partition("::")[0]) for word in arguments[:50]]
    for place in (entered, *filter(os.path.exists, named)):
        if (other := locate(place)) and other.root != where.root:
            return None
    return path_within(where.root, entered)
