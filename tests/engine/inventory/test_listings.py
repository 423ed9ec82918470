"""What a preview reads of a real cloud, and what it makes of objects that the peer cannot have."""

import pytest
from bench import hot, ref, resource

from stackview.engine.inventory.listings import read_inventory
from stackview.engine.model.values import MASK

NETWORK = {
    "net": resource("Neutron::Net"),
    "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
}


@pytest.fixture(autouse=True)
def neutron_s_defaults(mock):
    mock.defaults["subnet"] = {"gateway_ip": "10.9.0.1", "ip_version": 4}
    mock.defaults["port"] = {"device_id": "", "device_owner": "", "fixed_ips": []}


def add_port(mock, subnet_id, address, **fields):
    network = mock.all("subnet")[subnet_id]["network_id"]
    fixed_ips = [{"subnet_id": subnet_id, "ip_address": address}]
    return mock.add("port", network_id=network, fixed_ips=fixed_ips, **fields)


def test_the_inventory_has_owners_and_users_and_masks_a_secret_name(mock, mocked):
    parameters = {"name": {"type": "string", "hidden": True, "default": "project-falcon"}}
    net = resource("Neutron::Net", name={"get_param": "name"})
    mocked.apply(hot(NETWORK | {"net": net}, parameters=parameters))
    ids = mocked.ids()
    port = add_port(mock, ids["subnet"], "10.9.0.2")

    store = mocked.engine._wiring.store
    inventory = read_inventory(mocked.behind_its_back, store, ["network", "subnet", "port"], ())
    assert inventory.get(ids["net"]).name == MASK and "falcon" not in repr(inventory.by_kind)
    assert inventory.get(port["id"]).addresses == ("10.9.0.2",)
    assert {user.id for user in inventory.users_of(ids["net"])} == {ids["subnet"], port["id"]}
    assert str(inventory.owner(ids["subnet"])) == "subnet of stack 's'"
    assert inventory.owner(port["id"]) is None
