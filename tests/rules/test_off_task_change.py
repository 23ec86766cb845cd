"""What the rule makes of a group that the scope model doubts."""

import pytest

from forge_analyzers.base.config import Policy
from forge_analyzers.git.diff import read_worktree
from forge_analyzers.git.history import head_base
from forge_analyzers.git.repo import open_repo
from forge_analyzers.lean.files import load_files
from forge_analyzers.lean.parsed import gather
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.rules.off_task_change import check
from forge_analyzers.lean.segments import Stray
from forge_analyzers.lean.stats import measure
from forge_analyzers.task.task import read_task


@pytest.fixture
def hits(project):
    """With all that changes in `b.ts` as the doubted group."""

    def find(task, before, after):
        project.commit(before)
        project.write(after)
        repo = open_repo(str(project.root))
        change = read_worktree(repo, head_base(repo))
        stats = measure(repo, change, Policy())
        files, _ = load_files(repo, change, stats)
        parsed = gather(read_task(task), stats, files, BaseTree(repo, change))
        return [*check(parsed._replace(strays=[Stray(parsed.segments_by_path["b.ts"], "why")]))]

    return find


@pytest.mark.parametrize(
    ("kind", "task", "found"),
    [("interface", "update Store", 0), ("interface", "add a cache", 1), ("class", "fix Store", 1)],
)
def test_a_named_interface(hits, kind, task, found):
    before, after = ({"b.ts": f"{kind} Store {{\n  size: {t}\n}}\n"} for t in ("string", "number"))
    assert len(hits(task, before, after)) == found


SCAN = "function scan(\n  path: string,\n): {} {{\n  return {}\n}}\n"
CALLER = "function all() {{\n  const one = scan('.')\n  {}\n  a()\n  b()\n  wait({})\n}}\n"


@pytest.mark.parametrize(
    ("gives", "caller", "found"),
    [
        ("Found | null", ("if (one) keep(one)", 1), 0),
        ("Found", ("if (one) keep(one)", 1), 1),
        ("Found | null", ("keep(one)", 9), 1),
    ],
)
def test_a_call_follows_its_signature(hits, gives, caller, found):
    before = {"a.ts": SCAN.format("Found", "slow()"), "b.ts": CALLER.format("keep(one)", 1)}
    after = {"a.ts": SCAN.format(gives, "quick()"), "b.ts": CALLER.format(*caller)}
    assert len(hits("make scanning quicker", before, after)) == found
