"""A preview tells a plain member which steps a cloud's default policy keeps for admins."""

import pytest
from bench import hot, ref, resource

POOL = {"prefixes": ["10.64.0.0/16"]}
SHARE = {"object_type": "network", "object_id": ref("net"), "action": "access_as_shared"}
FOR_ADMINS = {
    "policy": resource("Neutron::QoSPolicy"),
    "label": resource("Neutron::MeteringLabel"),
    "shared_pool": resource("Neutron::SubnetPool", shared=True, **POOL),
    "everybody": resource("Neutron::RBACPolicy", target_tenant="*", **SHARE),
    "volume_type": resource("Cinder::VolumeType", name="mine"),
    "share_type": resource("Manila::ShareType", name="mine", driver_handles_share_servers=False),
    "profile": resource("Octavia::FlavorProfile", provider_name="peer", flavor_data="{}"),
    "domain": resource("Keystone::Domain"),
    "specs": resource("Cinder::QoSSpecs", specs={"total_iops_sec": "10"}),
}
FOR_ANYBODY = {
    "net": resource("Neutron::Net", shared=False),
    "pool": resource("Neutron::SubnetPool", **POOL),
    "scope": resource("Neutron::AddressScope"),
    "neighbour": resource("Neutron::RBACPolicy", target_tenant="0" * 32, **SHARE),
    "zone": resource("Designate::Zone", name="member.example.", email="a@example.org"),
    "record": resource("Designate::RecordSet", zone=ref("zone"), type="A", records=["192.0.2.1"]),
    "secret": resource("Barbican::Secret", payload="a payload"),
    "box": resource("Barbican::GenericContainer", secrets=[{"name": "a", "ref": ref("secret")}]),
    "alarm": resource("Aodh::EventAlarm"),
    "directory": resource("Manila::SecurityService", type="ldap"),
    "share_network": resource("Manila::ShareNetwork", security_services=[ref("directory")]),
    "cluster_template": resource(
        "Magnum::ClusterTemplate",
        image="cirros",
        coe="kubernetes",
        external_network="public",
        docker_volume_size=5,
    ),
}


def test_a_member_is_told_what_needs_an_admin(as_member):
    if not as_member.is_real:
        assert as_member.preview(hot(FOR_ANYBODY | FOR_ADMINS)).fit.verdict == "fits"
        as_member.cloud(admin=False)
    fit = as_member.preview(hot(FOR_ANYBODY | FOR_ADMINS)).fit
    assert fit.verdict == "unknown"
    doubted = {reason.partition(":")[0] for reason in fit.reasons if "needs an admin" in reason}
    assert doubted == {*FOR_ADMINS}, fit.reasons

    plan = as_member.preview(hot(FOR_ANYBODY))
    assert plan.fit.verdict == "fits", plan.fit.reasons
    as_member.complete(plan)
    assert as_member.run_check().succeeded


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_the_real_services_forbid_it_and_the_stack_can_be_deleted(member):
    for name, given in FOR_ADMINS.items():
        needed = {"net": FOR_ANYBODY["net"]} if name == "everybody" else {}
        failure = member.run(member.preview(hot(needed | {name: given}), name=name)).failure
        assert failure.resource == name and "HTTP 403" in failure.reason
