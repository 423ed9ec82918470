import gc

import postgres_support
import pytest
from bench import Bench

_SETTINGS = ("STATE", "KEY", "KEY_FILE", "LEASE_SECONDS", "TEMPORAL", "NOVA_DATABASE", "NOVA_CONF")
pytest_plugins = ["shared_caches"]


def pytest_addoption(parser):
    parser.addoption(
        "--postgres", action="store_true", help="keep every test's state on a real PostgreSQL"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: about the state's files, so --postgres skips it")


def pytest_collection_finish():
    """Keep the garbage collector from scanning the collected tests and their imports again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_runtest_setup(item):
    only_files = item.get_closest_marker("sqlite") and not item.get_closest_marker("peer")
    if only_files and item.config.getoption("--postgres"):
        pytest.skip("only for SQLite")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch, request):
    """Give each test a temporary state and configuration, so that none touches the real ones."""
    monkeypatch.setenv("STACKVIEW_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in ("OS_CLOUD", *(f"STACKVIEW_{name}" for name in _SETTINGS)):
        monkeypatch.delenv(name, raising=False)
    if not request.config.getoption("--postgres") or request.node.get_closest_marker("peer"):
        monkeypatch.delenv(postgres_support.POSTGRES_VARIABLE, raising=False)
        return
    monkeypatch.setenv("STACKVIEW_STATE", postgres_support.address_for(tmp_path / "state"))
    for name, value in postgres_support.SETTINGS.items():
        monkeypatch.setenv(name, value)
    request.addfinalizer(lambda: postgres_support.drop_schema(tmp_path / "state"))


@pytest.fixture(scope="session")
def postgres():
    with postgres_support.running_server() as server:
        yield server


@pytest.fixture(scope="session", autouse=True)
def _states_on_postgres(request):
    """With --postgres, start a PostgreSQL server for the session, and keep all states on it.

    It is separate from the server of the `postgres` fixture, which some tests restart.
    """
    if not request.config.getoption("--postgres"):
        yield
        return
    with postgres_support.running_server() as server, pytest.MonkeyPatch.context() as patch:
        for name, value in {
            postgres_support.POSTGRES_VARIABLE: server.url,
            **postgres_support.SETTINGS,
        }.items():
            patch.setenv(name, value)
        postgres_support.redirect_states_to_postgres()
        yield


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
