"""The scripts of composer.json."""

from forge_analyzers.base.names import as_prefix
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import ProjectFiles
from forge_analyzers.runners.tools.scripts.shell import commands_of

FAMILY = "php"

_SHORTHANDS = {"@php": "php", "@putenv": "export", "@composer": "composer"}


def test_call(project: ProjectFiles, folder: str) -> Step | None:
    scripts = project.table(folder + "composer.json", "scripts")
    name = next((name for name in ("test", "tests", "test:unit") if name in scripts), None)
    return Step(["composer", name], folder.rstrip("/")) if name else None


def called(project: ProjectFiles, step: Step) -> list[Step] | None:
    words = [word for word in step.argv if word not in ("run", "run-script")]
    if len(words) != 2 or words[0] != "composer":
        return None
    script = project.table(as_prefix(step.folder) + "composer.json", "scripts").get(words[1])
    if script is None:
        return None
    lines = []
    for line in map(str, script if isinstance(script, list) else [script]):
        first, _, rest = line.replace("@no_additional_args", "").partition(" ")
        if "::" not in first:  # which is a call into Composer itself, as to lift its timeout
            lines.append(f"{_SHORTHANDS.get(first) or first.replace('@', 'composer ', 1)} {rest}")
    return commands_of(project, "\n".join(lines), step)
