"""Reads and validates a cloud file: a fleet, and what else the local cloud starts with."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt

from ...language.config_files import Section, read_document, validate_document
from ...language.reader import locate
from ...model.errors import InvalidInput, Location, Problem, did_you_mean
from ...placement import Flavor, Fleet, check_flavor
from ...placement.fleet_file import read_fleet
from ..discovery import service_names
from ..kinds import kinds_of
from . import defaults

_Entry = TypeVar("_Entry")
# The quotas that limit each object by itself, and the prefixes of those for one volume type.
_LIMITS_PER_OBJECT = ("metadata_items", "per_volume_gigabytes", "server_group_members")
_BY_VOLUME_TYPE = ("gigabytes_", "volumes_")


def _check_quota_name(name: str) -> str:
    kinds = (kind for service in service_names() for kind in kinds_of(service))
    summed = {quota for kind in kinds for quota in (kind.quota, *kind.size_quotas)} - {""}
    known = sorted({*summed, *_LIMITS_PER_OBJECT, *(f"{start}TYPE" for start in _BY_VOLUME_TYPE)})
    if name not in known and not name.startswith(_BY_VOLUME_TYPE):
        raise ValueError(f"must be {', '.join(map(repr, known[:-1]))} or {known[-1]!r}")
    return name


QuotaName = Annotated[str, AfterValidator(_check_quota_name)]


def _by_name(entries: Any) -> Any:
    """Turn a section into a map by name. It may be written as a list of names, or of named maps."""
    if isinstance(entries, list):
        named: dict[str, Any] = {}
        for entry in entries:
            fields = dict(entry) if isinstance(entry, dict) else {"name": entry}
            if "name" not in fields:
                raise ValueError("each entry needs a name")
            name = str(fields.pop("name"))
            if named.setdefault(name, fields) != fields:
                raise ValueError(f"'{name}' is listed twice, in different ways")
        return named
    if isinstance(entries, dict):
        return {name: {} if fields is None else fields for name, fields in entries.items()}
    return entries


ByName = Annotated[dict[str, _Entry], BeforeValidator(_by_name)]
Text = Annotated[str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)]


class ObjectEntry(Section):
    id: str | None = None


class VolumeTypeEntry(ObjectEntry):
    multiattach: bool = False


class FlavorEntry(ObjectEntry):
    vcpus: PositiveInt
    ram: PositiveInt
    disk: NonNegativeInt = 0
    ephemeral: NonNegativeInt = 0
    swap: NonNegativeInt = 0
    extra_specs: dict[str, Text] = {}


class ImageEntry(ObjectEntry):
    min_ram: NonNegativeInt = 0
    min_disk: NonNegativeInt = 0
    properties: dict[str, Text] = {}


class SubnetEntry(ObjectEntry):
    cidr: Annotated[str, AfterValidator(lambda text: str(ip_network(text, strict=False)))]


class NetworkEntry(ObjectEntry):
    external: bool = False
    # Whether floating IPs reach its subnets without a router of the stack's own.
    routed: bool = True
    # Without one, the network is tunnelled.
    physical_network: Annotated[str, Field(min_length=1)] | None = None
    subnets: ByName[SubnetEntry] = {}


class InlineFlavor(FlavorEntry):
    name: str


class PortEntry(Section):
    physnet: str | None = None
    vnic_type: str = "normal"
    tunneled: bool = False
    physnet_known: bool = True
    numa_policy: Literal["legacy", "required", "preferred", "socket"] | None = None
    trusted: bool = False


class ConsumerEntry(Section):
    """A consumer in a cloud file: all that a drain needs to know in order to move it."""

    name: str | None = None
    flavor: str | InlineFlavor | None = None
    zone: str | None = None
    boots_from_volume: bool = False
    # The properties of its image.
    image: dict[str, Text] = {}
    ports: list[PortEntry] = []
    # Why its needs are not fully known.
    unknown: list[str] = []
    group: str | None = None
    group_policy: (
        Literal["affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity"] | None
    ) = None
    max_server_per_host: int = Field(1, ge=1)


class FaultEntry(Section):
    """Makes matching calls fail, `times` times or always. `call`, `kind` and `name` are globs."""

    call: str = "*"
    kind: str = "*"
    name: str = "*"
    times: NonNegativeInt | None = None
    message: str | None = None


class Sections(Section):
    """The top-level keys of a cloud file."""

    providers: Any = None
    allocations: Any = None
    claims: Any = None
    scheduler: Any = None
    flavors: ByName[FlavorEntry]
    images: ByName[ImageEntry]
    keypairs: ByName[ObjectEntry]
    security_groups: ByName[ObjectEntry]
    volume_types: ByName[VolumeTypeEntry]
    networks: ByName[NetworkEntry]
    projects: ByName[ObjectEntry]
    roles: ByName[ObjectEntry]
    users: ByName[ObjectEntry] = {}
    groups: ByName[ObjectEntry] = {}
    quotas: dict[QuotaName, Annotated[int, Field(ge=-1)]] = {}
    quotas_used: dict[QuotaName, NonNegativeInt] = {}
    consumers: dict[str, ConsumerEntry] = {}
    admin: bool = True
    policy: Literal["spread", "pack"] = "spread"
    latency: Annotated[float, Field(ge=0, le=3600)] = 0
    faults: list[FaultEntry] = []


@dataclass(frozen=True, slots=True)
class CloudFile:
    """A cloud file that has been validated. `locate` gives the line of the entry at some keys."""

    fleet: Fleet
    sections: Sections
    locate: Callable[[Sequence[object]], Location]
    warnings: list[Problem]

    @property
    def policy(self) -> Literal["spread", "pack"]:
        return self.sections.policy

    @property
    def flavors(self) -> dict[str, Flavor]:
        return {
            name: Flavor(name, **entry.model_dump(exclude={"id"}))
            for name, entry in self.sections.flavors.items()
        }

    @property
    def images(self) -> dict[str, dict[str, str]]:
        """Return each image's properties, by the image's name."""
        return {name: entry.properties for name, entry in self.sections.images.items()}

    @property
    def physical_networks(self) -> dict[str, str | None]:
        """Return each network's physical network, or None if it is tunnelled, by its name."""
        return {name: entry.physical_network for name, entry in self.sections.networks.items()}

    @property
    def consumers(self) -> dict[str, dict[str, Any]]:
        """Return the file's consumers as plain data, each with its whole flavor."""
        listed = {name: asdict(flavor) for name, flavor in self.flavors.items()}
        found = {}
        for id, entry in self.sections.consumers.items():
            found[id] = entry.model_dump(exclude={"flavor": {"id"}})
            if isinstance(entry.flavor, str):
                found[id]["flavor"] = listed[entry.flavor]
        return found


def _check_consumers(loaded: CloudFile) -> Iterator[Problem]:
    flavors = loaded.sections.flavors
    for id, entry in loaded.sections.consumers.items():
        wrong = []
        if id not in loaded.fleet.allocations:
            wrong = [f"the consumer '{id}' has no entry in allocations"]
        elif isinstance(entry.flavor, InlineFlavor):
            wrong = check_flavor(Flavor(**entry.flavor.model_dump(exclude={"id"})))
        elif entry.flavor is not None and entry.flavor not in flavors:
            wrong = [f"no flavor is named '{entry.flavor}'{did_you_mean(entry.flavor, flavors)}"]
        yield from (loaded.locate(["consumers", id]).problem(message) for message in wrong)


def read_cloud_file(path: Path) -> CloudFile:
    warnings: list[Problem] = []
    document = read_document(path, warnings)
    if not document:
        raise InvalidInput(Problem("the file is empty", str(path)))
    return parse_cloud_file(document, str(path), warnings)


def parse_cloud_file(document: dict[str, Any], file: str, warnings: list[Problem]) -> CloudFile:
    """Validate a cloud file's content, with defaults for missing sections.

    Raise `InvalidInput` with every problem that is found.
    """
    where = partial(locate, document, file)
    problems: list[Problem] = []
    given = {key: value for key, value in document.items() if value is not None}
    try:
        fleet = read_fleet(document if "providers" in document else defaults.FLEET | given, where)
    except InvalidInput as error:
        problems += error.problems
    try:
        sections = validate_document(Sections, defaults.SECTIONS | given, where)
    except InvalidInput as error:
        problems += error.problems
    if problems:
        raise InvalidInput(problems)
    loaded = CloudFile(fleet, sections, where, warnings)
    for name, flavor in loaded.flavors.items():
        problems += map(where(["flavors", name, "extra_specs"]).problem, check_flavor(flavor))
    problems += _check_consumers(loaded)
    if problems:
        raise InvalidInput(problems)
    return loaded
