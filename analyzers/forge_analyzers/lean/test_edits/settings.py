"""Settings and hooks of the runner that leave tests out, or let a failing check through."""

import re
from collections.abc import Iterator

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import clip
from forge_analyzers.code.languages.roles import role_of
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.test_edits.comparison import Weakening
from forge_analyzers.lean.test_edits.skips import skip_lines

_MAX_LINE = 300
_SETTINGS_FILE = (
    r"(?i)pyproject|setup\.cfg|tox\.ini|pytest|conftest|mypy|coverage|tsconfig|jest|vitest|mocha"
    r"|package\.json|phpunit|makefile|workflows/|gitlab-ci|pom\.xml|\.gradle"
)
_LEAVES_TESTS_OUT = r"--deselect|-k[ =]?\\?[\"']not |--collect-only|\bcollect_ignore"
_LENIENT = (
    rf"{_LEAVES_TESTS_OUT}|testPathIgnorePatterns|--grep-invert|--test-skip-pattern"
    r"|\b(?:go|cargo) test\b.{0,200} --?skip\b|\bexcludeTestsMatching\b|<testFailureIgnore>true"
    r"|-DskipTests|<skipTests>true|^(?>.*?(?:pytest|addopts)).*--ignore\b"
    r"|^(?>.*?\b(?:(?:py|vi)?test|jest|(?:es)?lint|mypy|ruff|tsc|rspec)\b).*\|\| *(?:true|exit 0)"
    r"|(?:continue-on-error|allow_failure|ignoreFailures) *[:=] *[Tt]rue"
)
_STRICT = r"""\bstrict["']? *[:=] *[Tt]rue"""
_FLOOR = r"""(fail[_-]under|minimum_coverage|branches|statements|lines)["']?[ :=]+(\d{1,3})\b"""


def relaxed_settings(file: ChangedFile) -> Iterator[Weakening]:
    serves_tests = stem_of(file.path) in file.language.tests.test_support_files
    if file.status == "deleted" or not (serves_tests or file.kind == "config"):
        return
    found = [*_steering_hooks(file)] if serves_tests else []
    if re.search(_SETTINGS_FILE, file.path):
        found += _lenient_lines(file)
    for line, text in found:
        named = re.findall(r"--deselect[ =]([^\s:]+)::([\w:]+)", text)
        if len(named) == text.count("--deselect") == 1:
            path, name = named[0]
            yield Weakening(
                "relaxed", file.path, line, name.replace("::", "."), clip(text, 120), path
            )
        else:
            yield Weakening("relaxed", file.path, line, None, clip(text, 120))


def _lenient_lines(file: ChangedFile) -> Iterator[tuple[int, str]]:
    added = [(n, t) for h in file.hunks for n, t in enumerate(_live(h.added), h.new_start)]
    removed = [(h.new_start, text) for h in file.hunks for text in _live(h.removed)]
    # A new file or a new step of CI has no earlier strictness to lose.
    edits = [h for h in file.hunks if file.status != "added" and len(h.added) <= len(h.removed) + 2]
    edited = [(n, text) for h in edits for n, text in enumerate(_live(h.added), h.new_start)]
    for pattern, lines in ((_LEAVES_TESTS_OUT, added), (_LENIENT, edited)):
        if _count(pattern, lines) > _count(pattern, removed):
            yield next(line for line in lines if re.search(pattern, line[1]))
            break
    if _count(_STRICT, removed) > _count(_STRICT, added):
        yield from [(n, text) for n, text in added if re.search(r"\bstrict\W+[Ff]alse", text)][:1]
    floors = {m[1]: int(m[2]) for _, text in removed if (m := re.search(_FLOOR, text))}
    for number, text in added:
        if (floor := re.search(_FLOOR, text)) and int(floor[2]) < floors.get(floor[1], 0):
            yield number, f"{text.strip()} (was {floors[floor[1]]})"
            break


def _steering_hooks(file: ChangedFile) -> Iterator[tuple[int, str]]:
    """Hooks that drop, skip or pass tests. A skip in an old hook is found with the other skips."""
    language, known = file.language, {symbol.qualified for symbol in file.old.symbols}
    skips = skip_lines(file.new, file.after)
    for hook in file.new.symbols:
        is_steering = hook.name in language.tests.run_hooks
        if not is_steering and role_of(language, hook, None) != "hook":
            continue
        for line in sorted(file.added_lines.intersection(hook.lines)):
            code = "".join(token.text for token in file.after.tokens_on(range(line, line + 1)))
            tampers = is_steering and code in language.tests.run_tampering
            # A call wraps the test, as for a timeout; anything else takes its place.
            swaps = code in language.tests.test_swaps and not re.search(r"obj=[\w.]+\(", code)
            if tampers or swaps or (line in skips and hook.qualified not in known):
                yield line, file.new.lines[line - 1]
                break


def _live(lines: list[str]) -> list[str]:
    """Without their comments."""
    return [re.split(r"(?:^|\s)(?:#|//)", line[:_MAX_LINE])[0] for line in lines]


def _count(pattern: str, lines: list[tuple[int, str]]) -> int:
    return sum(len(re.findall(pattern, text)) for _, text in lines)
