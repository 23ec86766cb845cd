"""List the tests that a change may break, the likeliest first, each with its reason.

With targets, list those that an edit there would break, before it is made.
"""

import argparse
import os
import sys
from collections.abc import Callable

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import fields
from forge_analyzers.base.text import count
from forge_analyzers.git.diff import Selection
from forge_analyzers.predict.impact import Impact
from forge_analyzers.session.work import Work
from forge_hooks.cli.commands import Reply
from forge_hooks.cli.commands._options import add_change_options, at_least, chosen_work
from forge_hooks.output.predictions import render_impact
from forge_hooks.output.terminal import echo, echo_aside, safe, say, with_progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help="PATH, PATH:LINE, or a SYMBOL such as Cart.add"
    )
    parser.add_argument("--top", type=at_least(1), metavar="N", help="only the N likeliest")
    how = parser.add_mutually_exclusive_group()
    summary = "run them in that order, up to the first failure, and exit as the runner did"
    how.add_argument("--run", dest="execute", action="store_true", help=summary)
    how.add_argument("--command", action="store_true", help="print the command that would")
    summary = "run the whole Python suite once, and record what each test enters"
    how.add_argument("--learn", action="store_true", help=summary)
    add_change_options(parser)


def run(args: argparse.Namespace) -> Reply:
    work, shown = chosen_work(args), echo_aside if args.json else echo
    if args.learn:
        if args.targets or args.top or work.selection != Selection():
            raise ForgeError("usage", "--learn runs the whole suite; give it no target or change")
        return _learn(work, shown)
    if args.targets and work.selection != Selection():
        raise ForgeError("usage", "targets and a change each say what is edited; give one of them")
    impact = work.tests(args.targets, with_progress)
    impact = impact._replace(tests=impact.tests[: args.top])
    if args.command:
        return _command(work, impact)
    if args.execute and (reply := _run(work, impact, shown)):
        return reply
    return Reply(impact, render_impact(impact))


def _command(work: Work, impact: Impact) -> Reply:
    from forge_analyzers.base.steps import shell_line
    from forge_analyzers.predict.command import plan_for, runnable
    from forge_hooks.output.runs import report_plan

    root = work.repo.root
    found = plan_for(root, impact.tests, profiles=work.config.profiles, edited=_edited(impact))
    plan = runnable(found)
    report_plan(plan)
    steps = [
        step._replace(folder=os.path.relpath(os.path.join(root, step.folder)).replace(os.sep, "/"))
        for step in plan.steps
    ]
    line = shell_line(steps)
    data = fields(impact) | {"command": line or None, "left_out": plan.left_out}
    return Reply(data, safe(line) if sys.stdout.isatty() else line)


def _run(work: Work, impact: Impact, shown: Callable[[int, bytes], None]) -> Reply | None:
    """None if there is nothing to run, and nothing was left out."""
    from forge_analyzers.evidence.predicted_runs import run_predicted
    from forge_hooks.output import runs

    done = run_predicted(work.repo, impact.tests, work.session, work.config, shown, _edited(impact))
    if not (done.ran or impact.tests):
        return None
    runs.report_predicted(done)
    data = {"run": done.ran and runs.run_data(done.ran), "left_out": done.plan.left_out}
    return Reply(fields(impact) | data, "", (done.ran and done.ran.run.exit_code) or 0)


def _learn(work: Work, shown: Callable[[int, bytes], None]) -> Reply:
    from forge_analyzers.evidence.predicted_runs import learn
    from forge_hooks.output import runs

    ran, tests = learn(work.repo, work.session, work.config, shown)
    runs.report(ran)
    if tests:
        said = f"recorded {count(tests, 'test')}; `forge tests` will go by what each entered"
    elif ran.run.is_complete:
        said = "nothing was recorded; the tests must run on this machine, and keep PYTHONPATH"
    else:
        said = "nothing was recorded, as the suite did not run to its end; mend that, and try again"
    say(f"{said}")
    return Reply({"learned": tests, "run": runs.run_data(ran)}, "", ran.run.exit_code or 0)


def _edited(impact: Impact) -> list[str]:
    return [place.path for place in impact.edited]
