import pytest

from forge_analyzers.predict.command import plan_for
from forge_analyzers.predict.records import Prediction


@pytest.fixture
def plan(project, monkeypatch, tmp_path):
    """With only the named programs on PATH. Tests are PATH or PATH#NAME, with commas between."""
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "GOFLAGS", "PYTEST_ADDOPTS"):
        monkeypatch.delenv(name, raising=False)

    def make(files, tests, programs=(), **options):
        project.write(files)
        project.write({f"../bin/{name}": "" for name in ("python", *programs)})
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        wanted = [test.partition("#") for test in tests.split(",")]
        predictions = [Prediction(path, name or None, 1, "") for path, _, name in wanted]
        return plan_for(str(project.root), predictions, **options)

    return make
