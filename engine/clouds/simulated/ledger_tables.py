"""The tables of the local cloud's ledger."""

from sqlalchemy import JSON, BigInteger, Column, Integer, String, Table

from .tables import metadata

providers = Table(
    "local_providers",
    metadata,
    Column("name", String, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("parent", String),
    Column("root", String, nullable=False),
    Column("generation", BigInteger, nullable=False),
    Column("traits", JSON, nullable=False),
    Column("aggregates", JSON, nullable=False),
    Column("inventories", JSON, nullable=False),
    # What Nova knows of a NUMA cell or of a host, as a fleet file has it.
    Column("cell", JSON(none_as_null=True)),
    Column("host", JSON(none_as_null=True)),
)

allocations = Table(
    "local_allocations",
    metadata,
    Column("consumer", String, primary_key=True),
    Column("provider", String, primary_key=True),
    Column("resource_class", String, primary_key=True),
    Column("amount", BigInteger, nullable=False),
)

# The cells, pins, pages and devices that a consumer holds beside its allocation.
claims = Table(
    "local_claims",
    metadata,
    Column("consumer", String, primary_key=True),
    Column("claim", JSON, nullable=False),
)

# One row, if the cloud file has settings for the scheduler.
scheduler = Table("local_scheduler", metadata, Column("config", JSON, nullable=False))

# One row. A counter would repeat after a rollback, so the token is random.
revision = Table("local_ledger_revision", metadata, Column("token", String, primary_key=True))
