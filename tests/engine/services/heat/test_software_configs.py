"""Software configs, and the user data that a server gets from them."""

import json
from email import message_from_string

import pytest
import yaml
from bench import actions, attr, change_of, hot, ref, resource, server
from guest_support import boot

from stackview.engine import Cause, InvalidInput

SCRIPT = "#!/bin/sh\necho hello\n"
INIT = {"AWS::CloudFormation::Init": {"config": {"files": {"/etc/motd": {"content": "$(é) `x`"}}}}}


def config(text=SCRIPT):
    return resource("Heat::SoftwareConfig", config=text)


def parts(archive):
    return [
        (part.get_content_type(), part.get_filename(), part.get_payload(decode=True).decode())
        for part in message_from_string(archive).get_payload()
    ]


def configured(text=SCRIPT, **more):
    given = {"user_data_format": "RAW", "user_data": ref("config"), **more}
    return hot({"config": config(text), "vm": server(**given)})


@pytest.mark.parametrize("format", ["RAW", "SOFTWARE_CONFIG"])
def test_a_guest_gets_the_content_of_a_config(bench, booted, format):
    bench.apply(configured(user_data_format=format))
    assert booted == [SCRIPT]
    assert actions(bench.preview(configured(user_data_format=format))) == {}


def test_a_changed_config_replaces_the_server(bench, booted):
    bench.apply(configured())
    plan = bench.preview(configured("#!/bin/sh\n"))
    change = change_of(plan, "vm")
    assert (change.action, change.certain) == ("replace", True)
    assert change.cause == Cause("resource", "config")
    assert "data-loss" in change.effects
    bench.complete(plan)
    assert booted == [SCRIPT, "#!/bin/sh\n"]


def test_a_rebuild_gets_the_content_too(bench, booted):
    bench.apply(configured(user_data_update_policy="REBUILD"))
    plan = bench.preview(configured("#!/bin/sh\n", user_data_update_policy="REBUILD"))
    assert actions(plan) == {"config": "replace", "vm": "update"}
    bench.complete(plan)
    assert booted[-1] == "#!/bin/sh\n"


def test_a_config_reaches_a_server_in_a_nested_stack(bench, booted):
    inner = server(user_data_format="RAW", user_data={"get_param": "boot"})
    bench.write("node.yaml", hot({"vm": inner}, parameters={"boot": {"type": "string"}}))
    template = hot({"config": config(), "node": resource("node.yaml", boot=ref("config"))})
    bench.apply(template)
    template["resources"]["second"] = resource("node.yaml", boot=ref("config"))
    bench.apply(template)
    assert booted == [SCRIPT, SCRIPT]


def test_an_archive_holds_configs_texts_and_other_archives(bench, booted):
    inner = [{"config": "#!/bin/sh\r\necho é\r\n", "subtype": "x-shellscript", "filename": "b.sh"}]
    outer = [
        {"config": ref("cloud")},
        {"config": ref("script")},
        {"config": ref("inner"), "type": "multipart"},
    ]
    resources = {
        "cloud": resource("Heat::CloudConfig", cloud_config={"packages": ["git"], "x": "yes"}),
        "script": config(),
        "inner": resource("Heat::MultipartMime", parts=inner),
        "all": resource("Heat::MultipartMime", parts=outer),
        "vm": server(user_data_format="RAW", user_data=ref("all")),
    }
    bench.apply(hot(resources))
    cloud, *rest = parts(booted[0])
    assert cloud[2].startswith("#cloud-config\n")
    assert yaml.safe_load(cloud[2]) == {"packages": ["git"], "x": "yes"}
    assert rest == [
        ("text/plain", None, SCRIPT),
        ("text/x-shellscript", "b.sh", inner[0]["config"]),
    ]
    assert actions(bench.preview(hot(resources))) == {}


def test_secrets_stay_marked_through_configs(bench, booted):
    resources = {
        "cloud": resource("Heat::CloudConfig", cloud_config={"password": {"get_param": "pin"}}),
        "all": resource("Heat::MultipartMime", parts=[{"config": ref("cloud")}]),
        "direct": resource("Heat::MultipartMime", parts=[{"config": {"get_param": "pin"}}]),
        "vm": server(user_data_format="RAW", user_data=ref("all")),
    }
    outputs = {name: {"value": attr(name, "config")} for name in ("cloud", "all", "direct")}
    hidden = {"pin": {"type": "string", "hidden": True}}
    stack = bench.apply(hot(resources, parameters=hidden, outputs=outputs), {"pin": "q7z"})
    assert stack.outputs == dict.fromkeys(outputs, "******")
    assert "password: q7z" in booted[0]
    assert "q7z" not in repr([bench.engine.describe("s", name) for name in resources])


def test_a_plain_script_needs_no_wrapping(bench, booted):
    bench.apply(hot({"vm": server(user_data=SCRIPT)}))
    assert booted == [SCRIPT]


def test_metadata_is_put_where_cfn_init_reads_it(bench, booted, tmp_path):
    bench.apply(hot({"vm": server(user_data=SCRIPT, _metadata=INIT)}))
    assert parts(booted[0])[-1] == ("text/x-shellscript", "cfn-userdata", SCRIPT)
    assert json.loads(boot(booted[0], tmp_path).read_text()) == INIT


def test_a_cloud_config_that_would_not_be_applied_is_warned_of(bench):
    (warning,) = bench.preview(configured(user_data_format="HEAT_CFNTOOLS")).warnings
    assert "RAW would apply it" in warning.message


@pytest.mark.parametrize(
    ("user_data", "words"),
    [
        ("0b1f4a52-9c1e-4c57-8d0a-3f6f2f1c9e11", "not of a config in this stack"),
        (ref("structured"), "this config is structured"),
        ("x" * 50_000, "Nova takes at most 49,149"),
    ],
    ids=["foreign", "structured", "large"],
)
def test_what_a_guest_cannot_be_given_is_refused(bench, user_data, words):
    resources = {
        "structured": resource("Heat::StructuredConfig", config={"a": 1}),
        "vm": server(user_data_format="RAW", user_data=user_data),
    }
    with pytest.raises(InvalidInput, match=words) as caught:
        bench.preview(hot(resources))
    assert caught.value.problems[0].path == "resources.vm.properties.user_data"


def test_a_real_guest_is_not_promised_anything_to_poll(bench, real_guests):
    polling = configured(
        user_data_format="SOFTWARE_CONFIG", software_config_transport="POLL_TEMP_URL"
    )
    (warning,) = bench.preview(polling).warnings
    assert "its guest gets nothing to poll" in warning.message
    bench.apply(hot({"vm": server(_metadata=INIT)}))
    (warning,) = bench.preview(hot({"vm": server(_metadata={"new": 1})})).warnings
    assert "the running guest polls nothing" in warning.message
    assert not bench.preview(hot({"vm": server(_metadata={"new": 1}, user_data=SCRIPT)})).warnings


def test_a_multipart_part_that_is_no_archive_is_left_out(bench):
    given = [{"config": "plain", "type": "multipart"}, {"config": SCRIPT}]
    bench.apply(hot({"all": resource("Heat::MultipartMime", parts=given)}))
    assert [part[2] for part in parts(bench.engine.describe("s", "all").attributes["config"])] == [
        SCRIPT
    ]
    assert any("part 1 is left out" in event.reason for event in bench.engine.events("s"))
