"""From Heat's answers to the values that screens and commands show."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime

from ..clouds.openstack.heat import Item, Ref, linked, ref_of
from ..model.errors import Location
from ..model.records import NOT_STARTED, child_path, parent_path
from ..model.values import MASK, Scrubber, Value, mask
from ..model.views import Failure, Resource, Revision, Stack, StackSummary
from .secrecy import Documents

# Heat numbers no operations, so the latest is always this one.
OPERATION = 1


@dataclass(slots=True)
class Row:
    """One of Heat's resources."""

    item: Item
    stack: Ref
    nested: Ref | None
    requires: list[str] = field(default_factory=list)
    # What it replaces, while Heat still has that.
    older: list[Item] = field(default_factory=list)

    @property
    def status(self) -> str:
        return str(self.item["resource_status"])

    @property
    def id(self) -> str | None:
        return self.item.get("physical_resource_id") or None


def moment(text: str | None) -> datetime:
    when = datetime.fromisoformat(text) if text else datetime.fromtimestamp(0, UTC)
    return when if when.tzinfo else when.replace(tzinfo=UTC)


def is_running(stack: Item) -> bool:
    return str(stack["stack_status"]).endswith("_IN_PROGRESS")


def update_failed(stack: Item) -> bool:
    return stack["stack_status"] in ("UPDATE_FAILED", "ROLLBACK_FAILED")


def began(stack: Item) -> datetime:
    return moment(stack.get("updated_time") or stack.get("creation_time"))


def reason_of(text: str | None) -> str:
    return "" if text in (None, "state changed") else str(text)


def rows_of(root: Ref, items: Iterable[Item]) -> dict[str, Row]:
    """By path, each after its container."""
    by_stack: dict[str, dict[str, Row]] = {}
    for item in sorted(items, key=lambda item: item.get("creation_time") or ""):
        row = Row(item, linked(item, "stack") or root, linked(item, "nested"))
        siblings = by_stack.setdefault(row.stack.id, {})
        if earlier := siblings.get(item["resource_name"]):
            row.older = [*earlier.older, earlier.item]
        siblings[item["resource_name"]] = row
    rows: dict[str, Row] = {}

    def add(id: str, outer: str) -> None:
        siblings = by_stack.pop(id, {})
        for name in sorted(siblings, key=lambda name: (name.isdigit() and len(name), name)):
            row = rows[path := child_path(outer, name)] = siblings[name]
            for other in row.item.get("required_by") or ():
                if other in siblings:
                    siblings[other].requires.append(path)
            if row.nested:
                add(row.nested.id, path)

    add(root.id, "")
    return rows


def summary_of(stack: Item, cloud: str) -> StackSummary:
    status, reason = stack["stack_status"], reason_of(stack.get("stack_status_reason"))
    failed = status.endswith("_FAILED") or status == "ROLLBACK_COMPLETE"
    failure = Failure(None, reason or status) if failed else None
    action, user = status.partition("_")[0].lower(), stack.get("stack_owner") or "Heat"
    latest = Revision(
        OPERATION, action, status, user, began(stack), None, 0, 0, is_running(stack), failure, False
    )
    created = moment(stack.get("creation_time"))
    ref = ref_of(stack)
    return StackSummary(
        ref.name, ref.id, status, reason, False, failure, cloud, created, latest, in_heat=True
    )


def _root_cause(rows: Mapping[str, Row]) -> Failure | None:
    """The first to fail by itself, rather than through a member or by being cancelled."""
    failed = {path: row for path, row in rows.items() if row.status.endswith("_FAILED")}
    holders = set(map(parent_path, failed))

    def order(path: str) -> tuple[bool, str]:
        item = failed[path].item
        cancelled = re.search("aborted|cancelled", item.get("resource_status_reason") or "")
        return bool(cancelled), item.get("updated_time") or ""

    path = min((path for path in failed if path not in holders), key=order, default=None)
    return Failure(path, reason_of(failed[path].item["resource_status_reason"])) if path else None


def _is_done(row: Row, stack: Item) -> bool:
    action = stack["stack_status"].partition("_")[0]
    if action in ("DELETE", "CHECK", "SUSPEND", "RESUME"):
        return row.status == f"{action}_COMPLETE"
    return row.status.endswith("_COMPLETE") and row.status != NOT_STARTED


def _resource(path: str, row: Row, stack: Item, unread: bool) -> Resource:
    running = row.status.endswith("_IN_PROGRESS")
    due = is_running(stack) and row.status == NOT_STARTED
    return Resource(
        path,
        row.item["resource_type"],
        row.status,
        row.id,
        reason_of(row.item.get("resource_status_reason")),
        tuple(row.requires),
        row.nested is not None,
        "▸ select it to read its members" * unread,
        "create" if due else None,
        None,
        moment(row.item.get("updated_time")) if running else None,
        None,
        False,
        Location(),
        tuple(id for item in row.older if (id := item.get("physical_resource_id"))),
        (),
    )


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """A stack at one moment, down to `depth` levels of nested stacks."""

    stack: Item = field(repr=False)
    rows: dict[str, Row]
    depth: int
    documents: Documents
    # From the stack's events: why it was rolled back, and when it came to rest.
    last_failure: Failure | None = None
    ended: datetime | None = None
    scrubber: Scrubber = field(default_factory=Scrubber, repr=False)

    def masked(self, value: Value, secret: bool, reveal: bool) -> Value:
        """`secret` says that the templates make the value from a secret."""
        return value if reveal else MASK if secret else mask(self.scrubber.mark(value))

    def _resource(self, path: str, row: Row) -> Resource:
        resource = _resource(
            path, row, self.stack, bool(row.nested) and path.count("/") >= self.depth
        )
        scope = self.documents.secrecy.at(path)
        if resource.id and scope and scope.has_secret_id(row.item["resource_name"]):
            return replace(resource, id=MASK, predecessors=(MASK,) * len(resource.predecessors))
        return resource

    def view(self, cloud: str, reveal: bool = False) -> Stack:
        stack, summary = self.stack, summary_of(self.stack, cloud)
        undone = self.last_failure if summary.status == "ROLLBACK_COMPLETE" else None
        failure = summary.failure and (_root_cause(self.rows) or undone or summary.failure)
        latest = replace(
            summary.latest,
            done=sum(_is_done(row, stack) for row in self.rows.values()),
            total=len(self.rows),
            failure=failure,
            finished=None if summary.latest.running else self.ended,
        )
        summary = replace(summary, failure=failure, latest=latest)
        secret, outputs = self.documents.secrecy.output, stack.get("outputs") or ()
        description = stack.get("description") or ""
        hidden = self.documents.secret_parameters("")
        return Stack(
            **{entry.name: getattr(summary, entry.name) for entry in fields(summary)},
            description="" if description == "No description" else description,
            template=None,
            parameters={
                name: MASK if name in hidden and not reveal else value
                for name, value in (stack.get("parameters") or {}).items()
                if not name.startswith(("OS::", "AWS::"))
            },
            outputs={
                o["output_key"]: self.masked(o["output_value"], secret(o["output_key"]), reveal)
                for o in outputs
                if "output_value" in o and not o.get("output_error")
            },
            output_errors={
                o["output_key"]: self.scrubber.scrub(o["output_error"])
                for o in outputs
                if o.get("output_error")
            },
            resources={path: self._resource(path, row) for path, row in self.rows.items()},
        )
