"""The local cloud's tables. They share the store's database, but never its transactions."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, MetaData, String, Table, Text

metadata = MetaData()

# The key of the ledger's revision, as it was when the built-in cloud was loaded.
BUILT_IN = "built_in"

settings = Table(
    "local_settings",
    metadata,
    Column("key", String, primary_key=True),
    Column("value", Text, nullable=False),
)

objects = Table(
    "local_objects",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("kind", String, nullable=False, index=True),
    # In a shared state, only a digest of it.
    Column("name", String, nullable=False, index=True),
    Column("token", String, index=True),
    # It came from the cloud file, not from a call.
    Column("declared", Boolean, nullable=False),
    # May hold secrets.
    Column("fields", Text, nullable=False),
)

# What each object uses, such as a port its subnets.
links = Table(
    "local_links",
    metadata,
    Column("holder", String, primary_key=True),
    Column("target", String, primary_key=True, index=True),
)

addresses = Table(
    "local_addresses",
    metadata,
    Column("subnet", String, primary_key=True),
    Column("address", String, primary_key=True),
    Column("port", String, nullable=False, index=True),
)

# What each object counts against a quota.
charges = Table(
    "local_charges",
    metadata,
    Column("object", String, primary_key=True),
    Column("quota", String, primary_key=True, index=True),
    Column("amount", BigInteger, nullable=False),
)
