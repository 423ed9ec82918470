"""Stack operations against the real Heat, which `tests/peers/heat` installs and starts."""

import asyncio
import json
import re
import subprocess
import time

import httpx
import pytest
from heat_mock import use_cloud
from manifest_support import TESTS, peer_folder
from screen_support import terminal

from stackview.engine import Inputs, StalePlan
from stackview.engine.clouds.openstack import heat_api

pytestmark = [pytest.mark.peer, pytest.mark.timeout(900)]

PORT = 18010
ENDPOINT = f"http://127.0.0.1:{PORT}/v1/admin"
TEST = "OS::Heat::TestResource"
SHOP = """
heat_template_version: 2021-04-16
parameters:
  password: {type: string, hidden: true}
  word: {type: string, default: one}
  count: {type: number, default: 2}
resources:
  salt: {type: OS::Heat::RandomString}
  base:
    type: OS::Heat::TestResource
    properties: {value: {get_param: word}, update_replace: true}
  user: {type: OS::Heat::TestResource, properties: {value: {get_resource: base}}}
  login:
    type: OS::Heat::Value
    properties:
      value: {list_join: [":", [{get_param: password}, {get_attr: [salt, value]}]]}
  site: {type: Shop::Site, properties: {given: {get_attr: [base, output]}}}
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: count}
      resource_def: {type: lib/site.yaml, properties: {given: "web-%index%"}}
  all: {type: OS::Heat::Value, properties: {value: {get_attr: [web, echo]}}}
outputs:
  login: {value: {get_attr: [login, value]}}
  all: {value: {get_attr: [all, value]}}
"""
SITE = """
heat_template_version: 2021-04-16
parameters: {given: {type: string}, token: {type: string, hidden: true}}
resources:
  page: {type: OS::Heat::TestResource, properties: {value: {get_param: given}}}
  key: {type: OS::Heat::Value, properties: {value: [{get_param: token}, {get_file: motd.txt}]}}
outputs: {echo: {value: {get_attr: [page, output]}}}
"""
ENVIRONMENT = {
    "resource_registry": {"Shop::Site": "lib/site.yaml"},
    "parameter_defaults": {"token": "tokentoken"},
}


def script(verb):
    command = [TESTS / "peers/heat", verb, peer_folder("heat"), str(PORT)]
    subprocess.run(command, check=True, stdout=subprocess.PIPE)


class OtherClient:
    """Changes Heat's stacks without stackview, as another user would."""

    def __init__(self):
        self.http = httpx.Client(base_url=ENDPOINT, trust_env=False, timeout=120)
        self.paths = {}

    def start(self, name, template, **more):
        answer = self.http.post("/stacks", json={"stack_name": name, "template": template} | more)
        self.paths[name] = f"/stacks/{name}/{answer.raise_for_status().json()['stack']['id']}"

    def create(self, name, template, **more):
        self.start(name, template, **more)
        return self.settled(name)

    def update(self, name, **body):
        self.http.patch(self.paths[name], json=body).raise_for_status()

    def settled(self, name):
        while (stack := self.stack(name))["stack_status"].endswith("_IN_PROGRESS"):
            time.sleep(0.3)
        return stack["stack_status"]

    def stack(self, name):
        return self.http.get(self.paths[name]).json()["stack"]


@pytest.fixture(scope="module")
def other_client():
    script("up")
    yield OtherClient()
    script("down")


@pytest.fixture
def heat(other_client, tmp_path, monkeypatch):
    use_cloud(tmp_path, monkeypatch, ENDPOINT)


def single(**properties):
    resources = {"only": {"type": TEST, "properties": properties}}
    return {"heat_template_version": "2021-04-16", "resources": resources}


def changes(plan):
    return {change.resource: change.action for change in plan.changes if change.action != "keep"}


def test_a_stack_is_previewed_updated_and_deleted_through_heat(other_client, engine, cli, tmp_path):
    files = {"lib/site.yaml": SITE, "motd.txt": "hello"}
    given = {"files": files, "environment": ENVIRONMENT, "parameters": {"password": "swordfish"}}
    assert other_client.create("shop", SHOP, **given) == "CREATE_COMPLETE"
    (tmp_path / "lib").mkdir()
    on_disk = {"shop.yaml": SHOP, "lib/site.yaml": SITE, "lib/motd.txt": "hello"}
    for name, text in (on_disk | {"env.yaml": json.dumps(ENVIRONMENT)}).items():
        (tmp_path / name).write_text(text)
    template = tmp_path / "shop.yaml"

    assert changes(engine.preview("shop", Inputs(existing=True))) == {}
    assert changes(engine.preview("shop", Inputs(template, existing=True))) == {}
    before = engine.show("shop")
    assert before.outputs == {"login": "******", "all": ["web-0", "web-1"]}
    assert ["user", "base"] in json.loads(cli("graph shop --json").stdout)["edges"]

    stale = engine.preview_delete("shop")
    plan = engine.preview("shop", Inputs(template, (), {"word": "two", "count": 1}, existing=True))
    assert changes(plan) == {
        "base": "replace",
        **dict.fromkeys(["user", "site", "site/page", "web", "all"], "update"),
        **dict.fromkeys(["web/1", "web/1/page", "web/1/key"], "delete"),
    }
    operation = engine.apply(plan)
    events = list(operation.events())
    assert operation.succeeded
    assert (events[-1].resource, events[-1].status) == (None, "UPDATE_COMPLETE")
    updated = {e.resource for e in events if e.status == "UPDATE_COMPLETE"}
    assert {"user", "site/page", "all"} <= updated
    assert not updated & {"salt", "login", "site/key", "web/0/page"}
    after = engine.show("shop", reveal=True)
    ids = {path: resource.id for path, resource in after.resources.items()}
    assert [path for path in ids if ids[path] != before.resources[path].id] == ["base"]
    assert after.outputs["login"].startswith("swordfish:")
    with pytest.raises(StalePlan):
        engine.apply(stale)

    whole = ["-t", template, "-e", tmp_path / "env.yaml", "-P", "password=marlin", "-P", "count=1"]
    cli("update shop --yes -P word=two", *whole)
    assert engine.show("shop", reveal=True).outputs["login"].startswith("marlin:")
    last = json.loads(cli("delete shop --yes --json").stdout.splitlines()[-1])
    assert (last["resource"], last["status"]) == (None, "DELETE_COMPLETE")
    assert other_client.stack("shop")["stack_status"] == "DELETE_COMPLETE"


def test_a_failure_is_told_retried_and_a_running_update_cancelled(other_client, engine, cli):
    assert other_client.create("broken", single(fail=True)) == "CREATE_FAILED"
    assert engine.show("broken").failure.resource == "only"
    assert changes(engine.preview_retry("broken")) == {"only": "replace"}
    other_client.update("broken", template=single(wait_secs=2))
    last = json.loads(cli("events broken --follow --json").stdout.splitlines()[-1])
    assert (last["resource"], last["status"]) == (None, "UPDATE_COMPLETE")
    other_client.update("broken", template=single(value="slow", wait_secs=20))
    cli("cancel broken --no-rollback")
    assert other_client.stack("broken")["stack_status"] == "UPDATE_FAILED"


@pytest.mark.parametrize("disable_rollback", [True, False])
def test_a_create_is_cancelled(other_client, cli, disable_rollback):
    name = f"slow-{disable_rollback}"
    other_client.start(name, single(wait_secs=20), disable_rollback=disable_rollback)
    assert "cannot roll back" in cli(f"cancel {name} --rollback --yes", status=2).stderr
    assert other_client.stack(name)["stack_status"] == "CREATE_IN_PROGRESS"
    cli(f"cancel {name}")
    assert other_client.stack(name)["stack_status"] == "CREATE_FAILED"


def test_an_update_is_cancelled_with_the_rollback_and_timeout_that_it_was_given(other_client, cli):
    other_client.create("undone", single(value="one"), timeout_mins=7)
    cli("update undone --existing --yes")
    assert other_client.stack("undone")["timeout_mins"] == 7
    cli("update undone --existing --yes --timeout 60")
    assert other_client.stack("undone")["timeout_mins"] == 60
    slower = single(value="one")
    slower["resources"]["slow"] = single(wait_secs=8)["resources"]["only"]
    other_client.update("undone", template=slower, disable_rollback=False)
    cli("cancel undone")
    assert other_client.settled("undone") == "ROLLBACK_COMPLETE"


@pytest.mark.parametrize("how", ["kept", "given", "other_client"])
def test_a_value_stays_masked_after_hidden_is_taken_off(other_client, cli, tmp_path, how):
    name = f"unhidden-{how}"
    files = {"lib/site.yaml": SITE, "motd.txt": "hello"}
    environment = ENVIRONMENT | {"parameter_defaults": {"token": "kanary-token"}}
    given = {"files": files, "environment": environment, "parameters": {"password": "kanary-1"}}
    assert other_client.create(name, SHOP, **given) == "CREATE_COMPLETE"
    shop, site = (text.replace(", hidden: true", "") for text in (SHOP, SITE))
    shop += "  password: {value: {get_param: password}}\n"
    (tmp_path / "lib").mkdir()
    on_disk = {"shop.yaml": shop, "lib/site.yaml": site, "lib/motd.txt": "hello"}
    for file, text in (on_disk | {"env.yaml": json.dumps(environment)}).items():
        (tmp_path / file).write_text(text)
    inputs = f"-t {tmp_path}/shop.yaml " + (
        f"-e {tmp_path}/env.yaml -P password=kanary-1" if how == "given" else "--existing"
    )
    printed = [cli(f"preview {name} {inputs} --json").output]
    if how == "other_client":
        other_client.update(name, template=shop, files=files | {"lib/site.yaml": site})
    else:
        printed.append(cli(f"update {name} {inputs} --yes").output)
    assert other_client.settled(name) == "UPDATE_COMPLETE"
    assert other_client.stack(name)["parameters"]["password"] == "kanary-1"
    for words in ("show {}", "show {} login", "show {} site/key", "events {}", "template {}"):
        printed.append(cli(words.format(name), "--json").output)
    printed.append(cli(f"preview {name} --existing -P password=other --json").output)
    assert [text for text in printed if "kanary" in text] == []
    revealed = json.loads(cli(f"show {name} --reveal --json").stdout)
    assert revealed["outputs"]["password"] == revealed["parameters"]["password"] == "kanary-1"


QUOTING = """
heat_template_version: 2021-04-16
parameters: {password: {type: string, hidden: true}}
resources:
  salt: {type: OS::Heat::RandomString}
  word: {type: OS::Heat::TestResource, properties: {value: SOURCE}}
  bad: {type: OS::Heat::TestResource, properties: {wait_secs: {get_attr: [word, output]}}}
"""


GENERATED = "{get_attr: [salt, value]}"
JOINED = "{list_join: ['-', [{get_param: password}, {get_attr: [salt, value]}]]}"


@pytest.mark.parametrize("source", [GENERATED, JOINED], ids=["generated", "given"])
def test_a_secret_that_heat_quotes_is_masked(other_client, engine, cli, tmp_path, source):
    name, template = f"quoting-{len(source)}", tmp_path / "quoting.yaml"
    other_client.create(name, single())
    template.write_text(QUOTING.replace("SOURCE", source))
    printed = [cli(f"update {name} -t {template} -P password=kanary-1 --yes", status=1).output]
    secret = engine.describe(name, "word", reveal=True).attributes["output"]
    assert secret in other_client.stack(name)["stack_status_reason"]
    printed += [cli(words, "--json").output for words in (f"show {name}", f"events {name}", "list")]
    assert [text for text in printed if secret in text or "kanary" in text] == []
    assert "******" in printed[2]


def test_a_secret_of_another_client_is_masked_in_a_failure(other_client, cli):
    template = QUOTING.replace("SOURCE", "{get_param: password}")
    other_client.create("foreign", template, parameters={"password": "kanary-1"})
    assert "kanary-1" in other_client.stack("foreign")["stack_status_reason"]
    for words in ("show foreign", "events foreign", "list"):
        assert "kanary" not in cli(words, "--json").output


def test_more_stacks_than_one_page(other_client, engine, monkeypatch):
    monkeypatch.setattr(heat_api, "PAGE", 3)
    names = [f"page{number}" for number in range(7)]
    for name in names:
        other_client.create(name, {"heat_template_version": "2021-04-16"})
    assert [stack.name for stack in engine.stacks() if stack.name in names] == names


async def test_the_screen_follows_an_outside_update_and_a_restart(other_client, engine):
    other_client.create("watched", single(value="one"))
    async with terminal(engine) as screen:
        await screen.see("heat:watched")
        await screen.command("stack heat:watched")
        await screen.see("heat:watched · CREATE_COMPLETE", "only")
        await asyncio.to_thread(
            other_client.update, "watched", template=single(value="2", wait_secs=4)
        )
        await screen.see("heat:watched · UPDATE_IN_PROGRESS", "updating")
        await screen.see("heat:watched · UPDATE_COMPLETE", re.compile("only +✔ UPDATE_COMPLETE"))
        await asyncio.to_thread(script, "down")
        await screen.see("Heat of 'lab'", "trying again", "only")
        await asyncio.to_thread(script, "again")
        await screen.gone("trying again")
        await screen.press("D")
        await screen.see("Heat, not stackview", "a apply")
        await screen.apply()
        await screen.see("Type watched")
        await screen.type("watched")
        await screen.press("enter")
        await screen.see("Stacks", within="#stacks")
        await screen.gone("heat:watched", within="#stacks")
    assert other_client.stack("watched")["stack_status"] == "DELETE_COMPLETE"
