"""Adds the table for what checks have found of the stacks that Heat owns."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "heat_drift",
        sa.Column("stack", sa.String(), primary_key=True),
        sa.Column("project", sa.String(), nullable=False),
        sa.Column("findings", sa.Text(), nullable=False),
    )
