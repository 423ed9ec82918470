"""Forms, and edits on the graph, also of a stack that is deployed."""

import pytest
from bench import actions, attr, ref

from stackview.engine import Inputs, Refused


def fields(form):
    found = list(form.fields)
    for field in found:
        found += field.children
    return {field.path: field for field in found}


def test_a_form_has_values_choices_and_what_a_change_does(build):
    build.add("subnet")
    build.add("server", "web", values={"admin_pass": "hunter22"})
    assert fields(build.draft.form("web"))["flavor",].change is None
    build.apply()
    form = fields(build.draft.form("web"))
    assert form["networks", 0, "network"].text == "{get_resource: net}"
    assert (form["networks",].grows_by, form["metadata",].grows_by) == ("item", "key")
    assert (form["flavor",].change.action, form["key_name",].change.action) == ("update", "replace")
    assert "hunter22" not in repr(form)
    flavors = {choice.id: choice.detail for choice in build.draft.choices("web", ("flavor",))}
    assert next(iter(flavors)) == "parameter:flavor"
    assert flavors["cloud:m1.large"].startswith("4 vCPU, 8 GiB, 80 GB disk · room for ")

    build.set_text("web", ("flavor_update_policy",), "REPLACE")
    assert fields(build.draft.form("web"))["flavor",].change.action == "replace"
    build.add_item("web", ("networks",))
    private = build.draft.choices("web", ("networks", 1, "network"))[1]
    build.set("web", ("networks", 1, "network"), private.value)
    build.unset("web", ("networks", 0, "subnet"))
    assert build.properties("web")["networks"] == [{"network": ref("net")}, {"network": "private"}]
    build.unset("web", ("networks", 1, "network"))
    assert build.properties("web")["networks"] == [{"network": ref("net")}]


def test_connecting_picks_a_property_a_link_or_an_order(build):
    for name in ("floating_ip", "server", "volume", "subnet", "security_group", "random_string"):
        build.add(name)
    assert build.connect("volume", "server").added == ("volume_attachment",)
    build.connect("security_group", "server")
    build.connect("server", "subnet")
    assert build.properties("server")["security_groups"] == [ref("security_group")]
    assert build.properties("server")["networks"][1] == {"subnet": ref("subnet")}
    assert "router_interface" in build.connect("server", "floating_ip").added
    assert build.connect("router", "subnet").added == ("router_interface_2",)
    build.connect("volume", "random_string")
    assert build.data["resources"]["volume"]["depends_on"] == "random_string"
    with pytest.raises(Refused, match="connected already"):
        build.connect("random_string", "volume")
    build.apply()


def test_deleting_shows_what_breaks(build):
    build.blueprint("server-with-volume")
    everything = build.draft.delete(["server_port"], {"dependents": "other:delete"})
    assert "server" not in everything.text.partition("resources:")[2]
    assert build.delete(["server", "router_interface"]).breaks == (
        "volume_attachment.instance_uuid refers to server, and needs another value.",
        "floating_ip no longer waits for router_interface.",
    )
    assert [e.path for e in build.errors()] == [
        "resources.volume_attachment.properties.instance_uuid"
    ]


def test_edits_of_a_deployed_stack_destroy_nothing(build, bench):
    build.blueprint("server-with-volume")
    build.add("server", "web", values={"admin_pass": "hunter22"})
    build.set("web", ("metadata", "db"), attr("server_port", "fixed_ips", 0, "ip_address"))
    build.set("web", ("user_data",), attr("server", "first_address"))
    objects = build.apply() and bench.objects()

    def assert_nothing_is_destroyed():
        planned = actions(build.preview())
        assert not {"delete", "replace"} & {*planned.values()}, planned
        build.apply()
        assert objects <= bench.objects()

    assert build.rename("volume", "data").moves == (("volume", "data"),)
    build.make_parameter("data", ("size",))
    build.make_parameter("web", ("admin_pass",))
    assert build.data["parameters"]["web_admin_pass"]["hidden"]
    assert build.file.stat().st_mode & 0o077 == 0
    assert actions(build.preview()) == {}
    with pytest.raises(Refused, match="server would both need db and be needed by it"):
        build.extract(["server_port", "volume_attachment"], "db")
    build.extract(["server", "server_port", "data", "volume_attachment"], "db")
    assert build.properties("floating_ip")["port_id"] == attr("db", "server_port_id")
    assert_nothing_is_destroyed()
    build.extract(["net", "subnet"], "lan")
    assert_nothing_is_destroyed()
    first = bench.ids("shop")["web"]
    build.make_group("web", 2)
    assert_nothing_is_destroyed()
    assert bench.ids("shop")["web/0"] == first
    assert ("resource_def", "properties", "flavor") in fields(build.draft.form("web"))


def test_moves_that_are_not_recorded_yet_are_followed(build, bench):
    build.add("volume", "a")
    build.add("volume", "other")
    editing, id = bench.engine.editing, build.apply().resources["a"].id
    text, moves = build.file.read_text(), []
    for edit in (
        lambda draft: draft.rename("a", "b"),
        lambda draft: draft.make_group("b", 2),
        lambda draft: draft.rename("b", "c"),
        lambda draft: draft.extract(["c"], "d"),
    ):
        done = edit(editing.open(Inputs(build.file, text=text), "shop", moves))
        text, moves = done.text, [*moves, *done.moves]
    with pytest.raises(Refused, match="already has a resource other"):
        editing.record_moves("shop", [("a", "b"), ("b", "other")])
    assert bench.ids("shop")["a"] == id
    editing.write_files(done)
    editing.remove_files(done)
    assert not (bench.folder / "d.yaml").exists()
    editing.write_files(done)
    editing.write_files(done)
    editing.record_moves("shop", moves)
    build.file.write_text(text)
    assert build.apply().resources["d/c/0"].id == id


def test_a_group_keeps_the_edges_that_were_implied(build):
    build.add("subnet")
    build.add("port", values={"fixed_ips.ip_address": "10.0.1.9"})
    build.make_group("subnet", 1)
    assert ("port", "subnet") in build.bench.engine.graph(Inputs(build.file)).edges


def test_names_in_plain_text_are_followed_or_pointed_out(build, bench):
    build.add("server", "web", values={"user_data": "cfn-init -s shop -r web"})
    build.add("Heat::AccessPolicy", "policy", values={"AllowedResources": "web"})
    build.add("Heat::Value", values={"value": "{resource_facade: metadata}"})
    hooks = bench.write("e.yaml", "resource_registry: {resources: {web: {hooks: pre-update}}}")
    draft = bench.engine.editing.open(Inputs(build.file, [hooks]))
    edit = draft.rename("web", "app")
    assert "AllowedResources:\n        - app\n" in edit.text
    assert edit.breaks == (
        "A script in app still names web; change that by hand.",
        "e.yaml has an entry for web; change that by hand.",
    )
    with pytest.raises(Refused, match="policy must be in one template with web"):
        draft.extract(["web"], "app")
    with pytest.raises(Refused, match="reads resource_facade"):
        draft.extract(["value"], "app")


def test_a_name_that_is_still_deployed_is_not_reused_by_a_move(build):
    build.add("net", "a")
    build.add("net", "b")
    build.apply()
    build.delete(["b"])
    with pytest.raises(Refused, match="still has a resource b"):
        build.draft.rename("a", "b")
