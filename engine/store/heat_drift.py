"""Keeps what the last check found of the stacks that Heat owns. All of it is masked."""

import json
from dataclasses import dataclass

from sqlalchemy import delete, insert, select

from ..model.values import Value
from .database import Database
from .tables import heat_drift


@dataclass(frozen=True, slots=True)
class HeatDrift:
    """The findings for the Heat stacks of one project, by stack id and then by path."""

    database: Database
    # A text that stands for the cloud, region and project, whoever signs in there.
    project: str

    def load(self) -> dict[str, dict[str, Value]]:
        """Return the findings of each stack that has drifted."""
        query = select(heat_drift).where(heat_drift.c.project == self.project)
        with self.database.reading() as connection:
            return {row.stack: json.loads(row.findings) for row in connection.execute(query)}

    def save(self, id: str, findings: dict[str, Value]) -> None:
        """Replace a stack's findings. With none, the stack is no longer marked."""
        row = {"stack": id, "project": self.project, "findings": json.dumps(findings)}
        with self.database.writing(id) as connection:
            connection.execute(delete(heat_drift).where(heat_drift.c.stack == id))
            if findings:
                connection.execute(insert(heat_drift), row)
