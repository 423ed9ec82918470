"""Gives each operation a message, and the git commit of its template."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("operations", sa.Column("message", sa.Text()))
    op.add_column("operations", sa.Column("git_commit", sa.String()))
    op.add_column("operations", sa.Column("git_dirty", sa.Boolean()))
