"""What search, import and Build make of the objects and secrets that come with a resource."""

from dataclasses import replace

import pytest
from bench import hot, ref
from sample_stacks import KEY

from stackview.engine import Inputs, NotFound, Refused
from stackview.engine.inventory.owners import ObjectOwner
from stackview.engine.project import service
from stackview.engine.project.stack_resources import StackResource

SECRET = "kanary-secret"
VPC = {
    "vpc": {"type": "AWS::EC2::VPC", "properties": {"CidrBlock": "10.7.0.0/16"}},
    "subnet": {
        "type": "AWS::EC2::Subnet",
        "properties": {"VpcId": ref("vpc"), "CidrBlock": "10.7.1.0/24"},
    },
}


def owned_by_heat(monkeypatch, **resources):
    """Have the inventory take objects for those of Heat's stack `h`: type, kind, id, secrets."""
    found = [
        replace(StackResource(ObjectOwner("h", path, in_heat=True), *what), secret=secret)
        for path, (*what, secret) in resources.items()
    ]
    monkeypatch.setattr(service, "read_own_resources", lambda *_: found)


def offered(world):
    return {one.name for one in world.engine.imports.candidates().objects}


def test_a_vpc_has_its_router_and_that_routers_ports(local, monkeypatch):
    local.apply(hot(VPC))
    assert local.engine.project.read().used_by("s") == []
    network = local.make("network", name="heats-vpc")["id"]
    router = local.make("router", name="heats-vpc")["id"]
    owned_by_heat(monkeypatch, vpc=("AWS::EC2::VPC", "network", network, ()))
    with pytest.raises(Refused, match="a part of vpc of Heat's stack 'h'"):
        local.engine.imports.preview("new", [router], local.folder / "new.yaml")


def test_an_import_leaves_the_guests_containers_and_a_containers_key(local, monkeypatch):
    signals = "0b7c1f52-6a3e-4d0b-9a51-3f6f1c0e8d21"
    for name in (signals, "h-web-abcdefgh2345", "my-db-abcdefgh2345"):
        local.make("container", name=name, headers={})
    local.make("container", name="copies", headers={"x-container-meta-stackview-guests": "shared"})
    local.make("container", name="files", headers={"x-container-meta-temp-url-key-2": SECRET})
    owned_by_heat(monkeypatch, web=("OS::Nova::Server", "server", "gone", ()))
    assert offered(local) == {"files", "my-db-abcdefgh2345"}
    imports, file = local.engine.imports, local.folder / "new.yaml"
    imports.apply(imports.preview("new", ["files"], file))
    assert SECRET not in file.read_text()
    for _ in range(2):
        assert SECRET not in repr(local.engine.describe("new", "files"))
        assert local.run_check("new").status == "CHECK_COMPLETE"
    plan = local.engine.preview("new", Inputs(existing=True), refresh=True)
    assert {change.action for change in plan.changes} == {"keep"}


def test_what_only_heat_knows_to_be_secret_stays_out_of_import_and_build(local, monkeypatch):
    network = local.make("network", name=f"{SECRET}-net")["id"]
    subnet = local.make("subnet", name="s", network_id=network, cidr="10.66.0.0/24", ip_version=4)
    key = local.make("keypair", name=f"{SECRET}-key", public_key=KEY)["id"]
    sizes = {
        "flavorRef": local.id_of("flavor", "m1.tiny"),
        "imageRef": local.id_of("image", "cirros"),
    }
    local.make("server", name="web", key_name=key, networks=[{"uuid": network}], **sizes)
    owned_by_heat(
        monkeypatch,
        net=("OS::Neutron::Net", "network", network, ("name",)),
        subnet=("OS::Neutron::Subnet", "subnet", subnet["id"], ("cidr",)),
        key=("OS::Nova::KeyPair", "keypair", key, ("name",)),
    )
    imports, file = local.engine.imports, local.folder / "new.yaml"
    for text in (network, SECRET[:-1] + "-net"):
        with pytest.raises((Refused, NotFound)) as refused:
            imports.preview("new", [text], file)
        assert SECRET not in str(refused.value)
    imports.apply(imports.preview("new", ["web"], file))
    assert SECRET not in file.read_text()
    choices = repr(local.engine.editing.cloud_choices())
    assert SECRET not in choices and "10.66.0.0" not in choices
