"""Chooses the objects of an import: those that the operator names, or all that can be taken."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..clouds.kinds import display_name, find_kind, in_words, noun_of, require_kind
from ..inventory.items import InventoryItem, ItemBuilder
from ..model.errors import CloudError, NotFound, Refused, did_you_mean, join_names
from ..model.values import MASK
from .importers import importable_kinds, importer_for
from .project_view import ProjectView, describe_item, ref_to


def refusal(view: ProjectView, item: InventoryItem) -> str | None:
    """Return why an object cannot be imported, as a sentence about "it", or None."""
    if owner := view.owner(ref_to(item)):
        return f"it is {owner}"
    if item.foreign:
        return "it belongs to another project"
    if item.kind not in importable_kinds():
        return f"stackview has no resource type for a {noun_of(item.kind)}"
    if item.id == MASK:
        return "its id was made from a secret, which must not go into a template"
    return importer_for(item.kind, view).refusal(item)


def _unready(item: InventoryItem) -> str | None:
    """Return why an object is in a state that the next refresh would replace it for, or None."""
    status = require_kind(item.kind).status
    value = item.fields.get(status.field)
    if value in (*status.pending, *status.failed, *status.deleting):
        return f"its {in_words(status.field)} is {value}"
    return None


def _is_free(view: ProjectView, item: InventoryItem) -> bool:
    """Say whether `--all` takes an object, whatever its status."""
    if refusal(view, item):
        return False
    importer = importer_for(item.kind, view)
    if (ref := importer.parent(item)) and not (view.owner(ref) and not view.other_owner(ref)):
        parent = view.items.get(ref)
        if parent and not _is_free(view, parent):
            return False
    return importer.is_in_project(item)


def free_objects(view: ProjectView, warnings: list[str]) -> Iterator[InventoryItem]:
    """Yield what `--all` takes, and add to `warnings` what it passes over or could not read."""
    warnings += (f"the {what} were not read: {why}" for what, why in view.snapshot.unread.items())
    for item in view.items.values():
        if item.kind in importable_kinds() and _is_free(view, item):
            if why := _unready(item):
                warnings.append(f"{describe_item(item)} is left out: {why}")
            else:
                yield item


def named_objects(
    view: ProjectView, selectors: Sequence[str], builder: ItemBuilder
) -> list[InventoryItem]:
    """Return the object for each id, name or `KIND/ID`. Raise `Refused` if one cannot be taken."""
    by_id: dict[str, list[InventoryItem]] = {}
    by_name: dict[str, list[InventoryItem]] = {}
    for item in view.items.values():
        for prefix in ("", *(f"{name}/" for name in _kind_names(item.kind))):
            by_id.setdefault(prefix + item.fields["id"], []).append(item)
            if item.name not in ("", MASK):
                by_name.setdefault(prefix + item.name, []).append(item)
    found, refusals = [], []
    for text in dict.fromkeys(selectors):
        matches = by_id.get(text) or by_name.get(text) or _read_unlisted(view, text, builder)
        if not matches:
            hint = did_you_mean(text, by_name) or _unread_hint(view)
            raise NotFound(f"the project has no object with the id or the name '{text}'{hint}")
        if len(matches) > 1:
            choices = join_names([f"{item.kind}/{item.id}" for item in matches])
            raise Refused(f"'{text}' names {len(matches)} objects; give one of {choices}")
        if why := refusal(view, matches[0]) or _unready(matches[0]):
            refusals.append(f"{describe_item(matches[0])} cannot be imported: {why}")
        found += matches
    if refusals:
        raise Refused("\n".join(refusals))
    return found


def _kind_names(kind: str) -> set[str]:
    """Return the names by which the operator may give a kind, with and without its service."""
    declared = find_kind(kind)
    return {display_name(kind), declared.name if declared else kind}


def _unread_hint(view: ProjectView) -> str:
    nouns = [*view.snapshot.unread]
    return f"; its {join_names(nouns)} could not be listed" if nouns else ""


def _read_unlisted(view: ProjectView, text: str, builder: ItemBuilder) -> list[InventoryItem]:
    """Read an object that is given as `KIND/ID`, and that no listing shows, such as a quota set."""
    prefix, _, id = text.partition("/")
    for kind in sorted(importable_kinds()):
        declared = require_kind(kind)
        if id and prefix in _kind_names(kind):
            own = declared.singleton_id(id.rpartition(":")[2]) if declared.api.owner_field else id
            with suppress(CloudError):
                if fields := view.cloud.read(kind, own):
                    project = fields.get("project_id")
                    shared = declared.api.owner_field or view.cloud.simulated
                    foreign = not shared and project not in (None, view.cloud.project_id)
                    item = builder.build(kind, fields, foreign)
                    return [view.items.setdefault(ref_to(item), item)]
    return []
