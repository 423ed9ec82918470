"""Heat's stacks in the commands and on the screen."""

import json
import re
from contextlib import closing

import pytest
from openstack_mock import MockCloud
from screen_support import terminal

from stackview.engine import Engine, Inputs, ProviderEdit, Refused
from stackview.engine.backends.heat import polling

HEAD = "heat_template_version: 2021-04-16\n"
PLAIN = HEAD + "resources: {note: {type: OS::Heat::Value, properties: {value: 1}}}"
OUTER = HEAD + "resources: {site: {type: site.yaml}}"
SECRETS = (
    HEAD
    + """
parameters: {password: {type: string, hidden: true, default: swordfish}}
resources:
  salt: {type: OS::Heat::RandomString}
  copy: {type: OS::Heat::Value, properties: {value: {get_param: password}}}
  vm: {type: OS::Nova::Server, properties: {user_data: {get_param: password}}}
  site: {type: site.yaml, properties: {given: {get_resource: salt}}}
outputs:
  joined: {value: {list_join: [":", [admin, {get_param: password}]]}}
  copied: {value: {get_attr: [copy, value]}}
  nested: {value: {get_attr: [site, echo]}}
  address: {value: {get_attr: [vm, first_address]}}
  fixed: {value: {get_attr: [site, fixed]}}
"""
)
SITE = HEAD + "parameters: {given: {type: string}}\n"
SITE += "outputs: {echo: {value: {get_param: given}}, fixed: {value: 1}}"


def ours(engine, name):
    operation = engine.apply(engine.preview(name, Inputs("t.yaml", text=PLAIN)))
    assert operation.wait(60) and operation.succeeded


def with_nested(heat):
    stack = heat.add("shop", OUTER, files={"site.yaml": PLAIN})
    stack.nested["site"] = type(stack)("shop-site-abcdefghijkl", PLAIN)
    return stack


def test_every_page_is_listed(heat, cli):
    for number in range(230):
        heat.add(f"s{number:03}", PLAIN)
    listed = json.loads(cli("list --json").stdout)
    assert [(s["name"], s["in_heat"]) for s in listed] == [(f"s{n:03}", True) for n in range(230)]


def test_a_name_that_both_have_means_ours_even_once_that_is_deleted(heat, engine, cli):
    ours(engine, "shop")
    theirs = heat.add("shop", PLAIN)
    assert re.search(r"^shop .*\n^heat:shop ", cli("list").stdout, re.M)
    assert engine.show("shop").id != theirs.id == engine.show("heat:shop").id
    cli("delete shop --yes")
    cli("delete shop --yes", status=2)
    assert heat.changes == []


def test_what_hidden_parameters_flow_into_is_masked(heat, engine):
    stack = heat.add("shop", SECRETS, files={"site.yaml": SITE})
    stack.outputs = dict.fromkeys(stack.template["outputs"], "plain")
    stack.attributes["salt"] = {"value": "pepper"}
    masked = [name for name, value in engine.show("shop").outputs.items() if value == "******"]
    assert masked == ["joined", "copied", "nested"]
    assert engine.show("shop", reveal=True).outputs == stack.outputs
    assert engine.describe("shop", "salt").attributes == {"value": "******"}
    assert "swordfish" not in engine.template("shop")


def test_the_root_cause_is_the_member_that_failed(heat, cli):
    stack = with_nested(heat)
    stack.states["site"] = ("CREATE_FAILED", "a member failed")
    stack.nested["site"].states["note"] = ("CREATE_FAILED", "no valid host")
    stack.set_status("CREATE_FAILED", "Resource CREATE failed")
    assert "Root cause: site/note: no valid host" in cli("show shop").stdout


@pytest.mark.parametrize("name", ["suspend", "abandon", "protect"])
def test_what_is_not_passed_to_heat_is_refused_by_name(heat, engine, name):
    heat.add("shop", PLAIN)
    call = {
        "suspend": lambda: engine.preview_suspend("shop"),
        "abandon": lambda: engine.abandon("shop", engine.home / "out"),
        "protect": lambda: engine.protect("shop", "note"),
    }[name]
    with pytest.raises(Refused, match=f"'shop' is Heat's, and {name} is only"):
        call()


def test_a_check_needs_more_than_heat_s_address(heat, engine):
    heat.add("shop", PLAIN)
    with pytest.raises(Refused, match="only Heat's address is known"):
        engine.check("shop")


def test_our_stacks_are_listed_and_made_while_heat_refuses(heat, engine, cli):
    heat.failing = 403
    ours(engine, "own")
    result = cli("list")
    assert "own" in result.stdout
    assert "Heat's stacks are not listed: Heat: not now (HTTP 403)" in result.stderr


def test_apply_makes_no_second_copy_of_a_stack_while_heat_is_down(heat, engine):
    heat.add("shop", PLAIN)
    heat.failing = 503
    inputs = Inputs("t.yaml", text=PLAIN)
    with pytest.raises(Refused, match="not known whether Heat has a stack 'shop'"):
        engine.preview("shop", inputs)
    assert engine.preview("shop", inputs, only="create").action == "create"


def test_heat_is_found_in_the_catalog_and_other_projects_are_left_out(tmp_path, monkeypatch):
    stack = {"stack_status": "CREATE_COMPLETE", "stack_name": "shop"}
    both = [stack | {"id": "mine", "project": "p1"}, stack | {"id": "theirs", "project": "p2"}]
    with closing(MockCloud()) as cloud:
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"real": cloud.entry()}}))
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
        with Engine(cloud="real") as engine:
            assert (engine.stacks(), engine.warnings) == ([], [])
        cloud.catalog["orchestration"] = "/heat/v1/p1"
        cloud.canned["/heat/v1/p1/stacks"] = {"stacks": both}
        with Engine(cloud="real") as engine:
            assert ([stack.id for stack in engine.stacks()], engine.warnings) == (["mine"], [])


def test_read_only_refuses_every_change(heat, engine, cli, tmp_path):
    ours(engine, "own")
    heat.add("shop", PLAIN)
    (tmp_path / "cloud.yaml").write_text("providers: []")
    with Engine(cloud="lab", read_only=True) as lab, Engine(read_only=True) as local:
        for change in (
            lambda: lab.apply(lab.preview_delete("shop")),
            lambda: lab.apply(lab.preview_delete("own")),
            lambda: lab.cancel("shop"),
            lambda: lab.check("own"),
            lambda: lab.signal("own", "note"),
            lambda: lab.clear_hook("own", "note"),
            lambda: lab.protect("own", "note"),
            lambda: lab.forget("own", "note"),
            lambda: lab.abandon("own", tmp_path / "out"),
            lambda: local.load_cloud(tmp_path / "cloud.yaml"),
            lambda: local.capacity.create_provider("new", ProviderEdit()).apply(),
        ):
            with pytest.raises(Refused, match="--read-only"):
                change()
    for words in ("--read-only delete shop --yes", "delete shop --read-only"):
        assert "--read-only" in cli(words, status=2).stderr
    assert heat.changes == []
    assert len(engine.history("own")) == 1


async def test_the_screen_reads_nested_stacks_on_demand_and_outlasts_heat(
    heat, engine, monkeypatch
):
    monkeypatch.setattr(polling, "SLOW_SECONDS", 0.3)
    ours(engine, "own")
    stack = with_nested(heat)
    heat.answering.clear()
    async with terminal(engine) as screen:
        await screen.see("lab, project bluefin", "own · CREATE_COMPLETE", "Heat is slow")
        heat.answering.set()
        await screen.see("heat:shop")
        await screen.press("j")
        await screen.see("select it to read its members")
        await screen.press("enter")
        await screen.see("site/note")
        heat.failing = 503
        await screen.see(re.compile(r"HTTP 503.*\n?.* old"), "site/note")
        stack.set_status("UPDATE_COMPLETE")
        heat.failing = None
        await screen.see("heat:shop · UPDATE_COMPLETE")
        await screen.gone("HTTP 503")


async def test_cloud_switches_and_read_only_hides_what_changes(heat):
    heat.add("shop", PLAIN)
    with Engine(cloud="local", read_only=True) as engine:
        async with terminal(engine) as screen:
            await screen.see("local cloud", "read-only")
            await screen.type(":cloud ")
            await screen.see("local  lab")
            await screen.type("la")
            await screen.press("tab", "enter")
            await screen.see("lab, project bluefin", "read-only", "heat:shop", "p preview")
            assert "delete" not in screen.text and "n new" not in screen.text
            await screen.press("p")
            await screen.see("Heat, not stackview", "p preview")
            assert "a apply" not in screen.text
            await screen.command("cloud nowhere")
            await screen.see("'nowhere'", "That did not work")
            await screen.press("escape")
            await screen.command("cloud local")
            await screen.see("local cloud", "There are no stacks yet")


def test_with_only_heats_address_there_is_no_placement(heat, cli):
    assert "the cloud 'lab' has no Placement" in cli("capacity show", status=2).output
    assert heat.calls == []
