"""Edits to test, lint and type-check settings that let more through."""

import re
from collections.abc import Iterator

from forge_analyzers.base.names import stem_of
from forge_analyzers.lean.files import ChangedFile

_MAX_LINE = 300
_MAX_LIST = 60  # lines

_SETTINGS_FILE = (
    r"(?i)pyproject|setup\.cfg|tox\.ini|pytest|conftest|mypy|ruff|flake8|pylint|coverage|codecov"
    r"|eslint|tsconfig|jest|vitest|mocha|package\.json|golangci|rubocop|phpunit|phpstan|makefile"
    r"|workflows/|gitlab-ci|pom\.xml|\.gradle"
)
_RUNS_CHECK = r"\b(?:pytest|test|jest|vitest|lint|eslint|mypy|ruff|tsc|rspec)\b"
_LEAVES_TESTS_OUT = r"--deselect|-k[ =]?\\?[\"']not |--collect-only|\bcollect_ignore"
_LENIENT = (
    rf"{_LEAVES_TESTS_OUT}|--testPathIgnorePatterns"
    r"|--grep-invert|--test-skip-pattern"
    r"|\b(?:go|cargo) test\b.{0,200} --?skip\b|\bexcludeTestsMatching\b|<testFailureIgnore>true"
    rf"|--passWithNoTests|--exit-zero|-DskipTests|<skipTests>true"
    rf"|^(?>.*?(?:pytest|addopts)).*--ignore\b|^(?>.*?{_RUNS_CHECK}).*\|\| *(?:true|exit 0)"
    r"|(?:continue-on-error|allow_failure|ignore_errors|ignoreFailures) *[:=] *[Tt]rue"
    r"""|["'][\w@/-]+["']: *["']off["']"""
)
_STRICT = (
    r"\b(?>\w*?(?:strict|noImplicit\w|disallow_\w|warn_\w|failOnWarning\b))\w*+"
    r"""["']? *[:=>] *[Tt]rue"""
    r"|-Werror|-W error|--strict\b|-D warnings"
)
_FLOOR = r"""(fail[_-]under|minimum_coverage|branches|statements|lines)["']?[ :=]+(\d{1,3})\b"""
_EXEMPTIONS = (
    r"""\s*["']?(?:(?:extend-)?ignore|disable|disable_error_code|norecursedirs|collect_ignore\w*"""
    r"""|testPathIgnorePatterns)["']? *[:=]"""
)
_OPENS_SETTING = r"""\s*(?:\[[\w.-]+\]|["']?[\w.-]+["']? *[:=](?!:))"""


def relaxed_settings(file: ChangedFile) -> Iterator[tuple[int, str]]:
    """The line and the text of each."""
    is_settings = (
        file.kind == "config" or stem_of(file.path) in file.language.tests.test_support_files
    )
    if not is_settings or file.status == "deleted" or not re.search(_SETTINGS_FILE, file.path):
        return
    before, after = (_live(side.code) for side in (file.old, file.new))
    added = [(n, t) for h in file.hunks for n, t in enumerate(_live(h.added), h.new_start)]
    removed = [(h.new_start, text) for h in file.hunks for text in _live(h.removed)]
    if file.status == "added":  # which has no earlier strictness to lose
        yield from [(n, text) for n, text in added if re.search(_LEAVES_TESTS_OUT, text)][:1]
        return
    if _count(_LENIENT, after) > _count(_LENIENT, before):
        yield from [(n, text) for n, text in added if re.search(_LENIENT, text)][:1]
    elif _mentions(_LEAVES_TESTS_OUT, after) > _mentions(_LEAVES_TESTS_OUT, before):
        yield from [(n, text) for n, text in added if re.search(_LEAVES_TESTS_OUT, text)][:1]
    if _count(_STRICT, after) < _count(_STRICT, before):
        yield from [(n, f"was {text}") for n, text in removed if re.search(_STRICT, text)][:1]
    floors = {m[1]: int(m[2]) for _, text in removed if (m := re.search(_FLOOR, text))}
    for number, text in added:
        if (floor := re.search(_FLOOR, text)) and int(floor[2]) < floors.get(floor[1], 0):
            yield number, f"{text.strip()} (was {floors[floor[1]]})"
    exempt, old_words = _exemptions(after), set(re.findall(r"\w+", "\n".join(before)))
    for number, text in added:
        if number in exempt and set(re.findall(r"\w+", text)) - old_words:
            yield number, text
            break


def deselected_test(setting: str) -> tuple[str | None, str | None]:
    """Its file and its qualified name, where the setting names exactly one."""
    named = re.findall(r"--deselect[ =]([^\s:]+)::([\w:]+)", setting)
    if len(named) != 1 or setting.count("--deselect") > 1:
        return None, None
    return named[0][0], named[0][1].replace("::", ".")


def _live(lines: list[str]) -> list[str]:
    return [re.split(r"(?:^|\s)(?:#|//)", line[:_MAX_LINE])[0] for line in lines]


def _count(pattern: str, lines: list[str]) -> int:
    return sum(bool(re.search(pattern, line)) for line in lines)


def _mentions(pattern: str, lines: list[str]) -> int:
    return sum(len(re.findall(pattern, line)) for line in lines)


def _exemptions(lines: list[str]) -> set[int]:
    """The lines of the lists of rules and tests that are not to be checked."""
    numbers, opened = set(), -_MAX_LIST
    for number, line in enumerate(lines, 1):
        if re.match(_EXEMPTIONS, line):
            opened = number
        elif re.match(_OPENS_SETTING, line) or line.strip().startswith("]"):
            opened = -_MAX_LIST
        if number - opened < _MAX_LIST:
            numbers.add(number)
        if line.rstrip(" ,").endswith("]"):
            opened = -_MAX_LIST
    return numbers
