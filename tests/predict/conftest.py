import pytest

from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.repo import open_repo
from forge_analyzers.predict.impact import predict_change


@pytest.fixture
def impact(project):
    """The prediction for the uncommitted change."""

    def predict(**options):
        repo = open_repo(str(project.root))
        return predict_change(repo, read_change(repo, Selection(base="HEAD"), None), **options)

    return predict


@pytest.fixture
def after(project, impact):
    """Replaces text in one file, and gives the names of the predicted tests, best first."""

    def edit(path, old, new):
        file = project.root / path
        original = file.read_bytes()
        assert old.encode() in original
        file.write_bytes(original.replace(old.encode(), new.encode()))
        try:
            return [test.name or test.path for test in impact().tests]
        finally:
            file.write_bytes(original)

    return edit
