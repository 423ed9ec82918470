"""What is remembered of a stack between operations."""

from dataclasses import dataclass, field

from .values import MASK, Scrubber, Value, conceal

NOT_STARTED = "INIT_COMPLETE"


@dataclass(slots=True, eq=False)
class Record:
    """One incarnation of a resource. A replacement gets a new record beside its predecessor's."""

    # Also marks the cloud's objects, so that they can be found again after a kill.
    token: str
    path: str
    # After the registry has been applied. Every nested template is `TEMPLATE_TYPE`.
    type: str
    # As it is shown: a nested template goes by the name that its parent gave.
    label: str
    container: bool = False
    # The token of its container's record. None at the top, and after a move.
    parent: str | None = None
    position: int = 0
    status: str = NOT_STARTED
    reason: str = ""
    id: str | None = None
    # The id was made from a secret, as a key pair's is from its name.
    secret_id: bool = False
    summary: str = ""
    file: str | None = None
    line: int | None = None
    requires: list[str] = field(default_factory=list)
    # What it needed before an update whose clean-up has not finished.
    required_before: list[str] = field(default_factory=list)
    deletion_policy: str = "Delete"
    # Somebody else's object: it is read, never changed.
    external: bool = False
    hooks: list[str] = field(default_factory=list)
    paused_at: str | None = None
    pending: str | None = None
    started: float | None = None
    finished: float | None = None
    # Numbers of the operations that made it and that replaced it.
    created_by: int = 0
    retired_by: int | None = None
    # Its creation completed.
    built: bool = False
    # It failed before its properties were known, so there is nothing to read or to delete.
    hollow: bool = False
    # Its last step was cancelled, interrupted or not answered, rather than refused by the cloud.
    cut_short: bool = False
    # Its last step ended because the process that ran it had gone.
    interrupted: bool = False
    # It gave up what it held, such as its ports, to a successor.
    released: bool = False
    # Marked by the operator, or found missing or broken by a check.
    unhealthy: bool = False
    drift: list[list[Value]] = field(default_factory=list)

    # These may hold secrets.
    properties: dict[str, Value] = field(default_factory=dict, repr=False)
    # The goal of an update that did not complete, and so may be partly applied.
    attempted: dict[str, Value] | None = field(default=None, repr=False)
    # A container's properties and data before the operation that last changed them, for a rollback.
    former: dict[str, Value] | None = field(default=None, repr=False)
    metadata: Value = field(default=None, repr=False)
    attributes: dict[str, Value] = field(default_factory=dict, repr=False)
    data: dict[str, Value] = field(default_factory=dict, repr=False)

    @property
    def shown_id(self) -> str | None:
        return MASK if self.id and self.secret_id else self.id

    @property
    def failed(self) -> bool:
        return self.status.endswith("_FAILED")

    @property
    def in_progress(self) -> bool:
        return self.status.endswith("_IN_PROGRESS")

    @property
    def is_placeholder(self) -> bool:
        """It only holds a place in the tree: nothing was ever asked of the cloud."""
        return self.status == NOT_STARTED

    def make_scrubber(self, properties: dict[str, Value], external_id: str | None) -> Scrubber:
        """Those that its object was given, and so may give back."""
        return Scrubber([properties, conceal([self.id, external_id]) if self.secret_id else None])


TEMPLATE_TYPE = "template"


def failed_status(status: str) -> str:
    return status.replace("_IN_PROGRESS", "_FAILED")


def parent_path(path: str) -> str:
    return path.rpartition("/")[0]


def child_path(parent: str, name: str) -> str:
    return f"{parent}/{name}" if parent else name


def is_within(path: str, container: str) -> bool:
    return path == container or path.startswith(container + "/")
