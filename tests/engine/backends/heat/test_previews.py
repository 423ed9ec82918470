"""Plans for Heat's stacks, on a cloud of which only Heat's address is known."""

import json
from textwrap import dedent

import pytest

from stackview.engine import Inputs, Refused, StalePlan

SHOP = """
heat_template_version: 2021-04-16
parameters:
  password: {type: string, hidden: true}
  keys: {type: json, hidden: true}
  size: {type: number, default: 10}
  flavor: {type: string, default: m1.small}
  cidr: {type: string, default: 10.0.0.0/24}
  store: {type: string, default: mysql}
resources:
  net: {type: OS::Neutron::Net}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: {get_param: cidr}}
  port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}, fixed_ips: [{subnet: {get_resource: subnet}}]}
  vm:
    type: OS::Nova::Server
    properties:
      image: debian
      flavor: {get_param: flavor}
      networks: [{port: {get_resource: port}}]
      metadata: {key: {get_param: [keys, first]}, db: {get_attr: [db, hostname]}}
      user_data: {str_replace: {template: "login PW", params: {PW: {get_param: password}}}}
  db:
    type: OS::Trove::Instance
    properties: {flavor: db.small, size: {get_param: size}, datastore_type: {get_param: store}}
"""


@pytest.fixture
def shop(heat):
    stack = heat.add("shop", SHOP, {"parameters": {"password": "******", "keys": "******"}})
    stack.attributes["db"] = {"hostname": "db.example"}
    return stack


def preview(engine, text=None, **parameters):
    inputs = Inputs("shop.yaml" if text else None, (), parameters, existing=True, text=text)
    return engine.preview("shop", inputs)


def changes(plan):
    return {
        c.resource: c.action + "?" * (not c.certain) for c in plan.changes if c.action != "keep"
    }


def test_only_the_outputs_that_change_are_listed(heat, engine):
    template = """
    heat_template_version: 2021-04-16
    parameters: {password: {type: string, hidden: true}, word: {type: string, default: one}}
    outputs: {login: {value: {get_param: password}}, word: {value: {get_param: word}}}
    """
    stack = heat.add("shop", dedent(template), {"parameters": {"password": "******"}})
    stack.outputs = {"login": "swordfish", "word": "one"}
    assert preview(engine).outputs == ()
    plan = preview(engine, word="two", password="barracuda")
    listed = {diff.property: (diff.before, diff.after) for diff in plan.outputs}
    assert listed == {"login": ("******", "******"), "word": ("one", "two")}


def test_the_same_template_with_the_hidden_values_kept_plans_nothing(shop, engine):
    assert changes(preview(engine)) == changes(preview(engine, SHOP)) == {}


def test_what_a_hidden_value_decides_only_may_change(shop, engine):
    plan = preview(engine, password="swordfish")
    assert changes(plan) == {"vm": "replace?"}
    assert plan.loses_data
    assert "swordfish" not in json.dumps(plan.to_json())
    assert changes(preview(engine, SHOP.replace("login PW", "logout PW"))) == {"vm": "replace?"}
    assert changes(preview(engine, SHOP.replace("keys, first", "keys, last"))) == {"vm": "update?"}


def test_a_condition_on_a_hidden_value_is_not_guessed(shop, engine):
    condition = "conditions: {open: {equals: [{get_param: password}, '']}}\nresources:\n"
    condition += "  extra: {type: OS::Heat::None, condition: open}\n"
    with pytest.raises(Refused, match="give that parameter again"):
        preview(engine, SHOP.replace("resources:\n", condition))


def test_without_nova_names_are_assumed_and_the_fit_is_unknown(heat, shop, engine):
    plan = preview(engine, flavor="m1.large")
    assert changes(plan) == {"vm": "update"}
    assert plan.fit.verdict == "unknown"
    assert any("assuming that the flavor 'm1.large'" in w.message for w in plan.warnings)
    assert changes(preview(engine, cidr="10.1.0.0/24")) == {"subnet": "replace", "port": "update"}
    assert all("/stacks" in call for call in heat.calls)


def test_a_type_that_is_only_validated_follows_its_schema(shop, engine):
    grown = preview(engine, size=20)
    assert changes(grown) == {"db": "update", "vm": "update?"}
    assert any("only the schema of OS::Trove::Instance" in w.message for w in grown.warnings)
    other = preview(engine, store="redis")
    assert changes(other) == {"db": "replace", "vm": "update?"}
    assert other.loses_data


def test_a_delete_names_the_data_that_is_lost(shop, engine):
    plan = engine.preview_delete("shop")
    assert set(changes(plan).values()) == {"delete"}
    assert {c.resource for c in plan.changes if "data-loss" in c.effects} == {"vm", "db"}


def test_after_a_failed_update_what_was_not_reached_is_not_taken_for_done(shop, engine):
    shop.updated = "2026-01-06T10:00:00Z"
    shop.states["vm"] = ("UPDATE_FAILED", "no valid host")
    shop.set_status("UPDATE_FAILED")
    planned = changes(engine.preview_retry("shop"))
    assert planned["vm"] == planned["db"] == "replace?"


@pytest.mark.parametrize("rollback", [False, True])
def test_a_retry_keeps_heats_own_choice_of_rollback(shop, engine, rollback):
    shop.disable_rollback = not rollback
    shop.set_status("UPDATE_FAILED")
    assert engine.preview_retry("shop").rollback_by_default == rollback


def test_a_saved_plan_is_sent_without_the_hidden_values_and_only_once(heat, shop, cli, tmp_path):
    plan = tmp_path / "plan"
    assert "Heat, not stackview" in cli("preview shop --existing -P size=20 --out", plan).stdout
    assert "UPDATE_COMPLETE" in cli("apply --yes --plan", plan).stdout
    assert "changed since" in cli("apply --yes --plan", plan, status=2).stderr
    ((method, body),) = heat.changes
    assert (method, body["environment"]["parameters"]) == ("PATCH", {"size": "20"})


def test_a_change_of_a_hidden_value_alone_makes_a_plan_stale(heat, shop, engine):
    plan = engine.preview_delete("shop")
    shop.set_status("CREATE_COMPLETE")
    with pytest.raises(StalePlan):
        engine.apply(plan)
    assert heat.changes == []


def test_a_description_needs_no_room_for_a_mark_in_heat(shop, engine):
    group = (
        f"  sg: {{type: OS::Neutron::SecurityGroup, properties: {{description: {'x' * 255}}}}}\n"
    )
    assert changes(preview(engine, SHOP + group)) == {"sg": "create"}


FILES = """
heat_template_version: 2021-04-16
resources:
  files:
    type: OS::Swift::Container
    properties: {name: files, PurgeOnDelete: true, X-Container-Read: alice}
"""


def test_what_only_stackview_could_change_in_place_is_a_replacement(heat, engine):
    heat.add("shop", FILES)
    with pytest.raises(Refused, match="cannot be replaced by one of the same name"):
        preview(engine, FILES.replace("alice", "bob"))


PORT = """
heat_template_version: 2021-04-16
resources:
  port:
    type: OS::Neutron::Port
    properties: {network: private, replacement_policy: REPLACE_ALWAYS}
  key:
    type: OS::Nova::KeyPair
    properties: {name: key, type: x509}
"""


def test_what_only_stackview_cannot_do_is_left_to_heat(heat, engine):
    heat.add("shop", PORT)
    assert changes(preview(engine)) == {"port": "replace"}


def test_reapplying_plans_the_template_that_heat_has(shop, engine):
    plan = engine.preview_reapply("shop")
    assert plan.kind == engine.show("shop").kind and plan.kind.remote
    assert plan.action == "update" and not plan.changes_something


def test_nothing_is_suggested_that_would_act_on_an_own_stack_of_the_same_name(shop, engine):
    renamed = preview(engine, SHOP.replace("  vm:", "  renamed:"))
    assert changes(renamed) == {"vm": "delete", "renamed": "create"}
    assert not any(warning.remedies for warning in renamed.warnings)
    id = engine.show("shop").resources["db"].id
    plan = preview(
        engine, SHOP.replace("  db:", f"  other:\n    external_id: {id}").replace("[db,", "[other,")
    )
    assert "deletion_policy to Retain lets it go" in plan.refusals[0]
    assert not plan.remedies
