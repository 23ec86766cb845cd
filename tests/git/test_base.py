"""Which commit a change is measured from."""

import pytest

from forge_analyzers.base.errors import Unmeasurable
from forge_analyzers.git.history import default_base
from forge_analyzers.git.repo import open_repo


def base(project, configured=None):
    return default_base(open_repo(str(project.root)), configured)


@pytest.fixture
def fork_point(project):
    """Leaves `topic` two commits, and `main` one commit, past their common one."""
    common = project.commit({"a": "1\n"})
    project.commit({"upstream": "u\n"})
    project.git("switch", "-qc", "topic", common)
    project.commit({"b": "b\n"})
    project.commit({"c": "c\n"})
    return common


@pytest.mark.parametrize(
    "selection", [{}, {"base": "main"}, {"range": "main..topic"}, {"range": "main..."}]
)
def test_all_of_the_branch_counts_and_none_of_upstream(project, fork_point, counts, selection):
    assert counts(project, **selection) == {"b": (1, 0), "c": (1, 0)}


def test_the_remotes_default_branch_comes_before_a_local_main(project, fork_point, clone):
    project.git("branch", "-m", "main", "develop")
    project.git("switch", "-q", "develop")
    copy = clone(project)
    copy.git("switch", "-qc", "main", "origin/topic")
    assert base(copy)[:2] == (fork_point, "merge base with origin/develop")


def test_a_remote_without_a_head(project, fork_point, clone):
    copy = clone(project)
    copy.git("remote", "set-head", "origin", "-d")
    assert base(copy)[:2] == (fork_point, "merge base with origin/main")


def test_a_detached_head_and_a_tag_named_like_the_branch(project, fork_point):
    project.git("switch", "-q", "--detach")
    project.git("tag", "main")
    assert base(project)[:2] == (fork_point, "merge base with main")


def test_ci_comes_before_the_configuration(project, fork_point, monkeypatch):
    project.git("branch", "release", "HEAD~1")
    assert base(project, "release").rev == project.git("rev-parse", "release")
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert base(project, "release").rev == fork_point
    monkeypatch.setenv("CI_MERGE_REQUEST_DIFF_BASE_SHA", project.git("rev-parse", "release"))
    assert base(project).how == "merge base with CI_MERGE_REQUEST_DIFF_BASE_SHA"


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
@pytest.mark.parametrize("default", ["main", "topic"])
def test_a_shallow_clone_says_how_to_deepen_it(project, fork_point, clone, branches, default):
    project.git("switch", "-q", default)
    copy = clone(project, "--depth=1", branches, "-b", "topic")
    env = {"GITHUB_BASE_REF": "main"} if default == "topic" else {}
    stats = copy.data("stats", env=env)
    assert (stats["files"], stats["added"], stats["removed"]) == (None, None, None)
    assert "too short" in stats["reason"]
    copy.git(*stats["remedy"].split("`")[1].replace("'", "").split()[1:])
    assert copy.data("stats", env=env)["base"]["rev"] == fork_point


def test_unrelated_history(project, fork_point):
    project.git("switch", "-q", "--orphan", "pages")
    project.commit({"index.html": "x\n"})
    with pytest.raises(Unmeasurable, match="shares no history with main"):
        base(project)


def test_no_default_branch_is_guessed_among_several(project, fork_point):
    project.git("branch", "-m", "main", "develop")
    with pytest.raises(Unmeasurable, match="set default_branch"):
        base(project)
    with pytest.raises(Unmeasurable, match="'devlop' is not in this clone"):
        base(project, "devlop")
    assert base(project, "develop").rev == fork_point
