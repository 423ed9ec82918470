"""Helpers for testing queued operations without Temporal, whose part the test plays."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager
from unittest.mock import patch

import pytest
from bench import eventually
from faults import around_writes, trial
from sample_stacks import copy_state

from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.engine.model.errors import CloudError
from stackview.engine.store.sqlite import Sqlite
from stackview.engine.wiring import Wiring


class FakeTemporal:
    address = "temporal.invalid:7233"
    run = staticmethod(asyncio.run)

    def __init__(self):
        self.polling, self.started = [], []

    async def workers(self):
        return self.polling

    async def start(self, job):
        self.started.append(job)


def use_fake_temporal(monkeypatch):
    monkeypatch.setattr(Wiring, "temporal", temporal := FakeTemporal())
    return temporal


def queue(bench, plan, **options):
    with patch.object(Wiring, "temporal_address", FakeTemporal.address):
        return bench.engine.apply(plan, **options)


def start_worker(bench, plan, refusal=None):
    return bench.engine._wiring.job_runner().take_over(plan.id, "w1", refusal)


def run_worker(bench, plan):
    operation = start_worker(bench, plan)
    assert operation.wait(60)
    return operation


def _needs_sqlite(bench):
    if not (bench.folder / "state" / "state.db").exists():
        pytest.skip("only SQLite's leases end with a copy")


@contextmanager
def killed_when(bench, plan, moment):
    """Yield a copy of the state as if the worker were killed once `moment` holds for the stack."""
    _needs_sqlite(bench)
    first = start_worker(bench, plan)
    eventually(lambda: moment(bench.engine.show(plan.stack)))
    folder = copy_state(bench.folder, bench.folder / "killed")
    first.cancel(rollback=False)
    assert first.wait(60)
    with trial(folder) as stopped:
        yield stopped


def after_every_write(bench, plan):
    """Yield a copy of the state for each write of a worker, as if it were killed just then."""
    _needs_sqlite(bench)
    copies = []

    def copy(when):
        if when == "after":
            copies.append(own := sqlite3.connect(":memory:", check_same_thread=False))
            with _file_of(bench) as state:
                state.backup(own)

    # A cloud that was opened earlier would write unwatched. The purge that follows a delete is
    # left out, since the operation has ended by then.
    with around_writes(copy), patch.object(Sqlite, "purge"), trial(bench.folder) as first:
        run_worker(first, plan)
    with trial(copy_state(bench.folder, bench.folder / "killed")) as stopped:
        wiring = stopped.engine._wiring
        # The store and the types cache nothing of the state, and are slow to make. The rest is
        # rebuilt.
        kept = {"store": wiring.store, "types": wiring.types}
        kept |= {name: part for name, part in vars(wiring).items() if name not in vars(Wiring)}
        for moment in copies[:-1]:
            with closing(moment), _file_of(stopped) as state:
                moment.backup(state)
            wiring.__dict__ = dict(kept)
            yield stopped


def _file_of(bench):
    return closing(sqlite3.connect(bench.folder / "state" / "state.db"))


@contextmanager
def refusing_create(name):
    create = LocalCloud.create

    def create_or_refuse(cloud, kind, fields, *rest):
        if fields.get("name") == name:
            raise CloudError("refused")
        return create(cloud, kind, fields, *rest)

    with patch.object(LocalCloud, "create", create_or_refuse):
        yield
