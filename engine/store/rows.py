"""A stack and an operation as they are stored."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ..model.records import Record, failed_status
from ..model.values import Value
from ..model.views import Failure

ReasonCode: TypeAlias = Literal["interrupted", "queued"]

INTERRUPTED = "interrupted: the process that ran it has gone"
# In a deleted stack's contents: its definitions hold only what its history shows.
REDUCED = "reduced"
_REQUEUED = "queued: its worker has gone, and no other has taken it up yet"


@dataclass(slots=True)
class OperationRow:
    number: int
    action: str
    status: str
    operator: str
    lease: str | None
    # What it set out to apply, if it applied a template.
    definition: str | None
    rehearse: bool
    started: float
    finished: float | None = None
    done: int = 0
    total: int = 0
    failure: Failure | None = None
    # The id of the saved plan that a workflow carries out. Such an operation outlives its lease.
    job: str | None = None


@dataclass(slots=True)
class StackRow:
    id: str
    name: str
    cloud: str
    status: str
    reason: str
    created: float
    latest: OperationRow
    # What `reason` says, where code must know that.
    reason_code: ReasonCode | None = None
    stamp: int = 0
    live: bool = True
    definition: str | None = None
    protected: list[str] = field(default_factory=list)
    failure: Failure | None = None
    # Keys: description, template, parameters, outputs, output_errors.
    contents: dict[str, Value] = field(default_factory=dict, repr=False)
    # The lease of an owner that died, until the next writer has recorded that.
    lost_lease: str | None = None
    # Its operation waits for a worker.
    queued: bool = False

    @property
    def running(self) -> bool:
        return self.latest.lease is not None

    @property
    def reduced(self) -> bool:
        return bool(self.contents.get(REDUCED))

    @property
    def interrupted(self) -> bool:
        return self.reason_code == "interrupted"

    def interrupt(self) -> None:
        """Become what a stack is once its operation's owner has died."""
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
    record.pending = record.paused_at = None
    if record.in_progress:
        record.status, record.reason = failed_status(record.status), INTERRUPTED
        record.cut_short = record.interrupted = True
