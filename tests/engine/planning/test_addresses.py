"""A server's addresses follow its ports and floating IPs, and a rollback restores them."""

import pytest
from bench import actions, attr, change_of, hot, probe, ref, resource, server
from checked_apply import apply_and_check

FLOATING = resource("Neutron::FloatingIP", floating_network="public")
LINK = resource("Neutron::FloatingIPAssociation", floatingip_id=ref("fip"), port_id=ref("port"))
FAILING = probe(fail=True, _depends_on="port")


def port(**address):
    return resource("Neutron::Port", network="private", fixed_ips=[address] if address else [])


def reader(*path):
    return resource("Heat::Value", value=attr(*path))


def template(*shown, **resources):
    db = server(networks=[{"port": ref("port")}])
    outputs = {name: {"value": attr(name, "value")} for name in shown}
    return hot({"db": db, "port": port(ip_address="10.0.0.50"), **resources}, outputs=outputs)


def test_dependents_and_outputs_follow_a_port_s_new_address(local):
    readers = {"first": reader("db", "first_address"), "all": reader("db", "networks", "private")}
    local.apply(template(*readers, **readers))
    moved = template(*readers, **readers, port=port(ip_address="10.0.0.60"))
    plan = local.preview(moved)
    assert actions(plan) == dict.fromkeys(("port", "first", "all"), "update")
    assert {diff.property for diff in plan.outputs} == {"first", "all"}
    assert "its address follows port" in change_of(plan, "db").note
    assert apply_and_check(local, moved).outputs == {"first": "10.0.0.60", "all": ["10.0.0.60"]}


def test_a_later_dependent_gets_the_address_that_nothing_read_before(local):
    local.apply(template())
    moved = port(ip_address="10.0.0.60")
    local.apply(template(port=moved))
    stack = local.apply(template("late", port=moved, late=reader("db", "first_address")))
    assert stack.outputs == {"late": "10.0.0.60"}


def test_dependents_follow_a_floating_ip_that_comes_and_goes(local):
    readers = {
        "all": reader("db", "networks", "private"),
        "fixed": reader("db", "networks", "private", 0),
        "first": reader("db", "first_address"),
    }
    unbound = template("all", **readers, fip=FLOATING)
    bound = template("all", **readers, fip=FLOATING, link=LINK | {"depends_on": "db"})
    assert len(apply_and_check(local, bound).outputs["all"]) == 2
    plan = local.preview(unbound)
    assert actions(plan) == {"all": "update", "link": "delete"}
    assert [diff.after for diff in change_of(plan, "all").diff] == [["10.0.0.50"]]
    assert apply_and_check(local, unbound).outputs == {"all": ["10.0.0.50"]}
    assert actions(local.preview(bound)) == {"all": "update", "link": "create"}
    assert len(apply_and_check(local, bound).outputs["all"]) == 2


@pytest.mark.parametrize("awaited", ["client", "delay"])
@pytest.mark.parametrize("added_later", [False, True])
def test_a_reader_that_cannot_wait_for_a_floating_ip_stays_as_it_is(local, awaited, added_later):
    text = {"str_replace": {"template": "N", "params": {"N": attr("db", "networks")}}}
    resources = {
        "client": server(flavor="m1.tiny", networks=[{"network": "private"}], user_data=text),
        "delay": resource("Heat::Delay", min_wait=0.05, _depends_on="db"),
        "fip": FLOATING,
    }
    bound = template(**resources, link=LINK | {"depends_on": awaited})
    bound["outputs"] = {"all": {"value": attr("db", "networks", "private")}}
    if added_later:
        local.apply(template(**resources))
    if added_later and awaited == "client":
        assert actions(local.preview(bound)) == {"link": "create"}
    assert len(apply_and_check(local, bound).outputs["all"]) == 2


def test_deleting_a_replaced_floating_ip_changes_nothing_that_was_read(local):
    rest = {"all": reader("db", "networks", "private"), "spare": port(), "fip": FLOATING}
    local.apply(template(**rest, link=LINK))
    link = resource("Neutron::FloatingIP", floating_network="public", port_id=ref("spare"))
    apply_and_check(local, template(**rest, link=link))


def test_a_plan_that_foresaw_no_new_address_changes_no_reader(local, monkeypatch):
    readers = {
        "first": reader("db", "first_address") | {"depends_on": "port"},
        "fixed": reader("db", "networks", "private", 0) | {"depends_on": "fip"},
    }
    local.apply(template(**readers, fip=FLOATING))
    moved = {**readers, "fip": FLOATING, "port": port(ip_address="10.0.0.60")}
    # The first release did not follow addresses, so its saved plans show no reader as changing.
    with monkeypatch.context() as patch:
        patch.setattr("stackview.engine.planning.addresses.AddressFlow.trace", lambda *_: {})
        plan = local.preview(template(**moved))
    assert actions(plan) == {"port": "update"}
    local.complete(plan)
    assert actions(local.preview(template(**moved))) == {}
    # The server's record is now out of date, and a floating IP must not bring that to light.
    moved["fixed"] = moved["fixed"] | {"depends_on": "link"}
    assert actions(local.preview(template(**moved, link=LINK))) == {"link": "create"}
    apply_and_check(local, template(**moved, link=LINK))


def test_an_address_is_followed_out_of_a_nested_template(local):
    inner = template() | {"parameters": {"ip": {"type": "string"}}}
    inner["resources"]["port"] = port(ip_address={"get_param": "ip"})
    local.write("db.yaml", inner | {"outputs": {"ip": {"value": attr("db", "first_address")}}})
    for ip in ("10.0.0.50", "10.0.0.60"):
        resources = {"db": resource("db.yaml", ip=ip), "client": reader("db", "ip")}
        outer = hot(resources, outputs={"ip": {"value": attr("client", "value")}})
        assert apply_and_check(local, outer).outputs == {"ip": ip}


@pytest.mark.parametrize("asked", [{}, {"subnet": "private-subnet"}])
def test_a_rollback_gives_a_port_its_automatic_address_back(local, asked):
    readers = {"first": reader("db", "first_address")}
    before = local.apply(template("first", port=port(**asked), **readers)).outputs
    moved = template(port=port(ip_address="10.0.0.99"), smoke=FAILING, **readers)
    local.run(local.preview(moved), rollback=True)
    stack = local.engine.show("s")
    assert (stack.status, stack.outputs) == ("ROLLBACK_COMPLETE", before)


def test_a_rollback_needs_no_free_address_in_the_pool(local):
    def on_subnet(number, last, **more):
        pools = [{"start": f"10.{number}.0.2", "end": f"10.{number}.0.{last}"}]
        given = {"network": ref("net"), "cidr": f"10.{number}.0.0/24", "allocation_pools": pools}
        on = {"subnet": ref("subnet")}
        ports = {n: resource("Neutron::Port", network=ref("net"), fixed_ips=[on]) for n in "ab"}
        network = {"net": resource("Neutron::Net"), "subnet": resource("Neutron::Subnet", **given)}
        return hot({**network, **ports, "db": server(networks=[on]), **more})

    def held():
        return sorted(str(item["fixed_ips"]) for item in local.behind_its_back.search("port"))

    local.apply(on_subnet(8, 9))
    local.apply(on_subnet(8, 2))
    before, smoke = held(), probe(fail=True, _depends_on=["a", "b", "db"])
    local.run(local.preview(on_subnet(9, 9, smoke=smoke)), rollback=True)
    assert (local.engine.show("s").status, held()) == ("ROLLBACK_COMPLETE", before)


@pytest.mark.parametrize("taker", ["port", "server"])
def test_a_rollback_takes_an_address_back_from_what_the_update_made(local, taker):
    before = local.apply(template(port=port())).resources["port"].summary
    own = server(networks=[{"network": "private"}])
    new = (own if taker == "server" else port()) | {"depends_on": "port"}
    smoke = probe(fail=True, _depends_on="new")
    moved = template(port=port(ip_address="10.0.0.99"), new=new, smoke=smoke)
    events = local.run(local.preview(moved), rollback=True).events()
    assert ("new", "making way for port") in [(event.resource, event.reason) for event in events]
    stack = local.engine.show("s")
    assert (stack.status, stack.resources["port"].summary) == ("ROLLBACK_COMPLETE", before)


def test_a_rollback_gives_a_server_the_address_of_its_own_port_back(local):
    def own(entry, **more):
        shown = {"ip": {"value": attr("db", "first_address")}}
        return hot({"db": server(networks=[entry]), **more}, outputs=shown)

    # The lowest address is free again by the time of the rollback.
    early = local.make("port", network_id=local.id_of("network", "private"))
    before = local.apply(own({"network": "private"})).outputs
    local.remove("port", early["id"])
    smoke = probe(fail=True, _depends_on="db")
    moved = own({"network": "private", "fixed_ip": "10.0.0.99"}, smoke=smoke)
    local.run(local.preview(moved), rollback=True)
    stack = local.engine.show("s")
    assert (stack.status, stack.outputs) == ("ROLLBACK_COMPLETE", before)


def test_the_refusal_of_an_address_names_it_unless_it_is_secret(bench):
    for hidden, shown in ((False, "10.7.7.7"), (True, "******")):
        given = {"ip": {"type": "string", "default": "10.7.7.7", "hidden": hidden}}
        fit = bench.preview(
            hot({"port": port(ip_address={"get_param": "ip"})}, parameters=given)
        ).fit
        assert fit.verdict == "no-fit" and fit.reasons[0].startswith(f"port: {shown} is not within")
        assert "10.0.0.0/24" in fit.reasons[0]
