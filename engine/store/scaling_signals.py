"""The signals that wait for a scaling policy, and the processes that will act on them.

None of these reads and writes needs a stack's lease.
"""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from ..model.storable import to_storable_text
from . import codec
from .leases import Lease
from .plain_sql import query_on
from .schema import delete_setting, write_setting
from .store import Store
from .tables import SCALING_ADDRESS, about, events, messages, operations, stacks

_LISTENER = "listener "
# A signal is merged into one that has waited for less than this. It replaces an older one.
_MERGE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class QueuedSignal:
    """A signal that has been accepted. A policy has at most one."""

    seq: int
    stack_id: str
    policy_id: str
    time: float
    # The address that it came from, and what its body said, which may hold secrets.
    client: str
    why: str

    @property
    def age(self) -> float:
        """Return its age in seconds. A time in the future counts as old too."""
        return abs(time.time() - self.time)


def _select(store: Store, connection: Connection, prefix: str) -> list[QueuedSignal]:
    query = select(messages.c.seq, messages.c.contents).order_by(messages.c.seq)
    rows = connection.execute(query.where(messages.c.lease.startswith(prefix, autoescape=True)))
    return [QueuedSignal(seq, **codec.decode_map(store.cipher.open(text))) for seq, text in rows]


def queued_signals(store: Store) -> list[QueuedSignal]:
    """Return the signals of all stacks, oldest first."""
    with store.database.reading() as connection:
        return _select(store, connection, SCALING_ADDRESS)


def queue_scaling(store: Store, stack_id: str, policy_id: str, client: str, why: str) -> None:
    """Store a signal, unless the policy has a recent one waiting. A flood thus only reads."""
    address = f"{SCALING_ADDRESS}{stack_id} {policy_id}"

    def is_merged(connection: Connection) -> bool:
        return any(found.age < _MERGE_SECONDS for found in _select(store, connection, address))

    with store.database.reading() as connection:
        if is_merged(connection):
            return
    fields = {"stack_id": stack_id, "policy_id": policy_id, "client": client, "why": why}
    contents = store.cipher.seal(codec.encode(fields | {"time": time.time()}))
    with store.database.writing(stack_id) as connection:
        if not is_merged(connection):
            connection.execute(delete(messages).where(messages.c.lease == address))
            connection.execute(insert(messages), {"lease": address, "contents": contents})


def drop_signal(store: Store, signal: QueuedSignal, path: str = "", reason: str = "") -> bool:
    """Take a signal off the queue, and journal any `reason` as an event of the policy at `path`.

    Return False if another process has taken it already. No operation is begun, so the plans that
    operators have made stay valid.
    """
    own, database = stacks.c.id == signal.stack_id, store.database
    latest = (operations.c.stack == stacks.c.id) & (operations.c.number == stacks.c.revision)
    query = select(stacks.c.revision, operations.c.lease).join_from(stacks, operations, latest)
    with database.writing(signal.stack_id) as connection:
        if not connection.execute(delete(messages).where(messages.c.seq == signal.seq)).rowcount:
            return False
        stack = connection.execute(query.where(own & stacks.c.live_name.is_not(None))).first()
        if stack and reason:
            if stack.lease is None:  # Otherwise the stamp belongs to the running operation.
                connection.execute(update(stacks).where(own).values(stamp=stacks.c.stamp + 1))
            event = {
                "time": time.time(),
                "stack": signal.stack_id,
                "operation": stack.revision,
                "resource": path,
                "status": "SIGNAL_FAILED",
                "reason": to_storable_text(reason),
            }
            database.append_events(connection, insert(events).inline(), [event])
            database.notify(connection, "stacks")
    return True


def _listeners(store: Store, connection: Connection) -> tuple[dict[str, str], set[str]]:
    """Return the URL of each listener that was announced, by its lease, and the live leases."""
    rows = connection.execute(select(about).where(about.c.key.startswith(_LISTENER)))
    urls = {key.removeprefix(_LISTENER): url for key, url in rows}
    return urls, set(store.leases.seconds_left(query_on(connection), list(urls)) if urls else ())


def announce_listener(store: Store, url: str) -> Lease:
    """Record that this process acts on the signals to a URL, until the lease ends."""
    lease = store.leases.take()
    try:
        with store.database.writing("listeners") as connection:
            urls, alive = _listeners(store, connection)
            for gone in urls.keys() - alive:
                delete_setting(connection, _LISTENER + gone)
                store.leases.discard(connection, gone)
            write_setting(connection, _LISTENER + lease.id, url)
    except BaseException:
        lease.release()
        raise
    return lease


def listened_urls(store: Store) -> set[str]:
    """Return the signal URLs at which `stackview listen` or a worker is running now."""
    with store.database.reading() as connection:
        urls, alive = _listeners(store, connection)
    return {urls[lease] for lease in alive}
