"""Judge this repository's last commits against their own messages, and show for each rule how
often it would have spoken. Run it before you set a rule to "block".

Every rule is tried, whatever its level. Merges and fixups are left out.
"""

import argparse
from typing import NamedTuple

from forge_analyzers.base.config import RULES, Policy, load_config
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
from forge_hooks.output.terminal import paint, with_progress

_EXAMPLES_SHOWN = 2


class Example(NamedTuple):
    commit: str
    subject: str
    finding: Finding


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", type=at_least(1), default=100, help="how many commits (default: 100)")


def run(args: argparse.Namespace) -> Reply:
    repo = open_repo()
    commits = [commit for commit in latest(repo, args.n) if not is_generated(commit.message)]
    policy = load_config(repo.root).policy
    examples: dict[str, list[Example]] = {rule: [] for rule in RULES}  # the first in each commit
    unexamined, quiet = [], 0
    for commit in with_progress(commits, len(commits), "Replaying"):
        findings = _findings(repo, commit, policy.narrowed(RULES))
        if findings is None:
            unexamined.append(commit.id)
            continue
        quiet += not findings
        for rule, finding in {finding.rule: finding for finding in reversed(findings)}.items():
            examples[rule].append(Example(commit.id, redact(commit.subject), finding))
    total = len(commits) - len(unexamined)
    headline = f"quiet on {quiet:,} of {count(total, 'commit')}" if total else "no commit to replay"
    headline += f"; {len(unexamined):,} could not be judged" if unexamined else ""
    text = "\n".join([paint(headline, "bold"), *(_table(examples, total, policy) if total else ())])
    rules = [
        {"rule": rule, "level": policy.level(rule), "commits": len(found), "examples": found}
        for rule, found in examples.items()
    ]
    return Reply({"commits": total, "quiet": quiet, "unexamined": unexamined, "rules": rules}, text)


def _findings(repo: Repo, commit: Commit, policy: Policy) -> list[Finding] | None:
    try:
        change = read_tree(repo, parent_base(repo, commit), commit.id)
        footprint = judge(repo, change, without_trailers(commit.message), policy, commit.message)
    except ForgeError:
        return None
    return footprint.findings if footprint.examined else None


def _table(examples: dict[str, list[Example]], commits: int, policy: Policy) -> list[str]:
    lines = [""]
    for rule, found in sorted(examples.items(), key=lambda item: -len(item[1])):
        row = f"{rule:<25}{len(found):>5}{len(found) / commits:>8.1%}  {policy.level(rule)}"
        lines.append(paint(row, "yellow" if found else "dim"))
        for commit, subject, finding in found[:_EXAMPLES_SHOWN]:
            lines.append(paint(f"  {commit[:8]} {clip(subject, 70)}"))
            lines.append(paint(f"    {finding.path}:{finding.line}  {finding.message}", "dim"))
    return lines
