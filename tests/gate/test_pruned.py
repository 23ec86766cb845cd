"""A snapshot that has lost content never turns a failure into a pass."""

import shutil

import pytest

from forge_analyzers.base.config import Config
from forge_analyzers.evidence.snapshots import drop_untracked_copies
from forge_analyzers.git.repo import open_repo
from forge_analyzers.session.closing import close_task
from forge_analyzers.session.opening import open_task

TEST = "from rates import rate\n\ndef test_rate():\n    assert rate(200) == 6\n"
RATE = "def rate(amount):\n    return {}\n"


@pytest.fixture
def failed(fees):
    """Under a task, an untracked test of untracked code has failed."""
    repo = open_repo(str(fees.root))
    fees.mend(), fees.commit()
    fees.write({"test_rates.py": TEST, "rates.py": RATE.format("1")})
    open_task(repo, "terminal", "Fix the rate", "person")
    fees.pytest()
    return repo


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        ({"rates.py": RATE.format("amount * 3 // 100")}, "pass"),
        ({"test_rates.py": TEST.replace("== 6", "== 1")}, "undecided"),
        ({"rates.py": RATE.format("6 if amount == 200 else 1")}, "undecided"),
    ],
    ids=["mended", "given another value", "special-cased"],
)
def test_a_failure_is_followed_after_its_task_is_closed(fees, failed, answer, edit, verdict):
    close_task(failed, Config(), None)
    fees.write(edit), fees.pytest()
    said = answer()
    assert said.startswith(verdict) and "no copy" not in said


@pytest.mark.parametrize("lost", ["the test", "everything"])
def test_a_pass_that_cannot_be_checked_is_undecided(fees, failed, answer, lost):
    if lost == "everything":
        shutil.rmtree(fees.root / ".git/forge/objects")
    drop_untracked_copies(failed)
    fees.write({"test_rates.py": TEST.replace("== 6", "is not None")}), fees.pytest()
    assert answer().startswith("undecided / `test_rates.py::test_rate` failed and then passed")
