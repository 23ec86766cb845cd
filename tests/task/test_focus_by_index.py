"""In a large repository, what a task points at is looked up in the index as it stands."""

import pytest

from forge_analyzers.git.repo import open_repo
from forge_analyzers.predict.index.refresh import refresh_index
from forge_analyzers.session.focus import find_focus
from forge_analyzers.session.tasks import open_task


@pytest.fixture
def repo(fees):
    return open_repo(str(fees.root))


@pytest.mark.parametrize("text", ["Make `send` retry", "Tidy mailer.py", "Fix `fee` and `send`"])
def test_the_index_finds_the_same_files_as_a_search(repo, monkeypatch, text):
    refresh_index(repo)
    task = open_task(repo, "terminal", text, "person")
    searched = find_focus(repo.root, task)
    monkeypatch.setattr("forge_analyzers.session.focus._LARGE_GIT_INDEX", 1)
    assert find_focus(repo.root, task) == searched and searched["files"]
