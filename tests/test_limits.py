"""Past a limit, forge says which one. `benchmarks/limits.py` tries them at their real sizes."""

import pytest

from forge_analyzers.base.errors import Unmeasurable
from forge_analyzers.git.repo import open_repo
from forge_analyzers.git.snapshots import take_snapshot


@pytest.mark.parametrize("size", [200_001, 800_001])
@pytest.mark.parametrize("command", ["lean --task-file -", "gate --claims -"])
def test_a_text_that_is_too_long_is_refused(fees, command, size):
    fees.mend()
    done = fees.forge(*command.split(), stdin="x" * size)
    assert (done.returncode, "over the limit" in done.stderr) == (2, True)


@pytest.mark.parametrize(("limit", "unit"), [("MAX_FILES", "files"), ("MAX_HUNKS", "hunks")])
def test_a_change_that_is_too_large_is_counted_but_not_judged(fees, monkeypatch, limit, unit):
    monkeypatch.setattr(f"forge_analyzers.lean.judge.{limit}", 1)
    fees.write({"one.py": "breakpoint()\n", "two.py": "breakpoint()\n"})
    footprint = fees.judge("Fix the fee")
    assert (footprint.verdict, footprint.findings, footprint.stats.added) == ("unknown", [], 2)
    assert f"the limit of 1 {unit}" in footprint.reason


@pytest.mark.parametrize(("definitions", "examined"), [(3, True), (4, False)])
def test_each_definition_in_a_hunk_counts_as_one(fees, monkeypatch, definitions, examined):
    monkeypatch.setattr("forge_analyzers.lean.judge.MAX_HUNKS", 3)
    fees.write({"rates.py": "".join(f"RATE_{n} = {n}\n" for n in range(definitions))})
    footprint = fees.judge("Add the rates")
    assert (footprint.examined, footprint.stats.added) == (examined, definitions)


def test_a_snapshot_of_too_many_untracked_files_is_refused(fees, monkeypatch):
    monkeypatch.setattr("forge_analyzers.git.snapshots.MAX_UNTRACKED_FILES", 1)
    fees.write({"one.txt": "1", "two.txt": "2"})
    with pytest.raises(Unmeasurable, match="untracked files"):
        take_snapshot(open_repo(str(fees.root)))
