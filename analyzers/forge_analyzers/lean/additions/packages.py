"""New dependencies, and imports of packages that no manifest declares."""

import re
from collections.abc import Iterator

from forge_analyzers.code.languages.manifests import (
    Manifest,
    ecosystem_of,
    is_manifest,
    read_manifest,
)
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.task.task import Task

_NOT_SHIPPED = r"(?:^|/)_*(?:fixtures?|testdata|examples?|samples?|bench\w*+)_*/"
_COMMON_PARTS = frozenset(
    "com org net github golang api core js go py python node lib plugin types test tests utils cli"
    " client config dev common the for and react".split()
)


def find(survey: Survey) -> Iterator[Added]:
    yield from _dependencies(survey)
    files = reversed(survey.code)
    yield from {added.name: added for file in files for added in _undeclared(survey, file)}.values()


def _dependencies(survey: Survey) -> Iterator[Added]:
    parsed = survey.parsed
    for file in parsed.files:
        if (
            not is_manifest(file.path)
            or file.kind == "generated"
            or re.search(_NOT_SHIPPED, file.path)
        ):
            continue
        old, new = (
            read_manifest(file.path, "\n".join(side.lines)) for side in (file.old, file.new)
        )
        names = sorted(set(new.dependencies) - set(old.dependencies)) if old and new else []
        if not names:
            continue
        ecosystem = ecosystem_of(file.path)
        before, after = _manifests(parsed, ecosystem, "old"), _manifests(parsed, ecosystem, "new")
        known = {_identity(name) for manifest in before for name in manifest.dependencies}
        known |= {_identity(manifest.name) for manifest in after}
        known |= {_identity(name) for manifest in before for name in manifest.indirect}
        # A project that is just starting has to depend on something.
        fills_a_skeleton = survey.is_large and not any(m.dependencies for m in before)
        is_a_start = not before or fills_a_skeleton or _is_in_new_folder(parsed, file)
        for name, line in _lines_with(file, names).items():
            if _identity(name) not in known:
                asked = is_a_start or (parsed.task is not None and _is_named(name, parsed.task))
                standing = Standing.ACCOUNTED if asked else Standing.UNASKED
                yield Added("dependency", name, file, line, frozenset([line]), standing, (), True)


def _is_in_new_folder(parsed: ParsedChange, manifest: ChangedFile) -> bool:
    """With code of its own, which a folder of requirements files has not."""
    folder = manifest.path.rpartition("/")[0] + "/"
    has_code = any(file.kind == "source" and file.path.startswith(folder) for file in parsed.files)
    return has_code and not any(path.startswith(folder) for path in parsed.base.paths)


def _manifests(parsed: ParsedChange, ecosystem: str, side: str) -> list[Manifest]:
    """All the repository's, before the change or after it."""
    manifests: dict[str, Manifest | None] = dict(parsed.base.manifests)
    for file in parsed.files:
        lines = file.new.lines if side == "new" else file.old.lines
        if is_manifest(file.path):
            manifests[file.path] = read_manifest(file.path, "\n".join(lines)) if lines else None
    return [
        manifest
        for path, manifest in manifests.items()
        if manifest and ecosystem_of(path) == ecosystem and not re.search(_NOT_SHIPPED, path)
    ]


def _undeclared(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    parsed, package_of = survey.parsed, file.language.modules.package_of_import
    fresh = [entry for entry in file.new.imports if entry.start in survey.fresh(file)]
    lines = {name: entry.start for entry in reversed(fresh) if (name := package_of(entry.module))}
    for other in parsed.files if lines else ():
        for name in (*other.path.split("/"), *(package_of(e.module) for e in other.old.imports)):
            lines.pop(name, None)
    for name, line in lines.items():
        if _is_undeclared(parsed, file, name):
            own = frozenset([line])
            is_optional = any(branch.line < line <= branch.end for branch in file.after.branches)
            standing = Standing.UNASKED if is_optional else Standing.RARE
            yield Added("undeclared-import", name, file, line, own, standing, (), True)


def _is_undeclared(parsed: ParsedChange, file: ChangedFile, name: str) -> bool:
    """A package may be imported under another name than it is declared by, so doubt excuses."""
    paths = (*parsed.base.paths, *(other.path for other in parsed.files))
    if any(
        f"/{name}/" in f"/{path}" or f"/{name}." in f"/{path}" for path in paths if name in path
    ):
        return False
    before = _manifests(parsed, file.language.family, "old")
    after = _manifests(parsed, file.language.family, "new")
    declared = {_identity(each) for m in after for each in (m.name, *m.dependencies)} - {""}
    gained = declared - {_identity(each) for m in before for each in (m.name, *m.dependencies)}
    own = _identity(name)
    is_part_of_one = own.partition("/")[0].removeprefix("@") in declared
    if not after or gained or is_part_of_one or any(own in each for each in declared):
        return False
    return not parsed.base.imports(name, file.language)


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
