"""Only a finding that the repository blocks stops a commit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import forge_analyzers
import forge_hooks
from forge_hooks.git.scripts import script_for


def hook_with(shop, monkeypatch, python):
    monkeypatch.setattr(sys, "executable", str(python))
    hook = shop.root / ".git/hooks/commit-msg"
    hook.write_bytes(script_for("commit-msg"))
    hook.chmod(0o755)


@pytest.mark.parametrize("lost", ["forge_analyzers/base/errors.py", "forge_hooks/git/judgement.py"])
def test_a_half_installed_forge_lets_any_hook_manager_go_on(shop, tmp_path, lost):
    for package in (forge_analyzers, forge_hooks):
        shutil.copytree(Path(package.__file__).parent, tmp_path / "site" / package.__name__)
    (tmp_path / "site" / lost).unlink()
    command = (sys.executable, "-m", "forge_hooks", "hook", "pre-commit")
    env = {"PYTHONPATH": str(tmp_path / "site")}
    done = shop.run(*command, env=env)
    assert (done.returncode, "install forge again" in done.stderr) == (0, True)
    assert shop.run(*command, env=env | {"FORGE_STRICT": "1"}).returncode == 2


def test_a_python_that_cannot_start_is_no_verdict(shop, monkeypatch):
    shop.script("../python", "echo 'Fatal Python error' >&2; exit 1")
    hook_with(shop, monkeypatch, shop.root.parent / "python")
    shop.edit()
    assert "nothing was checked" in shop.commits()


@pytest.mark.parametrize("forge", ["advises", "blocks", "is missing"])
def test_a_reader_that_has_gone_changes_nothing(shop, monkeypatch, forge):
    shop.script("../python", "exit 127")
    python = shop.root.parent / "python" if forge == "is missing" else sys.executable
    hook_with(shop, monkeypatch, python)
    if forge == "blocks":
        shop.block()
    shop.leave_breakpoint()
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run(["git", "commit", "-qm", "Round"], cwd=shop.root, stdout=writer, stderr=writer)
    os.close(writer)
    assert bool(shop.git("status", "--short")) == (forge == "blocks")


@pytest.mark.parametrize("code", [0, 1])
def test_an_earlier_hook_still_finds_the_scripts_in_its_folder(shop, code):
    shop.script(".git/hooks/pre-commit.d/scan", f"echo scanned >&2; exit {code}")
    shop.script(".git/hooks/pre-commit", 'find "$0.d" -type f | while read -r f; do "$f"; done')
    shop.forge("install"), shop.edit()
    assert "scanned" in shop.commits(code=code)
    assert not [*shop.root.glob(".git/hooks.before-forge.*")]
