"""Every kind of object that the local cloud can hold."""

from ...model.errors import CloudError
from . import balancing, identity
from .compute import Image, Server, ServerGroup
from .compute_admin import AGGREGATE, Flavor, KeyPair
from .kind import Kind
from .networking import PORT, Network, Subnet
from .object_store import Container
from .routing import FloatingIP, Router
from .security import RULE, SecurityGroup
from .storage import VOLUME, Backup

_KINDS: dict[str, Kind] = {
    "aggregate": AGGREGATE,
    "backup": Backup(),
    "container": Container(),
    "domain": identity.Domain(),
    "flavor": Flavor(),
    "floatingip": FloatingIP(),
    "group": identity.Group(),
    "healthmonitor": balancing.HealthMonitor(),
    "image": Image(),
    "keypair": KeyPair(),
    "listener": balancing.Listener(),
    "loadbalancer": balancing.LoadBalancer(),
    "member": balancing.Member(),
    "network": Network(),
    "pool": balancing.Pool(),
    "port": PORT,
    "project": identity.Project(),
    "role": identity.Role(),
    "router": Router(),
    "security_group": SecurityGroup(),
    "security_group_rule": RULE,
    "server": Server(),
    "server_group": ServerGroup(),
    "subnet": Subnet(),
    "user": identity.User(),
    "volume": VOLUME,
    "volume_type": Kind(),
}


def kind_named(name: str) -> Kind:
    if name not in _KINDS:
        raise CloudError(f"the local cloud has no {name.replace('_', ' ')}s")
    return _KINDS[name]
