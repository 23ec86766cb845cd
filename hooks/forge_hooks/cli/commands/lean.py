"""Hold a change against its task: label each hunk asked, needed or beyond, and run the rules.

The task is the argument, or --task-file, or FORGE_TASK, or the one that `forge task`
opened. With none, only the rules that need no task run.
"""

import argparse

from forge_analyzers.base.config import RULES
from forge_analyzers.base.text import unknown_name
from forge_analyzers.lean.report import Footprint
from forge_analyzers.lean.rules import explain
from forge_hooks.cli.commands import Reply
from forge_hooks.cli.commands._options import (
    add_change_options,
    add_reviewer_option,
    add_task_options,
    chosen_work,
    given_task,
    read_prose,
    use_reviewer,
)
from forge_hooks.output.footprint import render_footprint

_FORMATS = ("text", "markdown", "github", "gitlab", "sarif")


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser)
    add_reviewer_option(parser)
    add_change_options(parser)
    summary = "what the agent proposed or diagnosed around the task"
    parser.add_argument("--context-file", metavar="FILE", help=summary)
    rules = parser.add_argument_group("which rules")
    for flag, summary in (("--select", "report only these"), ("--ignore", "do not report these")):
        rules.add_argument(flag, type=_rule_names, action="extend", metavar="RULES", help=summary)
    rules.add_argument("--explain", metavar="RULE", help="print a rule's manual, or `all`")
    rules.add_argument(
        "--fail-at",
        choices=("warn", "block"),
        help="the lowest level that gives exit 1 (default: block);"
        " when given, a change that cannot be examined or reviewed gives exit 2",
    )
    parser.add_argument("--format", choices=_FORMATS, default="text", help="default: text")


def run(args: argparse.Namespace) -> Reply:
    if args.explain is not None:
        manual = explain(args.explain)
        return Reply({"rule": args.explain, "manual": manual}, manual)
    context = "" if args.context_file is None else read_prose(args.context_file, "context file")
    use_reviewer(work := chosen_work(args), args)
    footprint = work.lean(given_task(args), args.select, args.ignore or (), context)
    return Reply(footprint, _render(footprint, args.format), exit_code(footprint, args.fail_at))


def exit_code(footprint: Footprint, fail_at: str | None) -> int:
    if fail_at and (not footprint.examined or (footprint.reviewer and footprint.reviewer.reason)):
        return 2
    return int(any(finding.level in (fail_at, "block") for finding in footprint.findings))


def _render(footprint: Footprint, form: str) -> str:
    if form == "text":
        return render_footprint(footprint)
    from forge_hooks.output import ci, markdown

    return markdown.render(footprint) if form == "markdown" else ci.FORMATS[form](footprint)


def _rule_names(text: str) -> list[str]:
    names = text.replace(",", " ").split()
    for name in names:
        if name not in RULES:
            raise argparse.ArgumentTypeError(unknown_name("rule", name, RULES))
    return names
