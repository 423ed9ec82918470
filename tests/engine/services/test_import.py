"""Importing objects that were made by hand, into a new stack and into one that exists."""

import json
import re

import pytest
import yaml
from bench import actions, attr, change_of, hot, ref, resource
from click.testing import CliRunner
from heat_stack import HeatStack
from sample_stacks import KEY

from stackview.engine import Inputs, NotFound, Refused, StalePlan
from stackview.engine.clouds.openstack.api import Api
from stackview.engine.store import Writer
from stackview.tui.cli import main

SSH = {"direction": "ingress", "ethertype": "IPv4", "protocol": "tcp"}
SSH |= {"port_range_min": 22, "port_range_max": 22}


def make(world, kind, **fields):
    """Create an object by plain calls, and return its id."""
    cloud = world.behind_its_back
    if not world.is_real:
        return world.make(kind, **fields)["id"]
    driver = cloud.driver(kind)
    id = driver.from_created(driver.post(fields))["id"]  # It has no mark of stackview's.
    world._made.append((kind, id))
    return world.at_rest(kind, id)["id"]


def boot(world, name="web", flavor="m1.tiny", image="cirros", **fields):
    fields |= {"imageRef": world.id_of("image", image)} if image else {}
    fields.setdefault("networks", "none")
    return make(world, "server", name=name, flavorRef=world.id_of("flavor", flavor), **fields)


def take(world, objects, name="shop", file="shop.yaml", **options):
    """Import objects, check that nothing is left to plan, and return the template's resources."""
    file = world.folder / file
    world.engine.imports.apply(world.engine.imports.preview(name, objects, file, **options))
    assert actions(world.engine.preview(name, Inputs(existing=True), refresh=True)) == {}
    return yaml.safe_load(file.read_bytes())["resources"]


def preview_with(world, resources, name, /, **properties):
    resources[name]["properties"] |= properties
    return world.preview(hot(resources), name="shop", refresh=True)


def small_project(world):
    """Make a routed network and two servers with all that they can have. Return the ids."""
    cloud, public = world.behind_its_back, world.id_of("network", "public")
    net = make(world, "network", name="Shop net")
    subnet = make(world, "subnet", name="", network_id=net, cidr="10.9.0.0/24", ip_version=4)
    router = make(world, "router", name="edge", external_gateway_info={"network_id": public})
    cloud.act("router", router, "add_router_interface", {"subnet_id": subnet})
    routes = [{"destination": "172.16.1.0/24", "nexthop": "10.9.0.99"}]
    cloud.act("router", router, "add_extraroutes", {"routes": routes})
    group = make(world, "security_group", name="ssh")
    make(world, "security_group_rule", security_group_id=group, **SSH)
    key = make(world, "keypair", name="ops", public_key=REAL_KEY if world.is_real else KEY)
    apart = make(world, "server_group", name="apart", policy="soft-anti-affinity")
    address = [{"subnet_id": subnet, "ip_address": "10.9.0.7"}]
    port = make(world, "port", name="db", network_id=net, fixed_ips=address)
    root = make(world, "volume", name="root", size=1, imageRef=world.id_of("image", "cirros"))
    data = make(world, "volume", name="data", size=2)
    mapping = {"source_type": "volume", "destination_type": "volume", "uuid": root}
    mapping |= {"boot_index": 0, "delete_on_termination": True}
    db = boot(world, "db", image=None, networks=[{"port": port}], block_device_mapping_v2=[mapping])
    cloud.act("server", db, "attach_volume", {"volume_id": data})
    web = boot(
        world,
        networks=[{"uuid": net}],
        security_groups=[group],
        key_name="ops",
        scheduler_hints={"group": apart},
        user_data="#!/bin/sh\n",
        metadata={"tier": "web"},
    )
    [own] = cloud.search("port", device_id=web)
    bound = [
        make(world, "floatingip", floating_network_id=public, port_id=id)
        for id in (own["id"], port)
    ]
    return [net, subnet, router, group, f"keypair/{key}", apart, port, root, data, db, web, *bound]


REAL_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
EXPECTED = """
shop_net: [Neutron::Net, {name: Shop net}]
shop_net_subnet: [Neutron::Subnet, {network: =shop_net, cidr: 10.9.0.0/24}]
edge: [Neutron::Router, {name: edge, external_gateway_info: {network: public}}]
edge_shop_net_subnet_interface:
  [Neutron::RouterInterface, {router: =edge, subnet: =shop_net_subnet}]
edge_routes:
  - Neutron::ExtraRouteSet
  - {router: =edge, routes: [{destination: 172.16.1.0/24, nexthop: 10.9.0.99}]}
ssh:
  - Neutron::SecurityGroup
  - {name: ssh, rules: [{protocol: tcp, port_range_min: 22, port_range_max: 22}]}
ops: [Nova::KeyPair, {name: ops, public_key: KEY}]
apart: [Nova::ServerGroup, {name: apart, policies: [soft-anti-affinity]}]
db_port:
  - Neutron::Port
  - {name: db, network: =shop_net, fixed_ips: [{subnet: =shop_net_subnet, ip_address: 10.9.0.7}]}
root: [Cinder::Volume, {name: root, size: 1, image: cirros}]
data: [Cinder::Volume, {name: data, size: 2}]
db:
  - Nova::Server
  - name: db
    flavor: m1.tiny
    networks: [{port: =db_port}]
    block_device_mapping_v2: [{volume_id: =root, delete_on_termination: true}]
db_data_attachment: [Cinder::VolumeAttachment, {instance_uuid: =db, volume_id: =data}]
db_floating_ip: [Neutron::FloatingIP, {floating_network: public}]
db_floating_ip_association:
  [Neutron::FloatingIPAssociation, {floatingip_id: =db_floating_ip, port_id: =db_port}]
web_floating_ip: [Neutron::FloatingIP, {floating_network: public}]
web:
  - Nova::Server
  - name: web
    flavor: m1.tiny
    image: cirros
    key_name: =ops
    metadata: {tier: web}
    scheduler_hints: {group: =apart}
    security_groups: [=ssh]
    networks:
      - {network: =shop_net, subnet: =shop_net_subnet, fixed_ip: IP, floating_ip: =web_floating_ip}
"""


@pytest.fixture
def world(as_member):
    """Leave a failed test's objects in a state in which they can be deleted one by one."""
    yield as_member
    cloud = as_member.behind_its_back
    if any(stack.name == "shop" for stack in as_member.engine.stacks()):
        as_member.engine.abandon("shop", as_member.folder / "left.json")
    for kind, id in reversed(as_member._made):
        if kind in ("floatingip", "server"):
            as_member.remove(kind, id)
        elif kind == "router" and cloud.read(kind, id):
            cloud.update(kind, id, {"routes": []})
            for port in cloud.search("port", device_id=id, device_owner="network:router_interface"):
                cloud.act(kind, id, "remove_router_interface", {"port_id": port["id"]})


def test_a_project_reads_as_if_written_by_hand(world, monkeypatch):
    cloud = world.behind_its_back
    ids = small_project(world)
    kinds = ("server", "port", "volume", "network", "router", "floatingip", "security_group")
    before = [sorted(cloud.search(kind), key=lambda item: item["id"]) for kind in kinds]
    listed = {one.id for one in world.engine.imports.candidates().objects}
    assert {id.removeprefix("keypair/") for id in ids} <= listed
    clouds_own = [p["id"] for p in before[1] if p["device_owner"].startswith("network:")]
    assert listed.isdisjoint([*clouds_own, world.id_of("network", "public")])
    assert listed.isdisjoint(g["id"] for g in before[-1] if g["name"] == "default")

    # The real cloud has other unowned objects.
    methods, send = set(), Api.send
    with monkeypatch.context() as patch:
        patch.setattr(Api, "send", lambda *a, **k: methods.add(a[1]) or send(*a, **k))
        written = take(world, ids if world.is_real else None, protect=True)
    after = [sorted(cloud.search(kind), key=lambda item: item["id"]) for kind in kinds]
    # A real server's fields go on changing by themselves.
    assert methods - {"HEAD"} == {"GET"} if world.is_real else after == before
    assert world.run_check("shop").succeeded
    text = json.dumps(yaml.safe_load(EXPECTED))
    text = text.replace("KEY", REAL_KEY if world.is_real else KEY)
    address = written["web"]["properties"]["networks"][0]["fixed_ip"]
    expected = json.loads(
        re.sub(r'"=(\w+)"', r'{"get_resource": "\1"}', text.replace('"IP"', f'"{address}"'))
    )
    assert {n: [r["type"][4:], r["properties"]] for n, r in written.items()} == expected
    assert written["web"]["depends_on"] == "edge_shop_net_subnet_interface"
    if world.is_real:
        body = {"stack_name": "copy", "template": (world.folder / "shop.yaml").read_text()}
        assert cloud.connection.api("orchestration").call("POST", "/stacks/preview", body)["stack"]

    with pytest.raises(Refused, match="it is web of stack 'shop'"):
        world.engine.imports.preview("again", [world.ids("shop")["web"]], world.folder / "a.yaml")
    assert len(world.engine.preview_delete("shop", wait=False).refusals) == 4
    for name in ("web", "db", "root", "data"):
        world.engine.unprotect("shop", name)
    plan = world.engine.preview_delete("shop")
    assert {c.resource for c in plan.changes if "data-loss" in c.effects} == {
        "web",
        "db",
        "root",
        "data",
    }
    world.complete(plan)
    assert not any(
        cloud.read("network", id) or cloud.read("volume", id) for id in ids[:1] + ids[7:9]
    )


@pytest.mark.peer
def test_heats_stack_and_its_objects_are_refused(member, real_services):
    stack = HeatStack(real_services, hot({"net": resource("Neutron::Net")}))
    try:
        stack.wait_for("CREATE_COMPLETE")
        net, file = stack.ids()["net"], member.folder / "s.yaml"
        [name] = [one.name for one in member.engine.stacks()]
        with pytest.raises(Refused, match="it is net of Heat's stack"):
            member.engine.imports.preview("s", [net], file)
        for given in (name, name.removeprefix("heat:")):
            with pytest.raises(Refused, match="is a stack of Heat's"):
                member.engine.imports.preview(given, None, file)
    finally:
        stack.delete()


def test_what_cannot_be_read_back_replaces_nothing(local):
    local.cloud(images={"old": {}, "new": {}}, flavors={"f": {"vcpus": 1, "ram": 512, "disk": 1}})
    id = boot(local, flavor="f", image="old", metadata={"db_password": "canary-1"})
    local.cloud(images={"new": {}, "newer": {}})
    written = take(local, [id])
    assert "canary" not in (local.folder / "shop.yaml").read_text()
    # Heat refuses an image or a flavor that does not exist, so others stand in for them.
    assert [written["web"]["properties"][key] for key in ("image", "flavor")] == ["new", "m1.tiny"]
    assert "stands in" in written["web"]["description"]
    assert "canary" not in repr(local.engine.describe("shop", "web"))
    assert local.run_check("shop").succeeded

    resized = {"web": written["web"] | {"properties": {**written["web"]["properties"]}}}
    replaced = preview_with(
        local, resized, "web", flavor="m1.small", flavor_update_policy="REPLACE"
    )
    assert "could not read admin_pass, image, metadata, user_data" in str(replaced.warnings)

    given = {"user_data": "#!/bin/sh", "user_data_format": "RAW", "image": "newer"}
    for edit in ({"name": "www"}, given | {"availability_zone": "nova", "config_drive": False}):
        plan = preview_with(local, written, "web", **edit)
        assert (actions(plan), change_of(plan, "web").effects) == ({"web": "update"}, ())
        assert local.complete(plan).resources["web"].id == id
    assert "recorded only" in change_of(plan, "web").note
    assert local.behind_its_back.read("server", id)["metadata"] == {"db_password": "canary-1"}
    assert actions(preview_with(local, written, "web")) == {}
    assert change_of(local.engine.preview_revision("shop", 1), "web").effects == ()
    # Once it has been said, it changes as in any other stack.
    changed = preview_with(local, written, "web", user_data="other", flavor="m1.small")
    assert actions(changed) == {"web": "replace"}
    local.delete("shop")
    local.cloud(latency=0)


def test_an_existing_stack_keeps_its_text_and_its_pending_edits(local):
    text = (
        "\ufeffheat_template_version: 2021-04-16\r\nresources:\r\n"
        "    # Ours\r\n    net: {type: OS::Neutron::Net}  # é\r\n"
        "    ssh: {type: OS::Neutron::SecurityGroup}\r\n"
        "    vm:\r\n        type: OS::Nova::Server\r\n        properties:\r\n"
        "            flavor: m1.tiny\r\n            image: cirros\r\n"
        "            networks: [{network: private}]\r\n"
        "            user_data: |\r\n                echo\r\n"
    )
    file = local.folder / "s.yaml"
    file.write_bytes(text.encode())
    local.complete(local.engine.preview("s", Inputs(file)))
    ids = local.ids()
    make(local, "subnet", name="net", network_id=ids["net"], cidr="10.3.0.0/24")
    make(local, "security_group_rule", security_group_id=ids["ssh"], **SSH)
    volume = make(local, "volume", name="logs", size=1)
    local.behind_its_back.act("server", ids["vm"], "attach_volume", {"volume_id": volume})
    edited = text.replace("m1.tiny", "m1.small")
    file.write_bytes(edited.encode())

    local.engine.imports.apply(local.engine.imports.preview("s", None))
    lines = iter(file.read_bytes().splitlines(keepends=True))
    assert all(line in lines for line in edited.encode().splitlines(keepends=True))
    written = yaml.safe_load(file.read_bytes())["resources"]
    assert {name: written[name]["properties"] for name in written.keys() - ids} == {
        "net_subnet": {"name": "net", "network": ref("net"), "cidr": "10.3.0.0/24"},
        "ssh_tcp_22_rule": {
            "security_group": ref("ssh"),
            "port_range_min": 22,
            "port_range_max": 22,
        },
        "logs": {"name": "logs", "size": 1},
        "vm_logs_attachment": {"instance_uuid": ref("vm"), "volume_id": ref("logs")},
    }
    assert actions(local.engine.preview("s", Inputs(existing=True), refresh=True)) == {}
    plan = local.engine.preview("s", Inputs(file), refresh=True)
    assert [(c.resource, d.property) for c in plan.changes for d in c.diff] == [("vm", "flavor")]
    assert [one.action for one in local.engine.history("s")] == ["create", "import"]


def test_a_cloudformation_template_gains_resources_in_its_own_style(local):
    resources = {"Lan": {"Type": "OS::Neutron::Net"}}
    text = json.dumps({"AWSTemplateFormatVersion": "2010-09-09", "Resources": resources}, indent=2)
    local.apply(text)
    make(local, "subnet", name="", network_id=local.ids()["Lan"], cidr="10.3.0.0/24")
    local.engine.imports.apply(local.engine.imports.preview("s", None))
    file = local.folder / "main.yaml"
    added = json.loads(file.read_text())["Resources"]["LanSubnet"]
    assert added["Properties"] == {"network": {"Ref": "Lan"}, "cidr": "10.3.0.0/24"}
    assert actions(local.engine.preview("s", Inputs(file), refresh=True)) == {}


def test_groups_that_name_each_other_or_let_nothing_out(local):
    cloud = local.behind_its_back
    one, two = (make(local, "security_group", name=name) for name in ("one", "two"))
    for rule in cloud.search("security_group_rule", security_group_id=one):
        cloud.delete("security_group_rule", rule["id"])
    for group, remote, rule in ((one, two, SSH), (two, one, {}), (two, two, {})):
        rule = {"direction": "ingress", "remote_group_id": remote} | rule
        make(local, "security_group_rule", security_group_id=group, **rule)
    written = take(local, ["one", "two"])
    remotes = [rule.get("remote_group_id") for rule in written["two"]["properties"]["rules"]]
    assert remotes in ([None, ref("one")], [ref("one"), None])
    assert written["one_tcp_22_rule"]["properties"]["remote_group"] == ref("two")
    local.complete(preview_with(local, written, "one", description="changed"))
    assert len(cloud.search("security_group_rule", security_group_id=one)) == 1


def test_a_floating_ip_follows_the_port_of_its_load_balancer(local):
    balancer = make(
        local, "loadbalancer", name="lb", vip_subnet_id=local.id_of("subnet", "private-subnet")
    )
    port = local.behind_its_back.read("loadbalancer", balancer)["vip_port_id"]
    make(local, "floatingip", floating_network_id=local.id_of("network", "public"), port_id=port)
    written = take(local, None)
    assert [*written] == ["lb_floating_ip", "lb", "lb_floating_ip_association"]
    assert written["lb"]["properties"]["vip_subnet"] == "private-subnet"
    assert written["lb_floating_ip_association"]["properties"]["port_id"] == attr(
        "lb", "vip_port_id"
    )


def test_an_edited_alarm_keeps_the_urls_that_its_template_lacks(local):
    urls = {"alarm_actions": ["http://127.0.0.1:9/canary"]}
    rule = {"type": "event", "event_rule": {"event_type": "a.*"}}
    id = make(local, "aodh.alarm", name="watch", **urls, **rule)
    written = take(local, [id])
    assert written["watch"]["properties"] == {"event_type": "a.*"}
    local.complete(preview_with(local, written, "watch", event_type="b.*"))
    assert urls.items() <= local.behind_its_back.read("aodh.alarm", id).items()


def test_a_value_that_looks_like_a_function_is_left_out(local):
    id = make(local, "volume", name="v", size=1, metadata={"get_file": "notes.txt"})
    assert take(local, [id])["v"]["properties"] == {"name": "v", "size": 1}


def test_a_refusal_changes_neither_the_file_nor_the_state(local, monkeypatch):
    imports, first, second = local.engine.imports, local.folder / "a.yaml", local.folder / "b.yaml"
    router = make(local, "router", name="edge")
    net, other = (make(local, "network", name="twin") for _ in range(2))
    subnet = make(local, "subnet", name="lan", network_id=net, cidr="10.3.0.0/24")
    local.behind_its_back.act("router", router, "add_router_interface", {"subnet_id": subnet})
    [port] = local.behind_its_back.search("port", device_id=router)
    for objects, why in (
        (["twin"], "names 2 objects"),
        (["edgy"], "did you mean 'edge'"),
        ([port["id"]], "the cloud keeps it"),
        (["security_group/default"], "default group"),
    ):
        with pytest.raises(Refused, match=why):
            imports.preview("a", objects, first)

    # Both would take the interface between the router and the subnet.
    plans = [imports.preview("a", [router], first), imports.preview("b", [subnet], second)]
    first.write_text("mine")
    with pytest.raises(Refused, match="exists"):
        imports.apply(plans[0])
    with pytest.raises(Refused, match="exists already"):
        imports.preview("a", [router], first)
    assert (first.read_text(), local.engine.stacks()) == ("mine", [])
    first.unlink()
    imports.apply(plans[0])
    with pytest.raises(StalePlan, match="of stack 'a'"):
        imports.apply(plans[1])
    assert not second.exists()
    with pytest.raises(NotFound):
        local.engine.show("b")

    text, plan = first.read_text(), imports.preview("a", [other])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Writer, "_write", lambda *_: 1 / 0)
        imports.apply(plan)
    assert first.read_text() == text
    first.write_text(text + "# later\n")
    with pytest.raises(StalePlan, match="has changed"):
        imports.apply(plan)
    assert other not in local.ids("a").values()
    local.delete("a")


def test_the_same_import_goes_on_after_a_kill(local):
    imports, file = local.engine.imports, local.folder / "shop.yaml"
    for name in ("first", "second"):
        ids = [make(local, "network", name=name)]
        ids.append(make(local, "subnet", name="", network_id=ids[0], cidr="10.3.0.0/24"))
        # This is what is left if the process dies before the commit.
        left = imports.preview("shop", ids, file).file_after
        if name == "first":
            file.write_bytes(left + b"# mine\n")
            with pytest.raises(Refused, match="exists already"):
                imports.preview("shop", ids, file)
        file.write_bytes(left)
        take(local, ids)
        assert file.read_bytes() == left
    # A resource of the same name that is only waiting to be created is another matter.
    file.write_bytes(left + b"  third: {type: OS::Neutron::Net}\n")
    assert "third_net" in take(local, [make(local, "network", name="third")])
    assert actions(local.engine.preview("shop", Inputs(file))) == {"third": "create"}
    local.delete("shop")


def test_the_command_shows_what_it_takes_and_asks(local, monkeypatch):
    monkeypatch.chdir(local.folder)
    monkeypatch.setenv("STACKVIEW_HOME", str(local.folder / "state"))
    id = make(local, "volume", name="[b]data", size=1)

    def run(words, status=0):
        result = CliRunner().invoke(main, ["import", "s", *words.split()], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    assert "or else --all" in run("--out s.yaml", 2)
    assert "--out must name a file" in run("--all", 2)
    shown = run("--all --out s.yaml --protect", 2)
    assert all(word in shown for word in ("+ b_data", id, "protected", "give --yes"))
    assert "--read-only" in run("--all --out s.yaml --yes --read-only", 2)
    assert json.loads(run(f"{id} --out s.yaml --dry-run --json"))["resources"]["b_data"]["id"] == id
    assert not (local.folder / "s.yaml").exists()
    events = [*map(json.loads, run(f"{id} --out s.yaml --yes --json -m why").splitlines())]
    assert local.engine.history("s")[0].message == "why"
    assert [(e["resource"], e["status"]) for e in events] == [
        ("b_data", "ADOPT_COMPLETE"),
        (None, "ADOPT_COMPLETE"),
    ]
    assert "nothing to import" in run("--all --yes", 2)
