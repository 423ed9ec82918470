"""Adds what is needed to erase a deleted stack's secrets, and to keep masking what it left.

The erasing itself needs the state's key, so `store/erasure.py` does it once that is at hand.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("stacks", sa.Column("erased", sa.Boolean()))
    op.add_column("plans", sa.Column("stack", sa.String()))
    op.create_table(
        "secret_objects",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("local", sa.Boolean(), nullable=False),
        sa.Column("secret_name", sa.Boolean(), nullable=False),
        sa.Column("secret_id", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "heat_secrets",
        sa.Column("stack", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("cloud", sa.String(), nullable=False),
        sa.Column("parameters", sa.Text(), nullable=False),
        sa.Column("contents", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("stack"),
    )
    op.execute("INSERT INTO about (key, value) VALUES ('upgraded', '0001')")
