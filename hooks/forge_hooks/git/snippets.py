"""What to add by hand where something else owns the hooks."""

import os

from forge_hooks.git.owners import HOOKS, PRE_COMMIT_IDS, Owner

_REASONS: dict[Owner, str] = {
    "pre-commit": "pre-commit owns the hooks here",
    "husky": "husky owns the hooks here",
    "lefthook": "lefthook owns the hooks here",
    "global": "The global core.hooksPath serves all your repositories",
    "tracked": "The hooks folder is tracked by git",
}


def instructions(owner: Owner, folder: str) -> tuple[str, str]:
    """A sentence that says why and where, and the text to paste."""
    if owner == "pre-commit":
        step, snippet = (
            "Add this to .pre-commit-config.yaml, then run `pre-commit install`",
            _yaml(),
        )
    elif owner == "lefthook":
        step, snippet = "Add this to lefthook.yml, then run `lefthook install`", _lefthook()
    elif owner == "husky":
        step, snippet = "Add each line to the file named above it", _shell(os.path.dirname(folder))
    else:
        step, snippet = "Add each line to the executable sh script named above it", _shell(folder)
    return f"{_REASONS[owner]}, so forge changed nothing.\n{step}:", snippet


def _call(hook: str, first_argument: str) -> str:
    """`git-forge`, because `forge` may be Foundry's. A teammate without it can still commit."""
    call = f"git-forge hook {hook}" + (f" {first_argument}" if hook == "commit-msg" else "")
    missing = 'echo "forge is not on PATH" >&2; [ "$FORGE_STRICT" != 1 ] || exit'
    return f"if command -v git-forge >/dev/null; then {call} || exit; else {missing}; fi"


def _shell(folder: str) -> str:
    return "\n\n".join(f"# {os.path.join(folder, h)}\n" + _call(h, '"$1"') for h in HOOKS)


def _lefthook() -> str:
    lines = []
    for hook in HOOKS:
        lines += [f"{hook}:", "  commands:", "    forge:", "      run: " + _call(hook, '"{1}"')]
    return "\n".join((*lines, "      use_stdin: true"))


def _yaml() -> str:
    lines = [f"default_install_hook_types: [{', '.join(HOOKS)}]", "repos:"]
    lines += ["  - repo: local", "    hooks:"]
    entries = [(hook, id, hook) for hook, id in PRE_COMMIT_IDS.items()]
    for hook, id, name in (*entries, ("pre-push", "forge-tests", "push-tests")):
        fields = [f"name: {id.replace('-', ' ')}", f"entry: git-forge hook {name}"]
        fields += ["language: system", f"stages: [{hook}]", "always_run: true", "verbose: true"]
        fields += [] if hook == "commit-msg" else ["pass_filenames: false"]
        lines += [f"      - id: {id}", *(f"        {field}" for field in fields)]
    return "\n".join(lines)
