"""Reads the resources of all the stacks in a cloud's Heat, for the inventory."""

import json
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from ..backends.heat.secret_flow import HeatDocuments, get_entry, get_section, may_have_secrets
from ..backends.heat.stack_cache import ALL_LEVELS, STATE_KEYS
from ..backends.heat.views import HeatResourceRow, rows_by_path
from ..clouds.openstack.errors import ApiError, MissingService
from ..clouds.openstack.heat_api import HeatApi, HeatItem, stack_ref
from ..inventory.owners import ObjectOwner
from ..model.errors import CloudError
from ..resources.registry import TypeRegistry
from ..store.heat_secrets import HeatSecrets
from .stack_resources import StackResource, count_made_volumes, kind_of, mentioned_in

_READS_AT_ONCE = 4


@dataclass
class HeatReading:
    """The resources of Heat's stacks, and what could not be read."""

    resources: list[StackResource] = field(default_factory=list)
    # By the words for all the stacks or for one of them: why that could not be read.
    unread: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _KnownStack:
    """A stack's resources, with hashes of the states in which it and they were last read."""

    own_state: int
    resource_states: int
    # Whether its resources cannot change without a change of its own state.
    is_settled: bool
    resources: list[StackResource]


class HeatResourceReader:
    """Lists each stack's resources in one call, and reads its templates only if it has changed.

    The templates tell which objects are external, and which names and addresses are secret. A stack
    that has not changed takes no call, unless it has nested stacks, which can change by themselves.
    """

    def __init__(self, api: HeatApi, secrets: HeatSecrets, types: TypeRegistry) -> None:
        self._api, self._secrets, self._types = api, secrets, types
        # By a stack's id.
        self._known: dict[str, _KnownStack] = {}

    def read(self) -> HeatReading:
        found = HeatReading()
        try:
            stacks = [s for s in self._api.stacks() if s["stack_status"] != "DELETE_COMPLETE"]
        except MissingService:
            return found
        except CloudError as error:
            return HeatReading(unread={"Heat's stacks": str(error)})

        def read_one(stack: HeatItem) -> list[StackResource]:
            try:
                return self._read_stack(stack)
            except CloudError as error:
                status = error.status if isinstance(error, ApiError) else None
                if status != 404:  # Otherwise it has been deleted meanwhile.
                    # Heat's own message may quote the stack's secrets.
                    why = f"Heat answers with HTTP {status}" if status else str(error)
                    found.unread[f"Heat's stack '{stack['stack_name']}'"] = why
                return []

        with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            found.resources = [one for some in pool.map(read_one, stacks) for one in some]
        listed = {stack["id"] for stack in stacks}
        self._known = {id: known for id, known in self._known.items() if id in listed}
        return found

    def _read_stack(self, stack: HeatItem) -> list[StackResource]:
        ref = stack_ref(stack)
        known, own_state = self._known.get(ref.id), hash((*map(stack.get, STATE_KEYS),))
        if known and known.own_state != own_state:
            known = None
        if known and known.is_settled:
            return known.resources
        rows = rows_by_path(ref, self._api.resources(ref, ALL_LEVELS))
        each = [(path, r.id, r.status, r.item.get("updated_time")) for path, r in rows.items()]
        states = hash((*each,))
        if not known or known.resource_states != states:
            is_flat = not any(row.nested for row in rows.values())
            is_settled = is_flat and stack["stack_status"].endswith("_COMPLETE")
            resources = list(self._convert(stack, rows))
            known = self._known[ref.id] = _KnownStack(own_state, states, is_settled, resources)
        return known.resources

    def _convert(
        self, stack: HeatItem, rows: Mapping[str, HeatResourceRow]
    ) -> Iterator[StackResource]:
        ref, read = stack_ref(stack), self._api.document
        plain = {path: row for path, row in rows.items() if row.id and not row.nested}
        if not plain:
            return
        is_flat = not any(row.nested for row in rows.values())
        has_aliases = not all(self._types.has(row.item["resource_type"]) for row in rows.values())
        documents = HeatDocuments(
            read(ref, "template"),
            read(ref, "environment") if has_aliases or not is_flat else {},
            {} if is_flat else read(ref, "files"),
            self._secrets.load(ref.id),
        )
        has_secrets = bool(documents.remembered.parameters) or may_have_secrets(
            json.dumps([documents.template, documents.files])
        )
        for path, row in plain.items():
            if row.status != "DELETE_COMPLETE":
                owner = ObjectOwner(ref.name, path, in_heat=True)
                yield from self._from_row(owner, row, documents, has_secrets)

    def _from_row(
        self, owner: ObjectOwner, row: HeatResourceRow, documents: HeatDocuments, has_secrets: bool
    ) -> Iterator[StackResource]:
        """Yield a resource, and then those that it replaces while Heat still has them."""
        name, type = row.item["resource_name"], row.item["resource_type"]
        flow = documents.secret_flow.scope_at(owner.resource)
        definition = flow.definition(name) if flow else None
        written = get_section(definition, "properties")
        secret: tuple[str, ...] | None = None if has_secrets else ()
        if flow and definition:
            type = flow.type_of(name)
            secret = tuple(key for key, value in written.items() if flow.uses_secret(value))
            secret += ("id",) * flow.has_secret_id(name)
        resource_type = self._types.get(type)
        if resource_type and resource_type.pure:
            return
        kind, is_link = kind_of(resource_type), bool(resource_type and resource_type.is_link)
        external = get_entry(definition, "external_id") is not None
        volumes = count_made_volumes(type, written) if definition else None
        # The id of any other link tells its ends.
        is_vague = (is_link and kind == "floatingip") or type == "OS::Neutron::ExtraRouteSet"
        is_vague |= "floating_ip" in str(written.get("networks")) or "device_id" in written
        for id in filter(None, (row.id, *(old.get("physical_resource_id") for old in row.older))):
            mentioned = mentioned_in(id, written) if is_link or external or kind == "server" else ""
            yield StackResource(
                owner,
                type,
                kind,
                id,
                is_link,
                external,
                secret,
                mentioned,
                (),
                volumes,
                None,
                is_vague,
            )
