"""The inventory is the same on the local cloud and on a real one."""

import pytest
from bench import hot, ref, resource

from stackview.engine.inventory.listings import Listings
from stackview.engine.inventory.local import read_local_inventory
from stackview.engine.model.values import MASK


def snapshot(world):
    cloud, store = world.behind_its_back, world.engine._wiring.store
    if not world.is_real:
        return read_local_inventory(cloud, store)
    return Listings(cloud, store).snapshot(["network", "subnet", "port"])


@pytest.mark.parametrize("cloud", ["local", "mocked"])
def test_it_has_addresses_owners_and_users_and_masks_secrets(request, cloud):
    world = request.getfixturevalue(cloud)
    secrets = {"name": "project-falcon", "cidr": "10.9.0.0/24"}
    parameters = {k: {"type": "string", "hidden": True, "default": v} for k, v in secrets.items()}
    network = {
        "net": resource("Neutron::Net", name={"get_param": "name"}),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr={"get_param": "cidr"}),
    }
    world.apply(hot(network, parameters=parameters))
    net, subnet = (world.ids()[name] for name in network)
    fixed_ips = [{"subnet_id": subnet, "ip_address": "10.9.0.7"}]
    mac = "fa:16:3e:00:00:07"
    port = world.make("port", network_id=net, fixed_ips=fixed_ips, mac_address=mac, device_id="")[
        "id"
    ]

    inventory = snapshot(world)
    assert (inventory.get(net).name, inventory.get(subnet).addresses) == (MASK, (MASK,))
    assert not any(secret in repr(inventory.items) for secret in secrets.values())
    item = inventory.get(port)
    assert (item.kind, item.addresses) == ("port", ("10.9.0.7", mac))
    assert item.references[:2] == (net, subnet)
    assert {user.id for user in inventory.users_of(net)} == {subnet, port}
    owner = world.engine.project.with_owners(world.behind_its_back, inventory).owner
    assert (str(owner("subnet", subnet)), owner("port", port)) == ("subnet of stack 's'", None)
    assert inventory.age_seconds > 0 and inventory.unread == {}
    world.remove("port", port)
