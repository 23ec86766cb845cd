"""How a project says to run its tests: a script in a manifest, a Makefile's target, a task.

Only the one-line scripts of package.json and composer.json are read, to find the runner that they
end with. forge does not interpret Make, just, tox or shell scripts: it runs them whole.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from forge_analyzers.base.names import Names, folders_above
from forge_analyzers.runners.shell import split_posix
from forge_analyzers.runners.tools import SPELLINGS, command_of
from forge_analyzers.runners.tools.command import Command
from forge_analyzers.runners.tools.project import ProjectFiles, on_path

_SCRIPT_NAMES = ("test", "tests", "test:unit", "test:run", "test:ci", "unit")
_PLACEHOLDER = r"(?:echo [^&;]*)?(?:&& )?(?:exit \d)?"  # as `npm init` writes it
_LOCK_FILES = {
    "pnpm": "pnpm-lock.yaml",
    "yarn": "yarn.lock",
    "bun": "bun.lock",
    "npm": "package-lock.json",
}
_RECIPE_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
}
_RECIPE_NAMES = ("test", "tests", "test-unit", "unit-test", "unittest", "check")
_SHELL_SCRIPTS = (
    "scripts/test.sh",
    "scripts/test",
    "script/test",
    "test.sh",
    "run_tests.sh",
    "run-tests.sh",
)
# A call, and where Python's tools declare it: a file, the keys of a table, and an entry.
_PYTHON_TASKS = (
    ("pdm run test", "pyproject.toml tool pdm scripts test"),
    ("poe test", "pyproject.toml tool poe tasks test"),
    ("task test", "pyproject.toml tool taskipy tasks test"),
    ("hatch run test", "pyproject.toml tool hatch envs default scripts test"),
    ("hatch test", "pyproject.toml tool hatch envs hatch-test"),
    ("hatch test", "hatch.toml envs hatch-test"),
    ("hatch run test", "hatch.toml envs default scripts test"),
    ("pipenv run test", "Pipfile scripts test"),
    ("tox -e py", "tox.ini testenv commands"),
    ("tox -e py", "tox.toml env_run_base commands"),
    ("tox -e py", "pyproject.toml tool tox env_run_base commands"),
)
# Programs that start the rest of their line, so that more arguments reach the runner.
_HAND_ON = Names(
    "node tsx npx bunx npm pnpm yarn dotenv env-cmd python* py uv poetry pdm pipenv"
    " hatch pixi conda bundle ruby php docker docker-compose podman xvfb-run time timeout nice"
)
_MEASURE = Names("nyc c8 coverage")  # only the whole suite reaches their floor
_WORKSPACE_MANAGERS = ("npm", "pnpm", "yarn", "uv", "poetry", "pdm")
_CHOOSES_A_PACKAGE = {
    "cargo": r" (?:-p|--package)[ =](\S+)",
    "pnpm|turbo|bun": r" (?:-F|--filter)[ =](\S+)",
    "npm": r" (?:-w|--workspace)[ =](\S+)",
    "yarn": r" workspace (\S+)",
    "nx": r"(?<=nx test) (\w\S*)",
    "mvnw?": r" (?:-pl|--projects)[ =](\S+)",
    "gradlew?": r" :?([\w:-]+):(?=test\b)",
}
_IN_OTHER_PACKAGES = Names(
    "-r --recursive -F --filter* -w --workspace* workspace* -C --dir* --cwd* --package"
)


class Script(NamedTuple):
    call: Sequence[str]  # how a person runs it, such as `npm test`
    text: str = ""  # its shell line; empty for a script that forge does not read
    with_arguments: Sequence[str] = ()  # the call that hands arguments to its last command
    prepares: bool = False  # it builds or sets something, so its last command cannot stand alone


def test_scripts(project: ProjectFiles, folder: str, family: str) -> Iterator[Script]:
    """A folder's ways to run the tests of a family of languages, the preferred one first."""
    if family in ("javascript", "php"):
        manager = "composer" if family == "php" else _package_manager(project, folder)
        for name in _SCRIPT_NAMES:
            is_short = manager == "composer" or (name == "test" and manager != "bun")
            call = [manager, name] if is_short else [manager, "run", name]
            if script := manifest_script(project, folder, call):
                yield script
    for program, files in _RECIPE_FILES.items():
        text = next(filter(None, (project.text(folder + file) for file in files)), "")
        recipe = next((name for name in _RECIPE_NAMES if _recipe_tests(text, name, family)), None)
        if recipe and on_path(program):
            yield Script([program, recipe])
    for file in _SHELL_SCRIPTS:
        text = project.text(folder + file)
        is_shell = file.endswith(".sh") or re.match(r"#!.*\b(?:ba)?sh\b", text)
        if is_shell and mentions_runner(text, family):
            yield Script(["bash", file])
    if family == "python":
        yield from _python_tasks(project, folder)


def manifest_script(project: ProjectFiles, folder: str, call: Sequence[str]) -> Script | None:
    """The script of package.json or composer.json that a call such as `npm run unit` names."""
    program, *words = (word for word in call if word not in ("run", "run-script"))
    if program not in (*_LOCK_FILES, "composer") or len(words) != 1 or [*call] == ["bun", "test"]:
        return None
    manifest = "composer.json" if program == "composer" else "package.json"
    scripts, name = project.table(folder + manifest, "scripts"), words[0]
    written = scripts.get(name, "")
    text = " && ".join(map(str, written)) if isinstance(written, list) else str(written)
    if re.fullmatch(_PLACEHOLDER, text):
        return None
    prepares = f"pre{name}" in scripts or "&&" in text or "$" in text
    if program == "composer":  # which would give arguments to each of a script's commands
        return Script(call, "" if prepares else text.replace("@php ", "php "))
    # `pnpm test` would take the arguments for options of its own.
    with_arguments = [*call, "--"] if program == "npm" else [program, "run", name]
    return Script(call, text, with_arguments, prepares)


def runner_at_end(project: ProjectFiles, folder: str, family: str, line: str) -> Command | None:
    """None unless the line is a plain `a && b` whose last command alone starts a runner."""
    commands = [command for command in split_posix(line) if command.words]
    if not commands or re.search(r"[#<>()`\n]", line):
        return None
    *earlier, last = commands
    for command in earlier:
        is_plain = command.joint == "&&" and command.program != "cd"
        if not is_plain or mentions_runner(" ".join(command.words), family):
            return None
    words, env = [*last.words], {}
    while words and re.match(r"[A-Za-z_]\w*=|(?:cross-)?env$", words[0]):
        name, is_assignment, value = words.pop(0).partition("=")
        if is_assignment:
            env[name] = value
    if last.joint or "$" in "".join(words):
        return None
    for runner, first, end in _runners_named(words, family):
        if _hands_on(words[:first]):
            return command_of(runner)(project, folder, words[:end], words[end:], env)
    return None


def _hands_on(before: list[str]) -> bool:
    """Whether more arguments would reach the runner that follows these words."""
    if not before:
        return True
    program = _program(before[0])
    goes_elsewhere = program in _WORKSPACE_MANAGERS and _IN_OTHER_PACKAGES.has_any(before)
    # `node run.js jest` gives the name to a script, which may do anything with it.
    has_script = len(before) == 2 and re.search(r"\.(?:[cm]?js|py)$", before[1])
    return program in _HAND_ON and not (goes_elsewhere or has_script or _MEASURE.has_any(before))


def mentions_runner(text: str, family: str) -> bool:
    """Whether any line but a comment or an installation names one of the family's runners."""
    lines = (line for line in text.split("\n") if not re.search(r"^\s*#|\binstall\b", line))
    return any(any(_runners_named(re.findall(r"[\w./+:-]+", line), family)) for line in lines)


def _runners_named(words: Sequence[str], family: str) -> Iterator[tuple[str, int, int]]:
    """Each runner that the words name, with where its name starts and ends."""
    for first, word in enumerate(map(_program, words)):
        if first and words[first - 1] == "--with":  # `uv run --with pytest`
            continue
        for runner, spellings in SPELLINGS.get(family, {}).items():
            for name, *rest in map(str.split, spellings):
                if word == name and (end := _end_of(rest, words, first + 1)):
                    yield runner, first, end


def _end_of(wanted: list[str], words: Sequence[str], start: int) -> int | None:
    """Options may stand between, as in `node --import tsx --test` and `cargo +nightly test`."""
    if not wanted:
        return start
    for position in range(start, len(words)):
        if words[position] == wanted[0]:
            return _end_of(wanted[1:], words, position + 1)
        if not (words[position].startswith(("-", "+")) or words[position - 1].startswith("-")):
            break
    return None


def _program(word: str) -> str:
    return re.sub(r"\.(?:[cm]?js|exe|cmd|phar)$", "", word.rpartition("/")[2])


def _recipe_tests(text: str, name: str, family: str) -> bool:
    """Whether the recipe names one of the family's runners, or only calls others and the file does.

    Make lists several targets before the colon, and just lists a recipe's parameters.
    """
    recipe = rf"(?m)^@?(?:[\w-]++ )*{name}(?: [^:\n]*+)?:(?!=).*+((?:\n[ \t].*+)*+)"
    found = re.search(recipe, text) if name in text else None
    if not found:
        return False
    # In lower case, `$(PYTEST)` and `$(GO) test` name a runner too.
    return mentions_runner(found[1].lower() if found[1] or name == "check" else text, family)


def _python_tasks(project: ProjectFiles, folder: str) -> Iterator[Script]:
    for call, place in _PYTHON_TASKS:
        file, *keys, entry = place.split()
        program = call.split()[0]
        is_declared = entry in project.table(folder + file, *keys)
        if is_declared and (on_path(program) or project.program(folder, f".venv/bin/{program}")):
            yield Script(call.split())


def _package_manager(project: ProjectFiles, folder: str) -> str:
    """The project's own. Where that is not installed, npm runs the same script."""
    for above in folders_above(folder):
        for name, lock in _LOCK_FILES.items():
            if project.has(above + lock) or project.says(above + "package.json", f'"{name}@'):
                return name if on_path(name) else "npm"
    return "npm"


def packages_chosen(line: str) -> tuple[list[str], str]:
    """The workspace packages that the line asks for by name, and the line without those names."""
    names: list[str] = []
    for program, pattern in _CHOOSES_A_PACKAGE.items():
        if re.search(rf"\b(?:{program})\b", line):
            names += (n for found in re.findall(pattern, line) for n in found.split(","))
            line = re.sub(pattern, " ", line)
    return [name.strip("'\".:/").replace(":", "/") for name in names], line
