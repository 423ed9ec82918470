"""All that a worker needs beside the plan. It stays in the store: Temporal sees only the id."""

import json
from dataclasses import asdict, dataclass

from pydantic import TypeAdapter

from ..model.views import Failure
from ..store import Store


@dataclass(frozen=True, slots=True)
class Standing:
    status: str
    reason: str
    failure: Failure | None


@dataclass(slots=True)
class Job:
    # Also the id of its saved plan.
    id: str
    stack_id: str
    rollback: bool
    timeout_minutes: float
    concurrency: int
    force: bool
    # The cloud on which a manifest makes new stacks.
    cloud: str | None
    # The paths of a manifest's tasks that run programs or touch files.
    local_tasks: list[str]
    # The definition to roll back to.
    previous: str | None
    # The plan was made from a reading of the cloud.
    refresh: bool
    # Tokens of the finished resources that the clean-up deletes.
    destroys: list[str]
    # The stack as it was, unless the operation has given it a template.
    before: Standing | None
    takeovers: int = 0

    def save(self, store: Store) -> None:
        store.save_plan(f"{self.id}/job", json.dumps(asdict(self)))

    @classmethod
    def load(cls, store: Store, id: str) -> "Job | None":
        stored = store.plan(f"{id}/job")
        return None if stored is None else _JOB.validate_python(json.loads(stored))


_JOB = TypeAdapter(Job)
