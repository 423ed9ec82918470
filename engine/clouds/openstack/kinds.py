"""Every kind of object that is known on a real cloud: its class, its path and its wrapping."""

from . import balancing, compute, identity, networking, servers, storage
from .heat_resources import HeatResource
from .kind import Kind
from .object_store import Container

KINDS: dict[str, tuple[type[Kind], str] | tuple[type[Kind], str, str]] = {
    "floatingip": (networking.FloatingIp, "/floatingips"),
    "network": (networking.Network, "/networks"),
    "port": (networking.Port, "/ports"),
    "qos_policy": (networking.Neutron, "/qos/policies", "policy"),
    "router": (networking.Router, "/routers"),
    "security_group": (networking.SecurityGroup, "/security-groups"),
    "security_group_rule": (networking.Neutron, "/security-group-rules"),
    "segment": (networking.Neutron, "/segments"),
    "subnet": (networking.Neutron, "/subnets"),
    "subnetpool": (networking.Neutron, "/subnetpools"),
    "aggregate": (compute.Aggregate, "/os-aggregates"),
    "availability_zone": (compute.Zone, "/os-availability-zone"),
    "flavor": (compute.Flavor, "/flavors"),
    "host": (compute.Host, "/os-services"),
    "keypair": (compute.KeyPair, "/os-keypairs"),
    "server": (servers.Server, "/servers"),
    "server_action": (servers.ServerAction, "/servers"),
    "server_group": (compute.ServerGroup, "/os-server-groups"),
    "image": (compute.Image, "/images"),
    "backup": (storage.Backup, "/backups"),
    "snapshot": (storage.Cinder, "/snapshots"),
    "volume": (storage.Volume, "/volumes"),
    "volume_type": (storage.VolumeType, "/types"),
    "healthmonitor": (balancing.Octavia, "/lbaas/healthmonitors"),
    "listener": (balancing.Listener, "/lbaas/listeners"),
    "loadbalancer": (balancing.LoadBalancer, "/lbaas/loadbalancers"),
    "loadbalancer_flavor": (balancing.Offer, "/lbaas/flavors", "flavor"),
    "loadbalancer_zone": (balancing.Offer, "/lbaas/availabilityzones", "availability_zone"),
    "member": (balancing.Member, "/lbaas/pools"),
    "pool": (balancing.Pool, "/lbaas/pools"),
    "domain": (identity.Keystone, "/domains"),
    "group": (identity.Actor, "/groups"),
    "project": (identity.Project, "/projects"),
    "role": (identity.Keystone, "/roles"),
    "user": (identity.User, "/users"),
    "container": (Container, ""),
    "heat_resource": (HeatResource, ""),
}
