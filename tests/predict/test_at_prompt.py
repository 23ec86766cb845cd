"""In a large repository, a prompt is looked up in the index as it stands."""

import pytest

from forge_analyzers.git.repo import open_repo
from forge_analyzers.predict.at_prompt import glance_at_text
from forge_analyzers.predict.index.refresh import refresh_index
from forge_analyzers.session.focus import find_focus
from forge_analyzers.task.task import read_task


@pytest.fixture
def repo(fees):
    return open_repo(str(fees.root))


def test_it_names_the_place_and_its_tests_once_there_is_an_index(fees, repo):
    assert glance_at_text(repo, "Fix `fee`") == ([], [])
    refresh_index(repo)
    places, tests = glance_at_text(repo, "Fix `fee` in fees.py")
    assert [place.symbol for place in places] == ["fee", None]
    assert [(test.path, test.name) for test in tests] == [("test_fees.py", "test_fee")]
    fees.write({"fees.py": None})
    assert glance_at_text(repo, "Fix `fee`") == ([], [])


@pytest.mark.parametrize("text", ["Make `send` retry", "Tidy mailer.py", "Fix `fee` and `send`"])
def test_the_index_finds_the_same_files_as_a_search(repo, monkeypatch, text):
    refresh_index(repo)
    searched = find_focus(repo, read_task(text))
    monkeypatch.setattr("forge_analyzers.predict.at_prompt._LARGE_GIT_INDEX", 1)
    assert find_focus(repo, read_task(text)) == searched != ([], [])
