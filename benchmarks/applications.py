"""Replay agents' commits in other applications, each against its message, and list the findings.

It takes up to 60 consecutive commits that name an agent as co-author from each history.
Whether a reviewer wants a finding is for a reader to say, so this only counts and lists them.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import scope as scorer
from forge_analyzers.base.config import Policy
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.history import Commit, parent_base, read_commits
from forge_analyzers.git.repo import open_repo
from forge_analyzers.lean.judge import judge
from forge_analyzers.lean.report import Footprint
from forge_hooks.git.message import without_trailers

ROUND = 60
# For each repository, a commit and how many of the agent's to skip, going back from it. The rules
# were tuned on the skipped ones.
STRETCHES = {
    "birdhousegroup247-netizen/Page-InnovationsLMS": ("d8f72421f46e", 3 * ROUND),
    "njbrake/agent-of-empires": ("ed44287e0339", 3 * ROUND),
    "obra/lace": ("f557290ef471", 4 * ROUND),
}


def replay(
    source: Path, last: str, skip: int, subjects: bool
) -> Iterator[tuple[Commit, Footprint]]:
    with TemporaryDirectory() as folder:
        scorer.git(Path(folder), "clone", "--shared", "--no-checkout", str(source), ".")
        repo = open_repo(folder)
        by_agents = ("--no-merges", "--topo-order", "-i", "--grep=co-authored-by: claude")
        ids = repo.git("rev-list", *by_agents, f"--skip={skip}", f"-{ROUND}", last).decode().split()
        for commit in read_commits(repo, ids[::-1]):
            task = commit.subject if subjects else without_trailers(commit.message)
            change = read_tree(repo, parent_base(repo, commit), commit.id)
            yield commit, judge(repo, change, task, Policy())


def show(commit: Commit, footprint: Footprint, additions: bool) -> None:
    lines = [
        f"  {each.rule} {each.path}:{each.line} {each.message}\n      {each.evidence}"
        for each in footprint.findings
    ]
    unasked = (each for each in footprint.additions if additions and not each.asked)
    lines += [f"  + {each.kind} {each.path}:{each.line} {each.name}" for each in unasked]
    if lines:
        print(f"{commit.id[:8]} {commit.subject}", *lines, sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=Path, required=True, help="where the clones are kept")
    parser.add_argument("--subjects", action="store_true", help="the task is the subject alone")
    parser.add_argument("--additions", action="store_true", help="list the unasked additions too")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    for name, (last, skip) in STRETCHES.items():
        print(f"\n## {name}")
        source = scorer.locate(args.repos.resolve(), name)
        for commit, footprint in replay(source, last, skip, args.subjects):
            show(commit, footprint, args.additions)
            counts.update(finding.rule for finding in footprint.findings)
            counts["commits"] += 1
            counts["commits with no finding"] += not footprint.findings
    print("", *(f"{number:>5} {what}" for what, number in counts.most_common()), sep="\n")


if __name__ == "__main__":
    main()
