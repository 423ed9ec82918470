"""Reading rows from one of Nova's databases. It only selects, and only from three tables.

A URL holds a password, and a driver's error may quote any part of a mistyped URL. So no message
here has anything of the URL or of the driver's text.
"""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Engine, NullPool, Select, column, create_engine, make_url, or_, select, table
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..model.errors import CloudError
from ..model.log import log_call
from .nova_rows import Row

_CONNECT_SECONDS, _READ_SECONDS = 5, 30
_ROWS_AT_A_TIME = 200
# Beyond this many servers it is cheaper to read all of them than to name each.
_MAX_NAMED = 500

_COLUMNS = {
    "compute_nodes": (
        "id uuid host hypervisor_hostname hypervisor_type hypervisor_version cpu_info "
        "supported_instances stats vcpus_used memory_mb memory_mb_used "
        "cpu_allocation_ratio ram_allocation_ratio numa_topology pci_stats"
    ),
    "instance_extra": "instance_uuid numa_topology migration_context pci_requests",
    "pci_devices": (
        "compute_node_id instance_uuid request_id address parent_addr vendor_id product_id "
        "dev_type numa_node"
    ),
}
# What each of MySQL's error numbers means to the operator.
_FAILURES = {
    (1045, 1698): "refused the user or the password",
    (1044, 1049): "does not exist, or is closed to this user",
    (1142, 1143): f"needs SELECT granted on {', '.join(_COLUMNS)}",
    (1046,): "needs its name at the end of the URL, as in mysql://HOST/nova",
    (1054, 1146): "does not have the tables of a Nova cell; it is usually named nova",
    (2002, 2003, 2005): "cannot be reached",
    (2006, 2013): "stopped answering",
}


class NovaDatabase:
    """The database of one Nova cell. `title` is what messages call it.

    Each method makes one query, yields rows as they arrive, and may raise `CloudError`.
    """

    def __init__(self, url: str, title: str) -> None:
        self._url, self.title = url, title
        self._engine: Engine | None = None

    def compute_nodes(self) -> Iterator[Row]:
        """Yield every compute node."""
        return self._rows("compute_nodes", _live_rows("compute_nodes"))

    def guests(self, ids: Collection[str] | None) -> Iterator[Row]:
        """Yield the rows of `instance_extra` of at least these servers, or of all if None."""
        query = _live_rows("instance_extra")
        topology, moving, devices = list(query.selected_columns)[1:]
        query = query.where(or_(topology.is_not(None), moving.is_not(None), devices != "[]"))
        if ids is not None and len(ids) <= _MAX_NAMED:
            query = query.where(query.selected_columns.instance_uuid.in_(list(ids)))
        return self._rows("instance_extra", query)

    def held_devices(self) -> Iterator[Row]:
        """Yield the PCI devices that a server holds or has claimed."""
        query = _live_rows("pci_devices")
        query = query.where(query.selected_columns.instance_uuid.is_not(None))
        return self._rows("pci_devices", query)

    def _rows(self, name: str, query: Select[Any]) -> Iterator[Row]:
        began, outcome = time.monotonic(), "failed"
        try:
            with self._without_secrets():
                self._engine = self._engine or self._open()
                with self._engine.connect() as connection:
                    streaming = connection.execution_options(yield_per=_ROWS_AT_A_TIME)
                    yield from streaming.execute(query).mappings()
            outcome = "done"
        finally:
            log_call("SELECT", name, outcome, time.monotonic() - began)

    def _open(self) -> Engine:
        if self._url.count("@") > 1:
            raise CloudError(f"{self.title} has a URL with two @; in a password, write it as %40")
        try:
            url = make_url(self._url.strip())
        except (ArgumentError, ValueError):
            example = "mysql://USER:PASSWORD@HOST/nova"
            raise CloudError(f"{self.title} needs a URL such as {example}") from None
        if url.get_backend_name() == "sqlite":
            url = url.set(database=f"file:{url.database}", query={"mode": "ro", "uri": "true"})
            return create_engine(url, poolclass=NullPool)
        if url.get_backend_name() not in ("mysql", "mariadb"):
            raise CloudError(f"{self.title} can be read only from MySQL, MariaDB or SQLite")
        timeouts = {
            "connect_timeout": str(_CONNECT_SECONDS),
            "read_timeout": str(_READ_SECONDS),
            "write_timeout": str(_READ_SECONDS),
        }
        # DevStack's URL names a plugin that only DevStack has.
        options = timeouts | {key: value for key, value in url.query.items() if key != "plugin"}
        # PyMySQL would encode a password as Latin-1, where the mysql client sends UTF-8.
        password = {"password": url.password.encode()} if url.password else {}
        url = url.set(drivername="mysql+pymysql", query=options)
        return create_engine(url, poolclass=NullPool, connect_args=password)

    @contextmanager
    def _without_secrets(self) -> Iterator[None]:
        """Turn any error into a `CloudError` in our own words."""
        try:
            yield
        except CloudError:
            raise
        except ImportError:
            how = "install stackview again with its `openstack` extra"
            raise CloudError(f"{self.title} cannot be read without PyMySQL; {how}") from None
        except DBAPIError as error:
            code = next(iter(getattr(error.orig, "args", ())), None)
            other = f"cannot be read (error {code})" if isinstance(code, int) else "cannot be read"
            why = next((text for codes, text in _FAILURES.items() if code in codes), other)
            raise CloudError(f"{self.title} {why}") from None
        except Exception:
            raise CloudError(f"{self.title} cannot be opened with the options in its URL") from None


def _live_rows(name: str) -> Select[Any]:
    """Return a query for a table's rows, less those that Nova has marked as deleted."""
    source = table(name, *map(column, _COLUMNS[name].split()))
    return select(source).where(column("deleted") == 0)
