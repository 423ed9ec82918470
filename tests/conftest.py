import hashlib
from pathlib import Path

import postgres_support
import pytest
from bench import Bench

_TEAM_SETTINGS = ("STATE", "KEY", "KEY_FILE", "LEASE_SECONDS", "TEMPORAL")


def pytest_addoption(parser):
    parser.addoption(
        "--postgres", action="store_true", help="keep every test's state on a real PostgreSQL"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: about the state's files, so --postgres skips it")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch, request):
    """No test may touch the real state or configuration."""
    monkeypatch.setenv("STACKVIEW_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in ("OS_CLOUD", *(f"STACKVIEW_{name}" for name in _TEAM_SETTINGS)):
        monkeypatch.delenv(name, raising=False)
    if request.config.getoption("--postgres") and not request.node.get_closest_marker("peer"):
        if request.node.get_closest_marker("sqlite"):
            pytest.skip("only for SQLite")
        _move_to_postgres(request.getfixturevalue("_common_database"), tmp_path, monkeypatch)


def _move_to_postgres(url, tmp_path, monkeypatch):
    """Each folder that would hold a state stands for a schema."""
    from stackview.engine.store import database, store

    def address(given):
        if not isinstance(given, Path):
            return given
        schema = hashlib.sha256(bytes(given)).hexdigest()[:16]
        return f"{url}?options=-csearch_path%3Ds{schema}"

    def open_database(given, key_file):
        return database.open_database(address(given), key_file)

    monkeypatch.setattr(store, "open_database", open_database)
    monkeypatch.setenv("STACKVIEW_STATE", address(tmp_path / "state"))
    monkeypatch.setenv("STACKVIEW_KEY", postgres_support.KEY)
    # Tests wait for a killed owner's lease to run out.
    monkeypatch.setenv("STACKVIEW_LEASE_SECONDS", "5")


@pytest.fixture(scope="session")
def postgres():
    with postgres_support.serving() as server:
        yield server


@pytest.fixture(scope="module")
def _common_database(postgres):
    with postgres.database() as url:
        yield url


@pytest.fixture
def shared_state(postgres, monkeypatch):
    """The URL of an empty database. It is also in STACKVIEW_STATE, with a key in STACKVIEW_KEY."""
    with postgres.database() as url:
        monkeypatch.setenv("STACKVIEW_STATE", url)
        monkeypatch.setenv("STACKVIEW_KEY", postgres_support.KEY)
        yield url


@pytest.fixture
def bench(tmp_path):
    with Bench(tmp_path) as made:
        yield made
