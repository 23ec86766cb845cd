import os
import shutil

import pytest

from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.repo import open_repo


@pytest.fixture
def read():
    """Reads a project's change with the library: its files by path."""

    def files(project, **selection):
        change = read_change(open_repo(str(project.root)), Selection(**selection), None)
        return {file.path: file for file in change.files}

    return files


@pytest.fixture
def counts(read):
    def by_path(project, **selection):
        return {path: (f.added, f.removed) for path, f in read(project, **selection).items()}

    return by_path


@pytest.fixture
def clone(project_at, tmp_path):
    def make(origin, *options):
        origin.git("clone", "-q", *options, origin.root.as_uri(), tmp_path / "clone")
        return project_at(tmp_path / "clone")

    return make


@pytest.fixture
def posix():
    if os.name != "posix" or not shutil.which("diff"):
        pytest.skip("needs POSIX file names, symlinks and diff")
