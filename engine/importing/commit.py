"""Records an import and writes its file, so that both change or neither does."""

from contextlib import ExitStack
from dataclasses import replace

from ..language.files import read_bytes
from ..model.atomic_write import write_atomically
from ..model.errors import Refused, StalePlan
from ..model.plurals import counted
from ..resources.registry import TypeRegistry
from ..store import Store, Writer
from .claims import StackClaims, keys_of
from .plan import ImportPlan
from .recording import IMPORTED

ACTION = "import"


def commit(store: Store, types: TypeRegistry, plan: ImportPlan, message: str) -> None:
    """Record the import as one operation of its stack. Raises `Refused`, with nothing changed.

    The file is written last within the transaction, and is put back if the commit fails. After a
    kill between the two, the same import finds its own text in the file, and goes on from there.
    """
    with ExitStack() as undo:

        def prepare(writer: Writer) -> None:
            _check_unclaimed(store, types, plan)
            _record(writer, plan)
            _write_file(plan, plan.file_before, plan.file_after)
            undo.callback(_write_file, plan, plan.file_after, plan.file_before)

        writer = Writer.begin(
            store,
            ACTION,
            plan.stack_id,
            plan.revision,
            prepare,
            new=(plan.stack, plan.cloud) if plan.is_new else None,
            definition=plan.definition,
            rehearse=plan.rehearse,
            message=message,
        )
        undo.pop_all()
    writer.lease.release()


def _check_unclaimed(store: Store, types: TypeRegistry, plan: ImportPlan) -> None:
    """Refuse the import if a stack has taken one of its objects since the preview."""
    claims = StackClaims(store, types, plan.cloud, skip=plan.stacks_seen)
    for record in plan.records:
        for key in keys_of(record, types):
            if (holder := claims.holder(*key)) and holder.record.token != record.token:
                raise StalePlan(f"{record.path} cannot be imported: it has become {holder}")


def _record(writer: Writer, plan: ImportPlan) -> None:
    stack, added = writer.stack, {resource.name for resource in plan.resources}
    for record in plan.records:
        writer.put(replace(record))
        if record.path in added:
            writer.event(record.path, IMPORTED, record.summary)
    stack.protected = sorted({*stack.protected, *plan.protected})
    stack.definition = stack.latest.definition
    stack.latest.done = stack.latest.total = len(added)
    if plan.is_new:
        empty = {"description": "", "parameters": {}, "outputs": {}, "output_errors": {}}
        stack.contents = empty | {"template": plan.definition.template}
    summary = f"imported {counted(len(added), 'resource')} into {plan.file}"
    # Drift that a check has found is still there.
    if stack.status == "CHECK_FAILED":
        stack.latest.status = IMPORTED
        writer.event(None, IMPORTED, summary)
    else:
        stack.failure = None
        writer.set_status(IMPORTED, summary)
    writer.close_operation()


def _write_file(plan: ImportPlan, expected: bytes | None, content: bytes | None) -> None:
    """Give the file a new content, if it has the expected one. None stands for no file."""
    file = plan.file
    if expected is not None and read_bytes(file) != expected:
        raise StalePlan(f"{file} has changed since the import was previewed; try again")
    try:
        if content is None:
            file.unlink()
        else:
            write_atomically(file, content, replace=expected is not None, keep_links=True)
    except OSError as error:
        raise Refused(f"{file} cannot be written: {error.strerror}") from None
