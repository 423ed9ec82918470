"""`Imports`: lists what can be imported, previews an import, and carries it out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..clouds.directory import CloudDirectory
from ..clouds.kinds import noun_of
from ..inventory.items import ItemBuilder
from ..model import limits
from ..model.definition import Definition
from ..model.errors import CloudError, Refused, join_names
from ..model.inputs import Inputs
from ..model.records import Record
from ..model.values import Scrubber, Secret, Value, leaves, reveal
from ..planning.previews import Previews
from ..store import StackRow, Store
from .choice import free_objects, named_objects
from .claims import StackClaims
from .cloud_view import read_only
from .commit import commit
from .drafts import Draft
from .importers import importer_for
from .naming import TemplateLayout
from .plan import ImportCandidate, ImportCandidates, ImportedResource, ImportPlan
from .project_view import OwnedInventory, ProjectView, ref_to, selector_of
from .reading import read_drafts
from .recording import RecordMaker
from .target import ImportTarget, existing_target, new_target


@dataclass(frozen=True)
class Imports:
    """Turns objects that no stack owns into resources. It never changes anything in a cloud."""

    store: Store
    clouds: CloudDirectory
    previews: Previews
    load: Callable[[Inputs], Definition]
    # Reads the whole inventory of the cloud with this binding anew.
    read_inventory: Callable[[str], OwnedInventory]
    # Returns stackview's stack of this name, or None. It refuses a manifest or a stack of Heat's.
    find_stack: Callable[[str], StackRow | None]
    require_writable: Callable[[str], None]
    # Given a message and the secrets to take out of it, returns it as the history keeps it.
    storable_message: Callable[[str, Value], str]

    def candidates(self, stack: str = "") -> ImportCandidates:
        """List the objects that an import of everything would take, without their parts.

        With a `stack`, the children that were added to its objects by hand are listed too.
        """
        warnings: list[str] = []
        with self._refusing_cloud_errors(self._known_secrets()):
            row = self.store.find(stack) if stack else None
            view = self._view(self.clouds.current_binding(), row.id if row else "")
            free = [*free_objects(view, warnings)]
        items = (item for item in free if importer_for(item.kind, view).is_listed(item))
        shown = view.snapshot.shown
        found = [
            ImportCandidate(selector_of(i), noun_of(i.kind), i.id, i.name, shown(i).addresses)
            for i in items
        ]
        return ImportCandidates(sorted(found, key=lambda one: (one.kind, one.name)), warnings)

    def preview(
        self,
        name: str,
        objects: Sequence[str] | None,
        out: Path | None = None,
        *,
        protect: bool = False,
    ) -> ImportPlan:
        """Plan to import objects, or with None all, into the stack `name`, which may be new.

        An object is given by its id, its name or `KIND/ID`. `out` is the new stack's template, or
        the existing stack's if that has moved. `protect` protects the servers and the volumes.
        Raises `Refused`.
        """
        target, secrets, warnings = self._target(name, out), self._known_secrets(), list[str]()
        secrets.learn([[record.properties, record.attributes] for record in target.records])
        with self._refusing_cloud_errors(secrets):
            view = self._view(target.cloud, target.id)
            if objects is None:
                items = [*free_objects(view, warnings)]
            else:
                items = named_objects(view, objects, ItemBuilder(self.store))
                view.named = {*map(ref_to, items)}
            if not items:
                raise Refused("\n".join(["there is nothing to import", *warnings]))
            _check_count(len(items))
            view.chosen = {ref_to(item): item for item in items}
            drafts = read_drafts(view, secrets, warnings)
            _check_count(len(drafts) + len(target.records))
            return _plan(view, target, drafts, secrets, protect, warnings)

    def apply(self, plan: ImportPlan, message: str = "") -> None:
        """Write the file and record the resources, with a `message` for the history.

        Raises `Refused`, and then does neither.
        """
        self.require_writable("an import")
        texts = leaves([*(plan.definition.secrets or {}).values(), [*self.store.secret_texts()]])
        message = self.storable_message(message, [*map(Secret, texts)])
        commit(self.store, self.previews.types, plan, message)

    def _target(self, name: str, out: Path | None) -> ImportTarget:
        stack = self.find_stack(name)
        if stack is None:
            return new_target(name, self.clouds.current_binding(), out, self.load)
        target = existing_target(self.store, stack, out)
        # The stored template is recorded anew, so it must not be one that would undo a move.
        if refusals := self.previews.revision(stack, None).refusals:
            raise Refused(f"stack '{stack.name}' needs an update first: {refusals[0]}")
        return target

    def _view(self, binding: str, stack_id: str) -> ProjectView:
        cloud, types = read_only(self.clouds.get(binding)), self.previews.types
        snapshot = self.read_inventory(binding)
        claims = StackClaims(self.store, types, binding)
        return ProjectView(cloud, snapshot, types, claims, stack_id)

    def _known_secrets(self) -> Scrubber:
        texts = [*self.store.secret_texts(), *self.store.orphaned_secret_names()]
        return Scrubber(map(Secret, texts))

    @contextmanager
    def _refusing_cloud_errors(self, secrets: Scrubber) -> Iterator[None]:
        try:
            yield
        except CloudError as error:
            raise Refused(f"the cloud could not be read: {secrets.scrub(str(error))}") from None


def _check_count(resources: int) -> None:
    if resources > limits.TOTAL_RESOURCES:
        most = f"{limits.TOTAL_RESOURCES:,} resources"
        raise Refused(f"a stack has at most {most}; import fewer objects at a time")


def _plan(
    view: ProjectView,
    target: ImportTarget,
    drafts: Sequence[Draft],
    secrets: Scrubber,
    protect: bool,
    warnings: Sequence[str],
) -> ImportPlan:
    records: list[Record] | None = None
    # Those that the file has already, exactly as they would be written, are not added again.
    pending = target.pending
    while records is None:
        taken, present = target.taken_names - pending.keys(), target.present
        layout = TemplateLayout(view, drafts, target.stored, taken, present, secrets)
        named = {layout.names[draft]: draft for draft in layout.order}
        written = {name: layout.definition(draft) for name, draft in named.items()}
        if clash := next((n for n in written if pending.get(n, written[n]) != written[n]), None):
            del pending[clash]
            continue
        definition = target.definition_with(written)
        maker = RecordMaker(view, named, secrets, target.revision + 1)
        records = maker.make(definition, target.name, target.id, target.records)
    by_path = {record.path: record for record in records}
    content, text = target.file_with({n: d for n, d in written.items() if n not in pending})
    if kept := [name for name in written if name in pending]:
        warnings = [*warnings, f"{target.file} defines {join_names(kept)} already, in the same way"]

    def shown(name: str, draft: Draft) -> ImportedResource:
        record = by_path[name]
        holds_data = draft.type.has_collateral or draft.type.keeps_data(reveal(record.properties))
        id, notes = record.id if draft.own else None, tuple(draft.notes)
        return ImportedResource(name, record.type, id, record.summary, holds_data, notes)

    return ImportPlan(
        target.name,
        not target.revision,
        target.file,
        [shown(name, draft) for name, draft in named.items()],
        protect,
        warnings,
        text,
        target.id,
        target.revision,
        target.cloud,
        target.rehearse,
        definition,
        records,
        target.leftover if target.content is None else target.content,
        content,
        view.claims.revisions,
    )
