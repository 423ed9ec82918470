"""Erases the secrets of a stack that has ended. Its events, history and masked templates stay."""

from contextlib import suppress
from dataclasses import replace
from json import JSONDecodeError

from sqlalchemy import Connection, Table, delete, select, update

from ..language.erasure import TemplateEraser, blank_secrets
from ..model.cloud_binding import LOCAL, MANIFEST
from ..model.definition import Definition
from ..model.values import Scrubber, Value
from . import codec, plan_rows, secret_objects
from .damage import UnreadableRow
from .database import Database
from .definitions import delete_unused, replace_definition
from .manifest_eraser import ManifestErasing
from .rows import REDUCED
from .schema import UPGRADED, delete_setting
from .tables import SCALING_ADDRESS, definitions, events, messages, operations, stacks


def erase(database: Database, connection: Connection, id: str, until: float | None = None) -> None:
    """Erase an ended stack's secrets in the caller's transaction. `Database.purge` must follow.

    Plans for the stack's name are erased too, unless they were saved after `until`.
    """
    cipher, own = database.cipher, stacks.c.id == id
    stack = connection.execute(select(stacks).where(own)).one()
    eraser = database.manifest_eraser() if stack.cloud == MANIFEST else TemplateEraser()
    held = _learn_definitions(database, connection, id, eraser)
    contents, scrubber = codec.decode_map(cipher.open(stack.contents)), eraser.scrubber
    if eraser.needed:
        for old, definition in held.items():
            replace_definition(database, connection, id, old, eraser.erased(definition))
        contents[REDUCED] = True
        contents["parameters"] = eraser.marked(contents.get("parameters", {}))
        mask_outputs(contents, scrubber)
        scrub_reasons(connection, id, scrubber)
        if until is not None and stack.cloud == LOCAL:
            secret_objects.remember_orphans(database, connection, scrubber)
    sealed = codec.stack_contents(blank_secrets(contents), cipher)
    connection.execute(update(stacks).where(own).values(contents=sealed, erased=True))
    leases = select(operations.c.lease).where(operations.c.stack == id)
    addressed = (messages.c.lease == id) | messages.c.lease.in_(leases)
    addressed |= messages.c.lease.startswith(SCALING_ADDRESS + id, autoescape=True)
    connection.execute(delete(messages).where(addressed))
    plan_rows.erase(database, connection, stack.name, until)
    delete_unused(database, connection)
    database.note_erasure(connection)


def _learn_definitions(
    database: Database, connection: Connection, stack: str, eraser: TemplateEraser | ManifestErasing
) -> dict[str, Definition]:
    found = stack_definitions(database, connection, stack)
    for definition in found.values():
        eraser.learn(definition)
    return found


def stack_definitions(
    database: Database, connection: Connection, stack: str
) -> dict[str, Definition]:
    """Return by id the definitions that the stack was given, oldest first."""
    used = select(operations.c.definition).where(operations.c.stack == stack)
    found = {}
    for id in dict.fromkeys(connection.scalars(used.order_by(operations.c.number))):
        query = select(definitions.c.contents).where(definitions.c.id == id)
        # A damaged definition must not keep the stack from being deleted.
        with suppress(UnreadableRow, JSONDecodeError):
            if stored := connection.scalar(query):
                found[id] = codec.read_definition(database.cipher.open(stored))
    return found


def mask_outputs(contents: dict[str, Value], scrubber: Scrubber) -> None:
    """Mark the known secrets in a stack's outputs, and mask them in the outputs' errors."""
    contents["outputs"] = scrubber.mark(contents.get("outputs", {}))
    errors = contents.get("output_errors", {})
    contents["output_errors"] = {name: scrubber.scrub(text) for name, text in errors.items()}


def scrub_reasons(connection: Connection, stack: str, scrubber: Scrubber) -> None:
    """Mask the known secrets in a stack's stored reasons, failures and messages.

    A reason may quote a value that became secret only in a later revision.
    """

    def scrubbed_failure(text: str) -> str | None:
        failure = codec.read_failure(text)
        assert failure
        return codec.failure_text(replace(failure, reason=scrubber.scrub(failure.reason)))

    places: list[tuple[Table, str, str]] = [
        (events, "stack", "reason"),
        (stacks, "id", "reason"),
        (stacks, "id", "failure"),
        (operations, "stack", "failure"),
        (operations, "stack", "message"),
    ]
    for table, key, name in places:
        own, column = table.c[key] == stack, table.c[name]
        scrubbed = scrubbed_failure if name == "failure" else scrubber.scrub
        for text in connection.scalars(select(column).where(own).distinct()).all():
            if text and (new := scrubbed(text)) != text:
                connection.execute(update(table).where(own & (column == text)).values({name: new}))


def erase_overdue(database: Database, ids: list[str]) -> None:
    """Erase the secrets of these stacks, which an earlier version deleted without doing so."""
    for id in ids:
        with database.writing(id) as connection:
            if connection.scalar(select(stacks.c.erased).where(stacks.c.id == id)):
                continue
            ended = select(operations.c.started, operations.c.finished)
            ended = ended.where(operations.c.stack == id).order_by(operations.c.number.desc())
            started, finished = connection.execute(ended.limit(1)).one()
            # One damaged stack must not keep the others from being erased.
            with suppress(UnreadableRow, JSONDecodeError):
                erase(database, connection, id, finished or started)


def finish_upgrade(database: Database) -> None:
    """Finish upgrading a state: encrypt and mask secrets that an earlier version left readable."""
    from ..clouds.simulated import sealing
    from ..clouds.simulated.tables import objects
    from .remasking import remask_live_stacks

    cipher = database.cipher
    with database.writing() as connection:
        flavors = select(objects.c.id, objects.c.fields).where(objects.c.kind == "flavor")
        for old, fields in connection.execute(flavors.where(~objects.c.declared)).all():
            row = sealing.to_row(codec.decode_map(cipher.open(fields)), cipher)
            connection.execute(update(objects).where(objects.c.id == old), row)
        remask_live_stacks(database, connection)
        live = select(stacks.c.id).where(stacks.c.live_name.is_not(None), stacks.c.cloud == LOCAL)
        eraser = TemplateEraser()
        for id in connection.scalars(live).all():
            _learn_definitions(database, connection, id, eraser)
        secret_objects.remember_orphans(database, connection, eraser.scrubber)
        delete_setting(connection, UPGRADED)
        database.note_erasure(connection)
