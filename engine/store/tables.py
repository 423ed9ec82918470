"""The store's tables. Times are seconds since the epoch."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)

# 64 bits in both databases, but SQLite numbers rows only in a column that it calls INTEGER.
_SERIAL = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()

# Alembic's own table, which migrations must not see.
version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))

# The state's identity, the fingerprint of its key if it has one, and what restores leave behind.
about = Table(
    "about",
    metadata,
    Column("key", String, primary_key=True),
    Column("value", Text, nullable=False),
)

stacks = Table(
    "stacks",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False, index=True),
    # The name again, until the stack is deleted: this is what keeps names unique.
    Column("live_name", String, unique=True),
    Column("cloud", String, nullable=False),
    Column("status", String, nullable=False),
    Column("reason", Text, nullable=False),
    Column("created", Double, nullable=False),
    # The number of its latest operation.
    Column("revision", Integer, nullable=False),
    # Goes up with every write, so that readers can ask for what is new.
    Column("stamp", BigInteger, nullable=False),
    Column("definition", String),
    Column("protected", Text, nullable=False),
    Column("failure", Text),
    # Description, parameters and outputs. May hold secrets.
    Column("contents", Text, nullable=False),
    # True once the stack has ended and its secrets have been erased.
    Column("erased", Boolean),
    # "interrupted" or "queued", when that is what the reason says.
    Column("reason_code", String),
)

# May hold secrets. The id is a digest of the contents.
definitions = Table(
    "definitions",
    metadata,
    Column("id", String, primary_key=True),
    Column("contents", Text, nullable=False),
)

operations = Table(
    "operations",
    metadata,
    Column("stack", String, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("action", String, nullable=False),
    Column("status", String, nullable=False),
    Column("operator", String, nullable=False),
    # Set until the operation has ended.
    Column("lease", String, index=True),
    Column("definition", String),
    Column("rehearse", Boolean, nullable=False),
    Column("started", Double, nullable=False),
    Column("finished", Double),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("failure", Text),
    Column("job", String),
    Column("message", Text),
    Column("git_commit", String),
    Column("git_dirty", Boolean),
)

resources = Table(
    "resources",
    metadata,
    Column("token", String, primary_key=True),
    Column("stack", String, nullable=False),
    Column("stamp", BigInteger, nullable=False),
    Column("path", Text, nullable=False),
    Column("object", Text),
    Column("facts", Text, nullable=False),
    # Properties, attributes and data. May hold secrets.
    Column("contents", Text, nullable=False),
    Index("ix_resources_stack_stamp", "stack", "stamp"),
)

events = Table(
    "events",
    metadata,
    Column("seq", _SERIAL, primary_key=True),
    Column("time", Double, nullable=False),
    Column("stack", String, nullable=False),
    Column("operation", Integer, nullable=False),
    Column("resource", Text),
    Column("status", String, nullable=False),
    Column("reason", Text, nullable=False),
    Index("ix_events_stack_seq", "stack", "seq"),
    sqlite_autoincrement=True,
)

SCALING_ADDRESS = "scale "
# Messages to a running operation, from any process: cancel, clear a hook, a signal.
messages = Table(
    "messages",
    metadata,
    Column("seq", _SERIAL, primary_key=True),
    # For a signal, the stack's id instead. For one to a scaling policy, `SCALING_ADDRESS`, the
    # stack's id, a space and the policy's id.
    Column("lease", String, nullable=False, index=True),
    # May hold secrets.
    Column("contents", Text, nullable=False),
    sqlite_autoincrement=True,
)

plans = Table(
    "plans",
    metadata,
    Column("id", String, primary_key=True),
    Column("created", Double, nullable=False),
    # May hold secrets.
    Column("contents", Text, nullable=False),
    # The stack whose deletion erases it: see `plan_rows.plan_owner`.
    Column("stack", String),
)

# Objects that no stack owns any more, and whose name or id stays masked.
secret_objects = Table(
    "secret_objects",
    metadata,
    Column("id", String, primary_key=True),
    # It is in the local cloud.
    Column("local", Boolean, nullable=False),
    Column("secret_name", Boolean, nullable=False),
    Column("secret_id", Boolean, nullable=False),
)

# What must stay masked in the stacks that Heat owns.
heat_secrets = Table(
    "heat_secrets",
    metadata,
    Column("stack", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("cloud", String, nullable=False),
    # The names of the parameters that were ever seen hidden.
    Column("parameters", Text, nullable=False),
    # The secrets that were sent to Heat.
    Column("contents", Text, nullable=False),
)

# What the last check found of each stack of Heat's that has drifted, masked.
heat_drift = Table(
    "heat_drift",
    metadata,
    Column("stack", String, primary_key=True),
    Column("project", String, nullable=False),
    Column("findings", Text, nullable=False),
)

# On PostgreSQL only. `expires` is by the database's clock.
leases = Table(
    "leases",
    metadata,
    Column("id", String, primary_key=True),
    Column("expires", Double, nullable=False),
)

# One for each transaction under a lease: if the answer to a commit is lost, this tells the outcome.
receipts = Table(
    "receipts",
    metadata,
    Column("lease", String, ForeignKey(leases.c.id, ondelete="CASCADE"), primary_key=True),
    Column("id", String, primary_key=True),
)
