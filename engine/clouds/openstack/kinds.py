"""Every kind of object that is known on a real cloud: its class, its path and its wrapping."""

from ...services.cinder import rest
from ...services.heat.rest import HeatResourceDriver
from ...services.keystone import rest as identity
from ...services.neutron import rest as networking
from ...services.nova import rest as compute
from ...services.nova import rest_server
from ...services.octavia import rest as balancing
from ...services.swift.rest import ContainerDriver
from .driver import RestDriver

KINDS: dict[str, tuple[type[RestDriver], str] | tuple[type[RestDriver], str, str]] = {
    "floatingip": (networking.FloatingIPDriver, "/floatingips"),
    "network": (networking.NetworkDriver, "/networks"),
    "port": (networking.PortDriver, "/ports"),
    "qos_policy": (networking.NeutronDriver, "/qos/policies", "policy"),
    "router": (networking.RouterDriver, "/routers"),
    "security_group": (networking.SecurityGroupDriver, "/security-groups"),
    "security_group_rule": (networking.NeutronDriver, "/security-group-rules"),
    "segment": (networking.NeutronDriver, "/segments"),
    "subnet": (networking.NeutronDriver, "/subnets"),
    "subnetpool": (networking.NeutronDriver, "/subnetpools"),
    "aggregate": (compute.AggregateDriver, "/os-aggregates"),
    "availability_zone": (compute.ZoneDriver, "/os-availability-zone"),
    "flavor": (compute.FlavorDriver, "/flavors"),
    "host": (compute.HostDriver, "/os-services"),
    "keypair": (compute.KeyPairDriver, "/os-keypairs"),
    "server": (rest_server.ServerDriver, "/servers"),
    "server_action": (rest_server.ServerActionDriver, "/servers"),
    "server_group": (compute.ServerGroupDriver, "/os-server-groups"),
    "image": (compute.ImageDriver, "/images"),
    "backup": (rest.BackupDriver, "/backups"),
    "snapshot": (rest.CinderDriver, "/snapshots"),
    "volume": (rest.VolumeDriver, "/volumes"),
    "volume_type": (rest.VolumeTypeDriver, "/types"),
    "healthmonitor": (balancing.OctaviaDriver, "/lbaas/healthmonitors"),
    "listener": (balancing.ListenerDriver, "/lbaas/listeners"),
    "loadbalancer": (balancing.LoadBalancerDriver, "/lbaas/loadbalancers"),
    "loadbalancer_flavor": (balancing.OperatorObjectDriver, "/lbaas/flavors", "flavor"),
    "loadbalancer_zone": (
        balancing.OperatorObjectDriver,
        "/lbaas/availabilityzones",
        "availability_zone",
    ),
    "member": (balancing.MemberDriver, "/lbaas/pools"),
    "pool": (balancing.PoolDriver, "/lbaas/pools"),
    "domain": (identity.KeystoneDriver, "/domains"),
    "group": (identity.RoleHolderDriver, "/groups"),
    "project": (identity.ProjectDriver, "/projects"),
    "role": (identity.KeystoneDriver, "/roles"),
    "user": (identity.UserDriver, "/users"),
    "container": (ContainerDriver, ""),
    "heat_resource": (HeatResourceDriver, ""),
}
