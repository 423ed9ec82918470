"""A real PostgreSQL server for tests, and empty databases on it."""

import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

SCRIPT = Path(__file__).parent / "peers" / "postgres"
KEY = "c3RhY2t2aWV3J3MgdGVzdHMgdXNlIHRoaXMga2V5ISE="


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
        """As after a crash."""
        self._script("restart")

    @contextmanager
    def database(self, options=""):
        """The URL of an empty one."""
        name = f"test_{uuid.uuid4().hex}"
        query(self.url, f"CREATE DATABASE {name} {options}")
        try:
            yield f"{self.url.rpartition('/')[0]}/{name}"
        finally:
            query(self.url, f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def serving():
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
        return cursor.fetchall() if cursor.description else None


def dump(url):
    return subprocess.run(["pg_dump", url], capture_output=True, check=True).stdout.decode()
