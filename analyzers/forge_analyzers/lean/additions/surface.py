"""New ways in: endpoints, commands, controls and exported names."""

import re
from collections.abc import Iterator

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import stems
from forge_analyzers.code.languages.roles import is_registered
from forge_analyzers.code.syntax.constructs import starting_on, strings_in
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey, with_comments_above
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.report import AdditionKind

_NOT_IN_A_NAME = (
    r"<[^<>]*+>|\{[^{}]*+\}|\[[^\[\]]*+\]|:\w+|\b(?:api|v\d+|GET|POST|PUT|DELETE)\b"
    r"|^get_|_endpoint$"
)
# Markup has no grammar of its own here.
_CONTROL = r">\s*+([A-Z][^<>{}\n]{1,40}?)\s*+</(?:[Bb]utton|a)>"
_USUAL_CONTROLS = (
    "cancel close back ok save submit next previous more home done confirm continue dismiss retry"
    " try again reload now yes no"
)
_KEY_EVENTS = ("keydown", "keyup", "hotkey")


def find(survey: Survey) -> Iterator[Added]:
    for file in survey.code:
        yield from _endpoints_and_commands(survey, file)
    for file in survey.parsed.files:
        if file.kind == "source" and file.status == "modified":
            yield from _controls(survey, file)
            yield from _shortcuts(survey, file)
    yield from _exports(survey)


def _endpoints_and_commands(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    fresh, frameworks = survey.fresh(file), survey.parsed.frameworks
    if file.status == "added" and (route := frameworks.route_of(file.path)):
        yield _way_in(survey, "endpoint", route, file, range(1, len(file.new.lines) + 1))
    marked = {mark.line for symbol in file.new.symbols for mark in symbol.annotations}
    for call in starting_on(file.after.calls, fresh - marked):
        name = "".join(strings_in(call.arguments[0][:1])) if call.arguments else ""
        lines = range(call.line, call.end + 1)
        if not name or any(f"{name}{quote}" in old for old in file.old.code for quote in "\"'"):
            continue
        if (
            "/" in name
            and len(call.arguments) > 1
            and frameworks.spells(file.path, "endpoint_calls", [call.callee])
        ):
            yield _way_in(survey, "endpoint", name, file, lines)
        elif frameworks.spells(file.path, "command_calls", [call.callee]):
            yield _way_in(survey, "command", name, file, lines)
    for definition in survey.new_definitions:
        symbol = definition.symbol
        for mark in symbol.annotations if definition.file is file else ():
            given = mark.arguments.partition(",")[0].strip("\"'")
            if frameworks.spells(file.path, "endpoint_marks", mark.spellings):
                name = given if "/" in given else symbol.name
                yield _way_in(survey, "endpoint", name, file, symbol.lines)
            elif frameworks.spells(file.path, "command_marks", mark.spellings):
                yield _way_in(survey, "command", symbol.name, file, symbol.lines)


def _way_in(survey: Survey, kind: AdditionKind, name: str, file: ChangedFile, span: range) -> Added:
    """The change accounts for one that it links to or calls from somewhere else."""
    fixed = re.sub(_NOT_IN_A_NAME, " ", name)
    telling = max(re.findall(r"[\w./-]+", fixed), key=len, default="")
    is_reached = len(telling) > 2 and any(
        telling in other.new.code[line - 1]
        for other in survey.parsed.files
        if other is not file and other.kind == "source"
        for line in other.added_lines - other.new.import_lines
    )
    known = set(stems(" ".join(survey.old_names(file))))
    known.update(survey.parsed.task.words if survey.parsed.task else ())
    is_known = set(stems(fixed)) <= known or _is_in_the_feature(survey, file)
    standing = Standing.ACCOUNTED if is_reached or is_known else Standing.UNASKED
    line = next((n for n in span if file.new.code[n - 1].strip()), span.start)
    return Added(kind, name, file, line, with_comments_above(file, span), standing, [fixed], True)


def _is_in_the_feature(survey: Survey, file: ChangedFile) -> bool:
    """A large feature has a new file of routes that is named after it."""
    task = survey.parsed.task
    is_its_own = task is not None and file.status == "added" and task.spells(stem_of(file.path))
    return survey.is_large and is_its_own


def _controls(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    """A button or a link that the task has no word for. A large feature has many such."""
    if survey.is_large or not any("</" in line for hunk in file.hunks for line in hunk.added):
        return
    task, text = survey.parsed.task, "\n".join(file.new.lines)
    before, after = re.findall(_CONTROL, "\n".join(file.old.lines)), [*re.finditer(_CONTROL, text)]
    for control in after if len(after) > len(before) else ():
        label, line = control[1], 1 + text.count("\n", 0, control.start(1))
        if label not in before and line in survey.fresh(file):
            words = set(stems(label)) - set(stems(_USUAL_CONTROLS))
            unasked = words and task and 2 * len(words & task.words.keys()) <= len(words)
            standing = Standing.UNASKED if unasked else Standing.ACCOUNTED
            yield Added("command", f'"{label}"', file, line, frozenset([line]), standing, (), True)


def _shortcuts(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    """The file's first listener for keys."""
    for line in sorted(survey.fresh(file)):
        code = file.new.code[line - 1].lower()
        if any(event in code for event in _KEY_EVENTS):
            if not any(event in old.lower() for old in file.old.code for event in _KEY_EVENTS):
                lines = frozenset([line])
                yield Added(
                    "command", "a keyboard shortcut", file, line, lines, Standing.UNASKED, (), True
                )
            return


def _exports(survey: Survey) -> Iterator[Added]:
    for file, symbol, *_ in survey.new_definitions:
        language = file.language
        is_public = symbol.parent < 0 and not language.definitions.is_private(symbol)
        if not is_public or symbol.kind not in ("function", "class") or file.kind != "source":
            continue
        is_found_by_name = (
            symbol.name in language.definitions.entry_points
            or "default" in symbol.heading
            or bool(symbol.bases)
            or is_registered(language, symbol)
            or survey.parsed.frameworks.loads_name(file.path, symbol.name)
        )
        used = is_found_by_name or survey.is_used(file, symbol)
        standing = Standing.ACCOUNTED if used else Standing.UNASKED
        lines = with_comments_above(file, symbol.lines)
        yield Added("export", symbol.name, file, symbol.line, lines, standing, [symbol.name], used)
