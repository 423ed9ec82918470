"""Check, restart, abandon, adopt, hooks, batches and webhooks."""

import json
import stat
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from bench import actions, attr, change_of, eventually, group, hot, linked, probe, resource, server

from stackview.engine import Cause, Diff, Inputs, InvalidInput, NotFound, Refused


def test_check_reports_drift_by_property_and_refresh_repairs_it(bench):
    template = linked(name="web", metadata={"role": "web"})
    bench.apply(template)
    ids, cloud, created = bench.ids(), bench.behind_its_back, bench.engine.show("s")
    assert bench.run_check().status == "CHECK_COMPLETE"
    checked = bench.engine.show("s")
    assert all(r.started >= created.latest.finished for r in checked.resources.values())
    cloud.update("server", ids["server"], {"metadata": {"role": "db"}})
    cloud.act(
        "server", ids["server"], "resize", {"flavor_id": cloud.lookup("flavor", "m1.medium")["id"]}
    )
    cloud.update("network", ids["net"], {"admin_state_up": False})

    assert bench.run_check().status == "CHECK_FAILED"
    drift = {
        path: set(map(str, r.drift))
        for path, r in bench.engine.show("s").resources.items()
        if r.drift
    }
    assert drift == {
        "net": {str(Diff("admin_state_up", True, False))},
        "server": {
            str(Diff("metadata", {"role": "web"}, {"role": "db"})),
            str(Diff("flavor", "m1.small", "m1.medium")),
        },
    }
    plain = bench.preview(template)
    assert actions(plain) == {} and "--refresh" in plain.warnings[0].message

    # The template accepts the new flavor, and the rest is repaired.
    plan = bench.preview(
        linked(name="web", metadata={"role": "web"}, flavor="m1.medium"), refresh=True
    )
    assert actions(plan) == {"net": "update", "server": "update"}
    assert change_of(plan, "server").diff == (Diff("metadata", {"role": "db"}, {"role": "web"}),)
    bench.complete(plan)
    assert bench.run_check().succeeded and bench.ids() == ids


def test_what_was_deleted_outside_is_made_again(bench):
    bench.apply(linked())
    bench.behind_its_back.delete("server", bench.ids()["server"])
    plan = bench.preview(linked(), refresh=True)
    assert actions(plan) == {"server": "replace", "attachment": "replace"}
    assert not plan.loses_data
    assert bench.complete(plan).outputs == {"address": "10.1.0.2"}
    assert bench.run_check().succeeded


def test_a_check_does_not_hide_that_a_stack_is_suspended(bench):
    bench.apply(hot({"web": server()}))
    plan = bench.engine.preview_suspend("s")
    assert plan.changes[0].effects == ("downtime",)
    bench.complete(plan)
    assert bench.behind_its_back.read("server", bench.ids()["web"])["status"] == "SUSPENDED"
    assert bench.run_check().succeeded
    assert bench.complete(bench.engine.preview_resume("s")).status == "RESUME_COMPLETE"
    assert bench.behind_its_back.read("server", bench.ids()["web"])["status"] == "ACTIVE"


def test_an_unhealthy_member_is_replaced_at_the_next_update(bench):
    template = hot({"pool": group(3, server())})
    bench.apply(template)
    bench.engine.mark_unhealthy("s", "pool/1", "it hangs")
    plan = bench.preview(template)
    assert actions(plan) == {"pool": "update", "pool/1": "replace"}
    assert change_of(plan, "pool/1").cause == Cause("state", "CHECK_FAILED")
    bench.engine.mark_unhealthy("s", "pool/1", reset=True)
    assert actions(bench.preview(template)) == {}


def test_a_restart_replaces_a_resource_with_its_dependents(bench):
    bench.apply(linked())
    before = bench.ids()
    plan = bench.engine.preview_restart("s", "port")
    assert actions(plan) == dict.fromkeys(["port", "server", "attachment"], "replace")
    bench.complete(plan)
    assert {path for path, id in bench.ids().items() if id != before[path]} == set(actions(plan))
    assert bench.run_check().succeeded


def test_abandon_and_adopt_keep_every_id_and_secret(bench):
    bench.write(
        "inner.yaml",
        hot(
            {"key": resource("Heat::RandomString")},
            outputs={"key": {"value": attr("key", "value")}},
        ),
    )
    template = linked()
    template["resources"] |= {"site": resource("inner.yaml"), "pool": group(3, server())}
    template["outputs"]["key"] = {"value": attr("site", "key")}
    bench.apply(template)
    template["resources"]["pool"] = group(2, server(), removal_policies=[{"resource_list": [0]}])
    bench.apply(template)
    template["resources"]["pool"] = group(2, server())
    bench.apply(template)
    bench.engine.protect("s", "volume")
    ids, held, outputs = bench.ids(), bench.objects(), bench.engine.show("s", reveal=True).outputs

    file = bench.folder / "handover.json"
    bench.engine.abandon("s", file)
    assert (bench.engine.stacks(), bench.objects()) == ([], held)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    adopted = bench.complete(bench.engine.preview_adopt("t", file))
    assert (adopted.status, bench.ids("t"), bench.objects()) == ("ADOPT_COMPLETE", ids, held)
    assert bench.engine.show("t", reveal=True).outputs == outputs
    assert adopted.outputs["key"] == "******" and adopted.resources["volume"].protected
    assert actions(bench.preview(template, name="t")) == {}
    with pytest.raises(Refused, match="of stack 't'"):
        bench.engine.preview_adopt("u", file)
    with pytest.raises(InvalidInput, match="File exists"):
        bench.engine.abandon("t", file)

    bench.engine.unprotect("t", "volume")
    bench.delete("t")
    assert bench.objects("server", "port", "volume") == set()


def test_a_file_in_heats_own_form_can_be_adopted(bench):
    id = bench.behind_its_back.create("volume", {"size": 3}, "theirs")["id"]
    entry = {"name": "v", "type": "OS::Cinder::Volume", "resource_id": id, "resource_data": {}}
    document = {
        "template": hot({"v": resource("Cinder::Volume", size=5)}),
        "resources": {"v": entry},
    }
    bench.complete(bench.engine.preview_adopt("s", bench.write("heat.json", json.dumps(document))))
    plan = bench.engine.preview("s", Inputs(existing=True))
    assert plan.changes[0].diff == (Diff("size", 3, 5),)


def two_parameter_template(default="1"):
    parameters = {
        "a": {"type": "string", "default": default},
        "b": {"type": "string", "default": default},
    }
    return hot(
        {"x": probe(value={"list_join": ["+", [{"get_param": "a"}, {"get_param": "b"}]]})},
        parameters=parameters,
        outputs={"v": {"value": attr("x", "output")}},
    )


def test_existing_history_and_going_back(bench):
    bench.apply(two_parameter_template(), {"a": "2"})
    first = (bench.folder / "main.yaml").read_text()
    (bench.folder / "main.yaml").unlink()
    assert bench.complete(
        bench.engine.preview("s", Inputs(parameters={"b": "3"}, existing=True))
    ).outputs == {"v": "2+3"}
    assert bench.apply(two_parameter_template("9")).outputs == {"v": "9+9"}
    assert bench.engine.template("s", 1) == first != bench.engine.template("s")

    plan = bench.engine.preview_revision("s", 1)
    assert plan.changes[0].diff == (Diff("value", "9+9", "2+1"),)
    bench.complete(plan)
    bench.delete()
    assert [r.action for r in bench.engine.history("s")] == [
        "create",
        "update",
        "update",
        "update",
        "delete",
    ]
    assert [(s.name, s.status) for s in bench.engine.stacks(deleted=True)] == [
        ("s", "DELETE_COMPLETE")
    ]
    with pytest.raises(NotFound, match="no template at revision 5"):
        bench.engine.template("s", 5)


def test_hooks_pause_a_resource_until_they_are_cleared(bench):
    hooks = ["pre-create", "post-create", "pre-update", "post-update", "pre-delete", "post-delete"]
    environment = {"resource_registry": {"resources": {"pool": {"1": {"hooks": hooks}}}}}
    plans = [
        lambda: bench.preview(hot({"pool": group(2, probe(value="a"))}), environment=environment),
        lambda: bench.preview(hot({"pool": group(2, probe(value="b"))}), environment=environment),
        lambda: bench.engine.preview_delete("s"),
    ]
    remaining = iter(hooks)
    for plan in plans:
        operation = bench.engine.apply(plan())
        for hook in (next(remaining), next(remaining)):
            eventually(lambda hook=hook: bench.engine.show("s").resources["pool/1"].hook == hook)
            assert not operation.done
            with pytest.raises(Refused, match="not paused"):
                bench.engine.clear_hook("s", "pool")
            bench.engine.signal("s", "pool/1", {"unset_hook": hook})
        assert operation.wait(60) and operation.succeeded


def test_a_signal_to_a_type_that_takes_none_is_refused(bench):
    bench.apply(hot({"a": probe()}))
    with pytest.raises(Refused, match="takes no signals"):
        bench.engine.signal("s", "a", {})


def batch_sizes(operation):
    """Return the size of each batch of members that were in progress together."""
    batches, running = [], set()
    for event in operation.events():
        if event.resource and "/" in event.resource:
            if event.status.endswith("_IN_PROGRESS"):
                batches += [] if running else [0]
                batches[-1] += 1
            running ^= {event.resource}
    return batches


def test_batch_and_rolling_policies(bench):
    def template(value, **rolling):
        policy = {"batch_create": {"max_batch_size": 3}, "rolling_update": rolling}
        return hot({"pool": group(5, probe(value=value, wait_secs=0.01), _update_policy=policy)})

    assert batch_sizes(bench.run(bench.preview(template("a")))) == [3, 2]
    assert batch_sizes(
        bench.run(bench.preview(template("b", max_batch_size=2, pause_time=0.01)))
    ) == [2, 2, 1]
    assert batch_sizes(
        bench.run(bench.preview(template("c", max_batch_size=5, min_in_service=1)))
    ) == [4, 1]
    assert (
        "no member is spare" in bench.preview(template("d", min_in_service=5)).warnings[0].message
    )


def test_a_global_environment_comes_before_the_operators(bench):
    bench.write(
        "config/stackview/environment.d/site.yaml",
        {"parameter_defaults": {"a": "site", "b": "site"}},
    )
    assert bench.apply(
        two_parameter_template(), environment={"parameter_defaults": {"b": "mine"}}
    ).outputs == {"v": "site+mine"}


def test_webhooks_hear_of_the_stack_and_a_failing_one_only_warns(bench):
    heard = []

    class Listener(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/good":
                heard.append(body["status"])
            self.send_response(204 if self.path == "/good" else 500)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Listener) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{listener.server_port}"
        bench.write(
            "config/stackview/config.yaml", {"webhooks": [f"{address}/t0ken", f"{address}/good"]}
        )
        operation = bench.run(bench.preview(hot({"a": probe()})))
        listener.shutdown()
    assert operation.succeeded and heard == ["CREATE_IN_PROGRESS", "CREATE_COMPLETE"]
    assert len(operation.warnings) == 1 and "t0ken" not in operation.warnings[0]
