import os
import shutil

import pytest

from .conversation import Conversation

INSTALLED = os.environ.get("LIVE_CLIENTS")


@pytest.fixture
def start(fees, project_at, tmp_path, monkeypatch):
    """Installs forge for a host, and gives a conversation in that host's client."""
    if not INSTALLED:
        pytest.skip("needs the agents' clients, which .ci/run installs")
    home = project_at(tmp_path / "home")
    monkeypatch.setenv("HOME", str(home.root))  # for `forge doctor`
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME"):
        monkeypatch.delenv(variable, raising=False)

    def start(host):
        assert fees.forge("install", "--agent", host).returncode == 0
        fees.commit({".gitignore": "__pycache__/\n.pytest_cache/\n"})
        return Conversation(host, INSTALLED, fees, home)

    yield start
    # Some clients unpack hundreds of megabytes there.
    shutil.rmtree(home.root / ".cache", ignore_errors=True)
