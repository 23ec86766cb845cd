"""Print the part of the change that is beyond its task, as a patch.

--apply saves that part and takes it out of the working tree, so that it can become its
own commit. --undo puts the newest one back. Neither touches the index or a ref.
"""

import argparse
import os
import shlex
import sys

from forge_analyzers.errors import Conflict, ForgeError
from forge_analyzers.git.operations import operation_under_way
from forge_analyzers.git.selection import Selection
from forge_analyzers.lean.report import ScopedHunk
from forge_analyzers.task.reading.task import read_task
from forge_analyzers.text import count, listed
from forge_analyzers.trim.plan import TrimPlan, plan_trim
from forge_analyzers.trim.spared import spared
from forge_analyzers.work import Work
from forge_hooks.commands import Reply
from forge_hooks.inputs import add_task_options, given_task
from forge_hooks.options import add_session_option
from forge_hooks.output.terminal import Paint

_COLOURS = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
_MAX_LISTED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--apply", action="store_true", help="save it, then take it out")
    action.add_argument("--undo", action="store_true", help="put the newest trim back")
    parser.add_argument("--base", metavar="REV", help="measure from the merge base with REV")
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    work = Work(".", args.session, Selection(args.base))
    if args.undo:
        return _undo(work)
    plan, reason = _plan(work, given_task(args))
    saved = None
    if args.apply and plan.edits:
        from forge_analyzers.trim.saved import apply

        saved = apply(work.repo, plan.edits, plan.patch)
    data = {
        "taken": plan.taken,
        "kept": plan.kept,
        "files": [edit.path for edit in plan.edits],
        "patch": plan.patch.decode(errors="surrogateescape"),
        "saved": saved,
        "reason": reason,
    }
    if args.apply or args.json:
        return Reply(data, _summary(plan, reason, saved, Paint(sys.stdout)))
    _print_patch(plan.patch)
    print(_summary(plan, reason, None, Paint(sys.stderr)), file=sys.stderr)
    return Reply(data, "")


def _plan(work: Work, task: str | None) -> tuple[TrimPlan, str | None]:
    """And why there is nothing to trim, if so."""
    if operation := operation_under_way(work.repo):
        cause = f"a {operation} is under way, and its work would look beyond the task"
        raise Conflict(f"{cause}; commit or abort it first")
    asked = read_task(work.task(task)[0] or "")
    if asked is None:
        remedy = 'give one: forge trim "<task>", or open one with `forge task`'
        cause = work.standing.note or "without a task nothing is beyond it"
        raise ForgeError("no-task", f"{cause}; {remedy}")
    footprint = work.lean(task)
    if not footprint.examined:
        raise ForgeError("unmeasurable", footprint.reason or "the change cannot be read")
    plan = plan_trim(
        work.repo, work.change, footprint, spared(work.repo, work.change, footprint, asked)
    )
    if plan.edits:
        return plan, None
    if plan.kept or plan.taken:
        return plan, "what is beyond the task has to stay"
    return plan, footprint.reason or (
        "no hunk is beyond the task" if work.change.files else "nothing changed"
    )


def _undo(work: Work) -> Reply:
    from forge_analyzers.trim.saved import undo

    undone, paint = undo(work.repo), Paint(sys.stdout)
    text = f"{paint('restored', 'green', 'bold')}  {paint(listed(undone.files))}"
    if undone.earlier:
        text += f"\n  still saved: {count(undone.earlier, 'earlier trim')}; --undo again goes on"
    return Reply(undone, text)


def _print_patch(patch: bytes) -> None:
    if sys.stdout.isatty():
        paint = Paint(sys.stdout)
        for line in patch.decode(errors="backslashreplace").split("\n")[:-1]:
            print(paint(line.expandtabs(), *filter(None, [_COLOURS.get(line[:1])])))
        return
    try:
        sys.stdout.buffer.write(patch)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _summary(plan: TrimPlan, reason: str | None, saved: str | None, paint: Paint) -> str:
    added, removed = sum(h.added for h in plan.taken), sum(h.removed for h in plan.taken)
    size = f"+{added} -{removed} in {listed([edit.path for edit in plan.edits])}"
    if reason:
        lines = [f"{paint('nothing to trim', 'bold')}  {paint(reason)}"]
    else:
        lines = [f"{paint('trimmed' if saved else 'beyond', 'yellow', 'bold')}  {paint(size)}"]
    lines += [f"  {paint('kept', 'cyan')} {paint(_kept(hunk))}" for hunk in plan.kept[:_MAX_LISTED]]
    if len(plan.kept) > _MAX_LISTED:
        lines.append(f"  and {len(plan.kept) - _MAX_LISTED} more; --json lists them")
    if saved:
        lines += [
            f"  saved as {paint(saved)}",
            "  To make it its own commit, stage and commit what is left; then, at the root:",
            f"    git apply {paint(shlex.quote(saved))}",
            "  To put it back now: forge trim --undo",
        ]
    elif not reason:
        lines.append("  --apply saves this and takes it out of the working tree")
    return "\n".join(lines)


def _kept(hunk: ScopedHunk) -> str:
    return f"{hunk.path}:{max(hunk.start, 1)}{f' {hunk.symbol}' if hunk.symbol else ''}: {hunk.why}"
