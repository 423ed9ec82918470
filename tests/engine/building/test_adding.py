"""Adding resources and blueprints, wired to the template and to the cloud."""

import pytest
from bench import attr, hot, ref, resource

from stackview.engine import Inputs, InvalidInput, Refused

COMMON = """net subnet router router_interface security_group security_group_rule key_pair port
    server volume volume_attachment floating_ip load_balancer listener pool pool_member
    health_monitor server_group resource_group floating_ip_association trunk""".split()  # noqa: SIM905


def test_every_type_is_valid_or_names_what_is_missing(bench):
    engine, file, complete = bench.engine, bench.folder / "t.yaml", 0
    names = [row.name for row in engine.types() if row.creatable and row.status != "hidden"]
    for name in names:
        edit = engine.editing.open(Inputs(file, text="")).add(name)
        wanted = {
            f"resources.{m.resource}.properties.{'.'.join(map(str, m.path))}"
            if m.resource
            else f"parameters.{m}"
            for m in edit.missing
        }
        errors = engine.validate(Inputs(file, text=edit.text)).errors
        assert {error.path for error in errors} == wanted, (edit.text, errors)
        complete += not errors
    assert len(names) > 130
    assert complete > 0.75 * len(names)


def test_the_common_types_apply_at_the_first_try_together(build):
    for name in COMMON:
        assert not build.add(name).missing
    assert build.properties("subnet") == {"network": ref("net"), "cidr": "10.0.1.0/24"}
    assert build.properties("server")["networks"] == [{"port": ref("port")}]
    assert build.properties("volume_attachment") == {
        "instance_uuid": ref("server"),
        "volume_id": ref("volume"),
    }
    assert build.properties("pool_member")["address"] == attr("server", "first_address")
    assert build.data["resources"]["floating_ip"]["depends_on"] == "router_interface"
    defaults = {name: one["default"] for name, one in build.data["parameters"].items()}
    assert defaults == {"public_network": "public", "image": "cirros", "flavor": "m1.small"}
    build.apply()


@pytest.mark.parametrize(
    "names",
    ["volume_attachment", "pool_member health_monitor", "floating_ip_association", "EC2::Instance"],
)
def test_what_is_needed_and_missing_is_added(build, names):
    for name in names.split():
        build.add(name)
    build.apply()


def test_a_floating_ip_brings_its_router(build):
    build.add("server", "web")
    assert build.properties("web")["networks"] == [{"network": {"get_param": "network"}}]
    alone = build.draft.add("floating_ip", answers={"floating_ip:route": "other:none"})
    assert alone.added == ("floating_ip",)
    assert build.add("floating_ip").added == ("router", "router_interface", "floating_ip")
    build.apply()
    assert not build.preview().changes_something


def test_several_candidates_are_offered_and_the_nearest_above_is_the_default(build):
    declined = build.draft.add("subnet", answers={"subnet.network": "other:none"})
    assert [*map(str, declined.missing)] == ["subnet.network"]
    rows = [build.add("network", name).row for name in ("front", "back")]
    edit = build.draft.add("subnet")
    [question] = edit.questions
    assert question.is_open
    assert [choice.label for choice in question.choices] == ["back", "front", "OS::Neutron::Net"]
    assert edit.notes == ("subnet.network is back, the nearest above; it could also be front.",)
    build.add("subnet", "a", row=rows[0])
    build.add("subnet", "b", answers={"b.network": "resource:front"})
    assert list(build.data["resources"]) == ["front", "a", "back", "b"]
    assert build.properties("a") == {"network": ref("front"), "cidr": "10.0.1.0/24"}
    assert build.properties("b") == {"network": ref("front"), "cidr": "10.0.2.0/24"}


def test_defaults_exist_in_the_cloud_or_are_left_to_the_user(build, bench):
    flavors = {
        "s": {"vcpus": 1, "ram": 2048, "disk": 20},
        "l": {"vcpus": 2, "ram": 8192, "disk": 80},
    }
    bench.cloud(images={"debian": {"min_disk": 40}}, flavors=flavors)
    build.add("server")
    assert [one["default"] for one in build.data["parameters"].values()][:2] == ["debian", "l"]
    assert [*map(str, build.blueprint("pinned-workers").missing)] == ["pinned_flavor"]


def test_a_placeholder_is_an_error_everywhere(build):
    assert [*map(str, build.add("Heat::Value").missing)] == ["value.value"]
    [error] = build.errors()
    assert (error.line, error.message) == (7, "a value is needed in place of <change-me>")
    with pytest.raises(InvalidInput, match="<change-me>"):
        build.preview()


def test_typed_values_follow_the_schema(build):
    build.add("net")
    texts = {"name": "no", "metadata.a.b": "010", "user_data": "#!/bin/sh\necho {a}: b\n"}
    build.add("server", values=texts | {"networks.network": "net", "tags": "a, b"})
    assert (
        build.properties("server").items()
        >= {
            "name": "no",
            "metadata": {"a.b": "010"},
            "user_data": texts["user_data"],
            "networks": [{"network": ref("net")}],
            "tags": ["a", "b"],
        }.items()
    )
    for values, message in [
        ({"sise": "1"}, "did you mean 'size'"),
        ({"size": "1", "scheduler_hints": "x"}, "must be a map"),
        ({"size": "big"}, "must be an integer"),
        ({"size": "0"}, "at least 1"),
    ]:
        with pytest.raises(Refused, match=message):
            build.add("volume", values=values)
    with pytest.raises(Refused, match="skips an item"):
        build.add("server", values={"networks.5.network": "net"})
    with pytest.raises(Refused, match="give the full name"):
        build.add("quota")


def test_a_cloudformation_template_keeps_its_format(build):
    build.file.write_text('{\n  "AWSTemplateFormatVersion": "2010-09-09"\n}\n')
    build.add("volume_attachment")
    build.rename("Volume", "Data")
    given = build.data["Resources"]["VolumeAttachment"]["Properties"]
    assert given == {"instance_uuid": {"Ref": "Server"}, "volume_id": {"Ref": "Data"}}
    assert build.data["Parameters"]["Image"] == {"Type": "String", "Default": "cirros"}
    build.apply()


def test_the_blueprints_are_wired_and_do_not_clash(build, bench):
    names = ["network-with-router", "server-with-volume", "load-balanced-group", "pinned-workers"]
    assert [one.name for one in bench.engine.editing.blueprints()] == sorted(names)
    for name in (*names, *names[:2]):
        assert not build.blueprint(name).missing
    assert build.properties("balancer") == {"vip_subnet": ref("subnet")}
    assert build.properties("subnet_2") == {"network": ref("net_2"), "cidr": "10.0.2.0/24"}
    assert build.properties("server_port_2") == {"network": ref("net_2")}
    assert build.data["resources"]["floating_ip_2"]["depends_on"] == "router_interface_2"
    assert build.data["parameters"]["pinned_flavor"]["default"] == "c2.pinned"
    assert [*build.apply().outputs] == ["server_address", "site_address", "server_address_2"]


def test_a_blueprint_of_the_users_own_brings_its_files_and_conditions(build, bench):
    value = resource(
        "Heat::Value", value={"if": ["on", {"get_file": "motd"}, "on"]}, _condition="on"
    )
    parameters = {"wanted": {"type": "boolean", "default": True}}
    own = hot({"v": value}, parameters=parameters, conditions={"on": {"get_param": "wanted"}})
    bench.write("config/stackview/blueprints/mine.yaml", own)
    bench.write("config/stackview/blueprints/motd", "hello")
    bench.write("motd", "another text")
    build.blueprint("mine")
    build.blueprint("mine")
    assert build.data["conditions"]["on_2"] == {"get_param": "wanted_2"}
    assert build.properties("v_2") == {"value": {"if": ["on_2", {"get_file": "mine-1/motd"}, "on"]}}
    assert (bench.folder / "motd").read_text() == "another text"
    build.apply()


def test_the_bare_word_is_a_placeholder_unless_a_parameter_gives_it(build):
    build.add("net", values={"name": "change-me"})
    [error] = build.errors()
    assert (error.line, error.message) == (7, "a value is needed in place of change-me")
    build.make_parameter("net", ("name",))
    assert build.errors() == []


@pytest.mark.parametrize(
    ("name", "start"), [("a.yaml", "---\n"), ("a.yaml", "\ufeff# c\r\n--- # d"), ("a.json", "")]
)
def test_a_file_without_content_is_started(build, bench, name, start):
    build.file = bench.folder / name
    build.file.write_bytes(start.encode())
    build.add("subnet")
    assert build.file.read_bytes().startswith(start.encode() or b"{\n")
    assert build.errors() == []


def test_the_parts_of_a_typed_list_or_map_follow_the_schema_too(build):
    build.add("net")
    build.add("subnet", values={"network_id": "net", "gateway_ip": "192.168.5.1"})
    assert build.properties("subnet") == {
        "network": ref("net"),
        "gateway_ip": "192.168.5.1",
        "cidr": "192.168.5.0/24",
    }
    build.add("port", values={"fixed_ips": "[{subnet: subnet}]"})
    assert build.properties("port")["fixed_ips"] == [{"subnet": ref("subnet")}]
    values = {"metadata": "{v: 1.10, no: 010, n: 2, b: true}", "tags": "[1.10, no, 3]"}
    values |= {"networks": "port,private", "flavor": "m1.larg", "admin_pass": "hunter22"}
    notes = build.add("server", values=values).notes
    given = build.properties("server")
    assert given["metadata"] == {"v": "1.10", "no": "010", "n": 2, "b": True}
    assert given["tags"] == ["1.10", "no", "3"]
    assert given["networks"] == [{"port": ref("port")}, {"network": "private"}]
    assert "The cloud lists no flavor named 'm1.larg'; did you mean 'm1.large'?" in notes
    assert build.file.stat().st_mode & 0o077 == 0
    build.extract(["server"], "web")
    assert build.file.with_name("web.yaml").stat().st_mode & 0o077 == 0
    member = "{type: OS::Cinder::Volume, properties: {size: 3}}"
    build.add("resource_group", values={"resource_def": member})
    assert build.errors() == []
    for values, message in [
        ({"networks": "[{netwrok: net}]"}, "did you mean 'network'"),
        ({"name": "{get_resource: nett}"}, "no resource 'nett'; did you mean 'net'"),
        ({"admin_pass": "******"}, "is masked"),
    ]:
        with pytest.raises(Refused, match=message):
            build.add("server", values=values)


def test_boot_volumes_ipv6_and_retired_types_apply_at_the_first_try(build):
    build.add("subnet", "six", values={"cidr": "fd00:1::/64"})
    build.add("subnet")
    build.add("Neutron::RouterGateway")
    build.add("volume", "boot", values={"image": "cirros"})
    build.add("server", values={"block_device_mapping_v2.volume_id": "boot"})
    assert build.add("volume_attachment").added == ("volume", "volume_attachment")
    assert "router_2" not in build.add("Nova::FloatingIPAssociation").added
    build.apply()
