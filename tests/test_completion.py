import shutil

import pytest

from forge_hooks.cli.commands import COMMANDS
from forge_hooks.cli.commands.completion import candidates


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("le", "lean"),
        ("--json le", "lean"),
        ("--v", "--version"),
        ("lean --fo", "--format"),
        ("lean --fail-at ", "warn block"),
        ("lean --format=s", "--format=sarif"),
        ("lean --format = s", "sarif"),
        ("lean --fail-at =", "warn block"),
        ("lean --select large-diff,scr", "large-diff,scratch-file"),
        ("lean --explain a", "all"),
        ("install --agent co", "codex copilot"),
        ("install ", "--help --agent --json"),
        ("hook co", "commit-msg codex copilot"),
        ("completion ", "bash zsh fish"),
        ("completion zsh -", "--help --json"),
        ("advise --session one ", ""),
        ("stats --patch ", ""),
        ("run -- pytest --", ""),
        ("nonsense --", ""),
    ],
)
def test_candidates(line, expected):
    assert list(candidates(line.split(" "))) == expected.split()


def test_every_command_is_offered_with_its_options():
    assert candidates([""]) == COMMANDS
    assert all("--json" in candidates([command, "--"]) for command in COMMANDS)


def in_shell(project, shell, script):
    done = project.run(shutil.which(shell) or pytest.skip(f"needs {shell}"), "-c", script)
    assert done.stderr == ""
    return [line.partition("\t")[0] for line in done.stdout.splitlines()]


def test_bash(project):
    script = """
        eval "$(forge completion bash)"
        complete -p git-forge >/dev/null
        COMP_WORDS=(forge lean --json --fail-at ""); COMP_CWORD=4; _forge_lean
        printf '%s\\n' "${COMPREPLY[@]}"
    """
    assert in_shell(project, "bash", script) == ["warn", "block"]


def test_zsh(project):
    script = """
        autoload compinit; compinit -uD; eval "$(forge completion zsh)"
        _describe() { print -l ${(P)2} }
        words=(forge lean --fail-at ""); CURRENT=4; $_comps[forge]
    """
    assert in_shell(project, "zsh", script) == ["warn", "block"]


def test_fish(project):
    project.write({"a file.py": ""})
    script = """
        forge completion fish | source
        complete -C 'git-forge lean --format=s'; complete -C 'forge advise a'
    """
    assert in_shell(project, "fish", script) == ["--format=sarif", "a file.py"]


def test_git_forge_leaves_the_short_name_to_the_other_forge(project):
    assert project.run("git-forge", "completion", "bash").stdout.endswith("_lean git-forge\n")
