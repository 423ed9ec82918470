"""Every kind of object that the local cloud can hold."""

from ...model.errors import CloudError
from ...services.cinder.simulator import VOLUME, BackupSimulator
from ...services.keystone import simulator
from ...services.neutron.simulator import PORT, NetworkSimulator, SubnetSimulator
from ...services.neutron.simulator_routing import FloatingIPSimulator, RouterSimulator
from ...services.neutron.simulator_security import RULE, SecurityGroupSimulator
from ...services.nova.simulator import AGGREGATE, FlavorSimulator, KeyPairSimulator
from ...services.nova.simulator_server import ImageSimulator, ServerGroupSimulator, ServerSimulator
from ...services.octavia import simulator as balancing
from ...services.swift.simulator import ContainerSimulator
from .simulator import Simulator

_KINDS: dict[str, Simulator] = {
    "aggregate": AGGREGATE,
    "backup": BackupSimulator(),
    "container": ContainerSimulator(),
    "domain": simulator.DomainSimulator(),
    "flavor": FlavorSimulator(),
    "floatingip": FloatingIPSimulator(),
    "group": simulator.GroupSimulator(),
    "healthmonitor": balancing.HealthMonitorSimulator(),
    "image": ImageSimulator(),
    "keypair": KeyPairSimulator(),
    "listener": balancing.ListenerSimulator(),
    "loadbalancer": balancing.LoadBalancerSimulator(),
    "member": balancing.MemberSimulator(),
    "network": NetworkSimulator(),
    "pool": balancing.PoolSimulator(),
    "port": PORT,
    "project": simulator.ProjectSimulator(),
    "role": simulator.RoleSimulator(),
    "router": RouterSimulator(),
    "security_group": SecurityGroupSimulator(),
    "security_group_rule": RULE,
    "server": ServerSimulator(),
    "server_group": ServerGroupSimulator(),
    "subnet": SubnetSimulator(),
    "user": simulator.UserSimulator(),
    "volume": VOLUME,
    "volume_type": Simulator(),
}


def simulator_for(name: str) -> Simulator:
    if name not in _KINDS:
        raise CloudError(f"the local cloud has no {name.replace('_', ' ')}s")
    return _KINDS[name]
