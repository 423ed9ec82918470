"""After an update, the object is compared with what was asked for."""

import pytest
from bench import actions, hot, ref, resource, server

from stackview.engine.clouds.simulated.cloud import LocalCloud

SECRET = "correct-horse-battery"


@pytest.fixture
def ignore_changes(monkeypatch):
    """Return a function that makes the local cloud accept updates and actions, but ignore them.

    That function returns another, which restores the normal behaviour.
    """

    def begin():
        monkeypatch.setattr(LocalCloud, "update", lambda self, kind, id, _: self.read(kind, id))
        monkeypatch.setattr(LocalCloud, "act", lambda *_: None)
        return monkeypatch.undo

    return begin


PORT = {"network": "private"}
INSTANCE = {"ImageId": "cirros", "InstanceType": "m1.tiny"}
SERVER = {"image": "cirros", "flavor": "m1.tiny"}
IGNORED = [
    ("Neutron::Net", {"name": "a"}, {"name": "b"}, "name is 'a', not 'b'"),
    ("Neutron::Net", {"tags": ["a"]}, {}, "tags is still set"),
    ("Neutron::Net", {"value_specs": {"mtu": 1400}}, {"value_specs": {"mtu": 1300}}, "value_specs"),
    ("Neutron::Port", PORT, PORT | {"admin_state_up": False}, "admin_state_up is true, not false"),
    ("Nova::Server", SERVER, SERVER | {"metadata": {"a": "b"}}, "metadata is {}"),
    ("Cinder::Volume", {"size": 1, "read_only": True}, {"size": 1}, "read_only is still set"),
    ("Cinder::Volume", {"size": 1, "description": "a"}, {"size": 1}, "description is still set"),
    ("Keystone::Project", {"description": "a"}, {"description": "b"}, "description is 'a'"),
    (
        "Octavia::LoadBalancer",
        {"vip_subnet": "private-subnet", "name": "a"},
        {"vip_subnet": "private-subnet", "name": "b"},
        "name is 'a', not 'b'",
    ),
    ("AWS::EC2::Instance", INSTANCE, INSTANCE | {"Tags": [{"Key": "a", "Value": "b"}]}, "Tags is"),
]


@pytest.mark.parametrize(("type_name", "before", "after", "why"), IGNORED)
def test_an_ignored_change_fails_and_a_retry_makes_it(
    bench, ignore_changes, type_name, before, after, why
):
    bench.apply(hot({"it": resource(type_name, **before)}))
    undo, changed = ignore_changes(), hot({"it": resource(type_name, **after)})
    assert why in bench.run(bench.preview(changed)).failure.reason
    undo()
    retry = bench.engine.preview_retry("s")
    assert actions(retry) == {"it": "update"} and retry.changes[0].diff
    bench.complete(retry)
    assert actions(bench.preview(changed, refresh=True)) == {}


def test_an_attachment_that_is_not_moved_fails(bench, monkeypatch):
    def template(holder):
        link = resource("Cinder::VolumeAttachment", instance_uuid=ref(holder), volume_id=ref("v"))
        return hot(
            {"a": server(), "b": server(), "v": resource("Cinder::Volume", size=1), "l": link}
        )

    bench.apply(template("a"))
    act = LocalCloud.act
    monkeypatch.setattr(LocalCloud, "act", lambda *a: None if a[3] == "attach_volume" else act(*a))
    assert "the volume is not attached" in bench.run(bench.preview(template("b"))).failure.reason


def test_drift_in_another_property_is_no_failure(bench):
    bench.apply(hot({"net": resource("Neutron::Net", name="a", tags=["a"])}))
    bench.behind_its_back.update("network", bench.ids()["net"], {"name": "theirs"})
    bench.apply(hot({"net": resource("Neutron::Net", name="a", tags=["b"])}))
    assert "name is 'theirs'" in bench.run_check().failure.reason


@pytest.mark.parametrize("secret_first", [True, False])
def test_a_secret_is_named_but_not_shown(bench, ignore_changes, secret_first):
    def template(secret):
        metadata = {"key": {"get_param": "p"} if secret else "plain"}
        parameters = {"p": {"type": "string", "hidden": True, "default": SECRET}}
        return hot({"it": server(metadata=metadata)}, parameters=parameters if secret else {})

    bench.apply(template(secret_first))
    ignore_changes()
    assert bench.run(bench.preview(template(not secret_first))).failure.reason == (
        "the update was accepted but not carried out: metadata differs from what was asked for"
    )


def template_with_unusual_spelling(n):
    pools = [{"start": f"10.7.0.{first}", "end": f"10.7.0.{first + n}"} for first in (200, 100, 20)]
    routes = [{"destination": f"172.{net}.{n}.0/24", "nexthop": "10.7.0.9"} for net in (30, 16, 20)]
    pairs = [
        {"ip_address": f"FD00:0:0:7::A{n}", "mac_address": f"FA:16:3E:00:00:B{n}"},
        {"ip_address": f"10.7.0.{n}/32"},
    ]
    six = {"network": ref("net"), "ip_version": 6}
    return hot(
        {
            "net": resource(
                "Neutron::Net", tags=[f"z{n}", "a"], value_specs={"mtu": str(1400 - n)}
            ),
            "four": resource(
                "Neutron::Subnet",
                network=ref("net"),
                cidr="10.7.0.0/24",
                allocation_pools=pools,
                host_routes=routes,
            ),
            "six": resource(
                "Neutron::Subnet",
                **six,
                cidr="fd00:0:0:7::/64",
                gateway_ip=f"FD00:0:0:7:0::F{n}",
                allocation_pools=[{"start": f"FD00:0:0:7::1:A{n}", "end": "fd00:0:0:7::1:00FF"}],
                dns_nameservers=[f"FD00:0:0:7:0::D{n}"],
            ),
            "automatic": resource(
                "Neutron::Subnet",
                **six,
                cidr="fd00:0:0:8::/64",
                ipv6_address_mode="slaac",
                ipv6_ra_mode="slaac",
            ),
            "port": resource(
                "Neutron::Port",
                network=ref("net"),
                mac_address=f"FA:16:3E:00:00:A{n}",
                fixed_ips=[{"ip_address": f"FD00:0:0:7::00C{n}"}, {"subnet": ref("four")}],
                allowed_address_pairs=pairs,
                _depends_on=["six", "automatic"],
            ),
            "open": resource(
                "Neutron::Port",
                network=ref("net"),
                **({"fixed_ips": [{"ip_address": "10.7.0.50"}]} if n == 2 else {}),
                _depends_on=["four", "six", "automatic"],
            ),
            "project": resource("Keystone::Project", name=f"padded {n} ", description=f"a {n}\n"),
        }
    )


def test_what_a_service_respells_is_no_difference(world):
    for n in (1, 2):
        world.apply(template_with_unusual_spelling(n))
        check = world.run_check()
        assert check.succeeded, check.failure


def template_with_optional_properties(given):
    def only_if_given(**properties):
        return properties if given else {}

    return hot(
        {
            "volume": resource("Cinder::Volume", size=1, **only_if_given(description="a")),
            "project": resource("Keystone::Project"),
            "role": resource("Keystone::Role"),
            "group": resource("Keystone::Group"),
            "user": resource(
                "Keystone::User",
                **only_if_given(email="a@example.com", default_project=ref("project")),
                **only_if_given(roles=[{"role": ref("role"), "project": ref("project")}]),
                **only_if_given(groups=[ref("group")]),
            ),
            "balancer": resource("Octavia::LoadBalancer", vip_subnet="private-subnet"),
            "pool": resource(
                "Octavia::Pool",
                loadbalancer=ref("balancer"),
                protocol="HTTP",
                lb_algorithm="ROUND_ROBIN",
                **only_if_given(session_persistence={"type": "SOURCE_IP"}),
            ),
            "listener": resource(
                "Octavia::Listener",
                loadbalancer=ref("balancer"),
                protocol="HTTP",
                protocol_port=80,
                **only_if_given(default_pool=ref("pool"), allowed_cidrs=["10.0.0.0/8"]),
            ),
            "monitor": resource(
                "Octavia::HealthMonitor",
                pool=ref("pool"),
                type="HTTP",
                delay=5,
                max_retries=3,
                timeout=2,
                **only_if_given(url_path="/up", http_method="GET", expected_codes="200"),
            ),
        }
    )


def test_properties_can_be_taken_away(world):
    world.apply(template_with_optional_properties(True))
    cloud, ids = world.behind_its_back, world.ids()
    user, grant = cloud.read("user", ids["user"]), {f"{n}_id": ids[n] for n in ("role", "project")}
    assert (user["groups"], user["roles"]) == ([ids["group"]], [grant])

    world.apply(template_with_optional_properties(False))
    user = cloud.read("user", ids["user"])
    assert (user["groups"], user["roles"]) == ([], [])
    assert not cloud.read("volume", ids["volume"])["description"]
    assert not cloud.read("pool", ids["pool"])["session_persistence"]
