"""Reads as much of the project as a check needs to find what was added to a stack's objects."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cache, partial
from typing import TYPE_CHECKING, cast

from ..clouds import Cloud, Fields
from ..clouds.directory import CloudDirectory
from ..clouds.kinds import noun_of
from ..clouds.openstack.errors import suppress_status
from ..clouds.sites import Sites
from ..inventory.owners import ObjectOwner
from ..inventory.snapshot import ProjectInventory
from ..model.drift import Additions
from ..model.errors import CloudError, NotFound, StackviewError
from ..model.records import Record
from ..model.sites import Site
from ..model.values import has_unknown, reveal
from ..model.views import HEAT_PREFIX
from ..resources.contract import ResourceType
from ..resources.registry import TypeRegistry
from ..resources.step import Existing
from ..resources.translated_type import TranslatedType
from ..services.neutron.security_rules import OPEN_EGRESS, rule_key
from ..store import Store
from .additions import KINDS_NEEDED, AdditionRules
from .claims import LinkSearch
from .service import ProjectReader
from .stack_resources import StackResource, from_record, kind_of

if TYPE_CHECKING:
    from ..clouds.openstack.cloud import OpenStackCloud


def _rules_of_new_groups(cloud: Cloud) -> list[Fields]:
    """Return the rules that Neutron adds to each new group here, beside the usual open egress."""
    rules: list[Fields] = []
    if not cloud.simulated:
        api = cast("OpenStackCloud", cloud).connection.api("network")
        with suppress_status(403, 404):
            rules += api.paginate("/default-security-group-rules", "default_security_group_rules")
    usual = {*map(rule_key, OPEN_EGRESS)}
    return [r for r in rules if r.get("used_in_non_default_sg") and rule_key(r) not in usual]


class AdditionFinder:
    """Implements `FindAdditions`. What it has read serves every stack that it is asked about."""

    def __init__(
        self,
        project: ProjectReader,
        clouds: CloudDirectory,
        types: TypeRegistry,
        store: Store,
        for_many: bool = False,
    ) -> None:
        """With `for_many`, all the kinds that any stack may need are listed at once."""
        self._project, self._clouds, self._types = project, clouds, types
        self._store, self._for_many = store, for_many
        self._inventories: dict[str, ProjectInventory] = {}
        self._rules: dict[tuple[str, bool], tuple[AdditionRules, str]] = {}

    def __call__(self, binding: str, stack: str, records: Sequence[Record]) -> dict[str, Additions]:
        examined = [
            (record, found)
            for record in records
            if record.id and not (record.container or record.external or record.step_failed)
            if (found := self._types.implemented(record.type)) and not found.is_link
            # A route table gets its gateway and interfaces from the other resources of its VPC.
            if kind_of(found) in KINDS_NEEDED and record.type != "AWS::EC2::RouteTable"
        ]
        by_site: dict[Site, list[tuple[Record, ResourceType]]] = {}
        for record, own_type in examined:
            by_site.setdefault(record.site, []).append((record, own_type))
        additions: dict[str, Additions] = {}
        for site, there in by_site.items():
            cloud = Sites(self._clouds.get(binding)).cloud(site)
            try:
                additions |= self._find_all(cloud, stack, there)
            except CloudError as error:
                if not site.cloud:
                    raise
                additions |= {record.path: Additions(doubt=str(error)) for record, _ in there}
        return additions

    def _find_all(
        self, cloud: Cloud, stack: str, examined: Sequence[tuple[Record, ResourceType]]
    ) -> dict[str, Additions]:
        """Return, by path, the additions to those of a stack's objects that are in one cloud."""
        if cloud.name not in self._inventories:
            own = KINDS_NEEDED if self._for_many else {str(kind_of(t)) for _, t in examined}
            kinds = {each for kind in own for each in (kind, *KINDS_NEEDED[kind])}
            self._inventories[cloud.name] = self._project.list_objects(cloud, kinds)
        # Heat's stacks take a call each, so they are read only if something needs explaining.
        ask_heat = stack.startswith(HEAT_PREFIX)
        found_by_path = {r.path: self._find(cloud, stack, r, t, ask_heat) for r, t in examined}
        if not (ask_heat or cloud.simulated):
            again = ((r, t) for r, t in examined if found_by_path[r.path].found)
            found_by_path |= {r.path: self._find(cloud, stack, r, t, True) for r, t in again}
        return found_by_path

    def _rules_for(self, cloud: Cloud, ask_heat: bool) -> tuple[AdditionRules, str]:
        """Return the rules, and why some objects may have an owner that is not known."""
        if (key := (cloud.name, ask_heat)) not in self._rules:
            inventory = self._inventories[cloud.name]
            snapshot = self._project.with_owners(cloud, inventory, ask_heat=ask_heat)
            claims = LinkSearch(snapshot, partial(self._evaluate, cloud))
            rules = AdditionRules(snapshot, claims, cache(partial(_rules_of_new_groups, cloud)))
            unread = (
                f"{what} cannot be read: {why}" for what, why in snapshot.owners_unread.items()
            )
            self._rules[key] = rules, next(unread, "")
        return self._rules[key]

    def _evaluate(self, cloud: Cloud, stack: str) -> list[StackResource]:
        """Return the resources of one of Heat's stacks, with the values of their properties."""
        from ..backends.heat.check import evaluate_stack
        from ..backends.heat.session import HeatSession

        heat = HeatSession(cast("OpenStackCloud", cloud).connection, self._store.database)
        with suppress(NotFound):
            return [
                from_record(ObjectOwner(stack, record.path, in_heat=True), record, found)
                for record in evaluate_stack(heat, heat.require(stack), self._types, cloud)[0]
                if not record.container and (found := self._types.get(record.type))
            ]
        return []

    def _find(
        self, cloud: Cloud, stack: str, record: Record, own_type: ResourceType, ask_heat: bool
    ) -> Additions:
        inventory, kind = self._inventories[cloud.name], str(kind_of(own_type))
        for needed in inventory.unread.keys() & {kind, *KINDS_NEEDED[kind]}:
            why = inventory.unread[needed]
            return Additions(doubt=f"the {noun_of(needed)}s cannot be listed: {why}")
        item, properties = inventory.get(str(record.id), kind), reveal(record.properties)
        if isinstance(own_type, TranslatedType) and not has_unknown(properties):
            properties, own_type = own_type.translate(properties), own_type.inner
        if item is None or isinstance(own_type, TranslatedType):
            return Additions()
        own = Existing(
            stack=stack,
            path=record.path,
            token=record.token,
            id=record.id,
            properties=properties,
            data=deepcopy(record.data),
            cloud=cloud,
        )
        rules, owners_unread = self._rules_for(cloud, ask_heat)
        try:
            found = tuple(rules.find(own_type, own, item))
        except StackviewError as error:
            return Additions(doubt=str(error))
        if found and owners_unread:
            return Additions(doubt=f"a stack of Heat's may have {found[0]}; {owners_unread}")
        return Additions(found)
