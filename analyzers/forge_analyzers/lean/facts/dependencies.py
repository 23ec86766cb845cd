"""The packages that a change adds to its manifests."""

import re
from collections.abc import Iterator

from forge_analyzers.code.languages.manifests import (
    Manifest,
    ecosystem_of,
    is_manifest,
    read_manifest,
)
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import Added, ParsedChange, is_product
from forge_analyzers.task.task import Task

# Parts of a package's name that do not tell it from others.
_COMMON_PARTS = frozenset(
    "com org net github golang api core js go py python node lib plugin types test tests utils cli"
    " client config dev common the for and react".split()
)


def find(parsed: ParsedChange) -> Iterator[Added]:
    changed = {
        file: manifest
        for file in parsed.files
        if is_manifest(file.path) and file.kind != "generated" and is_product(file.path)
        if (manifest := read_manifest(file.path, "\n".join(file.new.lines)))
    }
    own_packages = {_identity(new.name) for new in changed.values()}
    for file, new in changed.items():
        old = read_manifest(file.path, "\n".join(file.old.lines))
        names = sorted(set(new.dependencies) - set(old.dependencies)) if old else []
        if not names:
            continue
        paths = (p for p in parsed.base.manifests if ecosystem_of(p) == ecosystem_of(file.path))
        before = [parsed.base.manifests[path] for path in paths if is_product(path)]
        if old and file.old.lines:
            before.append(old)  # all that there is to go by, for a patch with no base
        known = own_packages | _packages_in(before)
        # A project that is just starting has to depend on something.
        fills_a_skeleton = parsed.is_large and not any(each.dependencies for each in before)
        is_a_start = not before or fills_a_skeleton or _is_in_new_folder(parsed, file)
        for name in names:
            if _identity(name) not in known:
                asked = is_a_start or (parsed.task is not None and _is_named(name, parsed.task))
                yield Added("dependency", name, file, _line_of(name, file), asked=asked)


def _packages_in(manifests: list[Manifest]) -> set[str]:
    names = (name for m in manifests for name in (m.name, *m.dependencies, *m.indirect))
    return {_identity(name) for name in names if name}


def _is_in_new_folder(parsed: ParsedChange, manifest: ChangedFile) -> bool:
    """With code of its own, which a folder of requirements files has not."""
    folder = manifest.path.rpartition("/")[0] + "/"
    has_code = any(file.kind == "source" and file.path.startswith(folder) for file in parsed.files)
    return has_code and not any(path.startswith(folder) for path in parsed.base.paths)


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


def _line_of(name: str, file: ChangedFile) -> int:
    """The first new one with the name. A map's notation spreads `group:name` over two strings."""
    word, lines = name.rpartition(":")[2], file.new.lines
    holding = [line for line in sorted(file.added_lines) if word in lines[line - 1]]
    whole = rf"(?<![\w-]){re.escape(word)}(?![\w-])"
    return next((line for line in holding if re.search(whole, lines[line - 1])), 1)
