"""Connecting to a PostgreSQL server, without ever showing the password."""

import os
import re
from collections.abc import Iterable
from typing import Any

import psycopg
from psycopg import sql
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.conninfo import conninfo_to_dict

from ..model.errors import Refused, StateError

Session = psycopg.Connection[Any]

_SCHEMA = "stackview"
_LOCK_WAIT_SECONDS = 120
_DEFAULTS = {
    "application_name": "stackview",
    # A network that drops packets is noticed in seconds, not after the kernel's quarter hour.
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
}
_SETTINGS_QUERY = """
SELECT current_setting('server_encoding'), setting, source = 'client'
FROM pg_catalog.pg_settings WHERE name = 'search_path'
"""
# PostgreSQL's text cannot hold NUL, so NUL is escaped with this Unicode noncharacter.
_ESCAPE = "\uffff"


class _TextDumper(Dumper):
    def dump(self, obj: str) -> bytes:
        return (
            obj.replace(_ESCAPE, f"{_ESCAPE}1")
            .replace("\0", f"{_ESCAPE}0")
            .encode(errors="replace")
        )


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return text.replace(f"{_ESCAPE}0", "\0").replace(f"{_ESCAPE}1", _ESCAPE)


class BatchingCursor(psycopg.ClientCursor[Any]):
    """A cursor whose `executemany` sends all its statements as one message.

    In psycopg's pipeline mode, the server counts as busy between the statements. Its idle timeout
    would then never end the transaction of a client that has been paused.
    """

    def executemany(
        self, query: Any, params_seq: Iterable[Any], *, returning: bool = False
    ) -> None:
        if script := ";".join(self.mogrify(query, values) for values in params_seq):
            self.execute(script)


class PostgresServer:
    """Opens connections to the server and the schema that a URL names."""

    def __init__(self, url: str, idle_seconds: float, connect_seconds: int = 5) -> None:
        """Parse the URL. The server ends a transaction that is silent for `idle_seconds`."""
        given = _parse_url(url)
        self._secrets = [given[name] for name in ("password", "sslpassword") if given.get(name)]
        self._options: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "utf8"}
        if "PGCONNECT_TIMEOUT" not in os.environ:
            self._options.setdefault("connect_timeout", connect_seconds)
        self._idle_ms = int(idle_seconds * 1000)
        user = f"{given['user']}@" if given.get("user") else ""
        port = f":{given['port']}" if given.get("port") else ""
        self.label = f"postgresql://{user}{given.get('host', '')}{port}/{given.get('dbname', '')}"
        # Known after the first connection.
        self.schema = ""

    def connect(self) -> Session:
        session = psycopg.connect(autocommit=True, cursor_factory=BatchingCursor, **self._options)
        try:
            self.schema = self.schema or self._find_schema(session)
            session.adapters.register_dumper(str, _TextDumper)
            for name in ("text", "varchar"):
                session.adapters.register_loader(name, _TextLoader)
            settings = sql.SQL(
                "SET search_path = {schema}; SET synchronous_commit = on;"
                "SET lock_timeout = {wait}; SET statement_timeout = 0; SET extra_float_digits = 3;"
                "SET idle_in_transaction_session_timeout = {idle}; SET tcp_user_timeout = {idle}"
            )
            schema, wait = sql.Identifier(self.schema), _LOCK_WAIT_SECONDS * 1000
            session.execute(settings.format(schema=schema, wait=wait, idle=self._idle_ms))
        except BaseException:
            session.close()
            raise
        return session

    def _find_schema(self, session: Session) -> str:
        """Return the first schema of the URL's search path, or else the default one.

        A search path that is set on the server is ignored, because it may differ by user.
        """
        encoding, path, given = session.execute(_SETTINGS_QUERY).fetchall()[0]
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise StateError(f"{self.label} has the encoding {encoding}; a state needs UTF8")
        first = re.match(r'\s*(?:"([^"$]+)"|([^\s,"$]+))', path) if given else None
        return (first[1] or first[2].lower()) if first else _SCHEMA

    def describe_error(self, error: BaseException) -> str:
        """Return an error's main message, with the password masked.

        The error's detail is left out, since it may quote a row.
        """
        said = error.diag.message_primary if isinstance(error, psycopg.Error) else None
        text = said or str(error).partition("\n")[0]
        text = " ".join(text.rpartition("failed: ")[2].removeprefix("FATAL:").split())
        # Only whole words, or the mask would show where a short password occurs in them.
        for secret in self._secrets:
            if secret not in self.label and secret != "password":
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "******", text)
        return text


def _parse_url(url: str) -> dict[str, str]:
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, ValueError):
        given = None
    # A password with a bare @ or / spills into the parts after it, which messages quote.
    if (
        given is None
        or not re.fullmatch(r"[0-9,]*", given.get("port", ""))
        or any("@" in given.get(name, "") for name in ("host", "dbname"))
    ):
        raise Refused(
            "the state's address is not a valid URL (not shown, as it may hold a password). Write "
            "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with %40 for @, %2F for / and %25 for "
            "% in the password"
        )
    return given
