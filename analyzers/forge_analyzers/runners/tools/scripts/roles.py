"""What a command of a test script is for."""

import re
from collections.abc import Sequence

from forge_analyzers.base.names import Names
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import Command

# Programs that start the rest of their line, so that more arguments reach the runner.
_WRAPPERS = Names(
    "node tsx npx bunx npm pnpm yarn nyc c8 dotenv env-cmd python* py coverage uv poetry pdm pipenv"
    " hatch pixi conda bundle ruby php docker docker-compose podman xvfb-run time timeout nice"
)
_MANAGERS = Names("npm pnpm yarn bun uv poetry pdm pipenv pip pip3 bundle composer go cargo")
_ELSEWHERE = Names(
    "-r --recursive -F --filter* -w --workspace* workspace* -C --dir* --cwd* --package"
)
_TASK_RUNNERS = Names("npm pnpm yarn bun make just composer poe task pdm hatch go cargo")
_INSTALLS = Names("install i ci add sync download tidy")
_CHECKERS = Names(
    "eslint prettier xo standard biome oxlint stylelint tsd jshint knip publint ruff flake8 mypy"
    " pyright pylint black isort pre-commit rubocop phpstan psalm phpcs pint golangci-lint gofmt"
    " staticcheck --noEmit coverage pytest jest vitest mocha rspec phpunit playwright cypress"
)
# By the words of a task's name. The first set wins, as in `test:prepare`.
_PREPARING_TASKS = Names("build compile prepare setup gen generate db migrate seed up fixtures")
_OTHER_TASKS = Names(
    "lint* format fmt vet clippy style types typecheck mypy install deps venv test tests e2e"
)
_CLEANING_TASKS = Names("down stop teardown cleanup rm")


def runner_in(step: Step, runners: Sequence[Command]) -> tuple[Command, int] | None:
    """The runner that a command starts, and the number of words up to its arguments."""
    for runner, first, end in _spelled(step.argv, runners):
        wrapper = step.argv[:first]
        program = _program(step.argv[0])
        goes_elsewhere = program in _MANAGERS and _ELSEWHERE.has_any(wrapper)
        # `node run.js jest` gives the name to a script, which may do anything with it.
        has_script = len(wrapper) == 2 and re.search(r"\.(?:[cm]?js|py)$", wrapper[1])
        if not wrapper or (program in _WRAPPERS and not (goes_elsewhere or has_script)):
            return runner, end
    return None


def mentions_runner(step: Step, runners: Sequence[Command]) -> bool:
    """Also inside a quoted argument, or in a line that only a shell can read."""
    return bool(_spelled(re.findall(r"[\w./+:=-]+", " ".join(step.argv)), runners))


def is_beside_the_tests(step: Step) -> bool:
    """Whether it is a linter, an installer or another runner, by its words alone."""
    words = [_program(word) for word in step.argv]
    tool = next((w for w in words if w not in _WRAPPERS and w not in ("run", "exec", "-m")), "")
    if _installs(step.argv) or "--noEmit" in words or tool in _CHECKERS:
        return True
    if words[0] == "coverage":
        return "run" not in words
    names = _task_words(step)
    return _OTHER_TASKS.has_any(names) and not _PREPARING_TASKS.has_any(names)


def cleans_up(step: Step) -> bool:
    return (
        _CLEANING_TASKS.has_any(re.split(r"[\s:_-]", " ".join(step.argv))) and step.argv[0] != "sh"
    )


def _task_words(step: Step) -> list[str]:
    if step.argv[0] not in _TASK_RUNNERS:
        return []
    task = next((word for word in step.argv[1:] if word != "run" and word[:1] != "-"), "")
    return re.split(r"[:_.-]", task)


def _installs(words: Sequence[str]) -> bool:
    managers = (at for at, word in enumerate(words) if _program(word) in _MANAGERS)
    return any(
        _INSTALLS.has_any(words[at + 1 : at + 2]) or "download" in words[at:] for at in managers
    )


def _spelled(words: Sequence[str], runners: Sequence[Command]) -> list[tuple[Command, int, int]]:
    """Each runner that the words name, with where its name starts and ends."""
    if _installs(words):
        return []
    found = []
    for first, word in enumerate(words):
        if first and words[first - 1] == "--with":  # `uv run --with pytest`
            continue
        for runner in runners:
            for name, *rest in map(str.split, runner.spellings):
                if _program(word) == name and (end := _after(words, first + 1, rest)):
                    found.append((runner, first, end))
    return found


def _after(words: Sequence[str], at: int, wanted: list[str]) -> int | None:
    """Options may stand between, as in `node --import tsx --test` and `cargo +nightly test`."""
    if not wanted:
        return at
    for position in range(at, len(words)):
        if words[position] == wanted[0]:
            return _after(words, position + 1, wanted[1:])
        if not (words[position].startswith(("-", "+")) or words[position - 1].startswith("-")):
            break
    return None


def _program(word: str) -> str:
    return re.sub(r"\.(?:[cm]?js|exe|cmd|phar)$", "", word.rpartition("/")[2])
