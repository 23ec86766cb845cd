import os
import shutil
import sys

import pytest

FOUND = "app.py:2  debug-leftover"


def snapshot(shop):
    """Every name, mode, link and content, apart from what committing changes."""
    return {
        str(path.relative_to(shop.root)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in shop.root.rglob("*")
        if any(word in str(path.relative_to(shop.root)) for word in ("hooks", "forge", "info/ex"))
    }


@pytest.mark.parametrize("folder", [None, ".git/my hooks", "tools/[a] hooks/git"])
def test_installing_twice_and_uninstalling_restores_exactly(shop, folder):
    if folder:
        shop.git("config", "core.hooksPath", folder)
    else:
        shop.script(".git/hooks/pre-commit", "echo theirs")
        (shop.root / ".git/hooks/commit-msg").symlink_to("pre-commit")
        shop.write({".git/hooks/pre-push": "switched off\n", ".git/hooks/helper": "x\n"})
    before = snapshot(shop)
    shop.data("install")
    installed = snapshot(shop)
    shop.data("install")
    assert snapshot(shop) == installed and shop.git("status", "--porcelain") == ""
    shop.leave_breakpoint()
    said = shop.commits(env={"FORGE_TASK": "Round the total"})
    assert said.count(FOUND) == 1 and said.count("theirs") == (0 if folder else 2)
    assert len(shop.data("uninstall")["removed"]) == 3
    assert snapshot(shop) == before
    assert shop.data("uninstall") == {"removed": [], "restored": [], "agents": [], "edited": []}


def test_a_kept_hook_has_its_name_neighbours_arguments_input_and_exit_code(shop):
    shop.add_remote()
    shop.write({".git/hooks/greeting": "hello\n"})
    body = 'cat "$(dirname "$0")/greeting"; echo "$(basename "$0") $1"; cat; exit "${CODE:-0}"'
    shop.script("dispatch", body)
    (shop.root / ".git/hooks/pre-push").symlink_to("../../dispatch")
    assert shop.data("install")["kept"] == ["pre-push"]
    assert shop.run(".git/hooks/pre-push", env={"CODE": "7"}).returncode == 7
    shop.leave_breakpoint()
    head = shop.commit()
    said = shop.says("push", "-q", "origin", "main")
    assert said.startswith(f"hello\npre-push origin\nrefs/heads/main {head} refs/heads/main 0000")
    assert FOUND in said


def test_it_needs_no_forge_on_path_and_imports_nothing_from_the_project(hooked):
    hooked.write({"json.py": "raise SystemExit(1)\n"})
    hooked.leave_breakpoint()
    path = os.pathsep.join((os.path.dirname(shutil.which("git")), os.defpath))
    assert FOUND in hooked.commits(env={"PATH": path, "PYTHONPATH": str(hooked.root)})


@pytest.mark.parametrize("gone", ["python", "package"])
def test_a_missing_forge_is_one_line_and_blocks_only_when_strict(shop, tmp_path, gone):
    if gone == "package":
        assert shop.run(sys.executable, "-m", "venv", "--without-pip", "v").returncode == 0
    python = shop.root / "v/bin/python"
    install = f"import sys; sys.executable = {str(python)!r}; import forge_hooks.__main__"
    assert shop.run(sys.executable, "-c", install, "install").returncode == 0
    (tmp_path / "bin").mkdir()
    for tool in ("git", "dirname", "grep"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    env = {"PATH": str(tmp_path / "bin")}
    shop.edit()
    shop.commits(env={**env, "FORGE_STRICT": "1"}, code=1)
    (line,) = shop.commits(env=env).splitlines()
    assert "could not run" in line


def test_installing_from_a_linked_worktree_serves_all(shop, linked):
    linked.data("install")
    shop.leave_breakpoint()
    assert FOUND in shop.commits()


@pytest.mark.parametrize("trouble", ["edited", "replaced", "linked to"])
def test_nothing_is_lost_in_a_conflict(shop, trouble):
    shop.script(".git/hooks/pre-push", "echo first")
    hook = shop.root / ".git/hooks/pre-push"
    if trouble == "linked to":
        hook.with_name("post-merge").symlink_to("pre-push")
    else:
        shop.data("install")
        hook.write_text((hook.read_text() if trouble == "edited" else "") + "echo second\n")
    before = snapshot(shop)
    assert shop.forge("install").returncode == 3
    assert shop.forge("uninstall").returncode == (0 if trouble == "linked to" else 3)
    assert snapshot(shop) == before


def test_a_hooks_path_that_is_not_a_folder(shop):
    shop.git("config", "core.hooksPath", "cart.py")
    shop.git("rm", "-q", "--cached", "cart.py")
    done = shop.forge("install")
    assert done.returncode == 2 and "core.hooksPath" in done.stderr


def test_a_global_folder_is_left_alone(shop, tmp_path):
    env = {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    shop.says("config", "--global", "core.hooksPath", tmp_path / "shared", env=env)
    assert shop.data("install", env=env)["owner"] == "global"
    assert not (tmp_path / "shared").exists()


def test_the_shell_snippet_works_as_printed(shop):
    shop.git("config", "core.hooksPath", "scripts")
    shop.commit({"scripts/README": "Hooks\n"})
    before = snapshot(shop)
    data = shop.data("install")
    assert data["owner"] == "tracked" and snapshot(shop) == before
    for part in data["snippet"].split("\n\n"):
        shop.script(*part.removeprefix("# ").split("\n"))
    assert shop.data("install")["snippet"] is None
    shop.leave_breakpoint()
    assert shop.commits("Add a breakpoint to total for debugging") == ""
    shop.leave_breakpoint("cart.py")
    assert shop.commits().count("debug-leftover") == 1
