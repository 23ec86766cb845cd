"""Judge this repository's last commits against their own messages, and show for each rule how
often it would have spoken. Run it before you set a rule to "block".

Every rule is tried, whatever its level. Merges and fixups are left out.
"""

import argparse
import sys
from typing import NamedTuple

from forge_analyzers.base.config import RULES, Level, Policy, load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import clip, count
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.history import Commit, latest, parent_base
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.lean.judge import judge
from forge_analyzers.lean.report import Finding
from forge_hooks.cli.commands import Reply
from forge_hooks.cli.commands._options import at_least
from forge_hooks.git.message import is_generated, without_trailers
from forge_hooks.output.terminal import Paint, with_progress

_EXAMPLES_SHOWN = 2


class Example(NamedTuple):
    commit: str
    subject: str
    finding: Finding


class RuleRecord(NamedTuple):
    rule: str
    level: Level
    commits: int  # on which it would have spoken
    examples: list[Example]  # its first finding in each


class Replay(NamedTuple):
    commits: int
    quiet: int  # on which no rule would have spoken
    unexamined: list[str]  # commits that passed a limit or could not be read; not counted above
    rules: list[RuleRecord]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", type=at_least(1), default=100, help="how many commits (default: 100)")


def run(args: argparse.Namespace) -> Reply:
    repo = open_repo()
    commits = [commit for commit in latest(repo, args.n) if not is_generated(commit.message)]
    replay = _replay(repo, commits, load_config(repo.root).policy)
    return Reply(replay, _render(replay, Paint(sys.stdout)))


def _replay(repo: Repo, commits: list[Commit], policy: Policy) -> Replay:
    examples: dict[str, list[Example]] = {rule: [] for rule in RULES}
    unexamined, quiet = [], 0
    for commit in with_progress(commits, len(commits), "Replaying"):
        findings = _findings(repo, commit, policy.narrowed(RULES))
        if findings is None:
            unexamined.append(commit.id)
            continue
        quiet += not findings
        for rule, finding in {finding.rule: finding for finding in reversed(findings)}.items():
            examples[rule].append(Example(commit.id, redact(commit.subject), finding))
    rules = [RuleRecord(r, policy.level(r), len(found), found) for r, found in examples.items()]
    return Replay(len(commits) - len(unexamined), quiet, unexamined, rules)


def _findings(repo: Repo, commit: Commit, policy: Policy) -> list[Finding] | None:
    try:
        change = read_tree(repo, parent_base(repo, commit), commit.id)
        footprint = judge(repo, change, without_trailers(commit.message), policy, commit.message)
    except ForgeError:
        return None
    return footprint.findings if footprint.examined else None


def _render(replay: Replay, paint: Paint) -> str:
    left_out = f"; {len(replay.unexamined):,} could not be judged" if replay.unexamined else ""
    if not replay.commits:
        return f"no commit to replay{left_out}"
    headline = f"quiet on {replay.quiet:,} of {count(replay.commits, 'commit')}{left_out}"
    lines = [paint(headline, "bold"), ""]
    for record in sorted(replay.rules, key=lambda record: -record.commits):
        row = f"{record.rule:<25}{record.commits:>5}{record.commits / replay.commits:>8.1%}"
        lines.append(paint(f"{row}  {record.level}", "yellow" if record.commits else "dim"))
        for commit, subject, finding in record.examples[:_EXAMPLES_SHOWN]:
            lines.append(paint(f"  {commit[:8]} {clip(subject, 70)}"))
            lines.append(paint(f"    {finding.path}:{finding.line}  {finding.message}", "dim"))
    return "\n".join(lines)
