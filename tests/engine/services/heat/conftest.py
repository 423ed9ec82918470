"""Fixtures for resources that involve a server's guest."""

import socket

import pytest

from stackview.engine import Engine
from stackview.engine.clouds.simulated.cloud import LocalCloud


@pytest.fixture
def real_guests(monkeypatch):
    """Make the local cloud say that its guests boot, as a real cloud does."""
    monkeypatch.setattr(LocalCloud, "simulated", False)


@pytest.fixture
def booted(monkeypatch):
    """Return a list that collects the user data of each server that is created or rebuilt."""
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
    """Return a loopback URL whose port is free."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def listen(bench):
    """Return a function that reopens the bench's engine with a given signal URL."""

    def listen(url):
        bench.engine.close()
        bench.engine = Engine(bench.engine.home, bench.engine.config, signal_url=url)

    return listen


@pytest.fixture
def start(bench):
    """Return a function that applies a plan and returns once a given resource is waiting.

    Operations that still run at the end of the test are cancelled.
    """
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
