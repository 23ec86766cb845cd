"""With the real pre-commit. One test uses the published hooks, as their environment is slow."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PUBLISHED = ("analyzers", "hooks", ".pre-commit-hooks.yaml", "pyproject.toml", "README.md")
FOUND = "app.py:2  debug-leftover"
CONFIG = ".pre-commit-config.yaml"


@pytest.fixture(autouse=True)
def private_store(monkeypatch, tmp_path):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "store"))
    monkeypatch.delenv("SKIP", raising=False)


def pre_commit(shop, *args):
    done = shop.run("pre-commit", *args)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_published_hooks(shop, make_project):
    forge = make_project("forge")
    for name in PUBLISHED:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, forge.root / name, ignore=shutil.ignore_patterns("*.pyc"))
        else:
            shutil.copy(ROOT / name, forge.root)
    config = f"""
        default_install_hook_types: [pre-commit, commit-msg, pre-push]
        repos:
          - repo: {forge.root}
            rev: {forge.commit()}
            hooks: [{{id: forge-staged}}, {{id: forge-lean}}, {{id: forge-push}}]
    """
    shop.commit({CONFIG: config})
    shop.add_remote()
    pre_commit(shop, "install", "--install-hooks")

    shop.leave_breakpoint()
    shop.git("reset", "-q")
    assert shop.commits("Round the total", "-a").count(FOUND) == 1
    shutil.rmtree(shop.root / ".git/forge/cache")  # or the push does not repeat the finding
    assert FOUND in shop.says("push", "origin", "main"), "a push that includes the root commit"


@pytest.mark.parametrize("why", ["not installed", "skipped"])
def test_the_first_releases_snippet_speaks_where_commit_msg_does_not_run(shop, why):
    pre_commit(shop, "install")
    shop.commit({CONFIG: (ROOT / "tests/hooks/pasted/pre-commit.yaml").read_bytes()})
    if why == "skipped":
        pre_commit(shop, "install")
    shop.leave_breakpoint()
    assert shop.commits(env={"SKIP": "forge-lean"} if why == "skipped" else {}).count(FOUND) == 1


def test_pre_commit_installed_after_forge(shop):
    shop.commit({CONFIG: "repos: []\n"})
    shop.script(".git/hooks/commit-msg", "echo theirs")
    shop.data("install")
    pre_commit(shop, "install", "-t", "pre-commit", "-t", "commit-msg")
    shop.leave_breakpoint()
    said = shop.commits()
    assert said.count(FOUND) == said.count("theirs") == 1
    shop.data("uninstall")
    shop.leave_breakpoint("cart.py")
    assert shop.commits().split() == ["theirs"]
