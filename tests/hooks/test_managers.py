"""`forge install` with the real hook managers, and with Git LFS."""

import os
import shutil
from pathlib import Path

import pytest

FOUND = "app.py:2  debug-leftover"
MINE = "sh -c 'echo ran >> ../mine.log' --"
SET_UPS = {
    "pre-commit": {
        ".pre-commit-config.yaml": f"""
            repos:
              - repo: local
                hooks:
                  - id: mine  # with no stages of its own
                    name: mine
                    entry: {MINE}
                    language: system
            """
    },
    "prek": {
        "prek.toml": f"""
            [[repos]]
            repo = "local"
            hooks = [{{id = "mine", name = "mine", entry = "{MINE}", language = "system"}}]
            """
    },
    "lefthook": {
        "lefthook.yml": f"""
            pre-commit:
              commands:
                mine:
                  run: {MINE}
                  skip: [merge]
            """
    },
    "husky": {".husky/pre-commit": f"exec {MINE}\n", ".husky/pre-push": "cat > ../refs.log\n"},
}


@pytest.fixture
def managed(make_shop, monkeypatch, tmp_path):
    for name in ("PRE_COMMIT_HOME", "PREK_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    for name in ("SKIP", "HUSKY", "LEFTHOOK", "CI"):
        monkeypatch.delenv(name, raising=False)

    def make(manager):
        shop = make_shop("the shop")
        shop.commit(SET_UPS.get(manager))
        shop.remote = shop.add_remote()
        shop.git("push", "-qu", "origin", "main")
        if manager:
            shutil.which(manager) or pytest.skip(f"needs {manager}")
            assert shop.run(manager, *["install"] * (manager != "husky")).returncode == 0
        return shop

    return make


def hooks_of(shop):
    return sorted(os.listdir(shop.root / ".git/hooks")), (shop.root / ".git/config").read_text()


@pytest.mark.parametrize("manager", SET_UPS)
def test_one_command_adopts_and_one_undoes_it(managed, manager, tmp_path):
    shop = managed(manager)
    before = hooks_of(shop)
    said = shop.forge("install").stdout
    assert "Added forge to" in said and "git-forge hook commit-msg" in said and "finish" not in said
    assert {check["state"] for check in shop.data("doctor")["hooks"]} == {"ok"}
    shop.commit(message="Adopt forge")
    shop.git("push", "-q", "--no-verify")

    shop.git("checkout", "-qb", "work")
    shop.leave_breakpoint()
    assert shop.commits().count(FOUND) == 1
    shop.git("checkout", "-q", "main")
    shutil.rmtree(shop.root / ".git/forge/cache")  # or the push does not repeat the finding
    assert FOUND in shop.says("push", "origin", "work")
    assert (tmp_path / "mine.log").read_text() == "ran\n"
    assert manager != "husky" or "refs/heads/work" in (tmp_path / "refs.log").read_text()

    assert shop.data("uninstall")["edited"]
    assert shop.git("diff", "HEAD~") == "" and hooks_of(shop) == before


@pytest.mark.parametrize("manager", ["prek", "husky"])
def test_a_teammate_without_forge_can_commit(managed, manager):
    shop = managed(manager)
    shop.data("install")
    shop.git("add", "-A")
    env = {"PATH": os.pathsep.join((os.path.dirname(shutil.which("git")), os.defpath))}
    shop.commits(env=env | {"FORGE_STRICT": "1"}, code=1)
    assert "forge is not on PATH" in shop.commits(env=env)


def test_a_manager_installed_after_forge_does_not_run_it_twice(managed):
    shop = managed(None)
    shop.data("install")
    shop.commit(
        {".pre-commit-config.yaml": (Path(__file__).parent / "pasted/pre-commit.yaml").read_bytes()}
    )
    shop.run("pre-commit", "install")
    assert "twice" in shop.data("doctor")["hooks"][1]["detail"]
    shop.data("install")
    shop.leave_breakpoint()
    assert shop.commits().count(FOUND) == 1


def test_husky_8_whose_scripts_git_runs_itself(shop):
    shop.commit({".husky/_/husky.sh": ":\n"})
    shop.git("config", "core.hooksPath", ".husky")
    assert len(shop.data("install")["edited"]) == 3
    shop.leave_breakpoint()
    assert shop.commits().count(FOUND) == 1
    shop.data("uninstall")
    assert shop.git("status", "--porcelain") == ""


def test_a_broken_file_does_not_keep_the_rest_installed(hooked):
    hooked.write({".pre-commit-config.yaml": "repos: [{id: forge-lean\n"})
    said = hooked.forge("uninstall").stdout
    assert "cannot be read" in said and "Removed pre-commit" in said


def test_lefthook_is_not_made_to_displace_a_script(managed):
    shop = managed("lefthook")
    shop.script(".git/hooks/pre-push", "echo theirs")
    assert "your own pre-push" in shop.data("install")["steps"][0]
    assert "theirs" in shop.says("push")


def test_a_file_that_cannot_be_edited_gets_a_snippet(shop):
    shop.script(".git/hooks/pre-commit", 'call_lefthook run "pre-commit" "$@"')
    shop.write({"lefthook.jsonc": "// Ours\n{}"})
    data = shop.data("install")
    assert (data["owner"], data["edited"]) == ("lefthook", []) and "use_stdin" in data["snippet"]


def push_large_file(shop, monkeypatch, tmp_path):
    """Adopts Git LFS, and gives what the push says and whether the file arrived."""
    shutil.which("git-lfs") or pytest.skip("needs git-lfs")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    shop.git("remote", "set-url", "origin", shop.remote.as_uri())
    shop.git("lfs", "install", "--skip-repo")
    shop.git("lfs", "track", "*.bin")
    shop.commit({"logo.bin": "large\n"}, "Add the logo")
    return shop.says("push"), any(shop.remote.glob("lfs/objects/*/*/*"))


@pytest.mark.parametrize("manager", [None, "prek", "lefthook"])
def test_git_lfs_adopted_later_uploads_its_files(managed, manager, monkeypatch, tmp_path):
    shop = managed(manager)
    shop.data("install")
    said, arrived = push_large_file(shop, monkeypatch, tmp_path)
    assert arrived and "no pre-push hook calls it" not in said
    shop.commit({"icon.bin": "larger\n"}, "Add the icon")
    shop.data("uninstall")
    shop.says("push")
    assert len(list(shop.remote.glob("lfs/objects/*/*/*"))) == 2


def test_a_push_that_leaves_out_git_lfs_says_so(managed, monkeypatch, tmp_path):
    shop = managed(None)
    shop.script(".git/hooks/pre-push", "git-forge hook pre-push")
    said, arrived = push_large_file(shop, monkeypatch, tmp_path)
    assert not arrived and "no pre-push hook calls it" in said
    assert not shop.data("doctor")["healthy"]
