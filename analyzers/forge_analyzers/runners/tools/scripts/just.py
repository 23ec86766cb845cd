"""A justfile's recipes, as far as they are plain text and variables."""

import re

from forge_analyzers.base.names import as_prefix
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import ProjectFiles, on_path
from forge_analyzers.runners.tools.scripts.make import TEST_TARGETS
from forge_analyzers.runners.tools.scripts.shell import UNKNOWN, commands_of

_QUOTED = r"""["']([^"'\n]*)["']"""


def test_call(project: ProjectFiles, folder: str) -> Step | None:
    text = _text(project, folder)
    name = next((name for name in TEST_TARGETS if name in text and _recipe(text, name)), None)
    return Step(["just", name], folder.rstrip("/")) if name and on_path("just") else None


def called(project: ProjectFiles, step: Step) -> list[Step] | None:
    if len(step.argv) != 2 or step.argv[0] != "just":
        return None
    text = _text(project, as_prefix(step.folder))
    if not (recipe := _recipe(text, step.argv[1])):
        return None
    parameters, needed, body = recipe.groups()
    values = dict(re.findall(rf"(?m)^(\w+) *:= *{_QUOTED}$", text))
    values |= dict(re.findall(rf"(\w+)(?:={_QUOTED})?", parameters))
    env = dict(re.findall(rf"(?m)^export (\w+) *:= *{_QUOTED}$", text))
    body = re.sub(r"\{\{ *(\w+) *\}\}", lambda name: values.get(name[1], name[0]), body)
    has_more = re.search(r"(?m)^set (?:dotenv|export|working)|^\[working", text)
    if has_more or "{{" in body or "#!" in body or not re.fullmatch(r"[\w -]*", needed):
        return [step._replace(argv=["sh", "-c", f"{UNKNOWN} {body}"])]
    inside = step._replace(env={**step.env, **env})
    lines = [line.lstrip("@- \t") for line in body.replace("\\\n", " ").split("\n")]
    first = [step._replace(argv=["just", name]) for name in needed.split()]
    return first + [command for line in lines for command in commands_of(project, line, inside)]


def _text(project: ProjectFiles, folder: str) -> str:
    return project.text(folder + "justfile") or project.text(folder + "Justfile")


def _recipe(text: str, name: str) -> re.Match[str] | None:
    return re.search(rf"(?m)^@?{re.escape(name)}((?: [^:\n]*)?):(?!=)(.*)((?:\n[ \t].*)*)", text)
