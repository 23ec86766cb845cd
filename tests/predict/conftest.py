import pytest

from forge_analyzers import api


@pytest.fixture
def impact(project):
    """The prediction for the uncommitted change."""

    return lambda: api.tests(base="HEAD", folder=str(project.root))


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
