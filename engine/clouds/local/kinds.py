"""Every kind of object that the local cloud can hold."""

from ...model.errors import CloudError
from .compute import Image, Server, ServerGroup
from .kind import Kind
from .networking import PORT, Network, SecurityGroup, Subnet
from .storage import VOLUME, Backup

_KINDS: dict[str, Kind] = {
    "backup": Backup(),
    "flavor": Kind(),
    "image": Image(),
    "keypair": Kind(),
    "network": Network(),
    "port": PORT,
    "security_group": SecurityGroup(),
    "server": Server(),
    "server_group": ServerGroup(),
    "subnet": Subnet(),
    "volume": VOLUME,
    "volume_type": Kind(),
}


def kind_named(name: str) -> Kind:
    if name not in _KINDS:
        raise CloudError(f"the local cloud has no {name.replace('_', ' ')}s")
    return _KINDS[name]
