"""A test that stays as it was, and that the runner is kept from finding or from failing."""

from collections.abc import Iterator

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import clip
from forge_analyzers.code.languages.roles import role_of, tests_among
from forge_analyzers.code.paths import is_test_file
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.weakenings.context import TestFile, Weakening
from forge_analyzers.lean.weakenings.skips import skip_lines


def steered_runner(file: ChangedFile) -> Iterator[Weakening]:
    """A hook that drops, skips or passes tests, in a file that the runner loads by its name."""
    language = file.language
    if stem_of(file.path) not in language.tests.test_support_files:
        return
    # In a file that was there before, a skip in an old hook is found with the other skips.
    known = {symbol.qualified for symbol in file.old.symbols}
    skips = skip_lines(file.new, file.after)
    for hook in file.new.symbols:
        is_steering = hook.name in language.tests.run_hooks
        if not is_steering and role_of(language, hook, None) != "hook":
            continue
        for line in sorted(file.added_lines.intersection(hook.lines)):
            code = "".join(token.text for token in file.after.tokens_on(range(line, line + 1)))
            tampers = is_steering and code in language.tests.run_tampering
            if tampers or (line in skips and hook.qualified not in known):
                yield Weakening("relaxed", file.path, line, None, _line(file.new, line))
                break


def renamed_out_of_the_run(file: ChangedFile) -> Iterator[Weakening]:
    old_path, language = file.old_path or file.path, file.language
    has_tests = bool(tests_among(language, file.old.symbols)) or not file.old.parsed
    had_the_name = is_test_file(old_path, has_tests)
    lost_its_ending = file.path.startswith(f"{old_path}.")
    if had_the_name and (lost_its_ending or (has_tests and not is_test_file(file.path, True))):
        evidence = f"{old_path} became {file.path}, in which no runner looks"
        yield Weakening("skipped", file.path, 1, None, evidence, old_path)


def unmarked_tests(tests: TestFile) -> Iterator[Weakening]:
    """Its body is still there, in a function that is no test and that nothing calls."""
    file = tests.file
    for name, (old, *_) in tests.before.items():
        now = tests.after.get(name, [])
        if len(now) > len(tests.before[name]) and old.kind != "test" and _may_hide(file, now):
            yield Weakening("skipped", file.path, now[-1].line, name, _line(file.new, now[-1].line))
        if now or not (body := _body(file.old, old)):
            continue
        for new in file.new.symbols:
            is_plain = new.kind in ("function", "method") and new.qualified not in tests.after
            if is_plain and _body(file.new, new) == body and _is_unused(file.new, new):
                yield Weakening("skipped", file.path, new.line, name, _line(file.new, new.line))
                break


def _may_hide(file: ChangedFile, namesakes: list[Symbol]) -> bool:
    """Where a file is run from top to bottom, a later definition replaces an earlier one."""
    return file.language.modules.runs_at_import and namesakes[-1].line in file.added_lines


def _body(source: Source, symbol: Symbol) -> str:
    first = min(symbol.line + 1, symbol.end)
    return "".join("".join(source.code[first - 1 : symbol.end]).split())


def _is_unused(source: Source, function: Symbol) -> bool:
    if function.annotations and role_of(source.language, function, None):
        return False
    return sum(token.text == function.name for token in source.constructs.tokens) == 1


def _line(source: Source, number: int) -> str:
    return clip(source.lines[number - 1], 120)
