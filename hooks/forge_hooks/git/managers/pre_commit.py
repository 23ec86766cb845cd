"""pre-commit, and prek, which reads the same settings from YAML or from prek.toml."""

import os
import re
from functools import partial
from typing import Any

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.repo import Repo
from forge_hooks.git.editing import (
    Settings,
    Uneditable,
    edit_settings_text,
    read_settings_file,
    read_settings_text,
)
from forge_hooks.git.editing.user_file import FileRewrite, plan_addition, plan_removal
from forge_hooks.git.owners import (
    HOOKS,
    PRE_COMMIT_FILES,
    PRE_COMMIT_IDS,
    PUSH_PART_IDS,
    manager_commands,
    pre_commit_file,
)
from forge_hooks.git.snippets import whole_command

_TYPES = "default_install_hook_types"
_STAGES = "default_stages"
_IDS = PRE_COMMIT_IDS | PUSH_PART_IDS


def additions(repo: Repo, folder: str) -> list[FileRewrite]:
    commands = manager_commands(repo, folder)
    name = _file_in_use(repo, folder)

    def add(text: str) -> str:
        edit = partial(_with_forge, name, list(commands))
        return edit_settings_text(name, text, edit)

    return [plan_addition(repo, name, add, partial(_remove, name))]


def removals(repo: Repo, folder: str) -> list[FileRewrite]:
    return [
        plan_removal(repo, name, partial(_remove, name))
        for name in dict.fromkeys((_file_in_use(repo, folder), *PRE_COMMIT_FILES))
        if re.search(r"forge(-| hook)", start_of_file(os.path.join(repo.root, name)))
    ]


def snippet(repo: Repo, folder: str) -> str:
    name = _file_in_use(repo, folder)
    return edit_settings_text(name, "", partial(_with_forge, name, [])).rstrip()


def wanted_hooks(repo: Repo, folder: str) -> list[str]:
    """Those that the settings ask to have installed; all of them if that cannot be told."""
    try:
        types = read_settings_file(repo.root, _file_in_use(repo, folder)).get(_TYPES)
    except ForgeError:
        return list(HOOKS)
    return types if isinstance(types, list) else []


def _file_in_use(repo: Repo, folder: str) -> str:
    return pre_commit_file(repo, next(iter(manager_commands(repo, folder).values()), ""))


def _entry(call: str) -> Settings:
    stage = call if call in HOOKS else "pre-push"
    command = whole_command(call, '"$1"')
    entry: Settings = {
        "id": _IDS[call],
        "name": _IDS[call].replace("-", " "),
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
            defaults[_STAGES] = _stages_so_far([*types, *installed])
    if hooks:
        repos = [*repos, {"repo": "local", "hooks": hooks}]
    first = {key: value for key, value in defaults.items() if key not in settings}
    return first | settings | defaults | {"repos": repos}


def _stages_so_far(types: list[str]) -> list[str]:
    return [*dict.fromkeys(types), "manual"]


def _remove(name: str, text: str, original: str | None) -> str:
    before = None if original is None else read_settings_text(name, original)
    return edit_settings_text(name, text, partial(_without_forge, before))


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
        is_forges = settings.get(_STAGES) == _stages_so_far(["pre-commit"]) or not rest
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
    is_sound = isinstance(hooks, list) and all(isinstance(hook, dict) for hook in hooks)
    return list(hooks or ()) if is_sound else []


def _is_as_forge_wrote_it(repo: Settings, hook: Settings) -> bool:
    """An entry with a key of the user's own is theirs to remove."""
    call = _call_of(repo, hook)
    return call is not None and hook.keys() <= _entry(call).keys()


def _call_of(repo: Settings, hook: Settings) -> str | None:
    """Which of forge's hooks it is. An id does not tell alone, as Foundry has `forge-tests` too."""
    if "entry" in hook:
        call = re.search(r"forge hook ([\w-]+)", str(hook["entry"]))
        return call[1] if call and call[1] in _IDS else None
    ids = [other.get("id") for other in _hooks(repo)]
    if not any(id in ids for id in PRE_COMMIT_IDS.values()):
        return None
    return next((call for call, id in _IDS.items() if id == hook.get("id")), None)
