import pytest
from sample_stacks import PrebuiltStacks

from stackview.engine.clouds.simulated.cloud import LocalCloud


@pytest.fixture(scope="package")
def built(tmp_path_factory):
    return PrebuiltStacks(tmp_path_factory)


@pytest.fixture
def impatient(monkeypatch):
    """Poll the local cloud faster, so that a step that retries a refused call gives up sooner."""
    monkeypatch.setattr(LocalCloud, "poll_seconds", 0.001)
