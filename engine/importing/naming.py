"""Names the resources of an import, orders them, and writes how each refers to other objects."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import networkx as nx

from ..clouds.openstack.driver import looks_like_id
from ..editing.template_text import TemplateText, free_name, type_stem
from ..model.errors import CloudError
from ..model.records import Record
from ..model.values import MASK, Scrubber, Value, has_secret, leaves, reveal
from .drafts import Draft, ObjectRef, refs_in, replace_refs, with_ids
from .project_view import ProjectView

_LONGEST_STEM = 48
# The random end of a name that stackview generated.
_GENERATED_END = re.compile(r"-[0-9a-f]{8}(?=$|-port$)")
_INTERFACE = "OS::Neutron::RouterInterface"
# Where dependencies allow, a template goes from the network up.
_SERVICES = ("Keystone", "Neutron", "Glance", "Cinder", "Nova")
_FIRST_TYPES = ("Net", "ProviderNet", "Subnet", "Router", "RouterInterface", "ExtraRouteSet")


def _service_rank(draft: Draft) -> int:
    service = draft.type_name.split("::")[1]
    return _SERVICES.index(service) if service in _SERVICES else len(_SERVICES)


class TemplateLayout:
    """The names, the order and the definitions of an import's resources."""

    def __init__(
        self,
        view: ProjectView,
        drafts: Sequence[Draft],
        template: TemplateText,
        taken: set[str],
        present: Mapping[str, Record],
        secrets: Scrubber,
    ) -> None:
        """Name the drafts with names that are not `taken`.

        `present` has the stack's resources, by name, that the new ones may refer to.
        """
        self._view, self._template, self._secrets = view, template, secrets
        self._taken, self._present = {*taken}, present
        self._drafts = {draft.own: draft for draft in drafts if draft.own}
        self._drafts |= {ref: draft for draft in drafts for ref in draft.exposes}
        self.names: dict[Draft, str] = {}
        # A name goes to the object that is used first, such as a server before its port.
        for draft in sorted(drafts, key=lambda d: (not self._own_name(d.own), -_service_rank(d))):
            self._name(draft)
        self._interfaces = self._find_interfaces(drafts)
        self._graph: nx.DiGraph[Draft] = nx.DiGraph()
        self._graph.add_nodes_from(drafts)
        self._link(drafts)
        self.order = list(nx.lexicographical_topological_sort(self._graph, self._sort_key))

    def _sort_key(self, draft: Draft) -> tuple[int, int, str, str]:
        short = draft.type_name.rpartition("::")[2]
        rank = _FIRST_TYPES.index(short) if short in _FIRST_TYPES else len(_FIRST_TYPES)
        return _service_rank(draft), rank, draft.type_name, self.names[draft]

    def _own_name(self, ref: ObjectRef | None) -> str:
        """Return the name that an object has in the cloud, if it is a real name and no secret."""
        fields = (self._view.look_up(ref) if ref else None) or {}
        name, item = str(fields.get("name") or ""), ref and self._view.items.get(ref)
        if item and (item.name == MASK or name in item.addresses):
            return ""
        return "" if looks_like_id(name) or has_secret(self._secrets.mark(name)) else name

    def _word_for(self, part: ObjectRef | str) -> str:
        if isinstance(part, str):
            return part
        if draft := self._drafts.get(part):
            return self._name(draft)
        return self._resource_in_stack(part) or self._own_name(part)

    def _name(self, draft: Draft) -> str:
        if draft in self.names:
            return self.names[draft]
        noun = type_stem(draft.type_name)
        self.names[draft] = noun  # In case it is named after something that is named after it.
        words = [_GENERATED_END.sub("", self._own_name(draft.own))]
        if not _slug(words):
            words = [*map(self._word_for, draft.named_after)]
            # `web_floating_ip` and `web_port` are joined by `web_floating_ip_association`.
            if (
                not draft.own
                and len(words) > 2
                and words[0].split("_")[0] == words[1].split("_")[0]
            ):
                del words[1]
            words += [] if any(isinstance(part, str) for part in draft.named_after) else [noun]
        stem = _slug(words) or noun
        stem = stem if stem[0].isalpha() else f"{noun}_{stem}"
        if self._styled(stem) in self._taken and not stem.endswith(noun):
            stem = f"{stem}_{noun}"
        name = free_name(self._styled(stem), self._taken, "" if self._template.is_cfn else "_")
        self._taken.add(name)
        self.names[draft] = name
        return name

    def _styled(self, stem: str) -> str:
        return stem.title().replace("_", "") if self._template.is_cfn else stem

    def _find_interfaces(self, drafts: Sequence[Draft]) -> dict[str, list[Draft | str]]:
        """Return the router interfaces, new ones and the stack's, by the id of their subnet."""
        found: list[tuple[Draft | str, Value]] = [
            *((d, with_ids(d.properties)) for d in drafts if d.type_name == _INTERFACE),
            *((n, r.data.get("joined")) for n, r in self._present.items() if r.type == _INTERFACE),
        ]
        by_subnet: dict[str, list[Draft | str]] = {}
        for interface, ends in found:
            for id in leaves(reveal(ends)):
                port = self._view.get("port", id)
                for subnet in (
                    [ip["subnet_id"] for ip in port.fields["fixed_ips"]] if port else [id]
                ):
                    by_subnet.setdefault(subnet, []).append(interface)
        return by_subnet

    def _needed_interfaces(self, draft: Draft) -> list[Draft | str]:
        found = (each for id in draft.routed_subnets for each in self._interfaces.get(id, ()))
        return list(dict.fromkeys(found))

    def _link(self, drafts: Sequence[Draft]) -> None:
        """Add an edge for each reference between drafts, but for those that would close a loop."""
        for draft in drafts:
            for name, value in draft.properties.items():
                is_required = draft.type.schema.properties[name].required
                for target in filter(None, map(self._drafts.get, refs_in(value))):
                    self._graph.add_edge(target, draft, required=is_required)
            for interface in self._needed_interfaces(draft):
                if isinstance(interface, Draft):
                    self._graph.add_edge(interface, draft, required=True)
        self._graph.remove_edges_from([*nx.selfloop_edges(self._graph)])
        while loops := [c for c in nx.strongly_connected_components(self._graph) if len(c) > 1]:
            for members in loops:
                start = min(members, key=self._sort_key)
                loop = nx.find_cycle(self._graph.subgraph(members), start)
                self._graph.remove_edge(*min(loop, key=lambda e: self._graph.edges[e]["required"]))

    def _resource_in_stack(self, ref: ObjectRef) -> str | None:
        holder = self._view.holder(ref)
        record = self._present.get(holder.record.path) if holder else None
        if record and record.id == ref.id:
            return record.path
        external = (n for n, r in self._present.items() if r.external and r.id == ref.id)
        return next(external, None)

    def _written(self, draft: Draft, ref: ObjectRef) -> Value:
        """Return how a draft names an object: by its resource, by its name, or else by its id."""
        found = self._view.look_up(ref)
        known = ObjectRef(ref.kind, found["id"]) if found else ref
        if (target := self._drafts.get(known)) and self._graph.has_edge(target, draft):
            return self._template.reference(self.names[target], target.exposes.get(known))
        if resource := self._resource_in_stack(known):
            return self._template.reference(resource)
        if ref.takes_name and (name := self._own_name(known) or self._own_name(ref)):
            with suppress(CloudError):  # Several objects have that name.
                if (self._view.cloud.lookup(ref.kind, name) or {}).get("id") == known.id:
                    return name
        return known.id

    def definition(self, draft: Draft) -> Value:
        """Return the definition of a draft's resource, with its name as the first property."""
        schema = draft.type.schema.properties
        names = sorted(
            draft.properties, key=lambda n: (n != "name", not schema[n].required, n != "image")
        )
        written = replace_refs(draft.properties, lambda ref: self._written(draft, ref))
        needs = [n if isinstance(n, str) else self.names[n] for n in self._needed_interfaces(draft)]
        found = self._template.definition(draft.type_name, {n: written[n] for n in names}, needs)
        if not draft.remarks:
            return found
        key = "Description" if self._template.is_cfn else "description"
        return {key: " ".join(f"{text[0].upper()}{text[1:]}." for text in draft.remarks)} | found


def _slug(words: Sequence[str]) -> str:
    return re.sub(r"[\W_]+", "_", " ".join(words).lower())[:_LONGEST_STEM].strip("_")
