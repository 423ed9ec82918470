"""Search, used-by and drift on the real services, as a member, for our stacks and Heat's."""

import re
from collections import Counter

import pytest
from bench import hot, resource
from project_support import ROUTE, SECRET, SSH, app, core, machine

from stackview.engine import NoFit, Refused
from stackview.engine.clouds.openstack.api import Api

pytestmark = [pytest.mark.peer, pytest.mark.timeout(1200)]


def in_heat(world, name, template, **more):
    """Create a stack that Heat owns, and return the ids of its resources."""
    heat = world.behind_its_back.connection.api("orchestration")
    body = {"stack_name": name, "template": template, **more}
    path = f"/stacks/{name}/{heat.call_once('POST', '/stacks', body)['stack']['id']}"
    world.until(lambda: heat.get(path)["stack"]["stack_status"] != "CREATE_IN_PROGRESS")
    assert heat.get(path)["stack"]["stack_status"] == "CREATE_COMPLETE", heat.get(path)
    return world.ids(f"heat:{name}")


def delete_in_order(world, *names):
    for name in names:
        if name in {stack.address for stack in world.engine.stacks()}:
            assert world.run(world.engine.preview_delete(name, wait=True), force=True).succeeded


def refusal_of_delete(world, name):
    plan = world.engine.preview_delete(name)
    with pytest.raises((NoFit, Refused)):
        world.engine.apply(plan)
    return " ".join((*plan.refusals, *plan.fit.reasons))


def check_all(world):
    """Check every stack, and return the first word of each finding by stack and resource."""
    found = set()
    for name, start in world.engine.drift.check_all():
        assert (operation := start()).wait(300)
        findings = world.engine.drift.findings(name)
        assert operation.succeeded == (not findings), operation.failure
        for one in findings:
            word = one.text.removeprefix("added ").split()[0] if one.text else one.diff[0].property
            found.add((name, one.resource, word, one.is_repaired))
    return found


@pytest.mark.parametrize("core_in_heat", [False, True])
def test_stacks_that_use_a_core(member, request, monkeypatch, core_in_heat):
    engine, cloud = member.engine, member.behind_its_back
    base = "heat:core" if core_in_heat else "core"
    request.addfinalizer(lambda: delete_in_order(member, "ours", "heat:theirs", base))
    if core_in_heat:
        ids = in_heat(member, "core", core())
    else:
        member.apply(core(), name="core")
        ids = member.ids("core")
    # The stack of the other sort has the floating IP's binding, and a server.
    ours, theirs = app(ids, 7, core_in_heat), app(ids, 8, not core_in_heat)
    (ours if core_in_heat else theirs)["resources"]["vm"] = machine(ids["subnet"], name="web")
    inner = hot({"door": resource("Neutron::SecurityGroup", name={"get_param": "word"})})
    theirs["resources"]["part"] = {"type": "in.yaml", "properties": {"word": {"get_param": "word"}}}
    files = {"in.yaml": str(inner | {"parameters": {"word": {"type": "string"}}})}
    member.apply(ours, {"word": SECRET}, name="ours")
    their_ids = in_heat(member, "theirs", theirs, parameters={"word": SECRET + "2"}, files=files)
    with_vm = "ours" if core_in_heat else "heat:theirs"
    vm = member.ids(with_vm)["vm"]

    calls, send = Counter(), Api.send

    def counted(api, method, path, *more, **how):
        calls[api.service.title, method, path] += 1
        return send(api, method, path, *more, **how)

    with monkeypatch.context() as patch:
        patch.setattr(Api, "send", counted)
        snapshot = engine.project.read(fresh=True)
    assert snapshot.unread == {} and snapshot.hides_hosts
    assert {method for _, method, _ in calls} == {"GET"}
    assert [calls["Neutron", "GET", f"/{kind}"] for kind in ("ports", "networks")] == [1, 1]

    def found(text):
        return {
            (o.owner and o.owner.address, o.owner and o.owner.resource, o.kind)
            for o in snapshot.find(text)
        }

    assert found("10.8.0.7") == {("ours", "port", "port")}
    assert found("10.8.0.8") == {("heat:theirs", "port", "port")}
    assert found("10.8.0.1") == {(base, "link", "port")}
    assert found(their_ids["part/door"][:8]) == {("heat:theirs", "part/door", "security_group")}
    assert found("cirros") >= {(with_vm, "vm", "server"), (with_vm, "vm", "volume")}
    assert (with_vm, "vm", "server") in found("m1.tiny")
    assert not found("falcon") and SECRET not in repr(snapshot.objects)
    assert not any(re.search("web|vm-port|core-", item.name) for item in snapshot.unowned())
    users = {(use.used.resource, use.user_in_words) for use in snapshot.used_by(base)}
    uses = (("net", "port"), ("subnet", "port"), ("group", "rule"), ("router", "route"))
    assert users >= {(used, f"{s}/{by}") for s in ("ours", "heat:theirs") for used, by in uses}
    assert ("subnet", f"{with_vm}/vm") in users and all(use.by for use in snapshot.used_by(base))

    reasons = refusal_of_delete(member, base)
    assert "port of stack 'ours'" in reasons and "port of Heat's stack 'theirs'" in reasons
    assert SECRET not in reasons

    assert check_all(member) == set()
    before = engine.events("heat:theirs")
    rules = [
        member.make("security_group_rule", security_group_id=id, **SSH)["id"]
        for id in (ids["group"], their_ids["part/door"])
    ]
    cloud.act("router", ids["router"], "add_extraroutes", {"routes": [ROUTE]})
    volume = member.make("volume", size=1, name="scratch")["id"]
    cloud.act("server", vm, "attach_volume", {"volume_id": volume})
    cloud.update("network", ids["net"], {"name": "renamed"})
    try:
        assert check_all(member) == {
            *((base, "group", "rule", False), (base, "router", "route", False)),
            *(("heat:theirs", "part/door", "rule", False), (with_vm, "vm", "attached", False)),
            (base, "net", "name", not core_in_heat),
        }
        with member.reopened() as other:
            assert {s.address for s in other.stacks() if s.drifted} == {
                base,
                "heat:theirs",
                with_vm,
            }
        assert engine.events("heat:theirs") == before
    finally:
        cloud.act("router", ids["router"], "remove_extraroutes", {"routes": [ROUTE]})
        cloud.act("server", vm, "detach_volume", {"volume_id": volume})
    for rule in rules:
        member.remove("security_group_rule", rule)
    assert member.run_check("heat:theirs").succeeded
    assert not engine.show("heat:theirs").drifted


def test_a_delete_in_heat_does_not_take_what_another_stack_has(member, request):
    request.addfinalizer(lambda: delete_in_order(member, "ours", "heat:door"))
    door = in_heat(member, "door", hot({"group": resource("Neutron::SecurityGroup")}))["group"]
    member.apply(
        hot({"web": resource("Neutron::SecurityGroupRule", security_group=door)}), name="ours"
    )
    assert "web of stack 'ours'" in refusal_of_delete(member, "heat:door")
