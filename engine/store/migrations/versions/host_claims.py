"""Gives the local cloud a place for cells, devices, guests' claims and the scheduler's settings."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("local_providers", sa.Column("cell", sa.JSON()))
    op.add_column("local_providers", sa.Column("host", sa.JSON()))
    op.create_table(
        "local_claims",
        sa.Column("consumer", sa.String(), primary_key=True),
        sa.Column("claim", sa.JSON(), nullable=False),
    )
    op.create_table("local_scheduler", sa.Column("config", sa.JSON(), nullable=False))
