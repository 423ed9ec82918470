"""The properties that the specs' examples leave out are sent, changed and taken out again."""

import pytest
from bench import actions, hot, ref, resource

from stackview.engine.resources.registry import TypeRegistry

TYPES = TypeRegistry()
LATER = "2099-01-01T00:00:00"


def case(type_name, kept, first=None, then=None, ends_with=None):
    """Describe a resource: what it always has, what it has at first and then, and its fields."""
    return type_name, kept, first or {}, then or {}, ends_with or {}


def record_set(name, record_type, records, **changes):
    kept = {"zone": ref("zone"), "name": name, "type": record_type, "records": records}
    return case("Designate::RecordSet", kept, **changes)


def access(to, access_type="ip"):
    return {"access_type": access_type, "access_to": to}


DESCRIBED = {"first": {"description": "old"}, "ends_with": {"description": None}}
FAMILIES = {
    "dns": {
        "zone": case(
            "Designate::Zone", {"name": "Other.example.", "email": "a@example.org"}, **DESCRIBED
        ),
        "mail": record_set(
            "Other.example.",
            "MX",
            ["10 Mail.example.org."],
            first={"ttl": 60, "description": "old"},
            ends_with={"ttl": None, "description": None},
        ),
        "text": record_set("text", "TXT", ['"v=spf1 -all"', "plain"]),
        "six": record_set("*.six", "AAAA", ["2001:DB8:0::1"]),
    },
    "identity": {
        "domain": case("Keystone::Domain", {}, **DESCRIBED),
        "top": case("Keystone::Region", {"id": "Far North", "enabled": False}),
        "region": case(
            "Keystone::Region",
            {},
            {"parent_region": ref("top"), "description": "old"},
            ends_with={"parent_region_id": None, "description": None},
        ),
        "service": case("Keystone::Service", {"type": "ledger"}, **DESCRIBED),
        "endpoint": case(
            "Keystone::Endpoint",
            {"service": ref("service"), "interface": "admin", "url": "https://a.invalid/"},
            {"region": ref("top"), "name": "old", "enabled": False},
            ends_with={"region_id": None, "enabled": True},
        ),
    },
    "limits": {
        "project": case("Keystone::Project", {}),
        **{
            service: case(
                f"{service}::Quota",
                {"project": ref("project")},
                dict.fromkeys(
                    limits := {*TYPES.get(f"OS::{service}::Quota").sent} - {"project"}, 77
                ),
                dict.fromkeys(limits, 78),
            )
            for service in ("Nova", "Cinder", "Neutron", "Octavia")
        },
        "type": case(
            "Cinder::VolumeType",
            {"name": "other"},
            {"is_public": False, "projects": [ref("project")], "metadata": {"a": 1}},
            ends_with={"is_public": True, "extra_specs": None},
        ),
        "encryption": case(
            "Cinder::EncryptedVolumeType",
            {"volume_type": ref("type"), "provider": "luks"},
            {"cipher": "aes-xts-plain64", "key_size": 256, "control_location": "back-end"},
            ends_with={"cipher": None, "key_size": None, "control_location": "front-end"},
        ),
    },
    "shares": {
        "type": case(
            "Manila::ShareType",
            {"name": "other", "driver_handles_share_servers": False, "is_public": True},
            {"extra_specs": {"site:tier": 1}},
        ),
        "share": case(
            "Manila::Share",
            {"share_protocol": "NFS", "size": 1, "share_type": ref("type")},
            {"is_public": True, "metadata": {"n": 1}, "access_rules": [access("10.0.0.5/32")]},
            ends_with={"is_public": False, "metadata": None, "access_rules": None},
        ),
        "directory": case(
            "Manila::SecurityService",
            {"type": "active_directory"},
            {"domain": "example.org", "user": "reader", "password": "a-password", "name": "old"},
            ends_with={"domain": None, "user": None, "password": None},
        ),
        "network": case(
            "Manila::ShareNetwork",
            {},
            {
                "neutron_network": "private",
                "neutron_subnet": "private-subnet",
                "security_services": [ref("directory")],
            },
            ends_with={"neutron_subnet_id": None, "security_services": None},
        ),
    },
    "networking": {
        "net": case(
            "Neutron::Net", {}, {"dns_domain": "other.example."}, ends_with={"dns_domain": None}
        ),
        "subnet": case("Neutron::Subnet", {"network": ref("net"), "cidr": "10.77.0.0/24"}),
        "port": case(
            "Neutron::Port",
            {"network": ref("net")},
            {"dns_name": "web"},
            ends_with={"dns_name": None},
        ),
        "address": case(
            "Neutron::FloatingIP",
            {"floating_network": "public", "dns_name": "web", "dns_domain": "other.example."},
        ),
        "pool": case(
            "Neutron::SubnetPool",
            {"prefixes": ["2001:DB8:77::/48"], "min_prefixlen": 64, "max_prefixlen": 64},
            {"default_quota": 4, "tags": ["a"]},
            ends_with={"default_quota": 0, "tags": None},
        ),
        "label": case("Neutron::MeteringLabel", {"shared": True}),
        "ike": case(
            "Neutron::IKEPolicy",
            {},
            {"lifetime": {"value": 120}, "encryption_algorithm": "aes-256"},
            ends_with={"lifetime": {"units": "seconds", "value": 3600}},
        ),
    },
    "secrets": {
        "key": case(
            "Barbican::Secret",
            {"algorithm": "aes", "bit_length": 256, "mode": "cbc", "expiration": LATER}
            | {"secret_type": "symmetric"},
            ends_with={"bit_length": 256, "mode": "cbc", "secret_type": "symmetric"},
        ),
        "box": case("Barbican::GenericContainer", {}),
    },
}


@pytest.mark.parametrize("family", FAMILIES)
def test_other_properties_are_set_and_removed(world, family):
    cases = FAMILIES[family]
    first = hot({n: resource(t, **kept, **given) for n, (t, kept, given, _, _) in cases.items()})
    then = hot({n: resource(t, **kept, **given) for n, (t, kept, _, given, _) in cases.items()})
    world.apply(first)
    assert world.is_real or "a-password" not in repr(world.behind_its_back.objects())
    assert actions(world.preview(first, refresh=True)) == {}
    plan = world.preview(then)
    assert {*actions(plan).values()} <= {"update"}
    world.complete(plan)
    assert actions(world.preview(then, refresh=True)) == {}

    ids, found, wanted = world.ids(), {}, {}
    for name, (type_name, *_, ends_with) in cases.items():
        item = world.behind_its_back.read(TYPES.get(f"OS::{type_name}").kind, ids[name])
        for field, value in ends_with.items():
            found[name, field] = None if item.get(field) in ("", [], {}) else item.get(field)
            wanted[name, field] = value
    assert found == wanted
