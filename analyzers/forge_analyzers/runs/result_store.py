"""Each test's result in a run. They are too many for the journal, so they lie beside it."""

import json
import os
import zlib
from collections import Counter
from collections.abc import Mapping

from forge_analyzers.journal import Journal
from forge_analyzers.logs.reading import Reading, TestOutcome
from forge_analyzers.state import replace_file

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
