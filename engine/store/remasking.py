"""Upgrades live stacks by masking the secrets that the first release stored in the clear.

That release showed a value once `hidden` was taken off, knew fewer names of secret variables, and
did not mask what a manifest passed to a stack. Values are marked as secret and displayed texts are
masked, but no value changes.
"""

from contextlib import suppress
from dataclasses import replace
from json import JSONDecodeError

from sqlalchemy import Connection, select, update

from ..language import secrecy
from ..model.cloud_binding import MANIFEST
from ..model.values import Scrubber, Secret, Value, has_secret, mask
from . import codec
from .damage import UnreadableRow
from .database import Database
from .definitions import replace_definition
from .erasure import mask_outputs, scrub_reasons, stack_definitions
from .manifest_eraser import ManifestErasing
from .tables import resources, stacks


def remask_live_stacks(database: Database, connection: Connection) -> None:
    """Mark or mask, in every live stack and manifest, the values that were ever secret."""
    live = select(stacks).where(stacks.c.live_name.is_not(None))
    # The secrets that manifests passed to stacks, by stack name. Manifests go first, to fill it in.
    passed: dict[str, secrecy.SecretTexts] = {}
    for row in sorted(connection.execute(live), key=lambda row: row.cloud != MANIFEST):
        # One damaged stack must not keep the state from being opened.
        with suppress(UnreadableRow, JSONDecodeError):
            stack = _StackRows(database, connection, row)
            if row.cloud == MANIFEST:
                _remask_manifest(stack, database.manifest_eraser(), passed)
            else:
                _remask_stack(stack, passed.get(row.name, {}))


class _StackRows:
    """One live stack's definitions, contents and records, read so that they can be rewritten."""

    def __init__(self, database: Database, connection: Connection, row: Value) -> None:
        self._database, self._connection, self.row = database, connection, row
        self.definitions = stack_definitions(database, connection, row.id)
        self.contents = codec.decode_map(database.cipher.open(row.contents))
        columns = (resources.c[name] for name in ("token", "path", "object", "facts", "contents"))
        found = connection.execute(select(*columns).where(resources.c.stack == row.id))
        self.records = [codec.read_record(record, database.cipher) for record in found]

    def save(self, scrubber: Scrubber) -> None:
        cipher, connection = self._database.cipher, self._connection
        for record in self.records:
            record.summary, record.reason = map(scrubber.scrub, (record.summary, record.reason))
            own = resources.c.token == record.token
            connection.execute(update(resources).where(own), codec.record_row(record, cipher))
        sealed = codec.stack_contents(self.contents, cipher)
        connection.execute(update(stacks).where(stacks.c.id == self.row.id), {"contents": sealed})
        scrub_reasons(connection, self.row.id, scrubber)

    def store_secrets(self, secrets: secrecy.SecretTexts) -> None:
        """Add the secrets to the current definition, from which later updates inherit them."""
        old = self.row.definition
        new = replace(self.definitions[old], secrets=secrets)
        replace_definition(self._database, self._connection, self.row.id, old, new)


def _remask_stack(stack: _StackRows, passed: secrecy.SecretTexts) -> None:
    texts = secrecy.merge_secrets(secrecy.accumulate_secrets([*stack.definitions.values()]), passed)
    if passed and stack.row.definition in stack.definitions:
        stack.store_secrets(texts)
    known, exposed = secrecy.KnownSecrets(texts), []
    for holder in (stack.contents, *(record.data for record in stack.records if record.container)):
        for name, value in holder.get("parameters", {}).items():
            if (marked := known.mark_entry(name, value)) != value:
                holder["parameters"][name] = marked
                exposed.append(marked)
    for record in stack.records:
        given = known.mark_nested(record.properties) if record.container else record.properties
        if given != record.properties:
            record.properties = given
            exposed.append(given)
    if not exposed:
        return
    mask_outputs(stack.contents, scrubber := Scrubber(exposed))
    for record in stack.records:
        record.secret_id |= not record.container and has_secret(scrubber.mark(record.id))
        record.drift = [[name, *mask(scrubber.mark(values))] for name, *values in record.drift]
        record.additions = [scrubber.scrub(text) for text in record.additions]
        record.damage = scrubber.scrub(record.damage)
        for name in ("properties", "attempted", "metadata", "attributes"):
            setattr(record, name, scrubber.mark(getattr(record, name)))
    stack.save(scrubber)


def _remask_manifest(
    stack: _StackRows, eraser: ManifestErasing, passed: dict[str, secrecy.SecretTexts]
) -> None:
    for definition in stack.definitions.values():
        eraser.learn(definition)
    secrets = eraser.secrets
    for record in stack.records:
        secrets.collect([record.properties, record.attributes, record.data])
    if not secrets.known:
        return
    for record in stack.records:
        spec = record.data.get("spec", record.properties)
        output = record.data.get("output", record.attributes.get("output"))
        if record.label.endswith("/stack") and isinstance(given := spec.get("parameters"), dict):
            name, texts = str(spec.get("name")), secrecy.marked_texts(secrets.mark_entries(given))
            passed[name] = secrecy.merge_secrets(passed.get(name), texts)
        for name, value in (("spec", spec), ("output", output)):
            if secrets.mask_value(value) != value:
                record.data |= {name: value, f"{name} secrets": secrets.find_in(value)}
        record.properties = secrets.mask_value(record.properties)
        record.attributes = secrets.mask_value(record.attributes)
    stack.contents["parameters"] = secrets.mark_entries(stack.contents.get("parameters", {}))
    stack.save(Scrubber([Secret([*secrets.known])]))
