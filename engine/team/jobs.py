"""The job: the options and progress of a queued operation, which a worker needs beside the plan.

A job stays in the store, and Temporal sees only its id.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from pydantic import TypeAdapter

from ..model.views import Failure
from ..store import Store
from ..store.rows import ReasonCode


@dataclass(frozen=True, slots=True)
class SavedStatus:
    """A stack's status before an operation was queued, to restore if that never begins."""

    status: str
    reason: str
    failure: Failure | None
    reason_code: ReasonCode | None = None


@dataclass(slots=True)
class Job:
    """The options and the progress of a queued operation. Its fields are a stored format."""

    # This is also the id of its saved plan.
    id: str
    stack_id: str
    rollback: bool = False
    timeout_minutes: float = 60
    concurrency: int = 1
    force: bool = False
    # The cloud on which a manifest makes new stacks.
    cloud: str | None = None
    # The paths of a manifest's tasks that run programs or touch files.
    local_tasks: list[str] = field(default_factory=list)
    # The definition to roll back to.
    previous: str | None = None
    # Tokens of the finished resources that the clean-up deletes.
    destroys: list[str] = field(default_factory=list)
    # The stack as it was, unless the operation has given it a template.
    before: SavedStatus | None = None
    takeovers: int = 0
    # Why it cannot be carried out.
    fault: str | None = None

    def save(self, store: Store) -> None:
        store.save_plan(f"{self.id}/job", json.dumps(asdict(self)))

    @classmethod
    def load(cls, store: Store, id: str) -> "Job | None":
        """Return the job with this id, or None.

        One that cannot be read is returned with a `fault`, so that its operation can still be
        ended.
        """
        with suppress(ValueError):
            stored = json.loads(store.plan(f"{id}/job") or "")
            # A field that only one side knows must not be guessed at, or ignored.
            if set(stored) == set(cls.__slots__):
                return _JOB.validate_python(stored)
        for stack in store.stacks():
            if stack.latest.job == id:
                fault = "another version of stackview queued it; a retry plans it again"
                return cls(id, stack.id, fault=fault)
        return None


_JOB = TypeAdapter(Job)
