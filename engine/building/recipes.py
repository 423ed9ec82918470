"""Wires the types whose schemas do not say enough, such as a server and its network.

`RECIPES` has a function for each. Every other type is wired from its schema and its spec alone.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_network
from itertools import chain, count

from ..editing.changes import value_at
from ..model.values import Value
from ..resources.placeholders import PLACEHOLDER
from .candidates import Need
from .networking import (
    free_range,
    has_gateway,
    place_of,
    route_outside,
    route_subnet,
    server_port,
    with_subnet,
)
from .template_view import MEMBER_PROPERTY
from .wirer import NewResource, Wirer

SERVER, FLOATING_IP = "OS::Nova::Server", "OS::Neutron::FloatingIP"
_ASSOCIATION = "OS::Neutron::FloatingIPAssociation"
# By type: properties of which a resource needs only one. It gets the first unless it has another.
ALTERNATIVES = {
    SERVER: ("image", "block_device_mapping", "block_device_mapping_v2"),
    "OS::Neutron::Subnet": ("cidr", "subnetpool"),
    "OS::Neutron::RouterInterface": ("subnet", "port"),
    "OS::Octavia::Pool": ("listener", "loadbalancer"),
    "OS::Octavia::Listener": ("loadbalancer", "default_pool"),
    "OS::Cinder::Volume": ("size", "backup_id", "snapshot_id", "source_volid"),
    "OS::Nova::KeyPair": ("save_private_key", "public_key"),
    "AWS::EC2::EIPAssociation": ("EIP", "AllocationId"),
}


def _values_at(wirer: Wirer, type_name: str, key: str) -> list[Value]:
    return [wirer.properties_of(name).get(key) for name in wirer.of_type(type_name)]


def _used_ports(wirer: Wirer) -> list[Value]:
    networks = [found for found in _values_at(wirer, SERVER, "networks") if isinstance(found, list)]
    ports = [value_at(entry, ["port"]) for entry in chain.from_iterable(networks)]
    return ports + _values_at(wirer, "OS::Neutron::RouterInterface", "port")


def _server(new: NewResource) -> None:
    wirer = new.wirer
    new.link("flavor", image=wirer.cloud_entry("image", new.link("image")))
    new.link("key_name", optional=True)
    # The members of a group cannot share a port.
    if not (new.has("networks", "security_groups") or new.within):
        new.link("networks", 0, "port", optional=True, taken=_used_ports(wirer))
    if not new.has("networks"):
        path = ("networks", 0, "network")
        has_network = any(wirer.facts_of(name).makes == "network" for name in wirer.names())
        given_subnet = not has_network and new.link("networks", 0, "subnet", optional=True)
        network = None if given_subnet else new.link(*path, from_cloud=())
        new.put(("networks", 0, "subnet"), with_subnet(wirer, network, new.name))
    if not (new.get("networks", 0, "port") or new.has("security_groups")):
        new.link("security_groups", 0, optional=True)


def _port(new: NewResource) -> None:
    network = new.link("network")
    if not new.has("fixed_ips"):
        new.put(("fixed_ips", 0, "subnet"), with_subnet(new.wirer, network, new.name))
    if not new.has("security_groups", "port_security_enabled"):
        new.link("security_groups", 0, optional=True)


def _subnet(new: NewResource) -> None:
    new.link("network", changes_target=True)
    addresses = [new.get("cidr"), new.get("gateway_ip"), new.get("allocation_pools", 0, "start")]
    address = next((one for one in addresses if isinstance(one, str)), "")
    if ":" in address:
        new.default(ip_version=6)
    if not new.has("cidr", "subnetpool"):
        is_v6 = new.get("ip_version") == 6
        with suppress(ValueError):
            new.default(cidr=str(ip_network((address, 64 if is_v6 else 24), strict=False)))
        new.default(cidr=free_range(new.wirer, 64, version=6) if is_v6 else free_range(new.wirer))


def _router_interface(new: NewResource) -> None:
    wirer, is_for_route = new.wirer, new.has("subnet")
    has_any = any(has_gateway(wirer, name) for name in wirer.of_type("OS::Neutron::Router"))
    new.link("router", where=lambda n: has_gateway(wirer, n) or not (is_for_route and has_any))
    new.link("subnet", taken=new.taken(("subnet",)))


def _floating_ip(new: NewResource) -> None:
    new.link("floating_network")
    is_for_another = new.has("port_id")
    _bind_floating_ip(new, optional=True)
    if not (is_for_another or new.has("port_id")):
        new.wirer.notes.append(f"{new.name} is not bound to a port yet.")


def _association(new: NewResource) -> None:
    wirer = new.wirer
    address = new.link(
        "floatingip_id", taken=new.taken(("floatingip_id",)), new_properties={"port_id": None}
    )
    # It repeats the port that the floating IP names, so that the two do not compete.
    new.default(port_id=wirer.properties_of(wirer.resource_in(address)).get("port_id"))
    _bind_floating_ip(new, optional=False)


def _bind_floating_ip(new: NewResource, optional: bool) -> None:
    """Set `port_id` to a port, a server or a load balancer that has no floating IP yet."""
    wirer = new.wirer
    bound = [
        *_values_at(wirer, FLOATING_IP, "port_id"),
        *_values_at(wirer, _ASSOCIATION, "port_id"),
    ]
    bound += _values_at(wirer, "OS::Neutron::RouterInterface", "port")

    def port_of(name: str) -> Value:
        kind = wirer.facts_of(name).makes
        if kind == "server":
            return server_port(wirer, name)
        return wirer.reference(name, *["vip_port_id"] * (kind == "loadbalancer"))

    def is_free(name: str) -> bool:
        # A server with a port of its own is offered as that port.
        has_port = value_at(wirer.properties_of(name), ["networks", 0, "port"])
        return not has_port and (port := port_of(name)) is not None and port not in bound

    if not new.has("port_id"):
        need = Need(("port", "server", "loadbalancer"), optional, where=is_free, taken=bound)
        new.default(port_id=new.choose(("port_id",), need))
    if (port := new.get("port_id")) is None:
        new.properties.pop("port_id", None)
    elif name := wirer.resource_in(port):
        if port == wirer.reference(name):
            new.properties["port_id"] = port_of(name) or port
        new.depends_on += route_outside(wirer, name, new.name)


def _port_forward(new: NewResource) -> None:
    wirer = new.wirer

    def is_unbound(name: str) -> bool:
        return "port_id" not in wirer.properties_of(name)

    new.link("floating_ip", where=is_unbound, new_properties={"port_id": None})
    if port := wirer.resource_in(new.link("internal_port")):
        new.default(internal_ip_address=_address_of(wirer, port))
        new.depends_on += route_outside(wirer, port, new.name)
    new.default(external_port=_free_number(new.taken(("external_port",)), 2222))


def _address_of(wirer: Wirer, name: str) -> Value:
    if wirer.facts_of(name).makes == "server":
        return wirer.reference(name, "first_address")
    has_paths = wirer.view.dialect.is_at_least("2014-10-16")
    return wirer.reference(name, "fixed_ips", 0, "ip_address") if has_paths else PLACEHOLDER


def _free_number(taken: list[Value], *usual: int) -> int:
    return next(n for n in chain(usual, count(usual[-1])) if n not in taken)


def _security_rule(new: NewResource) -> None:
    """Open one TCP port to private addresses. A rule without these would let everything in."""
    new.link("security_group")
    if not new.has("protocol", "port_range_min", "port_range_max"):
        new.default(port_range_min=_free_number(new.taken(("port_range_min",)), 22, 80, 443, 8080))
    if new.has("port_range_min"):
        new.default(protocol="tcp")
    if new.get("protocol") in ("tcp", "udp"):
        new.default(port_range_max=new.get("port_range_min"))
    if not new.has("remote_group", "remote_ip_prefix"):
        new.default(remote_ip_prefix="fc00::/7" if new.get("ethertype") == "IPv6" else "10.0.0.0/8")
        new.wirer.notes.append(f"{new.name} applies only to {new.get('remote_ip_prefix')}.")


def _attachment(new: NewResource) -> None:
    mapped = [
        value_at(entry, ["volume_id"])
        for key in ("block_device_mapping", "block_device_mapping_v2")
        for entries in _values_at(new.wirer, SERVER, key)
        for entry in (entries if isinstance(entries, list) else ())
    ]
    new.link("instance_uuid")
    new.link("volume_id", taken=[*new.taken(("volume_id",)), *mapped])


def _server_association(new: NewResource) -> None:
    wirer = new.wirer
    new.link("floating_ip", taken=new.taken(("floating_ip",)), new_properties={"port_id": None})
    if server := wirer.resource_in(new.link("server_id", taken=new.taken(("server_id",)))):
        new.depends_on += route_outside(wirer, server, new.name)


def _gateway(new: NewResource) -> None:
    """Give a router without a gateway one. A new router is added without its own."""
    wirer, without = new.wirer, {"external_gateway_info": None}
    new.link("router_id", where=lambda name: not has_gateway(wirer, name), new_properties=without)
    new.link("network", external=True)


def _router(new: NewResource) -> None:
    if new.properties.get("external_gateway_info", {}) is None:
        del new.properties["external_gateway_info"]
    else:
        new.link("external_gateway_info", "network")


def _listener(new: NewResource) -> None:
    balancer, path = new.link("loadbalancer"), ("protocol_port",)
    pairs = zip(new.taken(("loadbalancer",)), new.taken(path), strict=True)
    taken = [port for other, port in pairs if other == balancer]
    usual = (443, 8443) if "HTTPS" in str(new.get("protocol")) else (80, 8080)
    new.default(protocol="HTTP", protocol_port=_free_number(taken, *usual))


def _pool(new: NewResource) -> None:
    wirer = new.wirer
    listener = wirer.resource_in(new.link("listener", taken=new.taken(("listener",))))
    protocol = wirer.properties_of(listener).get("protocol", "HTTP")
    new.default(protocol="HTTP" if protocol == "TERMINATED_HTTPS" else protocol)


def _monitor(new: NewResource) -> None:
    wirer = new.wirer
    pool = wirer.resource_in(new.link("pool", taken=new.taken(("pool",))))
    protocol = str(wirer.properties_of(pool).get("protocol"))
    check = {"HTTP": "HTTP", "UDP": "UDP-CONNECT"}.get(protocol, "TCP")
    new.default(type=check, delay=5, timeout=3, max_retries=3)


def _member(new: NewResource) -> None:
    wirer = new.wirer
    pool = wirer.properties_of(wirer.resource_in(new.link("pool")))
    if not new.has("address"):
        taken = [wirer.resource_in(address) for address in new.taken(("address",))]
        need = Need(("server",), where=lambda name: name not in taken)
        new.default(address=new.choose(("address",), need))
    if name := wirer.resource_in(address := new.get("address")):
        if address == wirer.reference(name):
            new.properties["address"] = _address_of(wirer, name)
        new.default(subnet=place_of(wirer, name)[1])
    listener = wirer.properties_of(wirer.resource_in(pool.get("listener")))
    new.default(protocol_port=listener.get("protocol_port", 80))


def _group(new: NewResource) -> None:
    """Make a group's member a wired resource, which is a server unless a type is given."""
    key = MEMBER_PROPERTY[new.facts.implementation]
    new.default(**({"count": 2} if key == "resource_def" else {"min_size": 1, "max_size": 3}))
    new.put((key, "type"), SERVER)
    given, within = new.get(key, "properties") or {}, (key, "properties")
    member = NewResource(new.wirer, new.name, str(new.get(key, "type")), given, within)
    new.wirer.fill(member)
    new.depends_on += member.depends_on
    if member.properties:
        new.properties[key] = {**new.get(key), "properties": member.properties}


def _deployment(new: NewResource, config: str) -> None:
    wirer, agent = new.wirer, {"user_data_format": "SOFTWARE_CONFIG"}

    def has_agent(name: str) -> bool:
        return wirer.properties_of(name).get("user_data_format") == "SOFTWARE_CONFIG"

    new.link("config", targets=(config,))
    path = ("server",) if "server" in new.facts.properties else ("servers", "first")
    if not new.has(path[0]):
        new.link(*path, targets=("server",), where=has_agent, new_properties=agent)


def _wait(new: NewResource, key: str, handle: str) -> None:
    new.link(key, targets=(handle,), taken=new.taken((key,)))
    new.put(("timeout" if key.islower() else "Timeout",), 600)


def _vpn_service(new: NewResource) -> None:
    wirer = new.wirer
    new.depends_on += route_subnet(wirer, new.link("subnet"), new.name)
    for interface in new.depends_on:
        new.default(router=wirer.properties_of(interface).get("router"))


def _aws_subnet(new: NewResource) -> None:
    vpc = new.wirer.properties_of(new.wirer.resource_in(new.link("VpcId")))
    new.default(CidrBlock=free_range(new.wirer, within=vpc.get("CidrBlock")))


def _share_network(new: NewResource) -> None:
    network = new.link("neutron_network")
    new.default(neutron_subnet=with_subnet(new.wirer, network, new.name))


def _linking(name: str, *types: str) -> Callable[[NewResource], object]:
    """Return a recipe that refers a property to a resource of one of these types."""
    return lambda new: new.link(name, targets=types)


def _setting(**values: Value) -> Callable[[NewResource], object]:
    return lambda new: new.default(**values)


_LAUNCH = _linking("LaunchConfigurationName", "AWS::AutoScaling::LaunchConfiguration")
_SCALED = ("OS::Heat::AutoScalingGroup", "AWS::AutoScaling::AutoScalingGroup")
_SOFTWARE = partial(_deployment, config="OS::Heat::SoftwareConfig")
_STRUCTURED = partial(_deployment, config="OS::Heat::StructuredConfig")

RECIPES: dict[str, Callable[[NewResource], object]] = {
    SERVER: _server,
    "OS::Nova::FloatingIPAssociation": _server_association,
    "OS::Nova::KeyPair": _setting(save_private_key=True),
    "OS::Nova::Flavor": _setting(vcpus=1, ram=2048, disk=20),
    "OS::Cinder::Volume": _setting(size=10),
    "OS::Cinder::VolumeAttachment": _attachment,
    "OS::Neutron::Port": _port,
    "OS::Neutron::Subnet": _subnet,
    "OS::Neutron::SubnetPool": lambda new: new.default(prefixes=[free_range(new.wirer, 16)]),
    "OS::Neutron::Router": _router,
    "OS::Neutron::RouterGateway": _gateway,
    "OS::Neutron::RouterInterface": _router_interface,
    FLOATING_IP: _floating_ip,
    _ASSOCIATION: _association,
    "OS::Neutron::FloatingIPPortForward": _port_forward,
    "OS::Neutron::SecurityGroupRule": _security_rule,
    "OS::Neutron::MeteringRule": _setting(remote_ip_prefix="0.0.0.0/0"),
    "OS::Neutron::VPNService": _vpn_service,
    "OS::Octavia::LoadBalancer": lambda new: new.link("vip_subnet", from_cloud=()),
    "OS::Octavia::Listener": _listener,
    "OS::Octavia::Pool": _pool,
    "OS::Octavia::HealthMonitor": _monitor,
    "OS::Octavia::PoolMember": _member,
    "OS::Octavia::FlavorProfile": _setting(provider_name="amphora"),
    "OS::Octavia::AvailabilityZoneProfile": _setting(provider_name="amphora"),
    "OS::Magnum::ClusterTemplate": _setting(docker_volume_size=10),
    "OS::Manila::ShareNetwork": _share_network,
    "OS::Designate::Zone": _setting(name=PLACEHOLDER, email=PLACEHOLDER),
    "OS::Aodh::CompositeAlarm": _setting(composite_rule={"operator": "or", "rules": PLACEHOLDER}),
    "OS::Aodh::LBMemberHealthAlarm": _linking("autoscaling_group_id", *_SCALED),
    **dict.fromkeys(MEMBER_PROPERTY, _group),
    "OS::Heat::ResourceChain": _setting(resources=PLACEHOLDER),
    "OS::Heat::InstanceGroup": _LAUNCH,
    "OS::Heat::ScalingPolicy": _linking("auto_scaling_group_id", *_SCALED),
    "OS::Heat::WaitCondition": lambda new: _wait(new, "handle", "OS::Heat::WaitConditionHandle"),
    "OS::Heat::SwiftSignal": lambda new: _wait(new, "handle", "OS::Heat::SwiftSignalHandle"),
    "OS::Heat::SoftwareDeployment": _SOFTWARE,
    "OS::Heat::SoftwareDeploymentGroup": _SOFTWARE,
    "OS::Heat::StructuredDeployment": _STRUCTURED,
    "OS::Heat::StructuredDeploymentGroup": _STRUCTURED,
    "AWS::AutoScaling::AutoScalingGroup": _LAUNCH,
    "AWS::AutoScaling::ScalingPolicy": _linking("AutoScalingGroupName", *reversed(_SCALED)),
    "AWS::CloudFormation::Stack": _setting(TemplateURL=PLACEHOLDER),
    "AWS::CloudFormation::WaitCondition": lambda new: _wait(
        new, "Handle", "AWS::CloudFormation::WaitConditionHandle"
    ),
    "AWS::EC2::VPC": lambda new: new.default(CidrBlock=free_range(new.wirer, 16)),
    "AWS::EC2::Subnet": _aws_subnet,
    "AWS::EC2::Instance": lambda new: new.has("NetworkInterfaces") or new.link("SubnetId"),
    "AWS::EC2::SecurityGroup": lambda new: new.default(GroupDescription=new.name),
    "AWS::EC2::VPCGatewayAttachment": _linking("InternetGatewayId", "AWS::EC2::InternetGateway"),
}
