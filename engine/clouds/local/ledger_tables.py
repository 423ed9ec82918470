"""The tables of the local cloud's ledger."""

from sqlalchemy import JSON, BigInteger, Column, Integer, String, Table

from .tables import metadata

providers = Table(
    "local_providers",
    metadata,
    Column("name", String(200), primary_key=True),
    Column("position", Integer, nullable=False),
    Column("parent", String(200)),
    Column("root", String(200), nullable=False),
    Column("generation", BigInteger, nullable=False),
    Column("traits", JSON, nullable=False),
    Column("aggregates", JSON, nullable=False),
    Column("inventories", JSON, nullable=False),
)

allocations = Table(
    "local_allocations",
    metadata,
    Column("consumer", String(255), primary_key=True),
    Column("provider", String(200), primary_key=True),
    Column("resource_class", String(255), primary_key=True),
    Column("amount", Integer, nullable=False),
)

# One row. A counter would repeat after a rollback, so the token is random.
revision = Table(
    "local_ledger_revision",
    metadata,
    Column("token", String(32), primary_key=True),
)
