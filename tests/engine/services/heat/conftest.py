import socket

import pytest

from stackview.engine import Engine
from stackview.engine.clouds.simulated.cloud import LocalCloud


@pytest.fixture
def real_guests(monkeypatch):
    """The local cloud says that its guests boot, as a real one does."""
    monkeypatch.setattr(LocalCloud, "simulated", False)


@pytest.fixture
def booted(monkeypatch):
    """The user data of each server that was created or rebuilt, in order."""
    given, create, act = [], LocalCloud.create, LocalCloud.act

    def creating(self, kind, fields, *more):
        if kind == "server":
            given.append(fields["user_data"])
        return create(self, kind, fields, *more)

    def acting(self, kind, id, action, arguments):
        if action == "rebuild":
            given.append(arguments["user_data"])
        return act(self, kind, id, action, arguments)

    monkeypatch.setattr(LocalCloud, "create", creating)
    monkeypatch.setattr(LocalCloud, "act", acting)
    return given


@pytest.fixture
def url():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def listen(bench):
    """Gives the bench an engine with this signal URL."""

    def listen(url):
        bench.engine.close()
        bench.engine = Engine(bench.engine.home, bench.engine.config, signal_url=url)

    return listen


@pytest.fixture
def start(bench):
    """Applies a plan until this resource waits. Whatever still runs at the end is cancelled."""
    from bench import eventually

    operations = []

    def start(plan, path, **options):
        operation = bench.engine.apply(plan, **options)
        operations.append(operation)

        def waiting():
            events = bench.engine.events(plan.stack, operation=operation.number)
            return any(e.resource == path and e.reason.startswith("waiting") for e in events)

        eventually(lambda: operation.done or waiting())
        assert not operation.done, operation.failure
        return operation

    yield start
    for operation in operations:
        operation.cancel()
        operation.wait(30)
