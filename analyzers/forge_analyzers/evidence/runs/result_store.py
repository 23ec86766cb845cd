"""Each test's result in a run. They are too many for the journal, so they lie beside it."""

import json
import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Mapping

from forge_analyzers.base.journal import Journal
from forge_analyzers.base.state import replace_file
from forge_analyzers.runners.logs.reading import Reading, TestOutcome

Results = dict[tuple[str | None, str], TestOutcome]  # by path and name

_MAX_BYTES = 8 * 1024 * 1024
_MAX_RUNS = 200
_MAX_CASES = 50


def failing_cases(reading: Reading) -> dict[str, int]:
    """By name, the tests that failed with several parameters, or in several files of no path."""
    cases = Counter(failure.test for failure in reading.failures if failure.test)
    return {name: number for name, number in cases.most_common(_MAX_CASES) if number > 1}


def save_results(
    journal: Journal, run_id: str, results: Mapping[tuple[str | None, str], TestOutcome]
) -> None:
    rows = [(*test, outcome) for test, outcome in results.items()]
    folder = os.path.join(journal.folder, "results")
    replace_file(os.path.join(folder, run_id), zlib.compress(json.dumps(rows).encode()))
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns)
        total = 0
        for position, entry in enumerate(entries):
            total += entry.stat().st_size
            if position >= _MAX_RUNS or (position > 1 and total > _MAX_BYTES):
                os.remove(entry.path)
    except FileNotFoundError:  # another forge is making room too
        pass


def load_results(journal: Journal, run_id: str) -> Results:
    """Empty where the runner named no test, or the run is among the older ones."""
    try:
        with open(os.path.join(journal.folder, "results", run_id), "rb") as file:
            rows = json.loads(zlib.decompress(file.read()))
    except (OSError, ValueError, zlib.error):
        return {}
    return {(path, name): outcome for path, name, outcome in rows}


def not_run(results: Results) -> Callable[[str, str | None], bool]:
    """Tells whether a run that came to its end shows that it skipped a test, or passed it over.

    Tests are matched by their own names alone, as runners differ in what they put before those.
    """

    def own(name: str) -> str:
        return re.split(r"::| > ", name)[-1]

    ran = {(path, own(name)) for (path, name), outcome in results.items() if outcome != "skipped"}
    skipped = {(path, own(name)) for path, name in results} - ran
    names, files = {name.partition("/")[0] for _, name in ran}, {path for path, _ in ran}
    skipped_files = {path for path, _ in skipped} - files

    def tells(path: str, name: str | None) -> bool:
        if name is None:
            return path in skipped_files
        if (path, own(name)) in skipped or (
            (None, own(name)) in skipped and own(name) not in names
        ):
            return True
        # Where the passes of its file are named, it would be among them or among their suites.
        within = (known for other, known in results if other == path)
        return path in files and own(name) not in names and not any(name in k for k in within)

    return tells
