"""New dependencies, and imports of packages that no manifest declares."""

import re
from collections.abc import Iterator

from forge_analyzers.code.languages.manifests import (
    Manifest,
    ecosystem_of,
    is_manifest,
    read_manifest,
)
from forge_analyzers.lean.facts.survey import NewCode, Survey, is_product
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import Added, ParsedChange
from forge_analyzers.task.task import Task

# Parts of a package's name that do not tell it from others.
_COMMON_PARTS = frozenset(
    "com org net github golang api core js go py python node lib plugin types test tests utils cli"
    " client config dev common the for and react".split()
)


def find(survey: Survey) -> Iterator[Added]:
    parsed = survey.parsed
    changed = {
        file: read_manifest(file.path, "\n".join(file.new.lines))
        for file in parsed.files
        if is_manifest(file.path) and file.kind != "generated" and is_product(file.path)
    }
    yield from _declared(survey, {file: new for file, new in changed.items() if new})
    if not changed:  # otherwise an import may be a new package, under another name
        yield from _undeclared(survey)


def _declared(survey: Survey, changed: dict[ChangedFile, Manifest]) -> Iterator[Added]:
    parsed, own_packages = survey.parsed, {_identity(new.name) for new in changed.values()}
    for file, new in changed.items():
        old = read_manifest(file.path, "\n".join(file.old.lines))
        names = sorted(set(new.dependencies) - set(old.dependencies)) if old else []
        if not names:
            continue
        before = _earlier_manifests(parsed, ecosystem_of(file.path))
        if old and file.old.lines:
            before.append(old)  # all that there is to go by, for a patch with no base
        known = own_packages | _packages_in(before)
        # A project that is just starting has to depend on something.
        fills_a_skeleton = survey.is_large and not any(each.dependencies for each in before)
        is_a_start = not before or fills_a_skeleton or _is_in_new_folder(parsed, file)
        for name, line in _lines_with(file, names).items():
            if _identity(name) not in known:
                asked = is_a_start or (parsed.task is not None and _is_named(name, parsed.task))
                yield Added("dependency", name, file, line, asked=asked)


def _earlier_manifests(parsed: ParsedChange, ecosystem: str) -> list[Manifest]:
    manifests = parsed.base.manifests.items()
    return [
        each for path, each in manifests if ecosystem_of(path) == ecosystem and is_product(path)
    ]


def _packages_in(manifests: list[Manifest]) -> set[str]:
    names = (name for m in manifests for name in (m.name, *m.dependencies, *m.indirect))
    return {_identity(name) for name in names if name}


def _is_in_new_folder(parsed: ParsedChange, manifest: ChangedFile) -> bool:
    """With code of its own, which a folder of requirements files has not."""
    folder = manifest.path.rpartition("/")[0] + "/"
    has_code = any(file.kind == "source" and file.path.startswith(folder) for file in parsed.files)
    return has_code and not any(path.startswith(folder) for path in parsed.base.paths)


def _undeclared(survey: Survey) -> Iterator[Added]:
    parsed = survey.parsed
    imported = {added.name: added for code in reversed(survey.code) for added in _imports(code)}
    if not imported:
        return
    paths = (*parsed.base.paths, *(file.path for file in parsed.files))
    own_modules = {part.partition(".")[0] for part in set("/".join(paths).split("/"))}
    for name, added in imported.items():
        if name in own_modules:
            continue
        language = added.file.language
        manifests = _earlier_manifests(parsed, language.family)
        declared, package = _packages_in(manifests), _identity(name)
        # A package may be imported by a part of the name that it is declared by, or the reverse.
        is_declared = any(package in each for each in declared)
        is_declared = is_declared or package.partition("/")[0].removeprefix("@") in declared
        if manifests and not is_declared and not parsed.base.imports(name, language):
            yield added


def _imports(code: NewCode) -> Iterator[Added]:
    """The packages that a file imports for the first time, from its last import to its first."""
    file = code.file
    new = [entry for entry in file.new.imports if entry.start in code.lines]
    if new:
        package_of = file.language.modules.package_of_import
        had = {package_of(entry.module) for entry in file.old.imports}
        for entry in reversed(new):
            if (name := package_of(entry.module)) and name not in had:
                yield Added("undeclared-import", name, file, entry.start, known_as=name)


def _identity(name: str) -> str:
    """The same under any spelling or major version, and for a package and its types."""
    return re.sub(r"[-_.]+", "-", re.sub(r"^@types/|^types-|[/.]v\d+$", "", name.lower()))


def _is_named(name: str, task: Task) -> bool:
    """People say "vitest" for `@vitest/coverage-v8`, and "yaml" for `PyYAML`."""
    whole, text = _identity(name), _identity(task.text)
    parts = {*re.split(r"\W+", whole), whole.removeprefix("py")} - _COMMON_PARTS
    phrases = {whole, whole.partition("/")[0].lstrip("@"), *(p for p in parts if len(p) > 3)}
    spellings = (re.escape(phrase).replace(r"\-", "[- ]?") for phrase in phrases - _COMMON_PARTS)
    return any(re.search(rf"(?<![a-z0-9]){spelt}(?![a-z0-9])", text) for spelt in spellings)


def _lines_with(file: ChangedFile, names: list[str]) -> dict[str, int]:
    added = {
        word: number
        for hunk in file.hunks
        for number, line in enumerate(hunk.added, hunk.new_start)
        for phrase in re.findall(r"[\w@./:~-]+", line)
        for word in (phrase.rstrip("~"), ":".join(phrase.split(":")[:2]), *re.split("[./]", phrase))
    }
    # A name may come again in a list of features, but it is declared where it opens a line.
    added |= {
        word: number
        for number in file.added_lines
        for word in re.findall(r"[\w@./-]+", file.new.lines[number - 1])[:1]
    }
    first = max(file.hunks[0].new_start, 1) if file.hunks else 1
    # A map's notation spreads `group:name` over two strings.
    return {name: added.get(name) or added.get(name.rpartition(":")[2], first) for name in names}
