"""Makes the records of an import's resources, and proves that a refresh would leave them alone."""

import time
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ..model.definition import Definition
from ..model.errors import InvalidInput, Refused
from ..model.records import Record
from ..model.values import MASK, Scrubber, Secret, Value, reveal
from ..planning.scopes import Node
from ..planning.stack_tree import StackTree
from ..resources.imported import MISSED, UNREAD, UNWRITTEN
from ..resources.step import Existing
from ..running.run import new_token
from .drafts import Draft, with_ids
from .importers import importer_for
from .project_view import ProjectView
from .reading import READS_AT_ONCE

IMPORTED = "ADOPT_COMPLETE"


class RecordMaker:
    """Evaluates the template with an import's resources in it, and records them as they are."""

    def __init__(
        self, view: ProjectView, drafts: Mapping[str, Draft], secrets: Scrubber, operation: int
    ) -> None:
        self._view, self._drafts, self._secrets = view, drafts, secrets
        self._operation = operation

    def make(
        self, definition: Definition, stack: str, stack_id: str, earlier: Sequence[Record]
    ) -> list[Record] | None:
        """Return the new records, and those of the `earlier` ones that the new resources affect.

        Return None after taking a property out of a draft, because the template cannot say what
        the cloud has. The template must then be written again. Raises `Refused` if that is no help.
        """
        tree = StackTree(definition, self._view.types, stack, stack_id, self._view.cloud.zones)
        root, _ = tree.require_root()
        current = {r.path: r for r in earlier if r.retired_by is None and r.built}
        position = max((record.position + 1 for record in earlier), default=0)
        new: list[Record] = []
        moved, is_sound = [], True
        for name, node in root.nodes.items():
            if draft := self._drafts.get(name):
                id = draft.own.id if draft.own else draft.link_id or str(uuid.uuid4())
                node.set_known(id, {})
                if (record := self._record(tree, node, draft, id)) is None:
                    is_sound = False
                    continue
                record.position = position + len(new)
                new.append(record)
                # For some types, even `get_resource` gives an attribute.
                if draft.type.reference_attribute or draft.exposes:
                    node.set_known(id, draft.type.attributes(self._existing(record)))
            elif record := current.get(name):
                node.set_known(record.id, record.attributes, record.secret_id)
                needs = [path for path in node.required_paths if path in self._drafts]
                if needs or record.line != node.spec.location.line:
                    line, requires = node.spec.location.line, [*record.requires, *needs]
                    moved.append(replace(record, line=line, requires=requires))
        if not is_sound:
            return None
        with ThreadPoolExecutor(READS_AT_ONCE) as pool:
            each = map if self._view.cloud.simulated else pool.map
            return [*new, *moved] if all(list(each(self._complete, new))) else None

    def _record(self, tree: StackTree, node: Node, draft: Draft, id: str) -> Record | None:
        if node.type != draft.type_name or node.type in self._view.types.origins:
            why = f"an environment or a plugin puts something else in place of {draft.type_name}"
            raise Refused(f"{node.path} cannot be imported: {why}")
        try:
            properties = tree.evaluate(node).properties
        except InvalidInput as error:
            for problem in error.problems:
                keys = (problem.path or "").split(".")
                name = keys[3] if len(keys) > 3 else ""
                self._withhold(node.path, name, self._secrets.scrub(problem.message))
                return None
            raise
        schema, now, location = draft.type.schema.properties, time.time(), node.spec.location
        read = (draft.properties.keys() - draft.stand_ins) | draft.omitted.keys()
        unread = (name for name in schema if name not in read)
        unwritten = {name: value for name, value in draft.omitted.items() if value is not None}
        data: dict[str, Value] = dict(draft.data)
        if draft.own:
            data[UNREAD] = {name: reveal(properties.get(name)) for name in unread}
            write_only = getattr(draft.type, "write_only", ())
            data[MISSED] = sorted({*draft.stand_ins, *draft.withheld, *write_only})
            data[UNWRITTEN] = with_ids(unwritten)
        return Record(
            new_token(),
            node.path,
            node.type,
            node.label,
            status=IMPORTED,
            id=id,
            file=location.file,
            line=location.line,
            requires=node.required_paths,
            hooks=sorted(node.scope.registry.hooks(node.spec.name)),
            started=now,
            finished=now,
            created_by=self._operation,
            built=True,
            properties=properties,
            data=data,
        )

    def _withhold(self, path: str, name: str, why: str) -> None:
        draft = self._drafts[path]
        if name not in draft.properties or draft.type.schema.properties[name].required:
            raise Refused(f"{path} cannot be written as {draft.type_name}: {why}")
        draft.withhold(name, why)

    def _existing(self, record: Record) -> Existing:
        existing = self._view.existing(record.id, reveal(record.properties))
        return replace(existing, path=record.path, token=record.token, data=record.data)

    def _complete(self, record: Record) -> bool:
        """Add the data and the attributes to a record, and return whether the cloud matches it."""
        draft, existing = self._drafts[record.path], self._existing(record)
        kind = draft.type
        if draft.own:
            importer_for(draft.own.kind, self._view).complete_data(draft, existing)
        seen = kind.observe(existing)
        if seen.health != "sound":
            raise Refused(f"{record.path} cannot be imported: {seen.reason}")
        for name in seen.properties:
            self._withhold(record.path, name, "a template cannot say what the cloud has")
        record.attributes = self._secrets.mark(kind.attributes(existing))
        if (item := draft.own and self._view.items[draft.own]) and item.name == MASK:
            record.attributes = Scrubber([Secret(item.fields["name"])]).mark(record.attributes)
        record.attributes |= kind.foresee(record.properties)
        record.summary = self._secrets.scrub(kind.summary(existing.properties, record.attributes))
        record.reason = record.summary
        return not seen.properties
