"""Search, used-by and drift on the local cloud, through the command."""

import json

import pytest
from bench import hot, ref, resource, server
from click.testing import CliRunner
from project_support import ROUTE, SECRET, app, core, machine

from stackview.tui.cli import main


@pytest.fixture
def run(bench):
    """Create the stacks `core` and `app`, and return a function that runs a command."""
    bench.apply(core(), name="core")
    template = app(bench.ids("core"))
    template["resources"]["vm"] = machine("core-subnet", name="Web-1")
    bench.apply(template, {"word": SECRET}, name="app")

    def run(words, status=0):
        words = words.split() if isinstance(words, str) else words
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        assert SECRET not in result.output
        return (
            json.loads(result.stdout)
            if "--json" in words and "check" not in words
            else result.output
        )

    return run


def test_find_and_used_by(bench, run):
    def found(text):
        return [(o["stack"], o["resource"], o["kind"]) for o in run(["find", text, "--json"])]

    ids, cloud = bench.ids("app"), bench.behind_its_back
    own_port, port = cloud.search("port", device_id=ids["vm"])[0], ("app", "port", "port")
    vm, vm_port = ("app", "vm", "server"), ("app", "vm", "port")
    assert run("find 10.8.0.7 --json") == [
        {"stack": "app", "resource": "port", "kind": "port", "id": ids["port"], "name": "******"}
    ]
    assert found(own_port["fixed_ips"][0]["ip_address"]) == [vm, vm_port]
    assert found(own_port["mac_address"].upper().replace(":", "-")) == [vm, vm_port]
    assert found(ids["port"][:8]) == [port]
    assert found("web-") == found(cloud.read("server", ids["vm"])["host"]) == [vm]
    assert found("m1.tiny") == [vm, (None, None, "flavor")]
    assert found("cirros") == [vm, (None, None, "image"), ("app", "vm", "volume")]
    assert found(SECRET) == found("falcon") == found("******") == found("10.8.0.25") == []
    assert "Nothing on local cloud" in run("find nowhere")
    run(["find", " "], 2)

    run("cloud add port name=stray network_id=core/net --yes")
    report = run("used-by core --json")
    assert report["edges"] == [["app", "core"]]
    pairs = {
        (use["resource"], use["by"]["resource"] or use["by"]["name"]) for use in report["uses"]
    }
    assert pairs == {
        *((used, user) for used in ("net", "subnet") for user in ("port", "vm", "stray")),
        *(("group", "rule"), ("router", "route"), ("address", "binding")),
    }
    assert "Used from outside by\n  app/port\n  app/vm\n  port stray (no stack)" in run(
        "show core net"
    )
    assert "└─ " in run("used-by") and "app/route" in run("used-by core router")
    assert "No other stack" in run("used-by app vm")
    # The route stops the dry run at the router's interface, before it has reached the subnet.
    refusal = " ".join(run("delete core --yes", 2).split())
    assert all(f"{user} of stack 'app'" in refusal for user in ("route", "port", "vm", "rule"))


def test_drift_is_found_marked_and_cleared(bench, run):
    def marked():
        return [stack["name"] for stack in run("list --json") if stack["drifted"]]

    def findings(name):
        return {
            (f.resource, f.text.removeprefix("added ").split(" ")[0], f.is_repaired)
            for f in bench.engine.drift.findings(name)
        }

    # What one stack adds to another's objects is no drift.
    assert "2 stacks: 0 drifted." in run("check --all")
    ssh = "direction=ingress protocol=tcp port_range_min=22 port_range_max=22"
    rule = run(f"cloud add security_group_rule security_group_id=core/group {ssh} --yes --json")
    run(["cloud", "act", "core/router", "add_extraroutes", f"routes={json.dumps([ROUTE])}", "-y"])
    run("cloud add volume name=scratch size=1 --yes")
    run("cloud act app/vm attach_volume volume_id=scratch --yes")
    run("cloud add port name=extra network_id=private --yes")
    run("cloud act app/vm attach_interface port=extra --yes")
    run(["cloud", "set", "app/port", 'security_groups=["core-group"]', "--yes"])
    run("cloud set app/vm name=renamed --yes")
    report = run("check --all", 1)
    assert "added rule ingress tcp 22 from any IPv4 address" in report and "2 drifted" in report
    assert "stackview preview app --refresh" in report and "preview core" not in report
    assert findings("core") == {("group", "rule", False), ("router", "route", False)}
    added = {("vm", "attached", False), ("port", "security", False), ("port", "removed", False)}
    assert findings("app") == {("vm", "", True), *added}
    assert len(run("show app vm --json")["additions"]) == 2

    # The mark outlasts an update that repairs nothing, and a refresh repairs what it promised.
    changed = core()
    changed["resources"]["group"]["properties"]["description"] = "new"
    bench.apply(changed, name="core")
    run("update app --existing --refresh --yes")
    assert marked() == ["app", "core"] and "drifted" in run("list") and findings("app") == added
    run(f"cloud remove {rule['id']} --yes")
    run(
        "cloud set core/router routes="
        + json.dumps(
            bench.behind_its_back.read("router", bench.ids("core")["router"])["routes"][:1]
        ).replace(" ", "")
        + " --yes"
    )
    run("check core")
    assert marked() == ["app"]

    # A floating IP that is moved is a finding of both stacks.
    vm_port = bench.behind_its_back.search("port", device_id=bench.ids("app")["vm"])[0]["id"]
    run(f"cloud set core/address port_id={vm_port} --yes")
    assert "added association with port" in run("check core", 1)
    assert "not bound to the port" in run("check app", 1)


def test_a_repair_clears_the_mark_and_a_pool_member_is_an_addition(bench):
    balancer = resource("Octavia::LoadBalancer", vip_subnet="private-subnet")
    pool = resource(
        "Octavia::Pool", loadbalancer=ref("lb"), protocol="HTTP", lb_algorithm="ROUND_ROBIN"
    )
    own = resource("Octavia::PoolMember", pool=ref("pool"), address="10.0.0.8", protocol_port=80)
    template = hot(
        {"lb": balancer, "pool": pool, "own": own, "disk": resource("Cinder::Volume", size=1)}
    )
    bench.apply(template)
    bench.engine.edit_cloud().remove("s/disk")
    assert not bench.run_check().succeeded and bench.engine.stacks()[0].drifted
    [finding] = bench.engine.drift.findings("s")
    assert (finding.text, finding.is_repaired) == ("it is gone from the cloud", True)
    assert not bench.complete(bench.preview(template, refresh=True)).drifted
    fields = {"pool_id": "s/pool", "address": "10.0.0.9", "protocol_port": 81}
    bench.engine.edit_cloud().add("member", fields)
    assert bench.run_check().failure.reason.startswith("added member 10.0.0.9")


def test_what_guards_a_port_is_checked(bench):
    groups = {name: resource("Neutron::SecurityGroup", name=name) for name in ("web", "admin")}
    servers = {"vm": server(security_groups=["web", ref("admin")], _depends_on="web")}
    ports = {
        "plain": resource("Neutron::Port", network="private"),
        "open": resource("Neutron::Port", network="private", port_security_enabled=False),
    }
    ids = {
        path: one.id for path, one in bench.apply(hot(groups | servers | ports)).resources.items()
    }
    assert bench.run_check().succeeded
    cloud = bench.behind_its_back
    port = cloud.search("port", device_id=ids["vm"])[0]["id"]
    pairs = [{"ip_address": "0.0.0.0/0"}]
    cloud.update("port", port, {"security_groups": [ids["web"]], "allowed_address_pairs": pairs})
    cloud.update("port", ids["plain"], {"security_groups": [], "port_security_enabled": False})
    assert not bench.run_check().succeeded
    assert {(one.resource, one.text) for one in bench.engine.drift.findings("s")} == {
        ("vm", f"added allowed address 0.0.0.0/0 on port {port}"),
        ("vm", f"removed security group 'admin' ({ids['admin']}) from port {port}"),
        ("plain", f"switched off port security on port {ids['plain']}"),
    }


@pytest.mark.parametrize(
    "words, error",
    [
        ("set privat name=x", "did you mean 'private'"),
        ("set default name=x", "give the id"),
        ("set private id=1", "no field 'id' that can be set"),
        ("set private shared=3", "is true or false"),
        ("set private name", "has no '='"),
        ("add volum size=1", "did you mean 'volume'"),
        ("add security_group_rule protocol=tcp", "needs security_group_id"),
        ("add port", "network_id"),
        ("add server imageRef=cirros flavorRef=m1.smal", "no flavor 'm1.smal'; did you mean"),
        ("add server imageRef=private flavorRef=m1.small", "no image 'private'"),
        ("remove private", "in use"),
        ("act private explode", "no action 'explode'"),
        ("add volume size=1 --read-only", "--read-only"),
    ],
)
def test_a_bad_change_by_hand_is_refused(bench, words, error):
    before = bench.objects()
    result = CliRunner().invoke(main, ["cloud", *words.split(), "--yes"], catch_exceptions=False)
    assert (result.exit_code, bench.objects()) == (2, before) and error in result.output
