"""The stored record of a resource, and helpers for statuses and resource paths."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from .sites import HOME, Hop, Site
from .values import MASK, Scrubber, Value, conceal

NOT_STARTED = "INIT_COMPLETE"
# The `type` of every resource that is a nested template.
TEMPLATE_TYPE = "template"


@dataclass(slots=True, eq=False)
class Record:
    """What is stored of one resource: its state, its cloud object, and what it was last given.

    A replacement gets a new record beside its predecessor's, so a path can have several records.
    The names of the fields are the keys in the stored state, and cannot change without a migration.
    """

    # The record's unique key. The cloud's objects are tagged with it, so that they can be found
    # again if the process is killed before their ids are saved.
    token: str
    # The resource's name after those of its containers, such as `site/web/2`.
    path: str
    # The type's name after the environment's mappings, or `TEMPLATE_TYPE`.
    type: str
    # The type's name as it is shown. A nested template is shown by the name that its parent gave.
    label: str
    # It is a nested stack or a group. Its members have records of their own.
    container: bool = False
    # The token of its container's record. None at the top level, and after a move.
    parent: str | None = None
    # Its place in the order of the latest plan.
    position: int = 0
    # Heat's ACTION_STATUS pair, and the reason that goes with it.
    status: str = NOT_STARTED
    reason: str = ""
    # The id of its object in the cloud.
    id: str | None = None
    # The id was made from a secret, as a key pair's id is made from its name.
    secret_id: bool = False
    # A few words that describe it in the tree, such as its address.
    summary: str = ""
    # Where its template defines it.
    file: str | None = None
    line: int | None = None
    # The paths of the resources that it depends on.
    requires: list[str] = field(default_factory=list)
    # The paths that it depended on before an update whose clean-up has not finished.
    required_before: list[str] = field(default_factory=list)
    deletion_policy: str = "Delete"
    # It has an `external_id`: the object is somebody else's, and is read but never changed.
    external: bool = False
    # The hooks at which it pauses, such as `pre-delete`, and the one at which it is paused now.
    hooks: list[str] = field(default_factory=list)
    paused_at: str | None = None
    # The action that the running operation has yet to start on it.
    pending: str | None = None
    # When its last step began and ended, in seconds since the epoch.
    started: float | None = None
    finished: float | None = None
    # The numbers of the operations that created it and that replaced it. The current record of a
    # path is the one that is not retired.
    created_by: int = 0
    retired_by: int | None = None
    # Its creation completed.
    built: bool = False
    # It failed before its properties were known, so the cloud has nothing to read or to delete.
    hollow: bool = False
    # Its last step was cancelled, interrupted or not answered, so the step's outcome is not known.
    # This is false if the cloud refused the step.
    cut_short: bool = False
    # Its last step ended because the process that ran the step died.
    interrupted: bool = False
    # It gave up what it held, such as its ports, so that its replacement could take that over.
    released: bool = False
    # The operator marked it unhealthy, or a check found it missing or broken.
    unhealthy: bool = False
    # What the last check found: `[property, recorded value, value in the cloud]`, masked.
    drift: list[list[Value]] = field(default_factory=list)
    # What it found added to the object, and what it found wrong if that is missing or broken.
    additions: list[str] = field(default_factory=list)
    damage: str = ""
    # In another region or cloud than its stack: the `CloudBinding`, as text, of where it lives.
    cloud: str = ""

    # The remaining fields may hold secrets.

    # The properties with which it was last created or updated.
    properties: dict[str, Value] = field(default_factory=dict, repr=False)
    # The properties of an update that did not complete, and so may be partly applied.
    attempted: dict[str, Value] | None = field(default=None, repr=False)
    # For the rollback of a container: the number of the `operation` that last changed it, and its
    # `properties` and `data` before that.
    former: dict[str, Value] | None = field(default=None, repr=False)
    metadata: Value = field(default=None, repr=False)
    # What `get_attr` returns.
    attributes: dict[str, Value] = field(default_factory=dict, repr=False)
    # The notes that its type keeps between steps.
    data: dict[str, Value] = field(default_factory=dict, repr=False)
    # The fields of each `Hop` by which `cloud` is reached.
    route: list[dict[str, Value]] = field(default_factory=list, repr=False)

    @property
    def site(self) -> Site:
        """Return where the resource lives, and how that is reached."""
        return Site(self.cloud, tuple(Hop(**hop) for hop in self.route)) if self.cloud else HOME

    @site.setter
    def site(self, site: Site) -> None:
        self.cloud, self.route = site.cloud, [asdict(hop) for hop in site.route]

    @property
    def name(self) -> str:
        """Return the resource's name within its container."""
        return self.path.rpartition("/")[2]

    @property
    def shown_id(self) -> str | None:
        """Return the id to show to the operator, which is masked if it was made from a secret."""
        return MASK if self.id and self.secret_id else self.id

    @property
    def failed(self) -> bool:
        return self.status.endswith("_FAILED")

    @property
    def step_failed(self) -> bool:
        """Return whether a step that changes the resource failed. A failed check does not count."""
        return self.failed and not self.status.startswith("CHECK")

    @property
    def in_progress(self) -> bool:
        return self.status.endswith("_IN_PROGRESS")

    @property
    def is_placeholder(self) -> bool:
        """Return whether the record only shows a planned resource, whose step has not started."""
        return self.status == NOT_STARTED

    def make_scrubber(self, properties: dict[str, Value], external_id: str | None) -> Scrubber:
        """Return a scrubber for the secrets that the resource's object was given, and may echo
        back.
        """
        return Scrubber([properties, conceal([self.id, external_id]) if self.secret_id else None])


def failed_status(status: str) -> str:
    """Return the `_FAILED` status that goes with an `_IN_PROGRESS` status."""
    return status.replace("_IN_PROGRESS", "_FAILED")


def parent_path(path: str) -> str:
    return path.rpartition("/")[0]


def child_path(parent: str, name: str) -> str:
    return f"{parent}/{name}" if parent else name


def is_within(path: str, container: str) -> bool:
    """Return whether `path` is `container` itself, or a member of it at any depth."""
    return path == container or path.startswith(container + "/")


def is_within_any(path: str, containers: Iterable[str]) -> bool:
    return any(is_within(path, container) for container in containers)


def moved_path(path: str, source: str, destination: str) -> str:
    """Return what `path` becomes when `source`, with its members, is moved to `destination`."""
    return destination + path[len(source) :] if is_within(path, source) else path
