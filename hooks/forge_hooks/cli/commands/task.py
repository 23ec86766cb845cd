"""Open a task, show the open one, or close it.

Opening takes a snapshot of the working tree, so that files which were already changed
are not blamed on the task. `forge lean` and the git hooks then use it. It lapses on
another branch, once its work is merged, and after three days.

Closing gives the outcome that the diff and the recorded runs show: done, undecided,
failing, no-op, stuck or unmeasured.
"""

import argparse

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import TERMINAL
from forge_analyzers.base.text import count
from forge_analyzers.session.closing import Closed, close_task
from forge_analyzers.session.opening import open_task
from forge_analyzers.session.stored import OpenTask
from forge_analyzers.session.work import Work
from forge_hooks.cli.commands import Reply, add_session_option
from forge_hooks.cli.commands._options import add_task_options, at_least, given_task
from forge_hooks.output.terminal import paint

_COLOURS = {"open": "cyan", "opened": "cyan", "done": "green", "failing": "red", "stuck": "red"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser)
    parser.add_argument("--estimate", type=at_least(1), metavar="LINES", help="its size budget")
    parser.add_argument("--owner", metavar="NAME", help="whom to hand it to when it is stuck")
    parser.add_argument("--close", action="store_true", help="close it, and give its outcome")
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    work, text = Work(session=args.session), given_task(args)
    if text is not None and args.close:
        raise ForgeError("usage", "--close ends the open task, and takes no text; leave one out")
    if text is None and (args.estimate or args.owner):
        raise ForgeError("usage", 'give the task too: forge task "<task>" --estimate 40')
    if text is not None:
        session = args.session or TERMINAL
        opened = open_task(work.repo, session, text, "person", args.estimate, args.owner)
        return Reply(opened.summary(), _line("opened", opened))
    if args.close:
        return _closed(close_task(work.repo, work.config, args.session))
    standing, note = work.standing
    if standing is None or not standing.text:
        return Reply({"task": None, "note": note}, paint(note or "no task is open"))
    return Reply(standing.summary(), _in_full(standing))


def _closed(closed: Closed) -> Reply:
    task, outcome, reason, actual, gate = closed
    size = f"; {count(actual, 'line')} to review" if actual else ""
    state = "undecided" if outcome == "unverified" else outcome  # the JSON contract has the other
    lines = [_line(state, task), f"  {paint(reason + size)}"]
    if gate and outcome in ("stuck", "no-op"):  # the other outcomes are the gate's own answer
        lines.append(paint(f"  gate: {'; '.join([gate.verdict, *gate.reasons])}", "dim"))
    data = {"outcome": outcome, "reason": reason, "actual": actual, "gate": gate}
    return Reply(task.summary() | data, "\n".join(lines))


def _in_full(task: OpenTask) -> str:
    blocks = [_line("open", task)]
    parts = {"": task.text, "the plan that was accepted": task.plan}
    if task.title == f"`{task.whole}`":
        parts = {}
    for heading, text in (parts | {"what the agent said around it": task.context}).items():
        lines = [paint(f"{heading}:", "dim")] if heading else []
        lines += [f"  {paint(line)}".rstrip() for line in text.expandtabs().split("\n")]
        blocks += ["\n".join(lines)] if text else []
    return "\n\n".join(blocks)


def _line(state: str, task: OpenTask) -> str:
    details = [f"estimate {count(task.estimate, 'line')}"] if task.estimate else []
    details += [f"owner {task.owner}"] if task.owner else []
    details += ["from a prompt"] if task.origin == "prompt" else []
    lead = paint(state, _COLOURS.get(state, "yellow"), "bold")
    return f"{lead}  {paint(task.title)}  {paint(', '.join(details), 'dim')}".rstrip()
