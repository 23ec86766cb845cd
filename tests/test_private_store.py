"""Only its owner can enter forge's store."""

import stat

import pytest

from forge_analyzers.base.journal import Journal
from forge_analyzers.base.state import replace_file
from forge_analyzers.git.repo import open_repo
from forge_analyzers.git.snapshots import take_snapshot
from forge_analyzers.session.record import note_run

FIRST_WRITES = {
    "a snapshot": take_snapshot,
    "a record": lambda repo: Journal(repo.git_dir).append("run", "s", {}),
    "a hook's mark": lambda repo: note_run(repo.common_dir, "claude"),
    "a cached file": lambda repo: replace_file(f"{repo.git_dir}/forge/cache/outlines/1", b""),
}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("write", FIRST_WRITES)
def test_whatever_makes_the_store_closes_it(project, write):
    FIRST_WRITES[write](open_repo(str(project.root)))
    assert mode(project.root / ".git/forge") == 0o700


def test_a_store_that_was_open_is_closed_on_sight(project):
    (project.root / ".git/forge").mkdir()
    (project.root / ".git/forge").chmod(0o755)
    open_repo(str(project.root))
    assert mode(project.root / ".git/forge") == 0o700


def test_a_users_folder_of_the_same_name_is_left_alone(tmp_path):
    (tmp_path / "forge").mkdir()
    (tmp_path / "forge").chmod(0o755)
    replace_file(str(tmp_path / "forge/.claude/settings.json"), b"{}")
    assert mode(tmp_path / "forge") == 0o755
