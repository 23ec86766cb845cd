"""One module for each rule. Its docstring is its manual, and `check(parsed)` yields its hits."""

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any

from forge_analyzers.base.config import RULES
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import clip, unknown_name
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.task.bounds import edits_asked_for

_NEED_NO_TASK = frozenset(
    "weakened-test special-cased-test swallowed-error reinvented-helper debug-leftover stray-file"
    " scratch-file idle-test broken-import lost-code edited-generated-file".split()
)
_FEW_LINES = 40  # no task is too small for this many


def _edits_checks(parsed: ParsedChange) -> bool:
    return any(
        file.kind == "config" or (file.status != "added" and file.holds_tests)
        for file in parsed.files
    )


def _adds_a_definition(parsed: ParsedChange) -> bool:
    return any(each.status == "new" and each.file.kind == "source" for each in parsed.definitions)


def _may_leave_a_file(parsed: ParsedChange) -> bool:
    return any(file.status != "modified" or file.kind != "source" for file in parsed.files)


# What a change has to hold before a rule is worth importing. One that is not listed always runs.
_SUBJECTS: Mapping[str, Callable[[ParsedChange], object]] = {
    "weakened-test": _edits_checks,
    "idle-test": lambda parsed: any(f.added_lines and f.holds_tests for f in parsed.files),
    "broken-import": lambda parsed: any(file.is_gone or file.lost_names for file in parsed.files),
    "lost-code": lambda parsed: any(len(f.removed_lines) > 2 for f in parsed.files),
    "missing-edit": lambda parsed: parsed.task and edits_asked_for(parsed.task),
    "edited-generated-file": lambda parsed: "generated" in parsed.stats.kinds,
    "swallowed-error": lambda parsed: any(file.after.handlers for file in parsed.files),
    "off-task-change": lambda parsed: parsed.strays,
    "new-dependency": lambda parsed: any(each.kind == "dependency" for each in parsed.additions),
    "unrequested-abstraction": _adds_a_definition,
    "unasked-addition": lambda parsed: parsed.additions,
    "reinvented-helper": _adds_a_definition,
    "large-diff": lambda parsed: (parsed.stats.reviewable or 0) > _FEW_LINES,
    "format-churn": lambda parsed: any(file.removed_lines for file in parsed.files),
    "stray-file": _may_leave_a_file,
    "scratch-file": _may_leave_a_file,
}


def run_rule(name: str, parsed: ParsedChange) -> Iterable[Hit]:
    if name in _SUBJECTS and not _SUBJECTS[name](parsed):
        return ()
    if RULES[name] == "judgement":
        return _module(name).check(parsed) if parsed.opinion else ()
    if RULES[name] == "guess" and parsed.task and parsed.task.points_elsewhere:
        return ()  # whatever it doubts may be asked for there
    return _module(name).check(parsed) if parsed.task or name in _NEED_NO_TASK else ()


def _module(name: str) -> Any:
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def hit_at(file: ChangedFile, line: int, message: str, next_step: str, evidence: str = "") -> Hit:
    """The evidence is the line itself, unless another is given."""
    owner, evidence = file.new.owner_at(line), evidence or clip(file.new.lines[line - 1], 120)
    return Hit(file.path, line, owner.qualified if owner else None, message, evidence, next_step)


def manual(name: str) -> str:
    """In Markdown. The first line is a summary."""
    if name not in RULES:
        raise ForgeError("usage", unknown_name("rule", name, RULES))
    return (_module(name).__doc__ or "").strip()


def explain(name: str) -> str:
    if name == "all":
        return "\n\n".join(map(explain, RULES))
    summary, _, details = manual(name).partition("\n")
    needs = "" if name in _NEED_NO_TASK else ", and needs a task"
    return f"# {name}\n\n{summary} It rests on a {RULES[name]}{needs}.\n{details}"
