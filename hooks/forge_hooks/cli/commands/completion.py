"""Print a script that completes forge's commands, options and choices.

  bash   in ~/.bashrc                  eval "$(forge completion bash)"
  zsh    in ~/.zshrc, after compinit   eval "$(forge completion zsh)"
  fish   in config.fish                forge completion fish | source

It serves `forge`, `git-forge` and `git forge`. Printed by `git-forge`, it leaves the
name `forge` to the other program that has it.
"""

import argparse
import os
import sys

from forge_analyzers.base.config import RULES
from forge_hooks.cli.commands import COMMANDS, Reply, parser_for

# A script asks forge at each key press, so it never goes out of date.
# Each reads lines of `word<TAB>description`, and offers files where there are none.
SCRIPTS = {
    "bash": r"""_forge_lean_offer() {
    local word rest
    COMPREPLY=()
    while IFS=$'\t' read -r word rest; do
        COMPREPLY+=("$word")
    done < <(git-forge completion bash -- "$@" 2>/dev/null)
}
_forge_lean() {
    _forge_lean_offer "${COMP_WORDS[@]:1:COMP_CWORD}"
}
# git's own completion calls this, and has joined `--option=value` into one word.
_git_forge() {
    local first=${__git_cmd_idx:-1}
    _forge_lean_offer "${words[@]:first+1:cword-first}"
    COMPREPLY=("${COMPREPLY[@]#--*=}")
    COMPREPLY=("${COMPREPLY[@]/%/ }")
}
complete -o default -F _forge_lean NAMES""",
    "zsh": r"""#compdef NAMES
_git-forge() {
    local -a found
    found=(${(f)"$(git-forge completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    found=("${(@)${(@)found%$'\t'}/$'\t'/:}")
    if (( $#found )); then _describe forge found; else _files; fi
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _git-forge
else
    compdef _git-forge NAMES
fi""",
    "fish": r"""function __forge_lean
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -e words[1]
    set -l found (git-forge completion fish -- $words "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$current"
    end
end
for name in NAMES
    complete -c $name -f -a '(__forge_lean)'
end""",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=SCRIPTS, help="which shell")
    # The scripts call back with `--` and the words so far.
    parser.add_argument("words", nargs="*", default=[], help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> Reply:
    if "--" in sys.argv:
        found = candidates(sys.argv[sys.argv.index("--") + 1 :])
        return Reply({"candidates": found}, "\n".join(map("\t".join, found.items())))
    names = "git-forge" if "git-forge" in os.path.basename(sys.argv[0]) else "forge git-forge"
    script = SCRIPTS[args.shell].replace("NAMES", names)
    return Reply({"shell": args.shell, "script": script}, script)


def candidates(words: list[str]) -> dict[str, str]:
    """What the last word may become, each with its description. `words` follow the program."""
    *before, current = words or [""]
    if "--" in before:
        return {}
    # bash makes three words of `--format=text`.
    before = [word for word in before if word not in ("=", "--json")]
    current = "" if current == "=" else current
    if not before:
        general = {"--help": "list the commands", "--version": "print the version"}
        offered = general if current.startswith("-") else COMMANDS
    else:
        offered = _within(before[0], before[1:], current) if before[0] in COMMANDS else {}
    return {word: summary for word, summary in offered.items() if word.startswith(current)}


def _within(command: str, before: list[str], current: str) -> dict[str, str]:
    actions = parser_for(command)._actions  # argparse has no public way to list them
    options = {flag: action for action in actions for flag in action.option_strings}
    with_value = {flag for flag, action in options.items() if action.nargs != 0}
    flag, equals, typed = current.partition("=")
    if equals and flag in with_value:
        return {f"{flag}={value}": "" for value in _values(options[flag], typed)}
    if before and before[-1] in with_value:
        return dict.fromkeys(_values(options[before[-1]], current), "")
    positional = next((action for action in actions if not action.option_strings), None)
    if positional and not current.startswith("-"):
        return {} if before else dict.fromkeys(_values(positional, current), "")
    return {flag: action.help or "" for flag, action in options.items() if flag.startswith("--")}


def _values(action: argparse.Action, typed: str) -> list[str]:
    if action.metavar not in ("RULE", "RULES"):
        return [str(choice) for choice in action.choices or ()]
    earlier = typed[: typed.rfind(",") + 1]
    return [earlier + rule for rule in RULES] if action.metavar == "RULES" else [*RULES, "all"]
