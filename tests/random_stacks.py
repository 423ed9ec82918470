"""A realistic stack that is made from a set of choices, and random edits of those choices.

Some choices are mistakes, alone or together, so that previews have something to foresee.
"""

from bench import attr, group, hot, ref, resource

# For each choice, the values that an edit picks from. A stack starts with the first of each.
NETWORKING = {
    "range": ["10.8.0.0/24", "10.8.0.0/24", "10.9.0.0/24", "10.7.0.0/29"],
    "pool_end": [None, None, 6, 4],
    "port_security": [True, True, True, False],
    "gateway": [True, True, True, False],
    "interface": [True, True, True, False],
    "inline_rules": [(22,), (), (22, 80), (443,)],
    "rule": [80, None, 22, 443],
    "second_rule": [None, None, 8080, 80],
    "a_address": [None, None, 2, 5, 6],
    "b_address": [None, None, 5, 6, 200],
    "a_names_subnet": [True, True, False],
    "a_secured": [True, False],
    "b_exists": [True, True, False],
    "floating": ["association", "port_id", "unbound", "server", None],
    "floating_port": ["a", "b"],
    "workers": [1, 0, 2, 3],
    "workers_nested": [False, True],
    "back_range": [None, None, "10.20.0.0/24", "10.21.0.0/24"],
    "watched": [None, "a", "floating", "volume", "one"],
    "production": [False, True],
    "volume_size": [1, 2, None],
}
SERVERS = {
    "one_port": ["a", "b", "own", None],
    "two_port": [None, "b", "a", "own"],
    "ports_swapped": [False, True],
    "one_user_data": ["v1", "v2"],
    "one_rebuilds": [False, True],
    "one_metadata": ["tier", "tier", "role", "app/tier"],
    "one_boots_from_volume": [False, False, True],
    "two_flavor": ["m1.tiny", "m1.small"],
    "volume_user": ["one", "two", None],
    "volume_mapped": [False, False, True],
    "logs_device": [None, None, "/dev/vdc", "/dev/vdd"],
    "workers_are_servers": [False, True],
    "policy": ["soft-anti-affinity", "anti-affinity", "affinity"],
}
BALANCING = {
    "balancer": [False, True, True],
    "balancer_address": [None, None, 6],
    "listener_port": [80, 443],
    "members": [("a",), ("a", "b"), ("b",), (), ("one",), ("one", "b")],
}
EVERYTHING = NETWORKING | SERVERS | BALANCING

# By resource: an attribute that the steps of other resources change.
_CHANGED_BY_OTHERS = {
    "a": "device_id",
    "floating": "fixed_ip_address",
    "volume": "status",
    "one": "networks",
}

_TEXT = {"type": "string"}
NESTED = hot(
    {"port": resource("Neutron::Port", network={"get_param": "network"})},
    parameters={"network": _TEXT},
    outputs={"fixed_ips": {"value": attr("port", "fixed_ips")}},
)


def first_choices(options):
    return {name: values[0] for name, values in options.items()}


def edited(rng, options, choices, count):
    """Return the choices with `count` of them picked again. At least one of them changes."""
    while True:
        new = choices | {name: rng.choice(options[name]) for name in rng.sample([*options], count)}
        if new != choices:
            return new


def template_of(choices):
    """Return the template for these choices. It has no servers or balancer if they are left out."""
    c = first_choices(EVERYTHING) | {"one_port": None} | choices
    resources = _network(c) | _ports(c) | _back_network(c)
    resources |= _servers(c) | _floating_ip(c) | _workers(c) | _balancer(c)
    resources |= _volumes(c, resources)
    if c["watched"] in resources:
        seen = attr(c["watched"], _CHANGED_BY_OTHERS[c["watched"]])
        resources["watcher"] = resource("Heat::Value", value=seen)
    values = {
        "watcher": attr("watcher", "value"),
        "a": attr("a", "fixed_ips", 0, "ip_address"),
        "b": attr("b", "fixed_ips", 0, "ip_address"),
        "one": attr("one", "first_address"),
        "two": attr("two", "networks"),
        "floating": attr("floating", "fixed_ip_address"),
        "workers": attr("workers", "first_address" if _workers_are_servers(c) else "fixed_ips"),
        "balancer": attr("balancer", "vip_address"),
        "volume": attr("volume", "size"),
    }
    outputs = {name: {"value": value} for name, value in values.items() if name in resources}
    outputs["spare"] = {"value": {"if": ["production", ref("spare"), "none"]}}
    return hot(
        resources,
        parameters={"production": {"type": "boolean", "default": c["production"]}},
        conditions={"production": {"get_param": "production"}},
        outputs=outputs,
    )


def _resource(type_name, **properties):
    """Return a resource without the properties that are None."""
    return resource(type_name, **{k: v for k, v in properties.items() if v is not None})


def _address(c, last):
    return last and f"{c['range'].rpartition('.')[0]}.{last}"


def _port_name(c, name):
    return "a" if name == "b" and not c["b_exists"] else name


def _tcp(port):
    return {"protocol": "tcp", "port_range_min": port, "port_range_max": port}


def _network(c):
    pools = c["pool_end"] and [{"start": _address(c, 2), "end": _address(c, c["pool_end"])}]
    gateway = {"network": "public"} if c["gateway"] else None
    resources = {
        "net": resource("Neutron::Net", port_security_enabled=c["port_security"]),
        "subnet": _resource(
            "Neutron::Subnet", network=ref("net"), cidr=c["range"], allocation_pools=pools
        ),
        "router": _resource("Neutron::Router", external_gateway_info=gateway),
        "firewall": resource("Neutron::SecurityGroup", rules=[*map(_tcp, c["inline_rules"])]),
    }
    if c["interface"]:
        ends = {"router": ref("router"), "subnet": ref("subnet")}
        resources["interface"] = resource("Neutron::RouterInterface", **ends)
    for name in ("rule", "second_rule"):
        if c[name]:
            rule = {"security_group": ref("firewall"), **_tcp(c[name])}
            resources[name] = resource("Neutron::SecurityGroupRule", **rule)
    return resources


def _ports(c):
    def port(last, names_subnet=True, **more):
        request = {"subnet": ref("subnet")} if names_subnet else {}
        request |= {"ip_address": _address(c, last)} if last else {}
        fixed_ips = [request] if request else None
        return _resource("Neutron::Port", network=ref("net"), fixed_ips=fixed_ips, **more)

    groups = [ref("firewall")] if c["a_secured"] else None
    return {
        "a": port(c["a_address"], c["a_names_subnet"], security_groups=groups),
        **({"b": port(c["b_address"])} if c["b_exists"] else {}),
        "spare": port(None, _condition="production"),
    }


def _back_network(c):
    """Return a second network, whose ports are two levels down and do not refer to its subnet."""
    if not c["back_range"]:
        return {}
    return {
        "back_net": resource("Neutron::Net"),
        "back_subnet": resource("Neutron::Subnet", network=ref("back_net"), cidr=c["back_range"]),
        "back_ports": group(2, resource("nested.yaml", network=ref("back_net"))),
    }


def _server(**properties):
    return _resource("Nova::Server", **{"image": "cirros", "flavor": "m1.tiny", **properties})


def _servers(c):
    own = {
        "one": {
            "user_data": c["one_user_data"],
            "user_data_format": "RAW",
            "user_data_update_policy": "REBUILD" if c["one_rebuilds"] else "REPLACE",
            "metadata": {c["one_metadata"]: "web"},
        },
        "two": {"flavor": c["two_flavor"]},
    }
    resources = {}
    for name, properties in own.items():
        if not (port := c[f"{name}_port"]):
            continue
        if c["ports_swapped"]:
            port = {"a": "b", "b": "a"}.get(port, port)
        entry = {"subnet": ref("subnet")} if port == "own" else {"port": ref(_port_name(c, port))}
        mappings = []
        if name == "one" and c["floating"] == "server":
            entry["floating_ip"] = ref("floating")
        if name == "one" and c["one_boots_from_volume"]:
            resources["root"] = resource("Cinder::Volume", size=1, image="cirros")
            mappings.append({"volume_id": ref("root"), "boot_index": 0})
            properties["image"] = None
        if c["volume_size"] and c["volume_mapped"] and c["volume_user"] == name:
            mappings.append({"volume_id": ref("volume"), "boot_index": -1})
        resources[name] = _server(
            networks=[entry], block_device_mapping_v2=mappings or None, **properties
        )
    return resources


def _volumes(c, others):
    resources, user = {}, c["volume_user"]

    def attachment(volume, device):
        ends = {"instance_uuid": ref(user), "volume_id": ref(volume)}
        return _resource("Cinder::VolumeAttachment", **ends, mountpoint=device)

    if c["volume_size"]:
        resources["volume"] = resource("Cinder::Volume", size=c["volume_size"])
        if user in others and not c["volume_mapped"]:
            resources["attachment"] = attachment("volume", "/dev/vdc")
    if c["logs_device"] and user in others:
        resources["logs"] = resource("Cinder::Volume", size=1)
        resources["logs_attachment"] = attachment("logs", c["logs_device"])
    return resources


def _floating_ip(c):
    if not c["floating"]:
        return {}
    port = ref(_port_name(c, c["floating_port"]))
    bound = port if c["floating"] == "port_id" else None
    resources = {
        "floating": _resource("Neutron::FloatingIP", floating_network="public", port_id=bound)
    }
    if c["floating"] == "association":
        ends = {"floatingip_id": ref("floating"), "port_id": port}
        resources["association"] = resource("Neutron::FloatingIPAssociation", **ends)
    return resources


def _workers_are_servers(c):
    return c["workers_are_servers"] and not c["workers_nested"]


def _workers(c):
    if not _workers_are_servers(c):
        member = resource(
            "nested.yaml" if c["workers_nested"] else "Neutron::Port", network=ref("net")
        )
        return {"workers": group(c["workers"], member)}
    member = _server(networks=[{"network": ref("net")}], scheduler_hints={"group": ref("policy")})
    return {
        "policy": resource("Nova::ServerGroup", policies=[c["policy"]]),
        "workers": group(c["workers"], member),
    }


def _member_address(c, name):
    if name == "one" and c["one_port"]:
        return attr("one", "first_address")
    return attr("a" if name == "one" else _port_name(c, name), "fixed_ips", 0, "ip_address")


def _balancer(c):
    if not c["balancer"]:
        return {}
    address = _address(c, c["balancer_address"])
    resources = {
        "balancer": _resource(
            "Octavia::LoadBalancer", vip_subnet=ref("subnet"), vip_address=address
        ),
        "listener": resource(
            "Octavia::Listener",
            loadbalancer=ref("balancer"),
            protocol="TCP",
            protocol_port=c["listener_port"],
        ),
        "pool": resource(
            "Octavia::Pool", listener=ref("listener"), protocol="TCP", lb_algorithm="ROUND_ROBIN"
        ),
    }
    for name in c["members"]:
        resources[f"member_{name}"] = resource(
            "Octavia::PoolMember",
            pool=ref("pool"),
            address=_member_address(c, name),
            protocol_port=80,
        )
    return resources
