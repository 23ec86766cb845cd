"""pre-commit, and prek, which reads the same settings from YAML or from prek.toml."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from forge_analyzers.git.repo import Repo
from forge_hooks.git.editing import (
    Settings,
    Uneditable,
    edit_settings_text,
    read_settings,
    read_settings_file,
)
from forge_hooks.git.owners import HOOKS, manager_commands
from forge_hooks.git.snippets import whole_command

_TYPES = "default_install_hook_types"
_STAGES = "default_stages"
# In the order in which prek looks for them.
_FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
# Each of forge's hooks, with its id in .pre-commit-hooks.yaml.
IDS = {
    "pre-commit": "forge-staged",
    "commit-msg": "forge-lean",
    "pre-push": "forge-push",
    "push-tests": "forge-tests",
    "push-run": "forge-tests-run",
    "push-gate": "forge-gate",
}


def files(repo: Repo, folder: str) -> list[str]:
    """The one in use comes first."""
    command = next(iter(manager_commands(repo, folder).values()), "")
    found = [name for name in _FILES if os.path.isfile(os.path.join(repo.root, name))]
    usual = found[0] if found and is_prek(command) else _FILES[1]
    return [*dict.fromkeys([named_config(command) or usual, *found])]


def additions(repo: Repo, folder: str) -> dict[str, Callable[[str], str]]:
    name, installed = files(repo, folder)[0], list(manager_commands(repo, folder))
    return {name: partial(edit_settings_text, name, edit=partial(_with_forge, name, installed))}


def remove(name: str, text: str, original: str | None) -> str:
    before = None if original is None else read_settings(name, original)
    return edit_settings_text(name, text, partial(_without_forge, before))


def wanted_hooks(repo: Repo, folder: str) -> list[str]:
    return read_settings_file(repo.root, files(repo, folder)[0]).get(_TYPES) or []


def always_runs(repo: Repo, folder: str, call: str) -> bool:
    skipped = os.environ.get("SKIP", "").replace(",", " ").split()
    return any(
        _call_of(source, hook) == call
        and hook.get("id") not in skipped
        and call in hook.get("stages", [call])
        for source in read_settings_file(repo.root, files(repo, folder)[0]).get("repos") or ()
        for hook in _hooks(source)
    )


def is_prek(command: str) -> bool:
    return "hook-impl" in command and "prek" in command.lower() and "pre_commit" not in command


def named_config(command: str) -> str | None:
    named = re.search(r"""--config[= ](?:"([^"]+)"|'([^']+)'|([^\s"')]+))""", command)
    return named and next(filter(None, named.groups()))


def _entry(call: str) -> Settings:
    stage = call if call in HOOKS else "pre-push"
    command = whole_command(call, '"$1"')
    entry: Settings = {
        "id": IDS[call],
        "name": IDS[call].replace("-", " "),
        "entry": f"sh -c '{command}' --",
        "language": "system",
        "stages": [stage],
        "always_run": True,  # or a commit that only deletes files is skipped
        "verbose": True,  # or advice is hidden, since it passes
    }
    return entry if stage == "commit-msg" else entry | {"pass_filenames": False}


def _with_forge(name: str, installed: list[str], settings: Settings) -> Settings:
    repos, types = settings.get("repos") or [], settings.get(_TYPES) or ["pre-commit"]
    if not (isinstance(repos, list) and isinstance(types, list)):
        raise Uneditable(name, f"has no list for `repos` or `{_TYPES}`")
    calls = {_call_of(repo, hook) for repo in repos for hook in _hooks(repo)}
    wanted = [*HOOKS, *([] if "push-run" in calls else ["push-tests"])]
    hooks = [_entry(call) for call in wanted if call not in calls]
    defaults: Settings = {}
    if missing := [hook for hook in HOOKS if hook not in types]:
        defaults[_TYPES] = types + missing
        # A hook with no stages of its own would start to run at each new one too.
        if repos and _STAGES not in settings:
            defaults[_STAGES] = [*dict.fromkeys([*types, *installed]), "manual"]
    if hooks:
        repos = [*repos, {"repo": "local", "hooks": hooks}]
    first = {key: value for key, value in defaults.items() if key not in settings}
    return first | settings | defaults | {"repos": repos}


def _without_forge(before: Settings | None, settings: Settings) -> Settings:
    repos = settings.get("repos")
    if not isinstance(repos, list):
        return settings
    rest = []
    for repo in repos:
        hooks = [hook for hook in _hooks(repo) if not _is_as_forge_wrote_it(repo, hook)]
        if hooks == _hooks(repo):
            rest.append(repo)
        elif hooks:
            rest.append(repo | {"hooks": hooks})
    if rest == repos:
        return settings
    settings = settings | {"repos": rest}
    named = str([hook.get("stages") for repo in rest for hook in _hooks(repo)])
    if before is None:  # another clone's install; a published hook may name its own stage
        is_forges = settings.get(_STAGES) == ["pre-commit", "manual"] or not rest
        if not is_forges or settings.get(_TYPES) != list(HOOKS):
            return settings
        before = {}
    types = before.get(_TYPES) or ["pre-commit"]
    added = [hook for hook in HOOKS if hook not in types]
    if not added or any(hook in named for hook in added):
        return settings
    settings[_TYPES] = [hook for hook in settings.get(_TYPES, types) if hook not in added]
    if _TYPES not in before and settings[_TYPES] == types:
        del settings[_TYPES]
    if _STAGES not in before:
        settings.pop(_STAGES, None)
    return settings


def _hooks(repo: Any) -> list[Settings]:
    hooks = repo.get("hooks") if isinstance(repo, dict) else None
    return hooks if isinstance(hooks, list) and all(isinstance(h, dict) for h in hooks) else []


def _is_as_forge_wrote_it(repo: Settings, hook: Settings) -> bool:
    """An entry with a key of the user's own is theirs to remove."""
    call = _call_of(repo, hook)
    return call is not None and hook.keys() <= _entry(call).keys()


def _call_of(repo: Settings, hook: Settings) -> str | None:
    """Which of forge's hooks it is. An id does not tell alone, as Foundry has `forge-tests` too."""
    if "entry" in hook:
        call = re.search(r"forge hook ([\w-]+)", str(hook["entry"]))
        return call[1] if call and call[1] in IDS else None
    ids = [other.get("id") for other in _hooks(repo)]
    if not any(IDS[name] in ids for name in HOOKS):
        return None
    return next((call for call, id in IDS.items() if id == hook.get("id")), None)
