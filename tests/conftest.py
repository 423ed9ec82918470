import pytest
from bench import Bench


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test may touch the real state or configuration."""
    monkeypatch.setenv("STACKVIEW_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("OS_CLOUD", raising=False)


@pytest.fixture
def bench(tmp_path):
    with Bench(tmp_path) as made:
        yield made
