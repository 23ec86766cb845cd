"""Print left-over files, what the task forbids and what a reviewer rejects, as a patch.

--apply saves that part and takes it out of the working tree, so that it can become its
own commit. Whatever else seems beyond the task is a guess: it is listed, and goes only with
--take or --all. --undo puts the newest trim back. Nothing touches the index or a ref.
"""

import argparse
import os
import shlex
import sys
from contextlib import suppress

from forge_analyzers.actions.trim.plan import TrimPlan, choose, is_within, plan_trim
from forge_analyzers.actions.trim.saved import apply, undo
from forge_analyzers.base.errors import Conflict, ForgeError
from forge_analyzers.base.text import count, listed
from forge_analyzers.git.diff import Selection
from forge_analyzers.git.history import operation_under_way
from forge_analyzers.git.location import path_within
from forge_analyzers.lean.report import Footprint, ScopedHunk
from forge_analyzers.session.ownership import others_work
from forge_analyzers.session.work import Work
from forge_analyzers.task.task import read_task
from forge_hooks.cli.commands import Reply, add_session_option
from forge_hooks.cli.commands._options import (
    add_reviewer_option,
    add_task_options,
    given_task,
    use_reviewer,
)
from forge_hooks.output.footprint import reviewer_line
from forge_hooks.output.terminal import paint, show

_COLOURS = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
_MAX_LISTED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser)
    add_reviewer_option(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--apply", action="store_true", help="save it, then take it out")
    action.add_argument("--undo", action="store_true", help="put the newest trim back")
    summary = "also take the guesses in this file or folder; may be repeated"
    parser.add_argument("--take", action="append", default=[], metavar="PATH", help=summary)
    parser.add_argument("--all", action="store_true", help="also take the guesses everywhere")
    parser.add_argument("--base", metavar="REV", help="measure from the merge base with REV")
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    work = Work(".", args.session, Selection(args.base))
    if args.undo and (args.take or args.all):
        raise ForgeError("usage", "--undo puts a whole trim back; leave out --take and --all")
    if args.undo:
        return _undo(work)
    task = given_task(args)
    footprint = _judged(work, task, args)
    plan, reason = _plan(work, footprint, args)
    command = _take_command(work, plan, task, args) if plan.guessed else None
    saved = apply(work.repo, plan.edits, plan.patch) if args.apply and plan.edits else None
    data = {
        "taken": plan.taken,
        "kept": plan.kept + plan.guessed,
        "guessed": plan.guessed,
        "take_command": command,
        "files": [edit.path for edit in plan.edits],
        "patch": plan.patch.decode(errors="surrogateescape"),
        "saved": saved,
        "reason": reason,
        "reviewer": footprint.reviewer,
    }
    summary = _summary(plan, reason, saved, command)
    if footprint.reviewer:
        summary += f"\n  {paint(reviewer_line(footprint.reviewer), 'dim')}"
    if args.apply or args.json:
        return Reply(data, summary)
    _print_patch(plan.patch)
    show(summary, sys.stderr)
    return Reply(data, "")


def _judged(work: Work, task: str | None, args: argparse.Namespace) -> Footprint:
    if operation := operation_under_way(work.repo):
        cause = f"a {operation} is under way, and its work would look beyond the task"
        raise Conflict(f"{cause}; commit or abort it first")
    if read_task(work.task(task)[0] or "") is None:
        remedy = 'give one: forge trim "<task>", or open one with `forge task`'
        cause = work.standing.note or "without a task nothing is beyond it"
        raise ForgeError("no-task", f"{cause}; {remedy}")
    use_reviewer(work, args)
    footprint = work.lean(task)
    if not footprint.examined:
        raise ForgeError("unmeasurable", footprint.reason or "the change cannot be read")
    return footprint


def _plan(
    work: Work, footprint: Footprint, args: argparse.Namespace
) -> tuple[TrimPlan, str | None]:
    """And why there is nothing to trim, if so."""
    paths = [_changed_path(work, path) for path in args.take]
    task, changed = work.standing.task, [file.path for file in work.change.files]
    others = others_work(work.repo, task, changed) if task else {}
    choice = choose(work.repo, work.change, footprint, paths, args.all, others)
    plan = plan_trim(work.repo, work.change, footprint, choice)
    if plan.edits:
        return plan, None
    if plan.guessed:
        return plan, "forge takes a guess only when you choose it"
    if plan.kept or plan.taken:
        return plan, "what is beyond the task has to stay"
    usual = "no hunk is beyond the task" if work.change.files else "nothing changed"
    return plan, footprint.reason or usual


def _changed_path(work: Work, given: str) -> str:
    """From the root. It may be written from the current folder, or from the root."""
    names = [name for file in work.change.files for name in (file.path, file.old_path)]
    for folder in (os.getcwd(), work.repo.root) if given else ():
        path = path_within(work.repo.root, os.path.normpath(os.path.join(folder, given)))
        if path is not None and any(is_within(name, path) for name in names):
            return path
    raise ForgeError("bad-input", f"nothing changed in '{given}'; give --take a changed path")


def _take_command(work: Work, plan: TrimPlan, task: str | None, args: argparse.Namespace) -> str:
    """One command for all the guesses, since one may go only together with another."""
    words = ["forge", "trim", "--apply", *(["--all"] if args.all else [])]
    guessed = (os.path.relpath(os.path.join(work.repo.root, hunk.path)) for hunk in plan.guessed)
    for path in dict.fromkeys([*args.take, *guessed]):
        words += ["--take", f"./{path}" if path.startswith("-") else path]
    task_file = None if args.task_file == "-" else args.task_file
    given = {
        "base": args.base,
        "session": args.session,
        "task-file": task_file,
        "reviewer": args.reviewer,
    }
    words += [f"--{option}={value}" for option, value in given.items() if value]
    if task and not task_file:
        words += ["--", task] if task.startswith("-") else [task]
    return shlex.join(words)


def _undo(work: Work) -> Reply:
    undone = undo(work.repo)
    text = f"{paint('restored', 'green', 'bold')}  {paint(listed(undone.files))}"
    if undone.earlier:
        text += f"\n  still saved: {count(undone.earlier, 'earlier trim')}; --undo again goes on"
    return Reply(undone, text)


def _print_patch(patch: bytes) -> None:
    if not sys.stdout.isatty():
        with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as file:
            file.write(patch)
        return
    for line in patch.decode(errors="backslashreplace").split("\n")[:-1]:
        print(paint(line.expandtabs(), *filter(None, [_COLOURS.get(line[:1])])))


def _summary(plan: TrimPlan, reason: str | None, saved: str | None, command: str | None) -> str:
    added, removed = sum(h.added for h in plan.taken), sum(h.removed for h in plan.taken)
    size = f"+{added} -{removed} in {listed([edit.path for edit in plan.edits])}"
    if reason:
        lines = [f"{paint('nothing to trim', 'bold')}  {paint(reason)}"]
    else:
        lines = [f"{paint('trimmed' if saved else 'beyond', 'yellow', 'bold')}  {paint(size)}"]
    lines += _listing("kept", plan.kept)
    if saved:
        lines += [
            f"  saved as {paint(saved)}",
            "  To make it its own commit, stage and commit what is left; then, at the root:",
            f"    git apply {paint(shlex.quote(saved))}",
            "  To put it back now: forge trim --undo",
        ]
    elif not reason:
        lines.append("  --apply saves this and takes it out of the working tree")
    if command:
        lines += [*_listing("guess", plan.guessed), "  To take the guesses too:"]
        lines.append("    " + "\n".join(map(paint, command.split("\n"))))
    return "\n".join(lines)


def _listing(label: str, hunks: list[ScopedHunk]) -> list[str]:
    lines = []
    for hunk in hunks[:_MAX_LISTED]:
        place = f"{hunk.path}:{max(hunk.start, 1)} {hunk.symbol or ''}".rstrip()
        lines.append(f"  {paint(label, 'cyan')} {paint(f'{place}: {hunk.why}')}")
    if len(hunks) > _MAX_LISTED:
        lines.append(f"  and {len(hunks) - _MAX_LISTED} more; --json lists them")
    return lines
