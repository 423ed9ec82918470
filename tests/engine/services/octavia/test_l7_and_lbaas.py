"""L7 policies, flavors and zones, and the types of Neutron's LBaaS, which run on Octavia."""

from bench import attr, hot, ref, resource
from checked_apply import apply_and_check


def lbaas(name, **properties):
    return resource(f"Neutron::LBaaS::{name}", **properties)


def test_an_lbaas_template_makes_a_balancer_with_its_policies_in_order(world):
    resources = {
        "profile": resource("Octavia::FlavorProfile", provider_name="peer", flavor_data="{}"),
        "flavor": resource("Octavia::Flavor", name="plain", flavor_profile=ref("profile")),
        "site": resource(
            "Octavia::AvailabilityZoneProfile", provider_name="peer", availability_zone_data="{}"
        ),
        "zone": resource("Octavia::AvailabilityZone", availability_zone_profile=ref("site")),
        "lb": lbaas(
            "LoadBalancer",
            vip_subnet="private-subnet",
            flavor="plain",
            availability_zone=ref("zone"),
        ),
        "listener": lbaas("Listener", loadbalancer=ref("lb"), protocol="HTTP", protocol_port=80),
        "third": lbaas("L7Policy", listener=ref("listener"), action="REJECT", position=3),
        "second": lbaas(
            "L7Policy", listener=ref("listener"), action="REJECT", position=2, _depends_on="third"
        ),
    }
    if not world.is_real:  # The life-cycle test runs these on Octavia, where each takes seconds.
        pool, tries = {"pool": ref("pool")}, {"delay": 3, "timeout": 3, "max_retries": 3}
        resources |= {
            "pool": lbaas(
                "Pool", listener=ref("listener"), protocol="HTTP", lb_algorithm="SOURCE_IP"
            ),
            "member": lbaas("PoolMember", **pool, address="10.0.0.9", protocol_port=80),
            "monitor": lbaas("HealthMonitor", **pool, type="TCP", **tries),
            "rule": lbaas(
                "L7Rule", l7policy=ref("third"), type="PATH", compare_type="REGEX", value="a"
            ),
        }
    outputs = {"port": {"value": attr("lb", "vip_port_id")}}
    stack = apply_and_check(world, hot(resources, outputs=outputs))
    ids, cloud = world.ids(), world.behind_its_back
    balancer = cloud.read("loadbalancer", ids["lb"])
    assert (balancer["vip_port_id"], balancer["flavor_id"]) == (
        stack.outputs["port"],
        ids["flavor"],
    )
    assert balancer["availability_zone"] == ids["zone"]
    positions = [
        cloud.read("octavia.l7policy", ids[name])["position"] for name in ("second", "third")
    ]
    assert positions == [1, 2]
