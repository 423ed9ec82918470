"""A hidden value appears in nothing that the engine shows."""

import re
import stat

import pytest
from bench import attr, change_of, hot, ref, resource, server

from stackview.engine import Diff, InvalidInput
from stackview.engine.clouds.simulated.cloud import LocalCloud
from stackview.engine.model.errors import CloudError
from stackview.engine.model.values import Scrubber, Secret

OLD, NEW, BAD = "canary-OLD-1", 'canary-"NEW"-2', "canary-BAD"


def template(bench):
    password = {"get_param": "password"}
    inner = hot(
        {"copy": resource("Heat::Value", value={"get_param": "given"})},
        parameters={"given": {"type": "string"}},
        outputs={"echo": {"value": attr("copy", "value")}},
    )
    bench.write("inner.yaml", inner)
    script = {"str_replace": {"template": "echo PW", "params": {"PW": password}}}
    rule = {"allowed_pattern": ".*[0-9]"}
    return hot(
        {
            "web": server(user_data=script, name=password, metadata={"pw": password}),
            "site": resource("inner.yaml", given=password),
        },
        parameters={
            "password": {"type": "string", "hidden": True, "default": OLD, "constraints": [rule]}
        },
        outputs={
            "echo": {"value": attr("site", "echo")},
            "name": {"value": attr("web", "name")},
            "all": {"value": attr("web", "show")},
        },
    )


def everything_shown(bench):
    engine = bench.engine
    details = [engine.describe("s", path) for path in engine.show("s").resources]
    view = engine.capacity.view()
    occupants = [view.consumers_on(row.name) for row in view.report().rows()]
    return repr(
        [
            engine.show("s"),
            details,
            engine.events(),
            engine.history("s"),
            engine.template("s"),
            engine.cloud_objects(),
            occupants,
            engine.form(bench.inputs(template(bench))),
        ]
    )


def test_a_hidden_value_is_shown_nowhere(bench):
    stack = bench.apply(template(bench))
    assert (stack.outputs["echo"], stack.parameters) == ("******", {"password": "******"})
    assert bench.engine.show("s", reveal=True).outputs["echo"] == OLD

    plan = bench.preview(template(bench), {"password": NEW})
    assert Diff("user_data", "******", "******") in change_of(plan, "web").diff
    assert change_of(plan, "site/copy").action == "update"
    bench.engine.save_plan(plan, bench.folder / "plan.json")
    said = [repr(plan), (bench.folder / "plan.json").read_text(), everything_shown(bench)]

    bench.cloud(
        faults=[
            {
                "call": "create",
                "kind": "server",
                "times": 1,
                "message": f"cannot use {NEW!r} after {OLD}",
            }
        ]
    )
    failure = bench.run(plan).failure
    assert failure.reason == "cannot use '******' after ******"
    said.append(everything_shown(bench))
    bench.complete(bench.engine.preview_retry("s"))
    bench.behind_its_back.update("server", bench.ids()["web"], {"metadata": {"pw": OLD}})
    assert not bench.run_check().succeeded
    said += [
        everything_shown(bench),
        repr(bench.preview(template(bench), {"password": NEW}, refresh=True)),
    ]
    with pytest.raises(InvalidInput) as refusal:
        bench.preview(template(bench), {"password": BAD})
    assert re.findall(r".{0,60}canary-.{0,9}", "\n".join([*said, str(refusal.value)])) == []


@pytest.mark.sqlite
def test_the_state_is_readable_by_its_owner_only(bench):
    bench.apply(template(bench))
    home = bench.engine.home
    assert {
        stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.glob("state.db*"))
    } == {0}


@pytest.mark.parametrize("others", [0, 200])
@pytest.mark.parametrize(
    ("secret", "said", "shown"),
    [
        ("abc", "the abc of 'abc'", "the abc of '******'"),
        (4711, "port 4711 is taken", "port ****** is taken"),
        ("Pa ss/é", "PA SS/É, Pa%20ss%2F%C3%A9, Pa+ss%2F%C3%A9", "******, ******, ******"),
        ('a"b\\c<', r"a\"b\\c<, a\\\"b\\\\c<, a&quot;b\c&lt;", "******, ******, ******"),
        ("first line\n}\nlast line", "got 'last line' }", "got '******' }"),
        ("hunter2", "aHVudGVyMg==", "******"),
        (["left-mid", "mid-right"], "a left-mid-right b", "a ****** b"),
    ],
)
def test_a_secret_is_found_in_its_other_spellings(secret, said, shown, others):
    scrubber = Scrubber(map(Secret, [secret, *(f"other-{n}" for n in range(others))]))
    assert scrubber.scrub(said) == shown


def test_what_the_cloud_says_during_a_preview_is_scrubbed(bench, monkeypatch):
    def failing_call(*_):
        raise CloudError(f"volume {OLD} is failing_call")

    name, parameters = {"get_param": "name"}, {"name": {"type": "string", "hidden": True}}
    disk = hot({"disk": resource("Cinder::Volume", size=1, name=name)}, parameters=parameters)
    bench.apply(disk, {"name": OLD})
    borrowing = hot({"net": resource("Neutron::Net", _external_id=name)}, parameters=parameters)
    for token in "ab":
        bench.behind_its_back.create("network", {"name": OLD}, token)
    with pytest.raises(CloudError, match=r"^2 networks are named '\*{6}'"):
        bench.preview(borrowing, {"name": OLD}, name="other")
    monkeypatch.setattr(LocalCloud, "read", failing_call)
    with pytest.raises(CloudError, match=r"^volume \*{6} is failing_call"):
        bench.preview(disk, {"name": NEW}, refresh=True)


def test_a_delete_that_is_blocked_does_not_name_a_secret(bench):
    name, parameters = {"get_param": "name"}, {"name": {"type": "string", "hidden": True}}
    resources = {
        "net": resource("Neutron::Net", name=name),
        "subnet": resource("Neutron::Subnet", name=name, network=ref("net"), cidr="10.1.0.0/24"),
    }
    bench.apply(hot(resources, parameters=parameters), {"name": OLD})
    bench.behind_its_back.create("port", {"network_id": bench.ids()["net"], "name": OLD}, "theirs")
    plan = bench.engine.preview_delete("s")
    assert OLD not in repr([plan, bench.force(plan, "is in use by port")])


@pytest.mark.parametrize("flag", ["true", "Yes", "ture", '"false"', "2", "[x]", "false", "0", ""])
def test_a_template_masks_just_the_defaults_that_the_stack_hides(bench, flag):
    parameter = f"pin: {{type: string, default: canary, hidden: {flag} }}"
    stack = bench.apply(f"heat_template_version: 2021-04-16\nparameters:\n  {parameter}\n")
    assert ("canary" in bench.engine.template("s")) == (stack.parameters["pin"] == "canary")
