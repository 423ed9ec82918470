"""The commands that change only a stack's records, such as protect, move and forget.

None of them touches the cloud. Each returns a summary for the history, or raises `Refused`.
"""

from collections.abc import Callable
from functools import partial

from ..model.errors import NotFound, Refused, did_you_mean, join_names
from ..model.records import Record, is_within, moved_path, parent_path
from ..model.values import reveal
from ..planning import moves
from ..planning.record_index import REFERENCE_ATTRIBUTE
from ..store import StackRow, Store, Writer


def run_edit(
    store: Store, stack: StackRow, action: str, change: Callable[[Writer], str], message: str = ""
) -> None:
    """Run `change` in one transaction, and record it as one operation in the stack's history.

    `change` returns a summary of what it did. If it raises an error, nothing is changed.
    """

    def prepare(writer: Writer) -> None:
        summary = change(writer)
        writer.stack.latest.status = status = f"{action.upper()}_COMPLETE"
        if writer.stack.live:
            writer.event(None, status, summary)
        else:
            writer.set_status("DELETE_COMPLETE" if action == "forget" else status, summary)
        writer.close_operation()

    writer = Writer.begin(store, action, stack.id, stack.latest.number, prepare, message=message)
    writer.lease.release()


def find_record(records: list[Record], stack: str, path_or_id: str) -> Record:
    """Return the record with this path, id or `get_resource` value, or raise `NotFound`."""
    current_first = sorted(records, key=lambda record: record.retired_by is not None)
    for record in current_first:
        if record.path == path_or_id:
            return record
    for record in current_first:
        if path_or_id in (record.id, reveal(record.attributes.get(REFERENCE_ATTRIBUTE))):
            return record
    hint = did_you_mean(path_or_id, (record.path for record in records))
    raise NotFound(f"stack '{stack}' has no resource '{path_or_id}'{hint}")


def _find(writer: Writer, resource: str) -> Record:
    return find_record(list(writer.records.values()), writer.stack.name, resource)


def protect(writer: Writer, resource: str) -> str:
    """Protect a resource and its members, so that plans that would destroy them are refused."""
    path = _find(writer, resource).path
    writer.stack.protected = sorted({*writer.stack.protected, path})
    return f"{path} is protected"


def unprotect(writer: Writer, resource: str) -> str:
    protected = writer.stack.protected
    path = resource if resource in protected else _find(writer, resource).path
    if path not in protected:
        outer = next((other for other in protected if is_within(path, other)), None)
        state = f"protected through {outer}" if outer else "not protected"
        raise Refused(f"{path} is {state}")
    writer.stack.protected = [other for other in protected if other != path]
    return f"{path} is no longer protected"


def move(writer: Writer, resource: str, destination: str) -> str:
    """Give a resource and its members a new path, so that a rename in the template keeps them."""
    found, stack = _find(writer, resource), writer.stack
    source = found.path
    if not all(destination.split("/")):
        raise Refused(f"'{destination}' is not a resource's path")
    if is_within(destination, source):
        raise Refused(f"{source} cannot be moved to itself or into itself")
    records = list(writer.records.values())
    for record in records:
        if is_within(record.path, destination) and not record.is_placeholder:
            raise Refused(f"stack '{stack.name}' already has a resource {record.path}")
        if is_within(destination, record.path) and not (record.container or record.is_placeholder):
            raise Refused(f"{record.path} is not a nested stack or a group, so it has no members")

    moved = partial(moved_path, source=source, destination=destination)
    moves.record_move(stack, found, destination)
    # If it leaves a protected container, it stays protected at its new path.
    leaves = any(is_within(source, p) and not is_within(destination, p) for p in stack.protected)
    stack.protected = sorted({*map(moved, stack.protected), *([destination] if leaves else [])})
    for record in records:
        if is_within(record.path, destination):
            writer.remove(record)
            continue
        if record.path == source and parent_path(source) != parent_path(destination):
            record.parent = None
        record.path = moved(record.path)
        record.requires = [moved(path) for path in record.requires]
        record.required_before = [moved(path) for path in record.required_before]
        writer.put(record)
    return f"{source} is now {destination}"


def mark_unhealthy(writer: Writer, resource: str, reason: str, reset: bool) -> str:
    """Mark a resource so that the next update replaces it or, with `reset`, remove that mark."""
    record = _find(writer, resource)
    if not record.built or record.external or record.status.startswith(("SUSPEND", "DELETE")):
        state = "external" if record.external else record.status
        raise Refused(f"{record.path} cannot be marked while it is {state}")
    record.unhealthy = not reset
    if not reset or record.status == "CHECK_FAILED":
        record.status = "CHECK_COMPLETE" if reset else "CHECK_FAILED"
        from .context import stack_scrubber

        default = "" if reset else "marked unhealthy"
        record.reason = stack_scrubber(writer).scrub(reason) or default
        writer.event(record.path, record.status, record.reason)
    writer.put(record)
    return f"{record.path} is marked {'healthy' if reset else 'unhealthy'}"


def forget(writer: Writer, resource: str | None) -> str:
    """Remove a resource's records, and leave its objects in the cloud.

    With None, remove all that a failed delete has left, which ends the stack.
    """
    stack = writer.stack
    deleting = stack.status == "DELETE_FAILED"
    forgotten = list(writer.records.values())
    if resource is not None:
        found = _find(writer, resource)
        # If one side of an unfinished replacement is named by its id, only that side is forgotten.
        at_path = (r for r in forgotten if r.path == found.path and not r.is_placeholder)
        others = [record for record in at_path if record is not found]
        alone = resource != found.path and bool(others)
        if alone and found.retired_by is None:
            remaining = max(others, key=lambda record: (record.built, record.created_by))
            remaining.retired_by = None
            writer.put(remaining)
        forgotten = [found] if alone else [r for r in forgotten if is_within(r.path, found.path)]
    elif not deleting:
        raise Refused(
            f"stack '{stack.name}' is {stack.status}, and only a failed delete is finished by "
            "forgetting all that is left; name a resource, or abandon the stack"
        )
    names = []
    for record in forgotten:
        writer.remove(record)
        if not (record.container or record.is_placeholder):
            names.append(record.path)
            id = record.shown_id or f"(if it was made; its token is {record.token})"
            writer.event(record.path, "FORGET_COMPLETE", f"left in the cloud: {record.label} {id}")
    left = {record.path for record in writer.records.values()}
    stack.protected = [path for path in stack.protected if path in left]
    if deleting and all(r.container or r.is_placeholder for r in writer.records.values()):
        close_stack(writer)
    return f"forgot {join_names(names) or 'nothing'}"


def close_stack(writer: Writer) -> None:
    """Remove all of a stack's records and mark it as deleted. Its history stays."""
    for record in list(writer.records.values()):
        writer.remove(record)
    writer.stack.live, writer.stack.failure, writer.stack.protected = False, None, []


EDITS: dict[str, Callable[..., str]] = {
    "protect": protect,
    "unprotect": unprotect,
    "move": move,
    "mark": mark_unhealthy,
    "forget": forget,
}
