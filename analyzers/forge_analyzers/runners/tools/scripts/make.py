"""A Makefile's rules, as far as they are plain text and variables."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from forge_analyzers.base.names import as_prefix
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import ProjectFiles
from forge_analyzers.runners.tools.scripts.shell import UNKNOWN, commands_of, entered

TEST_TARGETS = ("test", "tests", "test-unit", "unit-test", "unittest", "check")

_ASSIGNMENT = r"(export\s+|override\s+)?([A-Za-z_]\w*)\s*([:?+!]*)=\s*(.*)"
_MAX_NESTING = 6
_MAX_TEXT = 20_000


class _Makefile(NamedTuple):
    variables: dict[str, str]
    exported: set[str]
    prerequisites: dict[str, list[str]]
    recipes: dict[str, list[str]]


def test_call(project: ProjectFiles, folder: str) -> Step | None:
    text = _text(project, folder)
    mentioned = (name for name in TEST_TARGETS if name in text)
    name = next(
        (n for n in mentioned if re.search(rf"(?m)^(?=[\w -]*+:)(?:[\w-]++ )*{n}[ :]", text)), None
    )
    return Step(["make", name], folder.rstrip("/")) if name else None


def called(project: ProjectFiles, step: Step) -> list[Step] | None:
    if step.argv[0] != "make":
        return None
    words = [word for word in step.argv[1:] if word not in ("-s", "--no-print-directory")]
    if words[:1] == ["-C"] and words[1:]:
        step, words = step._replace(folder=entered(step.folder, words[1])), words[2:]
    given = [word for word in words if "=" in word]
    targets = [word for word in words if "=" not in word]
    if not targets or any(word.startswith("-") for word in words):
        return None
    if len(targets) > 1:
        return [step._replace(argv=["make", target, *given]) for target in targets]
    text = _text(project, as_prefix(step.folder))
    makefile = _read(text, targets[0])
    if targets[0] not in makefile.recipes:
        return None
    here = os.path.join(project.root, step.folder).rstrip("/")
    values = makefile.variables | {"MAKE": "make", "CURDIR": here, "PWD": here, "@": targets[0]}
    values |= dict(word.split("=", 1) for word in given)
    # An included file may set any variable, and a bare `export` hands each to the recipes.
    includes = bool(re.search(r"(?m)^[ -]*include ", text))
    exports_all = re.search(r"(?m)^ *(?:export *$|export \$|\.EXPORT_ALL_VARIABLES)", text)

    def filled(written: str) -> str:
        return _filled(written, values, includes)

    exported = makefile.variables if exports_all else makefile.exported
    env = {name: filled(f"$({name})") for name in sorted(exported)}
    needed = filled(" ".join(makefile.prerequisites[targets[0]])).replace("|", " ")
    lines = [filled(line).lstrip("@-+ \t") for line in makefile.recipes[targets[0]]]
    lines = [line for line in lines if not line.startswith(("$(info ", "$(warning "))]
    if ".ONESHELL" in text:
        lines = ["\n".join(lines)]
    if (includes and exports_all) or "$" in "".join([needed, *env.values()]):
        return commands_of(project, "\n".join([UNKNOWN, *lines]), step)
    inside = step._replace(env={**step.env, **env})
    first = [step._replace(argv=["make", name, *given]) for name in needed.split()]
    return first + [command for line in lines for command in commands_of(project, line, inside)]


def _text(project: ProjectFiles, folder: str) -> str:
    return project.text(folder + "GNUmakefile") or project.text(folder + "Makefile")


def _read(text: str, wanted: str) -> _Makefile:
    """With the variables as they are for the wanted target."""
    found = _Makefile({}, set(), {}, {})
    targets: list[str] = []
    conditions = 0
    for row in re.sub(r"\\\n\s*", " ", text).split("\n"):
        line = row.partition("#")[0].strip()
        if row.startswith("\t") and targets:
            for target in targets:
                found.recipes[target] += [row, UNKNOWN] if conditions else [row]
        elif re.match(r"ifn?(?:eq|def)\b|define\b|endif\b|endef\b", line):
            conditions += -1 if line.startswith("end") else 1
        elif assignment := re.fullmatch(_ASSIGNMENT, line):
            _assign(found, assignment, conditional=conditions > 0)
            targets = []
        elif exporting := re.fullmatch(r"export ([\w ]+)", line):
            found.exported.update(exporting[1].split())
        elif rule := re.fullmatch(r"([^:=]+)::?\s*(.*)", line):
            targets = rule[1].split()
            if assignment := re.fullmatch(_ASSIGNMENT, rule[2]):
                if wanted in targets:
                    _assign(found, assignment, conditional=conditions > 0)
                targets = []
            needed, _, recipe = rule[2].partition(";")
            for target in targets:
                found.prerequisites.setdefault(target, []).append(needed)
                found.recipes.setdefault(target, []).append(recipe)
    return found


def _assign(makefile: _Makefile, assignment: re.Match[str], conditional: bool) -> None:
    keyword, name, how, value = assignment.groups("")
    before = makefile.variables.get(name)
    if keyword.startswith("export"):
        makefile.exported.add(name)
    if conditional or how == "!" or (how == "?" and name in os.environ):
        makefile.variables[name] = UNKNOWN
    elif how == "+":
        makefile.variables[name] = f"{before or ''} {value}".strip()
    elif how != "?" or before is None:
        inherited = UNKNOWN if name in os.environ else ""
        makefile.variables[name] = value.replace(f"$({name})", before or inherited)


def _filled(text: str, values: Mapping[str, str], includes: bool, depth: int = 0) -> str:
    """A function, such as `$(shell ...)`, is left as it is."""

    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2] or match[3]
        if name == "$":
            return "$"
        if name in values and depth < _MAX_NESTING and len(text) < _MAX_TEXT:
            return _filled(values[name], values, includes, depth + 1)
        is_unset = name.isidentifier() and name not in values and name not in os.environ
        return "" if is_unset and not includes else UNKNOWN

    return re.sub(r"\$(?:\((\w+)\)|\{(\w+)\}|([$@<^]))", value, text)
