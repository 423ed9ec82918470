"""Reads the chosen objects, their children and their links into drafts that are safe to write."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from ..clouds.kinds import noun_of, require_kind
from ..editing.template_text import type_stem
from ..inventory.items import InventoryItem
from ..language.dialects import INTRODUCED
from ..language.file_keys import TEMPLATE_SUFFIXES
from ..manifests.language.secret_names import is_secret_name
from ..model.values import MASK, Scrubber, Secret, Value, has_secret, leaves, reveal
from .choice import refusal
from .claims import ClaimKey, link_key
from .drafts import Draft, ObjectRef, refs_in, with_ids
from .importers import importable_kinds, importer_for, link_importers
from .project_view import ProjectView, ref_to
from .schema_values import is_current, stand_in

READS_AT_ONCE = 8
_NO_NAME = {"name": None}


def read_drafts(view: ProjectView, secrets: Scrubber, warnings: list[str]) -> list[Draft]:
    """Return a draft for each resource of the import. `secrets` learns those that are found."""
    children: dict[ObjectRef | None, list[InventoryItem]] = {}
    for item in view.items.values():
        if item.kind in importable_kinds() and require_kind(item.kind).api.parent:
            children.setdefault(importer_for(item.kind, view).parent(item), []).append(item)
    drafts: dict[ObjectRef, Draft] = {}
    links: list[Draft] | None = None
    # An object or a link may take further objects along.
    while links is None or len(drafts) < len(view.chosen):
        while waiting := [item for ref, item in view.chosen.items() if ref not in drafts]:
            if not view.cloud.simulated:
                with ThreadPoolExecutor(READS_AT_ONCE) as pool:
                    list(pool.map(view.read, waiting))
            for item in waiting:
                drafts[ref_to(item)] = importer_for(item.kind, view).read(item)
                for child in children.get(ref_to(item), ()):
                    if not refusal(view, child):
                        view.take_along(child)
        parts = {part for draft in drafts.values() for part in draft.parts}
        links = [*_read_links(view, drafts, parts, warnings)]
    found = [*(draft for ref, draft in drafts.items() if ref not in parts), *links]
    for draft in found:
        secrets.learn([Secret(text) for text in _named_secrets(draft)])
    for draft in found:
        _withhold_unsafe(view, draft, secrets)
        _fill_required(draft)
    return found


def _read_links(
    view: ProjectView, drafts: Mapping[ObjectRef, Draft], parts: set[ObjectRef], warnings: list[str]
) -> Iterator[Draft]:
    """Yield the links that have a chosen object at one end, and that no stack has."""
    seen: set[ClaimKey] = set()
    by_kind: dict[str, list[InventoryItem]] = {}
    for item in view.items.values():
        by_kind.setdefault(item.kind, []).append(item)
    for kind, importer in link_importers(view):
        for link in (link for item in by_kind.get(kind, ()) for link in importer.links_in(item)):
            ends = [*refs_in(link.properties)]
            # The resource that a part belongs to describes the part's links too.
            if not (parts.isdisjoint(ends) and any(end in view.chosen for end in ends)):
                continue
            if any(_is_described_by(view, drafts.get(end), end, ends) for end in ends):
                continue
            if owner := next(filter(None, map(view.other_owner, ends)), None):
                text = (
                    f"the {type_stem(importer.type_name).replace('_', ' ')} to {owner} is left out"
                )
                warnings += [text] * (text not in warnings)
                continue
            draft = importer.draft(link)
            if draft is None or view.is_heats_link(ends):
                continue
            keys = {*map(link_key, draft.data["joined"]), *([("", link.id)] if link.id else [])}
            if seen.isdisjoint(keys) and not any(view.claims.holder(*key) for key in keys):
                seen |= keys
                yield draft


def _is_described_by(
    view: ProjectView, draft: Draft | None, end: ObjectRef, ends: list[ObjectRef]
) -> bool:
    """Say whether the resource that has one end of a link names another end itself."""
    if draft:
        return not {*refs_in(draft.properties)}.isdisjoint({*ends} - {end})
    holder = view.holder(end)
    others = (view.look_up(other) or {} for other in ends if other != end)
    names = {text for other in others for text in (other.get("id"), other.get("name")) if text}
    return bool(holder and names.intersection(leaves(reveal(holder.record.properties | _NO_NAME))))


def _maps(value: Value) -> Iterator[dict[str, Value]]:
    """Yield every map in a value, at any depth."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _maps(part)


def _entries(value: Value) -> Iterator[tuple[str, Value]]:
    return (entry for part in _maps(value) for entry in part.items())


def _named_secrets(draft: Draft) -> Iterator[str]:
    """Yield the texts that stand under a key such as `db_password`, as in a server's metadata."""
    for key, value in _entries([draft.properties, draft.omitted]):
        if isinstance(value, str) and value and is_secret_name(str(key)):
            yield value


def _is_read_as_code(value: Value) -> bool:
    """Say whether a template would take a part of a value for a function, or for a file's name."""
    return any(
        key == "get_file" or (key == "type" and str(part).endswith(TEMPLATE_SUFFIXES))
        for key, part in _entries(value)
    ) or any(len(part) == 1 and _is_function(str(*part)) for part in _maps(value))


def _is_function(name: str) -> bool:
    return name in INTRODUCED or name == "Ref" or name.startswith("Fn::")


def _has_only_secret_names(view: ProjectView, ref: ObjectRef) -> bool:
    """Say whether a template could name an object only by a secret, as with a key pair's name."""
    item = view.items.get(ref)
    return bool(item and item.id == MASK and (item.name == MASK or not ref.takes_name))


def _withhold_unsafe(view: ProjectView, draft: Draft, secrets: Scrubber) -> None:
    """Leave out the properties that hold a secret, or that would not mean what they say."""
    item = view.chosen.get(draft.own) if draft.own else None
    for name, value in [*draft.properties.items(), *draft.omitted.items()]:
        texts = [leaf for leaf in leaves(value) if not isinstance(leaf, ObjectRef)]
        texts += [key for key, _ in _entries(value)]
        is_masked = name == "name" and item and item.name == MASK
        is_masked = is_masked or any(_has_only_secret_names(view, ref) for ref in refs_in(value))
        if is_masked or has_secret(secrets.mark(texts)):
            if name in draft.properties:
                draft.withhold(name, "it may hold a secret")
            draft.omitted.pop(name, None)
        elif name not in draft.properties or name in draft.stand_ins:
            continue
        elif _is_read_as_code(with_ids(value)):
            draft.withhold(name, "a template would take a part of it for a function")
        elif draft.type.schema.properties[name].required:
            continue
        elif gone := next((ref for ref in refs_in(value) if not view.look_up(ref)), None):
            draft.withhold(name, f"its {noun_of(gone.kind)} is deleted, or is out of sight")


def _fill_required(draft: Draft) -> None:
    for name, spec in draft.type.schema.properties.items():
        is_needed = spec.required and spec.default is None and is_current(spec)
        if is_needed and name not in draft.properties:
            draft.write(name, stand_in(spec))
            draft.stand_ins.add(name)
            draft.notes.append(f"'{name}' is required and not known, so it has a placeholder")
