"""A stack and an operation as they are stored."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from ..model.records import Record, failed_status
from ..model.values import Value
from ..model.views import Failure

ReasonCode: TypeAlias = Literal["interrupted", "queued"]

INTERRUPTED = "interrupted: the process that ran it has gone"
# A key in a deleted stack's contents: its definitions now hold only what its history shows.
REDUCED = "reduced"
_REQUEUED = "queued: its worker has gone, and no other has taken it up yet"


@dataclass(slots=True)
class OperationRow:
    """One operation of a stack, as the `operations` table stores it."""

    number: int
    action: str
    status: str
    operator: str
    lease: str | None
    # The id of the definition that it set out to apply, if any.
    definition: str | None
    rehearse: bool
    started: float
    finished: float | None = None
    done: int = 0
    total: int = 0
    failure: Failure | None = None
    # The id of the saved plan that a workflow carries out. Such an operation outlives its lease.
    job: str | None = None
    message: str | None = None
    # The commit of its template, and whether any of its files differed from that.
    git_commit: str | None = None
    git_dirty: bool | None = None


@dataclass(slots=True)
class StackRow:
    """A stack as the `stacks` table stores it, with its latest operation."""

    id: str
    name: str
    cloud: str
    status: str
    reason: str
    created: float
    latest: OperationRow
    # The meaning of `reason`, where code must know it.
    reason_code: ReasonCode | None = None
    stamp: int = 0
    live: bool = True
    definition: str | None = None
    protected: list[str] = field(default_factory=list)
    failure: Failure | None = None
    # Keys: description, template, parameters, outputs, output_errors.
    contents: dict[str, Value] = field(default_factory=dict, repr=False)
    # The lease of a process that died, until the next writer has recorded the interruption.
    lost_lease: str | None = None
    # Its operation waits for a worker.
    queued: bool = False

    @property
    def running(self) -> bool:
        return self.latest.lease is not None

    @property
    def reduced(self) -> bool:
        """Whether the stack has ended and the secrets have been erased from its definitions."""
        return bool(self.contents.get(REDUCED))

    @property
    def interrupted(self) -> bool:
        return self.reason_code == "interrupted"

    def interrupt(self) -> None:
        """Update this row for the death of the process that ran its operation.

        The operation becomes queued if it is a worker's, and otherwise failed.
        """
        operation = self.latest
        if operation.job:
            # Its workflow lives on, and gives it to a worker.
            self.queued = True
            if self.reason_code != "queued":
                self.reason, self.reason_code = _REQUEUED, "queued"
            return
        self.lost_lease, operation.lease = operation.lease, None
        if self.status.endswith("_IN_PROGRESS"):
            self.status, self.reason = failed_status(self.status), INTERRUPTED
            self.reason_code = "interrupted"
            self.failure = self.failure or Failure(None, INTERRUPTED)
        operation.status = failed_status(operation.status)
        operation.failure = operation.failure or Failure(None, INTERRUPTED)


def interrupt_record(record: Record) -> None:
    """Update a record for the death of its operation's process: a step in progress has failed."""
    record.pending = record.paused_at = None
    if record.in_progress:
        record.status, record.reason = failed_status(record.status), INTERRUPTED
        record.cut_short = record.interrupted = True


def to_datetime(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def optional_datetime(seconds: float | None) -> datetime | None:
    return None if seconds is None else to_datetime(seconds)
