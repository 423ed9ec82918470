"""The fixture `m`, with which tests write and run a manifest."""

import pytest
from manifest_support import ManifestBench


@pytest.fixture
def m(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    # So that no test finds the real SpaceONE configuration.
    monkeypatch.setenv("HOME", str(bench.folder / "home"))
    return ManifestBench(bench)
