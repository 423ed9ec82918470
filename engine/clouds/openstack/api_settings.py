"""What the client must know about each service's API."""

from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

Version: TypeAlias = tuple[int, int]

# By the service's type in the catalog.
SERVICES: dict[str, "ApiSettings"] = {}
# The catalog's type for each package under `services/`.
SERVICE_TYPES: dict[str, str] = {}


@dataclass(frozen=True, slots=True)
class ApiSettings:
    """The settings of one service's API. Making them registers them.

    A service makes its own in its `rest.py`, unless they are listed below.
    """

    # The name of its package, with a capital.
    title: str
    service_type: str
    # The version in its paths, if they have one.
    path_version: str = ""
    _: KW_ONLY
    # What must follow that version, with `{}` for the project's id.
    project_path: str = ""
    # The newest microversion whose shapes are known here, and the oldest that will do.
    newest: Version | None = None
    oldest: Version | None = None
    # Words that mark a 409 as temporary. Other conflicts, such as a name in use, are final.
    busy: tuple[str, ...] = ()
    # How long such a conflict is retried, in multiples of the first pause.
    patience: int = 60
    # A listing has no link to its next page, and is paged by offset.
    pages_by_offset: bool = False

    def __post_init__(self) -> None:
        SERVICES[self.service_type] = self
        SERVICE_TYPES[self.title.lower()] = self.service_type


# Nova and the DHCP agent let go of their ports a little after they are told to.
_STILL_IN_USE = ("SubnetInUse", "SecurityGroupInUse", "ports still in use")
# Octavia answers the first for a balancer's children, and the second for the balancer itself.
# Its types wait for as long as the balancer is busy, so a call need not.
_BALANCER_BUSY = ("is immutable", "Invalid state")
_SERVER_BUSY = ("task_state", "vm_state building")

ApiSettings("Keystone", "identity", "v3")
ApiSettings("Nova", "compute", "v2.1", newest=(2, 79), oldest=(2, 60), busy=_SERVER_BUSY)
ApiSettings("Neutron", "network", "v2.0", busy=_STILL_IN_USE, patience=30)
ApiSettings("Cinder", "block-storage", "v3", project_path="/{}", newest=(3, 60), oldest=(3, 0))
ApiSettings("Glance", "image", "v2")
ApiSettings("Placement", "placement", newest=(1, 39), oldest=(1, 29))
ApiSettings("Octavia", "load-balancer", "v2.0", busy=_BALANCER_BUSY, patience=6)
ApiSettings("Swift", "object-store", "v1", project_path="/AUTH_{}")
ApiSettings("Heat", "orchestration", "v1", project_path="/{}")

# A stack's binding records any address that overrides one of these. That is a stored format, so
# this list never grows.
BINDING_SERVICES = tuple(SERVICES)
