import pytest
from sample_stacks import PrebuiltStacks

from stackview.engine.clouds.simulated.cloud import LocalCloud


@pytest.fixture(scope="package")
def built(tmp_path_factory):
    return PrebuiltStacks(tmp_path_factory)


@pytest.fixture
def impatient(monkeypatch):
    """A step that waits for a refusal to clear gives up sooner."""
    monkeypatch.setattr(LocalCloud, "poll_seconds", 0.001)
