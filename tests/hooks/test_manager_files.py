"""The edits to a manager's file, without the manager."""

import re
import shlex
import shutil
import subprocess
import tomllib
from functools import partial

import pytest
import yaml

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.git.repo import open_repo
from forge_hooks.git.editing.user_file import apply, plan_addition, plan_removal
from forge_hooks.git.managers import husky, lefthook, pre_commit

CONFIG = ".pre-commit-config.yaml"
MINE = "repos:\n  - repo: local  # é\n    hooks:\n      - id: mine\n        entry: echo\n"
LINT = "pre-commit:\n  parallel: true\n  commands:\n    lint:  # é\n      run: |\n        lint\n"
FILES = [
    (CONFIG, MINE),
    (CONFIG, MINE.rstrip()),
    (CONFIG, f"---\n# Ours\n{MINE}\n# For the service\nci:\n  skip: [mine]\n...\n"),
    (CONFIG, "repos:\n-   repo: x\n    hooks:\n    -   id: a\n# -   id: b\n\nfail_fast: true\n"),
    (CONFIG, f"default_install_hook_types:\n- pre-commit  # é\n- post-merge\n{MINE}"),
    (CONFIG, f"default_install_hook_types: ['pre-push']  # é\ndefault_stages: [push]\n{MINE}"),
    (CONFIG, "repos: []  # none yet\n"),
    (CONFIG, "repos: [{repo: local, hooks: [{id: forge-tests, entry: forge test}]}]\n"),
    (CONFIG, "repos:\n  - &a\n    repo: x\n    hooks: []\n  - *a\n"),
    ("prek.toml", '# é\n[[repos]]\nrepo = "local"\nhooks = [{id = "mine"}]  # one\n'),
    ("prek.toml", 'fail_fast = true\n\n[[repos]]\nrepo = "x"\n\n[[repos.hooks]]\nid = "a"\n'),
    ("prek.toml", 'repos = [\n  {repo = "x", hooks = [{id = "a"}]},\n]\n'),
    ("lefthook.yml", LINT),
    ("lefthook.yml", "# Only examples\n# pre-push:\n"),
    (".lefthook.yaml", "pre-push:\n    jobs:\n        - run: test\n\n# End\n"),
    (".config/lefthook.yml", "pre-commit:\n  commands:\n    forge: {run: forge fmt}\n"),
    ("lefthook.toml", '# é\n[pre-commit.commands.lint]\nrun = "lint"\n'),
    ("lefthook.json", '{\n  "pre-commit": {"commands": {"lint": {"run": "lint"}}}\n}\n'),
    (".husky/pre-commit", "npx lint-staged"),
    (".husky/pre-push", '#!/bin/sh\n. "$(dirname "$0")/_/husky.sh"\n\nexec npm test  # é\n'),
]


class Managed:
    def __init__(self, project, name, content):
        self.path, self.repo = project.root / name, open_repo(str(project.root))
        project.write({name: content if isinstance(content, bytes) else content.encode()})
        self.manager = lefthook if "lefthook" in name else husky if "husky" in name else pre_commit
        self.name, self.removal = name, partial(self.manager.remove, name)
        self.folder = str(project.root / (".husky/_" if "husky" in name else ".git/hooks"))
        if name == "prek.toml":
            project.write({".git/hooks/pre-commit": "prek hook-impl"})
            (project.root / ".git/hooks/pre-commit").chmod(0o755)

    def add(self):
        add = self.manager.additions(self.repo, self.folder)[self.name]
        return self._apply(plan_addition(self.repo, self.name, add, self.removal))

    def remove(self):
        return self._apply(plan_removal(self.repo, self.name, self.removal))

    def _apply(self, edit):
        apply(self.repo, edit)
        return self.path.read_bytes() if self.path.exists() else None


@pytest.mark.parametrize(("name", "text"), FILES)
def test_adding_twice_keeps_the_file_and_removing_restores_it(project, name, text):
    before = text.replace("\n", "\r\n").encode("utf-8-sig")
    file = Managed(project, name, before)
    added = file.add()
    assert b"forge hook pre-" in added and file.add() == added
    assert added.count(b"#") >= before.count(b"#") and added[:1].isascii() == before[:1].isascii()
    assert added.count(b"\r\n") == (added.count(b"\n") if b"\r" in before else 0)
    assert file.remove() == before


@pytest.mark.parametrize(
    ("name", "text"), [f for f in FILES if not re.search(r"hook_types|repos: \[{", f[1])]
)
def test_another_clone_can_take_it_out(project, name, text):
    file = Managed(project, name, text)
    file.add()
    shutil.rmtree(project.root / ".git/forge")
    assert file.remove().decode() == text


@pytest.mark.parametrize(("name", "text"), [FILES[0], FILES[4], FILES[9], FILES[12]])
def test_an_edit_made_in_between_stays(project, name, text):
    file = Managed(project, name, text.encode("utf-16"))
    file.path.write_bytes(file.add().decode("utf-16").replace("é", "later").encode("utf-16"))
    assert file.remove().decode("utf-16") == text.replace("é", "later")


def test_a_command_added_beside_forges_stays(project):
    file = Managed(project, "lefthook.yml", LINT)
    mine = "    test:\n      run: test\n"
    file.path.write_bytes(file.add() + mine.encode())
    assert file.remove().decode() == f"{LINT}pre-push:\n  commands:\n{mine}"


@pytest.mark.parametrize(
    ("name", "text", "after", "own"),
    [
        (CONFIG, MINE, b"      - id: forge-lean\n", b"        exclude: ^vendor/\n"),
        ("lefthook.yml", LINT, b"    forge:\n", b"      skip: [rebase]\n"),
    ],
)
def test_an_entry_to_which_the_user_added_a_key_stays(project, name, text, after, own):
    file = Managed(project, name, text)
    file.path.write_bytes(file.add().replace(after, after + own, 1))
    left = file.remove()
    assert own in left and left.count(b"git-forge hook") == 1


def test_the_published_hooks_are_not_added_again_and_can_be_removed(project):
    hooks = "{id: forge-staged}, {id: forge-lean}, {id: forge-push}, {id: forge-tests-run}"
    file = Managed(project, CONFIG, f"{MINE}  - repo: ../forge\n    hooks: [{hooks}]\n")
    assert b"git-forge" not in file.add()
    assert file.remove().decode() == MINE


def test_what_was_pasted_into_husky_is_left_by_install_and_taken_by_uninstall(project):
    line = (
        "if command -v git-forge >/dev/null; then git-forge hook pre-commit || exit;"
        ' else echo "forge is not on PATH" >&2; [ "$FORGE_STRICT" != 1 ] || exit; fi'
    )
    own = "git-forge hook pre-commit | tee log\n"
    file = Managed(project, ".husky/pre-commit", f"{line}\n{own}")
    assert file.add().decode() == f"{line}\n{own}"
    assert file.remove().decode() == own


def test_lefthooks_lines_survive_being_wrapped_in_double_quotes_as_on_windows(project):
    file = Managed(project, "lefthook.yml", "# None\n")
    sections = yaml.safe_load(file.add())
    assert len(sections) == 3
    for section in sections.values():
        [command] = section["commands"].values()
        words = shlex.split(f'sh -n -c "{command["run"]}"')
        assert words[3:] == [command["run"]] and subprocess.run(words).returncode == 0
    assert b"forge" not in (file.remove() or b"")


def test_the_users_hooks_keep_their_stages_in_toml_too(project):
    settings = tomllib.loads(Managed(project, *FILES[9]).add().decode())
    assert settings["default_stages"] == ["pre-commit", "manual"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (CONFIG, "repos: [\n"),
        (CONFIG, "- a\n"),
        (CONFIG, "repos: 3\n"),
        (CONFIG, MINE + MINE),
        (CONFIG, "repos: [  # ours\n  {repo: x, hooks: []},  # for now\n]\n"),
        (CONFIG, b"\xff\xfea"),
        ("prek.toml", "repos = \n"),
        ("lefthook.jsonc", "// Ours\n{}"),
        ("lefthook.yml", "pre-commit: &all\n  commands: {a: {run: a}}\npre-push: *all\n"),
    ],
)
def test_a_file_that_cannot_be_edited_is_named_and_left_alone(project, name, text):
    file = Managed(project, name, text)
    before = file.path.read_bytes()
    with pytest.raises(ForgeError, match=name):
        file.add()
    assert file.path.read_bytes() == before
