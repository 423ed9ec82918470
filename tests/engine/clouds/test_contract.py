"""Tests each call of the `Cloud` interface against its contract."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from stackview.engine.model.errors import CloudError


def token():
    return uuid.uuid4().hex


def test_an_object_is_found_by_its_token_whatever_is_changed(world):
    cloud, tokens = world.behind_its_back, [token() for _ in range(5)]
    network = world.make("network", tokens[0], name="n", tags=["a"])
    group = world.make("security_group", tokens[1], name="g", description="mine")
    volume = world.make("volume", tokens[2], name="v", size=1, metadata={"k": "1"})
    server = world.make(
        "server",
        tokens[3],
        name="s",
        flavorRef=world.id_of("flavor", "m1.tiny"),
        imageRef=world.id_of("image", "cirros"),
        networks="none",
        tags=["a"],
        user_data="the guest's own",
    )
    assert "guest's own" not in str(server) and "dGhlIGd1ZXN0" not in str(server)
    cases = [
        ("network", network, "tags", ["a"], ["b"], []),
        ("security_group", group, "description", "mine", "other", ""),
        ("volume", volume, "metadata", {"k": "1"}, {"j": "2"}, {}),
        ("server", server, "tags", ["a"], ["b"], []),
    ]
    for own, (kind, item, field, first, *later) in zip(tokens, cases, strict=False):
        assert item[field] == first
        for value in later:
            assert cloud.update(kind, item["id"], {field: value})[field] == value
            found = cloud.find(kind, own)
            assert (found["id"], found[field]) == (item["id"], value)
            assert "stackview" not in str(found)
        assert cloud.find(kind, tokens[4]) is None


def test_what_is_not_there(world):
    cloud, id = world.behind_its_back, str(uuid.uuid4())
    kinds = ("network", "port", "router", "server", "volume", "image", "flavor", "keypair", "user")
    for kind in kinds:
        assert cloud.read(kind, id) is None, kind
        for name in (id, "nothing", "detail", "a/../b?c=d#e", "(x[", "in:cirros", "..", "é 100%"):
            assert cloud.lookup(kind, name) is None, (kind, name)
        cloud.delete(kind, id)


def test_a_name_must_be_exact_and_single(world):
    cloud = world.behind_its_back
    one = world.make("network", name="twin & co")
    assert cloud.lookup("network", "twin & co")["id"] == one["id"]
    assert cloud.lookup("network", "twin") is None
    world.make("network", name="twin & co")
    with pytest.raises(CloudError, match="2 networks are named 'twin & co'"):
        cloud.lookup("network", "twin & co")
    assert cloud.lookup("network", one["id"])["name"] == "twin & co"


def test_what_every_template_names(world):
    cloud = world.behind_its_back
    flavor = cloud.lookup("flavor", "m1.small")
    assert (flavor["vcpus"], flavor["ram"], flavor["disk"]) == (1, 2048, 20)
    assert cloud.lookup("image", "cirros")["status"] == "active"
    assert cloud.lookup("network", "public")["router:external"] is True
    assert cloud.lookup("keypair", "default") and cloud.lookup("security_group", "default")
    assert cloud.zones() == ["nova"]


def test_nothing_that_is_in_use_is_deleted(world):
    cloud = world.behind_its_back
    network = world.make("network", name="n")
    subnet = world.make("subnet", network_id=network["id"], cidr="10.9.0.0/24", ip_version=4)
    with pytest.raises(CloudError, match=f"in use by subnet {subnet['id']}"):
        cloud.delete("network", network["id"])
    port = world.make("port", network_id=network["id"])
    volume = world.make("volume", size=1)
    server = world.make(
        "server",
        name="holder",
        flavorRef=world.id_of("flavor", "m1.tiny"),
        imageRef=world.id_of("image", "cirros"),
        networks=[{"port": port["id"]}],
    )
    cloud.act("server", server["id"], "attach_volume", {"volume_id": volume["id"]})
    for kind, item in (("port", port), ("volume", volume)):
        with pytest.raises(CloudError, match=f"in use by server .*{server['id']}"):
            cloud.delete(kind, item["id"])
    assert [p["id"] for p in cloud.search("port", device_id=server["id"])] == [port["id"]]
    assert cloud.lookup("server", "holder")["flavor"]["id"] == world.id_of("flavor", "m1.tiny")

    held = cloud.allocation(server["id"])
    assert sum(amounts.get("MEMORY_MB", 0) for amounts in held.values()) == 512
    assert cloud.read_capacity(None, [server["id"]]).fleet.allocations[server["id"]] == held

    cloud.act("server", server["id"], "detach_volume", {"volume_id": volume["id"]})
    cloud.act("server", server["id"], "detach_interface", {"port_id": port["id"]})
    assert cloud.read("volume", volume["id"])["status"] == "available"
    assert cloud.read("port", port["id"])["device_id"] == ""
    world.remove("server", server["id"])
    assert cloud.allocation(server["id"]) == {}


def test_many_threads_at_once(world):
    cloud, tokens = world.behind_its_back, [token() for _ in range(12)]
    with ThreadPoolExecutor(12) as threads:
        made = list(threads.map(lambda t: world.make("network", t, name=t), tokens))
        found = list(threads.map(lambda t: cloud.find("network", t), tokens))
    assert [item["id"] for item in found] == [item["id"] for item in made]
