"""Secrets stay masked in Heat's stacks, and Heat is sent the right timeouts and cancel requests."""

import json

import pytest

from stackview.engine import Engine, Inputs, Refused, StalePlan

MASK = "******"
HIDDEN = """
heat_template_version: 2021-04-16
parameters:
  password: {type: string, hidden: true}
  pin: {type: string, hidden: true, default: kanary-default}
  word: {type: string, default: plain}
resources:
  salt: {type: OS::Heat::RandomString}
  key: {type: OS::Nova::KeyPair, properties: {name: {get_param: password}, public_key: ssh-rsa A}}
  login: {type: OS::Heat::Value, properties: {value: [{get_param: password}, visible]}}
outputs:
  login: {value: {get_attr: [login, value]}}
  key: {value: {get_resource: key}}
  word: {value: {get_param: word}}
"""
SHOWN = HIDDEN.replace(", hidden: true", "")


@pytest.fixture
def shop(heat):
    stack = heat.add("shop", HIDDEN, {"parameters": {"password": MASK}})
    stack.outputs = {"login": ["kanary-1", "visible"], "key": "kanary-1", "word": "plain"}
    stack.attributes = {"login": {"value": ["kanary-1"]}, "salt": {"value": "kanary-salt"}}
    return stack


def unhide(heat, shop, text=SHOWN, name="password"):
    """Make the mock give a parameter in the clear, as Heat does once `hidden` is taken off."""
    shop.template = type(shop)("other", text).template
    shop.environment = {"parameters": {name: "kanary-1"}}
    shop.parameters = {name: "kanary-1", "pin": "kanary-default", "word": "plain"}
    shop.set_status("UPDATE_COMPLETE")


def remembered(engine):
    return engine._wiring.heat.secrets.stacks()


def test_a_value_stays_masked_once_heat_gives_it_in_the_clear(heat, shop, cli, bench):
    template = bench.write("shown.yaml", SHOWN)
    outputs = [cli("update shop --yes -P password=kanary-1 -t", template).output]
    assert "hidden" not in json.dumps(heat.changes[-1])
    unhide(heat, shop)
    for words in ("show shop", "show shop login", "template shop", "preview shop --existing"):
        outputs.append(cli(words, "--json").output)
    outputs.append(cli("preview shop --existing -P password=other -P pin=1 --json").output)
    with Engine(cloud="lab") as engine:
        outputs.append(repr(engine.form(Inputs(existing=True), "shop")))
        stack = engine.show("shop")
        assert engine.show("shop", reveal=True).parameters["password"] == "kanary-1"
    assert [text for text in outputs if "kanary" in text] == []
    assert stack.outputs == {"login": MASK, "key": MASK, "word": "plain"}
    assert stack.parameters == {"password": MASK, "pin": MASK, "word": "plain"}
    assert stack.resources["key"].id == MASK


def test_it_stays_masked_when_another_client_takes_hidden_off(heat, shop, cli):
    cli("show shop")
    unhide(heat, shop)
    assert "kanary" not in cli("show shop --json").output


def test_a_value_that_was_sent_stays_masked_under_another_name(heat, shop, cli):
    cli("update shop --existing --yes -P password=kanary-1")
    unhide(heat, shop, SHOWN.replace("password", "login_word"), "login_word")
    assert json.loads(cli("show shop --json").stdout)["parameters"]["login_word"] == MASK


def test_secrets_that_heat_quotes_are_masked(heat, shop, cli):
    cli("update shop --existing --yes -P password=kanary-sent")
    words = "kanary-sent, kanary-default, kanary-salt and kanary-old are not visible"
    shop.fail("login", words, {"value": ["kanary-old", "visible"]})
    for command in ("events shop", "show shop", "show shop login", "list"):
        assert "kanary" not in cli(command, "--json").output
    assert f"{MASK}, {MASK}, {MASK} and {MASK} are not visible" in cli("events shop").output


def test_the_list_gives_the_whole_reason_only_where_there_is_no_secret(heat, shop, engine):
    text = "heat_template_version: 2021-04-16\nresources: {login: {type: OS::Heat::None}}"
    for stack in (shop, heat.add("plain", text)):
        stack.fail("login", "no such thing")
    opening = "Resource UPDATE failed: Error: resources.login"
    assert [stack.reason for stack in engine.stacks()] == [
        f"{opening}: no such thing",
        f"{opening}; the stack's root cause has the details",
    ]


@pytest.mark.parametrize("by_us", [True, False])
def test_what_was_kept_of_a_stack_is_erased_once_it_is_deleted(shop, cli, engine, bench, by_us):
    cli("update shop --existing --yes -P password=kanary-sent")
    cli("preview shop --existing -P password=kanary-plan --out", bench.folder / "saved.plan")
    cli("list")
    assert remembered(engine) == {shop.id: "shop"}
    if not by_us:
        shop.set_status("DELETE_COMPLETE")
    cli("delete shop --yes" if by_us else "list")
    assert remembered(engine) == {}
    with pytest.raises(StalePlan, match="was deleted"):
        engine.load_plan(bench.folder / "saved.plan")
    engine.close()
    assert not any(b"kanary" in file.read_bytes() for file in engine.home.glob("state.db*"))


@pytest.mark.parametrize(("words", "minutes"), [("", None), ("--timeout 60", 60)])
def test_the_stack_keeps_its_timeout_unless_one_is_given(heat, shop, cli, words, minutes):
    cli(f"update shop --existing --yes {words}")
    assert heat.changes[-1][1].get("timeout_mins") == minutes


@pytest.mark.parametrize(
    ("action", "rolls_back", "asked", "sent"),
    [
        ("CREATE", True, None, "cancel_without_rollback"),
        ("CREATE", False, None, "cancel_without_rollback"),
        ("UPDATE", True, None, "cancel_update"),
        ("UPDATE", True, False, "cancel_without_rollback"),
        ("UPDATE", False, None, "cancel_without_rollback"),
        ("UPDATE", False, True, "cancel_update"),
    ],
)
def test_a_cancel_sends_what_heat_takes(heat, shop, engine, action, rolls_back, asked, sent):
    shop.disable_rollback = not rolls_back
    shop.set_status(f"{action}_IN_PROGRESS")
    engine.cancel("shop", rollback=asked)
    assert heat.changes == [("POST", {sent: None})]


def test_the_rollback_of_a_cancelled_create_is_refused(heat, shop, engine):
    shop.set_status("CREATE_IN_PROGRESS")
    with pytest.raises(Refused, match="cannot roll back a cancelled create"):
        engine.cancel("shop", rollback=True)
    assert heat.changes == []
