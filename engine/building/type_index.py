"""What building needs to know of the resource types: their schemas, and what they refer to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..clouds.kinds import find_kind, kind_key
from ..language.file_keys import TEMPLATE_SUFFIXES
from ..model.errors import NotFound, Refused, join_names
from ..model.schema import Property
from ..model.type_views import TypeDetail, TypeProperty
from ..planning.type_catalog import TypeCatalog
from ..resources import catalog
from ..resources.references import reference_paths
from ..resources.registry import TypeRegistry, service_of
from .views import ValuePath

# A nested template's parameter with one of these names is taken to name such an object.
_KINDS_BY_NAME = {
    **{kind: kind for kind in ("image", "flavor", "network", "subnet", "pool", "security_group")},
    "key_name": "keypair",
}
# Where a short name could mean several types, it means one of these services' if it can.
_USUAL_SERVICES = ("OS::Nova::", "OS::Cinder::", "OS::Octavia::", "OS::Neutron::", "OS::Heat::")
# Only an external network, or one of its subnets, can be named at these paths.
EXTERNAL_PATHS = (
    *("floating_network", "floating_subnet", "external_network", "floating_network_id"),
    *("external_gateway_info.network", "external_gateway_info.external_fixed_ips.subnet"),
)


def schema_path(path: ValuePath) -> str:
    """Return a path as schemas write it, without its indexes, such as `networks.port`."""
    return ".".join(key for key in path if isinstance(key, str))


@dataclass(frozen=True, eq=False)
class TypeFacts:
    """One resource type, after the environment's mappings."""

    # The built-in type that does its work, or "" for a template or an unknown type.
    implementation: str = ""
    properties: Mapping[str, Property] = field(default_factory=dict)
    attributes: Mapping[str, str | None] = field(default_factory=dict)
    # The kind of object that it makes. A link between objects makes none.
    makes: str | None = None
    is_link: bool = False
    # By path without indexes: the kind of object that a property names.
    references: Mapping[str, str] = field(default_factory=dict)
    # The paths whose target only one resource of the type can use.
    exclusive: tuple[str, ...] = ()
    secret: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()

    def is_offered(self, path: ValuePath, spec: Property) -> bool:
        """Say whether a property is one that a new template should use."""
        is_old = spec.status == "hidden" or spec.translated_to or spec.added_to or spec.dropped
        return spec.implemented and not is_old and schema_path(path) not in self.unsupported


class TypeIndex:
    """The types that a template in `folder` may name. `open_catalog` takes a type's name."""

    def __init__(
        self, registry: TypeRegistry, open_catalog: Callable[[str], TypeCatalog], folder: Path
    ) -> None:
        self._registry, self._open_catalog, self._folder = registry, open_catalog, folder
        self._details: dict[str, TypeDetail] = {}
        self._facts: dict[str, TypeFacts] = {}

    @cached_property
    def _catalog(self) -> TypeCatalog:
        return self._open_catalog("")

    def detail(self, name: str) -> TypeDetail:
        """Return a type's description. Raises `Refused` if there is no such type."""
        if name not in self._details:
            path = str(self._folder / name) if name.endswith(TEMPLATE_SUFFIXES) else None
            source = self._open_catalog(path) if path else self._catalog
            self._details[name] = source.detail(path or name)
        return self._details[name]

    def full_name(self, name: str) -> str:
        """Return the type that a name such as `server`, `floating_ip` or `Nova::Server` means."""
        try:
            self.detail(name)
        except NotFound:
            wanted = "::" + name.lower().replace("_", "").replace("-", "")
            wanted = {"::network": "::net"}.get(wanted, wanted)
            found = [n for n in self._registry.names() if f"::{n}".lower().endswith(wanted)]
            found = [n for n in found if self._is_current(n)] or found
            found = [n for n in found if n.startswith("OS::")] or found
            usual = [n for n in found if n.startswith(_USUAL_SERVICES) and n.count("::") == 2]
            if len(found := usual or found) > 1:
                raise Refused(f"'{name}' may be {join_names(found)}; give the full name") from None
            if not found:
                raise
            return found[0]
        return name

    def _is_current(self, name: str) -> bool:
        implemented = self._registry.implemented(name)
        return bool(implemented and implemented.schema.status != "hidden")

    def facts(self, name: str) -> TypeFacts:
        """Return what is known of a type, which is nothing if it is unknown."""
        if name not in self._facts:
            try:
                self._facts[name] = self._read_facts(self.detail(name), name)
            except Refused:
                self._facts[name] = TypeFacts()
        return self._facts[name]

    def _read_facts(self, detail: TypeDetail, name: str) -> TypeFacts:
        name = detail.mapped_to or name
        found = None if detail.source == "template" else self._registry.get(name)
        if found is None:
            properties = {view.name: _as_property(view) for view in detail.properties}
            references = {key: kind for key, kind in _KINDS_BY_NAME.items() if key in properties}
            return TypeFacts("", properties, detail.attributes, references=references)
        return TypeFacts(
            catalog.implementation_of(name),
            found.schema.properties,
            found.schema.attributes,
            kind_key(found.kind) if found.kind and not found.is_link else None,
            found.is_link,
            reference_paths(found),
            tuple(getattr(found, "exclusive", ())),
            tuple(found.secret),
            tuple(found.unsupported),
        )

    def types_near(self, kind: str, family: str) -> list[str]:
        """List the current types of a kind's service or, if `family` is `AWS`, those of EC2."""
        declared = find_kind(kind)
        service = "aws" if family == "AWS" else declared and declared.service
        names = [n for n in catalog.type_names() if service_of(n) == service]
        return sorted(filter(self._is_current, names), key=lambda name: (len(name), name))

    def maker_of(self, kind: str, family: str) -> str | None:
        """Return the usual type that makes an object of a kind, of this `family` if it has one."""
        names = (name for one in (family, "OS") for name in self.types_near(kind, one))
        return next((name for name in names if self.facts(name).makes == kind), None)


def family_of(type_name: str) -> str:
    """Return `AWS` for one of Amazon's types, and `OS` for any other."""
    return "AWS" if type_name.startswith("AWS::") else "OS"


def _as_property(view: TypeProperty) -> Property:
    return Property(view.type, view.required, view.default, update_allowed=True)
