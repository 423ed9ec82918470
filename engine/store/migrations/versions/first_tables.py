"""The tables of the first release, from which the later migrations start.

There is nothing to do here: `schema.create` makes a new state's tables, and a database without a
version is refused. So no state is ever migrated to this version.
"""

revision = "0001"
down_revision = None
