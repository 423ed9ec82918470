import pytest
import yaml
from bench import hot

from stackview.engine import Inputs, NotFound, Outcome


def by_name(items):
    return {item.name: item for item in items}


def test_the_list_has_statuses_aliases_and_what_can_be_created(bench):
    types = by_name(bench.engine.types())
    assert (types["OS::Nova::Server"].status, types["OS::Nova::Server"].creatable) == (
        "supported",
        True,
    )
    assert not types["OS::Trove::Cluster"].creatable
    old = types["OS::Quantum::Net"]
    assert (old.status, old.mapped_to, old.creatable) == ("hidden", "OS::Neutron::Net", True)


def test_an_environment_maps_types_and_the_global_one_removes_them(bench):
    bench.write(
        "config/stackview/environment.d/a.yaml", {"resource_registry": {"OS::Cinder*": None}}
    )
    inner = bench.write("inner.yaml", hot())
    registry = {
        "My::Site": "inner.yaml",
        "OS::Trove::Cluster": "OS::Heat::None",
        "My::Lost": "No::Such",
    }
    environment = bench.write(
        "e.yaml", {"resource_registry": registry | {"OS::Nova::Server": None}}
    )
    types = by_name(bench.engine.types([environment]))
    assert (types["My::Site"].source, types["My::Site"].mapped_to) == ("template", str(inner))
    assert types["OS::Trove::Cluster"].creatable
    assert types["OS::Nova::Server"].creatable
    assert (types["My::Lost"].source, types["My::Lost"].creatable) == ("unknown", False)
    assert (types["OS::Cinder::Volume"].status, types["OS::Cinder::Volume"].creatable) == (
        "removed",
        False,
    )
    volume = hot({"v": {"type": "OS::Cinder::Volume", "properties": {"size": 1}}})
    assert "removes the type" in bench.engine.validate(bench.inputs(volume)).errors[0].message


def test_a_type_says_what_each_change_does(bench):
    detail = bench.engine.describe_type("OS::Nova::Server")
    properties = by_name(detail.properties)
    assert properties["name"].changes == [Outcome(None, "update", ())]
    assert properties["key_name"].changes == [
        Outcome(None, "replace", ("data-loss", "address-change"))
    ]
    assert properties["flavor"].policy == "flavor_update_policy"
    assert Outcome("RESIZE", "update", ("reboot",)) in properties["flavor"].changes
    assert not properties["reservation_id"].supported
    assert by_name(properties["networks"].parts)["uuid"].successor == "networks.network"
    assert "Snapshot" in detail.deletion_policies
    group = bench.engine.describe_type("OS::Heat::ResourceGroup")
    assert by_name(group.properties)["count"].rules == ["at least 0"]
    assert set(by_name(group.update_policy)) == {"batch_create", "rolling_update"}


def test_a_template_is_a_type_and_keeps_its_secrets(bench):
    parameters = {
        "key": {"type": "string", "hidden": True, "default": "hunter2"},
        "size": {"type": "number", "immutable": True, "constraints": [{"range": {"min": 5}}]},
        "names": {"type": "comma_delimited_list", "default": "a,b"},
    }
    path = str(bench.write("inner.yaml", hot(parameters=parameters, outputs={"o": {"value": 1}})))
    detail, text = bench.engine.describe_type(path), bench.engine.type_template(path)
    assert by_name(detail.properties)["size"].changes[0].action == "refuse"
    assert list(detail.attributes) == ["o"]
    assert "hunter2" not in f"{detail}{text}"
    assert bench.apply(text).outputs == {"o": 1}


@pytest.mark.parametrize("typo", ["OS::Nova::Sever", "server", "Nova::Server"])
def test_a_wrong_name_gets_the_nearest(bench, typo):
    with pytest.raises(NotFound, match="did you mean 'OS::Nova::Server'"):
        bench.engine.describe_type(typo)


@pytest.mark.parametrize("cfn", [False, True])
def test_every_type_is_described_and_its_template_is_valid(bench, cfn):
    faults = {}
    for item in bench.engine.types():
        assert bench.engine.describe_type(item.name).creatable == item.creatable
        text = bench.engine.type_template(item.name, cfn=cfn)
        result = bench.engine.validate(Inputs(bench.folder / "new.yaml", text=text))
        if result.errors or result.warnings:
            faults[item.name] = [str(problem) for problem in (*result.errors, *result.warnings)]
    assert faults == {}


def test_a_generated_template_can_be_created_and_its_comments_filled_in(bench):
    text = bench.engine.type_template("OS::Nova::Server")
    text = text.replace("# name: <string>", "name: web")
    assert yaml.safe_load(text)["resources"]["Server"]["properties"]["name"] == "web"
    assert bench.apply(text, {"image": "cirros", "flavor": "m1.tiny"}).outputs["name"] == "web"
