"""A real PostgreSQL server for tests, and empty databases on it."""

import hashlib
import os
import select
import socket
import socketserver
import subprocess
import tempfile
import threading
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

SCRIPT = Path(__file__).parent / "peers" / "postgres"
KEY = "c3RhY2t2aWV3J3MgdGVzdHMgdXNlIHRoaXMga2V5ISE="
# `pytest --postgres` sets it to a database, in which a schema stands for each folder's state.
POSTGRES_VARIABLE = "STACKVIEW_TEST_POSTGRES"
# Tests wait for a killed owner's lease to run out.
SETTINGS = {"STACKVIEW_KEY": KEY, "STACKVIEW_LEASE_SECONDS": "5"}


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        self.url = self.up()

    def _script(self, command):
        done = subprocess.run([SCRIPT, command, self.folder], stdout=subprocess.PIPE, check=True)
        return done.stdout.decode().strip()

    def up(self):
        return self._script("up")

    def down(self):
        self._script("down")

    def restart(self):
        """Restart the server as after a crash."""
        self._script("restart")

    @contextmanager
    def database(self, options=""):
        """Yield the URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        query(self.url, f"CREATE DATABASE {name} {options}")
        try:
            yield f"{self.url.rpartition('/')[0]}/{name}"
        finally:
            query(self.url, f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def running_server():
    # Not under pytest's folder, which the server's user may not enter.
    with tempfile.TemporaryDirectory(prefix="stackview-postgres-") as folder:
        Path(folder).chmod(0o711)
        server = Postgres(folder)
        try:
            yield server
        finally:
            server.down()


def query(url, statement, values=None):
    import psycopg

    with psycopg.connect(url, autocommit=True, options="-csearch_path=stackview") as session:
        cursor = session.execute(statement, values)
        return None if cursor.description is None else cursor.fetchall()


def dump(url):
    return subprocess.run(["pg_dump", url], capture_output=True, check=True).stdout.decode()


def _schema_for(folder):
    return f"s{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"


def address_for(folder):
    return f"{os.environ[POSTGRES_VARIABLE]}?options=-csearch_path%3D{_schema_for(folder)}"


def redirect_states_to_postgres():
    from stackview.engine import store
    from stackview.engine.store import database

    def open_database(given, key_file):
        moved = isinstance(given, Path) and POSTGRES_VARIABLE in os.environ
        return database.open_database(address_for(given) if moved else given, key_file)

    store.open_database = open_database


def drop_schema(folder):
    query(os.environ[POSTGRES_VARIABLE], f"DROP SCHEMA IF EXISTS {_schema_for(folder)} CASCADE")


def copy_schema(folder, to):
    """Copy a state as a kill at this moment would leave it: what is committed, and no lease."""
    from stackview.engine.store import database, export, tables

    database.open_database(address_for(to)).close()
    old, new = _schema_for(folder), _schema_for(to)
    script = ["BEGIN ISOLATION LEVEL REPEATABLE READ", f"DELETE FROM {new}.about"]
    for table in (tables.about, *export.exported_tables()):
        script.append(f"INSERT INTO {new}.{table.name} SELECT * FROM {old}.{table.name}")
        if "seq" in table.c:
            counter = f"{table.name}_seq_seq"
            script.append(f"SELECT setval('{new}.{counter}', last_value) FROM {old}.{counter}")
    query(os.environ[POSTGRES_VARIABLE], ";".join([*script, "COMMIT"]))


class FaultyProxy(socketserver.ThreadingTCPServer):
    """A proxy in front of PostgreSQL that records the client's messages, and can lose one.

    `lose` is called with each message, and returns what to lose: "request", "answer" or None.
    """

    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.server_port = urlsplit(url).port
        self.url = url.replace(f":{self.server_port}/", f":{self.server_address[1]}/")
        self.sent = []
        self.lose = lambda message: None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        wire, client, losing = self.server, self.request, None
        with suppress(OSError), socket.create_connection(("127.0.0.1", wire.server_port)) as server:
            while True:
                source = select.select([client, server], [], [])[0][0]
                message = source.recv(2**20)
                if source is client:
                    wire.sent.append(message)
                    losing = wire.lose(message)
                if not message or losing == ("request" if source is client else "answer"):
                    return
                (server if source is client else client).sendall(message)
