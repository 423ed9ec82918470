"""Alembic's entry point, which runs the migrations.

It uses the store's own write transaction, so a migration is all or nothing.
"""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
with context.begin_transaction():
    context.run_migrations()
