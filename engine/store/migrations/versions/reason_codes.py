"""Gives a code to the reasons of stacks that are interrupted or queued."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("stacks", sa.Column("reason_code", sa.String()))
    stacks = sa.table("stacks", sa.column("reason"), sa.column("reason_code"))
    for code, wording in (
        ("interrupted", stacks.c.reason == "interrupted: the process that ran it has gone"),
        ("queued", stacks.c.reason.startswith("queued: ")),
    ):
        op.execute(stacks.update().where(wording).values(reason_code=code))
