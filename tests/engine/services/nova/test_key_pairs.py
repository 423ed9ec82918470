"""Key pairs of other users and with certificates, and properties that Heat ignores."""

from bench import actions, attr, hot, ref, resource, server
from checked_apply import apply_and_check
from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key


def test_another_user_gets_a_certificate_under_a_name_that_we_use_too(world):
    cloud = world.behind_its_back
    ours = cloud.lookup("keypair", "default")
    for key_type in ("ssh", "x509"):
        key = {"name": "default", "user": ref("user"), "type": key_type, "save_private_key": True}
        values = {"name": ref("key")} | {n: attr("key", f"{n}_key") for n in ("public", "private")}
        template = hot(
            {"user": resource("Keystone::User"), "key": resource("Nova::KeyPair", **key)},
            outputs={name: {"value": value} for name, value in values.items()},
        )
        apply_and_check(world, template)
    ids, outputs = world.ids(), world.engine.show("s", reveal=True).outputs
    made = cloud.read("keypair", ids["key"])
    assert (made["user_id"], made["type"], outputs["name"]) == (ids["user"], "x509", "default")
    certificate = x509.load_pem_x509_certificate(outputs["public"].encode())
    private = load_pem_private_key(outputs["private"].encode(), None)
    assert certificate.public_key() == private.public_key()

    template["resources"].pop("key")
    world.apply(template | {"outputs": {}})
    assert cloud.read("keypair", ids["key"]) is None
    assert cloud.lookup("keypair", "default") == ours


def test_what_heat_ignores_is_no_obstacle_and_no_drift(bench):
    down = {"admin_state_up": False}
    template = hot(
        {
            "flavor": resource("Nova::Flavor", ram=512, vcpus=1, tenants=["local"]),
            "group": resource("Nova::ServerGroup", policies=["affinity", "anti-affinity"]),
            "port": resource("Neutron::Port", network="private"),
            "vm": server(networks=[{"port": ref("port"), "port_extra_properties": down}]),
            "probe": resource("Heat::TestResource", client_name="nova", entity_name="servers"),
        }
    )
    plan = bench.preview(template)
    assert "no effect on a public flavor" in str(plan.warnings)
    assert "first policy counts" in str(plan.warnings)
    assert "no effect on a port that is given" in str(plan.warnings)
    bench.complete(plan)
    assert bench.behind_its_back.read("port", bench.ids()["port"])["admin_state_up"]
    assert bench.behind_its_back.read("server_group", bench.ids()["group"])["policy"] == "affinity"
    assert bench.run_check().succeeded and not actions(bench.preview(template, refresh=True))
