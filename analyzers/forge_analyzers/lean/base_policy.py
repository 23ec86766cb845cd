"""The policy that judges a change comes from its target, so that it cannot loosen it."""

from forge_analyzers.base.config import FILES, RULES, Policy, parse_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.git.change import Change
from forge_analyzers.git.files import read_blobs, with_texts
from forge_analyzers.git.repo import Repo


def policy_for(repo: Repo | None, change: Change, current: Policy) -> Policy:
    """The policy at the tip of the branch that the change is for, or else at its base.

    Where none can be read there, the working tree's `current` serves, except for a pull request.
    """
    if repo is None or not change.files:
        return current
    base = change.base
    contents, at_target = _files_at(repo, base.rev or "HEAD", base.target or base.rev or "HEAD")
    before = _policy_in(contents)
    ruling = before if at_target == contents else _policy_in(at_target)
    if base.is_pull_request:
        ruling = ruling or Policy()
    touched = [file for file in change.files if not {file.path, file.old_path}.isdisjoint(FILES)]
    for file in with_texts(repo, touched) if base.rev else touched:
        contents.pop(file.old_path or "", None)
        if file.new_text is not None:
            contents[file.path] = None if file.status == "deleted" else file.new_text.encode()
    edits = _edits(before or Policy(), _policy_in(contents) or Policy())
    if not edits:
        return ruling or current
    effect = "it is judged by the policy of its base" if ruling else "its base has no policy"
    note = f"this change edits the policy in {touched[0].path} ({', '.join(edits)}); {effect}"
    return (ruling or current)._replace(note=note)


def _files_at(repo: Repo, *revisions: str) -> list[dict[str, bytes | None]]:
    """The configuration files at each revision, from one call of git."""
    blobs = iter(read_blobs(repo, [f"{rev}:{name}" for rev in revisions for name in FILES]))
    return [{name: next(blobs) for name in FILES} for _ in revisions]


def _policy_in(contents: dict[str, bytes | None]) -> Policy | None:
    for name in FILES:
        try:
            content = contents.get(name)
            if content is not None and (config := parse_config(name, content)):
                return config.policy
        except ForgeError:
            # Otherwise the change that mends a broken configuration could never be judged.
            return None
    return None


def _edits(before: Policy, after: Policy) -> list[str]:
    edits = [
        f"{rule} from {before.level(rule)} to {after.level(rule)}"
        for rule in RULES
        if before.level(rule) != after.level(rule)
    ]
    edits += [f"ignores {pattern}" for pattern in after.ignore if pattern not in before.ignore]
    return edits + [f"stops ignoring {p}" for p in before.ignore if p not in after.ignore]
