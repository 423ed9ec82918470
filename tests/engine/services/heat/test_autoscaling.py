"""Signals that reach a scaling policy's URL: from curl, from a flood, and from the real Aodh."""

import json
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from bench import actions, attr, eventually, host, hot, probe, ref, resource, server
from real_support import set_metrics
from team_support import STACKVIEW

from stackview.engine import Engine, Refused
from stackview.engine.running import signal_listener
from stackview.engine.services.heat.instance_groups import InstanceGroup
from stackview.engine.services.heat.scaling_policies import ScalingPolicy

ALARM = {"alarm_name": "cpu_high", "previous": "ok", "current": "alarm", "reason": "it is 95"}


def policy(amount, **more):
    return resource(
        "Heat::ScalingPolicy",
        auto_scaling_group_id=ref("pool"),
        adjustment_type="change_in_capacity",
        scaling_adjustment=amount,
        **more,
    )


def scalable(member=None, others=None, **sizes):
    sizes = {"min_size": 1, "max_size": 3} | sizes
    pool = resource("Heat::AutoScalingGroup", resource=member or probe(), **sizes)
    return hot({"pool": pool, "up": policy(1), "down": policy(-1), **(others or {})})


def url_of(bench, path, name="s"):
    return bench.engine.describe(name, path, reveal=True).attributes["alarm_url"]


def post(url, body=None, **headers):
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=10)) as connection:
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        connection.request("POST", parts.path, text, headers)
        return connection.getresponse().status


def members(bench):
    return [path[5:] for path in bench.ids() if path.startswith("pool/") and path.count("/") == 1]


def refusals(bench):
    return [e.reason for e in bench.engine.events("s") if e.status == "SIGNAL_FAILED"]


def ended(bench, number, seconds=30):
    """Wait for an operation to end, and return its entry in the history."""

    def entry():
        return next((r for r in bench.engine.history("s")[number - 1 :] if r.finished), None)

    return eventually(entry, seconds)


def refusal_of(bench, path):
    before = len(refusals(bench))
    assert post(url_of(bench, path), ALARM) == 200
    return eventually(lambda: refusals(bench)[before:])[0]


@contextmanager
def listening(bench, url, **options):
    """Run `listen` on an engine of its own, and yield its log."""
    stop, log = threading.Event(), []
    engine = Engine(bench.engine.home, bench.engine.config, signal_url=url, **options)
    with engine, ThreadPoolExecutor(1) as thread:
        running = thread.submit(engine.listen, stop, tell=log.append)
        try:
            eventually(lambda: log or (running.done() and running.result()))
            yield log
        finally:
            stop.set()
            running.result()


@pytest.fixture
def log(bench, listen, url):
    listen(url)
    with listening(bench, url) as lines:
        yield lines


def test_an_alarm_scales_and_the_history_says_who_and_why(bench, log):
    template = scalable(
        others={"size": resource("Heat::Value", value=attr("pool", "current_size"))}
    )
    template["parameters"] = {"password": {"type": "string", "hidden": True}}
    plan = bench.preview(template, {"password": "canary-7c1d"})
    assert not plan.warnings
    bench.complete(plan)
    up = url_of(bench, "up")
    token = up.rpartition("/")[2]
    assert post(up, ALARM | {"reason": f"[b]canary-7c1d\x1b[0m\n{token}"}) == 200
    entry = ended(bench, 2)
    assert (entry.status, entry.user) == ("UPDATE_COMPLETE", "signal from 127.0.0.1")
    assert entry.message == (
        "up: +1: pool goes from 1 to 2; the alarm cpu_high is in the state 'alarm': "
        "[b]****** [0m ******"
    )
    assert bench.engine.describe("s", "size").attributes["value"] == 2
    # As in Heat, any state scales. With `trust+http`, Aodh adds a token of Keystone's.
    assert post(url_of(bench, "down"), {"state": "OK"}, **{"X-Auth-Token": "keystone"}) == 200
    assert ended(bench, 3).message.endswith("from 2 to 1; an alarm is in the state 'ok'")
    assert members(bench) == ["1"]
    eventually(lambda: log[-1] == "s: operation 3: UPDATE_COMPLETE")
    assert token not in str(log) and "canary" not in str(log)


def test_bad_requests_and_a_flood_change_nothing_and_hold_up_no_signal(
    bench, listen, url, monkeypatch
):
    monkeypatch.setattr(signal_listener, "_CONNECTIONS", 8)
    monkeypatch.setattr(signal_listener, "_CROWDED_SECONDS", 0.3)
    listen(url)
    bench.apply(scalable())
    up, down, saved = (
        url_of(bench, "up"),
        url_of(bench, "down"),
        bench.preview(scalable(max_size=2)),
    )
    bare = up.rpartition("/")[0]
    with listening(bench, url), ExitStack() as slow:
        for wrong in (bare, f"{bare}/x", f"{bare}/{down.rpartition('/')[2]}", f"{url}/scale/a/b"):
            assert post(wrong) == 403
        for body in ("{", "[1]", {"unset_hook": "pre-update"}):
            assert post(up, body) == 400
        assert post(up, **{"Content-Length": str(2**30)}) == 413
        with ThreadPoolExecutor(4) as threads:
            assert {*threads.map(post, [down] * 100)} == {200}
        assert eventually(lambda: refusals(bench)) == [
            "the signal from 127.0.0.1 was refused: there is nothing to do: the size of pool is 1, "
            "its min_size"
        ]
        time.sleep(0.3)
        assert len(refusals(bench)) == len(bench.engine.history("s")) == 1
        # A refusal does not make an operator's plan stale.
        bench.complete(saved)
        for _ in range(12):
            address = ("127.0.0.1", urlsplit(url).port)
            slow.enter_context(socket.create_connection(address)).sendall(b"POST /")
        assert post(up) == 200
        ended(bench, 3)
    assert members(bench) == ["0", "1"]


def test_protection_capacity_and_cooldown_refuse_a_signal(bench, log):
    bench.cloud(providers=[host("only", {"VCPU": 2, "MEMORY_MB": 4096})])
    bench.apply(scalable(server(), desired_capacity=2))
    bench.engine.protect("s", "pool/0")
    assert "pool/0 is protected" in refusal_of(bench, "down")
    reason = refusal_of(bench, "up")
    assert "it does not fit" in reason and reason.endswith("'alarm': it is 95")
    bench.engine.unprotect("s", "pool/0")
    bench.apply(scalable(server(), desired_capacity=2, cooldown=600))
    assert "in its cooldown" in refusal_of(bench, "down")
    assert members(bench) == ["0", "1"]


def test_a_signal_does_nothing_but_resize(bench, log):
    sized = resource("Heat::RandomString", salt={"list_join": [",", attr("pool", "refs")]})
    bench.apply(scalable(others={"other": probe(), "sized": sized}, desired_capacity=2))
    assert "sized would be replaced too" in refusal_of(bench, "down")
    bench.apply(scalable(others={"other": probe()}, desired_capacity=2))
    ids = bench.ids()
    bench.engine.mark_unhealthy("s", "other")
    assert "pending, such as to replace other" in refusal_of(bench, "down")
    bench.engine.mark_unhealthy("s", "other", reset=True)
    bench.engine.mark_unhealthy("s", "pool/1")
    assert bench.ids() == ids
    post(url_of(bench, "down"))
    assert ended(bench, 6).status == "UPDATE_COMPLETE"
    assert members(bench) == ["0"]


def test_a_group_grows_past_unhealthy_resources_and_leaves_them(bench, log):
    outputs = {"id": {"value": ref("vm")}}
    bench.write("web.yaml", hot({"vm": server()}, outputs=outputs))
    others = {
        "net": resource("Neutron::Net"),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.7.0.0/24"),
        "ids": resource("Heat::Value", value=attr("pool", "outputs_list", "id")),
    }
    template = scalable(resource("web.yaml"), others, desired_capacity=2)
    bench.apply(template)
    for path in ("pool/0", "pool/1/vm", "net"):
        bench.engine.mark_unhealthy("s", path)
    ids, pending = bench.ids(), actions(bench.preview(template))
    post(url_of(bench, "up"))
    entry = ended(bench, 5)
    assert entry.status == "UPDATE_COMPLETE" and "pool/1/vm is skipped" in entry.message
    assert bench.ids().items() > ids.items() and members(bench) == ["0", "1", "2"]
    servers = [bench.ids()[f"pool/{n}/vm"] for n in "012"]
    assert bench.engine.describe("s", "ids").attributes["value"] == servers
    assert actions(bench.preview(template)) == pending


def test_a_group_grows_after_a_failed_update_which_can_still_be_retried(bench, log):
    bench.apply(scalable(others={"old": probe(), "edited": resource("Heat::Value", value=1)}))
    later = {
        "bad": probe(fail=True),
        "edited": resource("Heat::Value", value=2, _depends_on="bad"),
        "unborn": resource("Heat::Value", value=ref("bad")),
    }
    failing = scalable(others=later)
    failing["outputs"] = {
        "size": {"value": attr("pool", "current_size")},
        "unborn": {"value": attr("unborn", "value")},
    }
    assert not bench.run(bench.preview(failing)).succeeded
    ids, pending = bench.ids(), actions(bench.engine.preview_retry("s"))
    post(url_of(bench, "up"))
    assert ended(bench, 3).status == "UPDATE_FAILED"
    assert members(bench) == ["0", "1"] and bench.ids().items() > ids.items()
    assert bench.engine.show("s").outputs == {"size": 2, "unborn": None}
    assert bench.engine.describe("s", "edited").attributes["value"] == 1
    assert actions(bench.engine.preview_retry("s")) == pending

    failing["resources"]["pool"] |= {"depends_on": "bad"}
    failing["resources"]["pool"]["properties"]["max_size"] = 4
    assert not bench.run(bench.preview(failing)).succeeded
    assert "pool has a change of its own pending" in refusal_of(bench, "up")


def test_a_resize_that_fails_is_rolled_back(bench, log):
    bench.apply(scalable(probe(fail=True), {"other": probe()}, min_size=0))
    ids = bench.ids()
    for number in (2, 4):
        post(url_of(bench, "up"))
        assert ended(bench, number).status == "ROLLBACK_COMPLETE"
        bench.engine.mark_unhealthy("s", "other")
    assert bench.ids() == ids


def test_a_volume_from_outside_outlives_its_member(bench, log):
    bench.apply(scalable(server(), desired_capacity=2))
    cloud = bench.behind_its_back
    volume = cloud.create("volume", {"size": 1, "name": "theirs"}, "other")["id"]
    given = {"volume_id": volume, "delete_on_termination": True}
    cloud.act("server", bench.ids()["pool/0"], "attach_volume", given)
    assert bench.engine.preview_signal("s", "down").inputs.lost_volumes == {volume}
    post(url_of(bench, "down"))
    assert ended(bench, 2).status == "UPDATE_COMPLETE"
    assert (members(bench), bench.objects("volume")) == (["1"], {("volume", volume)})


def test_a_new_member_signals_the_same_listener_and_its_group_is_busy_until_then(bench, log):
    wait = resource("Heat::WaitCondition", handle=ref("handle"), timeout=60)
    bench.write("web.yaml", hot({"handle": resource("Heat::WaitConditionHandle"), "wait": wait}))
    bench.apply(scalable(resource("web.yaml"), min_size=0))
    post(url_of(bench, "up"))
    eventually(lambda: any(e.reason.startswith("waiting") for e in bench.engine.events("s")))
    reason = refusal_of(bench, "up")
    given = bench.engine.describe("s", "pool/0/handle", reveal=True).attributes
    assert post(f"{given['endpoint']}/{given['token']}") == 200
    assert "pool is being changed" in reason
    assert ended(bench, 2).status == "UPDATE_COMPLETE"


def test_a_signal_waits_for_the_stack_and_for_a_listener(bench, listen, url, start):
    listen(url)
    bench.apply(scalable())
    handle = resource("Heat::WaitConditionHandle")
    wait = resource("Heat::WaitCondition", handle=ref("handle"), timeout=60)
    # The update holds the address at first, and two listeners stand by.
    operation = start(bench.preview(scalable(others={"handle": handle, "wait": wait})), "wait")
    assert post(url_of(bench, "up")) == post(url_of(bench, "up")) == 200
    with listening(bench, url), listening(bench, url):
        given = bench.engine.describe("s", "handle", reveal=True).attributes
        assert post(f"{given['endpoint']}/{given['token']}") == 200
        assert operation.wait(30) and operation.succeeded
        ended(bench, 3)
        time.sleep(0.3)
    assert members(bench) == ["0", "1"]


def test_an_old_signal_is_refused(bench, listen, url, monkeypatch):
    listen(url)
    bench.apply(scalable())
    with listening(bench, url, cloud="another"):
        post(url_of(bench, "up"))
        time.sleep(0.3)
        assert not refusals(bench)
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 601)
        assert "within 10 minutes" in eventually(lambda: refusals(bench))[0]
    assert members(bench) == ["0"]


def warning(plan):
    (only,) = plan.warnings
    return only.message.removeprefix("nobody will listen for alarms to ")


def test_the_preview_says_where_nobody_will_listen(bench, listen, url):
    assert warning(bench.preview(scalable())).startswith("up, down, since there is no --signal-url")
    with pytest.raises(Refused, match="give --signal-url"):
        bench.engine.listen(threading.Event())
    listen(url)
    bench.apply(scalable())
    with listening(bench, url):
        assert not bench.preview(scalable()).warnings
    listen = f"until the shell command `stackview listen --signal-url {url}` runs"
    assert listen in warning(bench.preview(scalable()))


def test_a_stack_from_before_urls_and_tags_plans_nothing(bench, listen, url, monkeypatch):
    launch = resource(
        "AWS::AutoScaling::LaunchConfiguration", ImageId="cirros", InstanceType="m1.tiny"
    )
    given = {"AvailabilityZones": ["nova"], "LaunchConfigurationName": ref("launch")}
    aws = {"AdjustmentType": "ChangeInCapacity", "ScalingAdjustment": 1}
    template = hot(
        {
            "launch": launch,
            "pool": resource("AWS::AutoScaling::AutoScalingGroup", MinSize=1, MaxSize=2, **given),
            "up": resource(
                "AWS::AutoScaling::ScalingPolicy", AutoScalingGroupName=ref("pool"), **aws
            ),
            "reader": resource("Heat::Value", value=[ref("up"), attr("up", "AlarmUrl")]),
        }
    )

    async def create_nothing(self, step):
        pass

    def untagged(self, expansion, reference):
        return expansion.members

    def expand(self, *given, expand=InstanceGroup.expand):
        expansion = expand(self, *given)
        del expansion.data["tagged_from"]
        return expansion

    with monkeypatch.context() as older:
        older.setattr(ScalingPolicy, "create", create_nothing)
        older.setattr(InstanceGroup, "tag_members", untagged)
        older.setattr(InstanceGroup, "expand", expand)
        bench.apply(template)
    listen(url)
    plan = bench.preview(template)
    assert actions(plan) == {}
    assert "`stackview replace s up --signal-url URL` gives a policy one" in warning(plan)
    bench.complete(bench.engine.preview_restart("s", "up"))
    with listening(bench, url):
        post(bench.engine.describe("s", "reader", reveal=True).attributes["value"][0])
        ended(bench, 3)
    servers = (bench.behind_its_back.read("server", bench.ids()[f"pool/{n}"]) for n in "01")
    assert [len(made["metadata"]) for made in servers] == [0, 2]
    assert actions(bench.preview(template)) == {}


def test_the_command_finishes_after_a_kill_and_stops_cleanly(bench, listen, url, monkeypatch):
    def start():
        words = [STACKVIEW, "listen", "--json", "--signal-url", url]
        process = processes.enter_context(subprocess.Popen(words, stdout=subprocess.PIPE))
        processes.callback(process.kill)
        assert json.loads(process.stdout.readline())["message"] == f"listening at {url}"
        return process

    def grow(member):
        assert post(url_of(bench, "up")) == 200
        eventually(lambda: (member, "CREATE_IN_PROGRESS") in statuses())

    def statuses():
        return [(path, item.status) for path, item in bench.engine.show("s").resources.items()]

    monkeypatch.setenv("OS_CLOUD", "another")
    listen(url)
    bench.cloud(latency=0.7)
    bench.apply(scalable(server(), {"other": resource("Heat::RandomString")}, min_size=0))
    bench.engine.mark_unhealthy("s", "other")
    other = bench.ids()["other"]
    with ExitStack() as processes:
        first = start()
        grow("pool/0")
        first.kill()
        first.wait()
        second = start()
        assert ended(bench, 4).message == "finishes operation 3, which was interrupted"
        grow("pool/1")
        second.terminate()
        assert second.wait(30) == 0
    assert (bench.engine.show("s").status, bench.ids()["other"]) == ("UPDATE_COMPLETE", other)
    assert {id for _, id in bench.objects("server")} == {bench.ids()[f"pool/{n}"] for n in "01"}


def usual_template(world):
    """Return a group of servers behind a load balancer, with two policies and two alarms."""
    given = {name: {"get_param": name} for name in ("pool", "subnet", "metadata")}
    member = resource(
        "Octavia::PoolMember",
        pool=given["pool"],
        subnet=given["subnet"],
        address=attr("server", "first_address"),
        protocol_port=80,
    )
    web = server(
        flavor="m1.tiny", networks=[{"subnet": given["subnet"]}], metadata=given["metadata"]
    )
    kinds = {name: {"type": "json" if name == "metadata" else "string"} for name in given}
    world.write("web.yaml", hot({"server": web, "member": member}, parameters=kinds))
    stack = {"get_param": "OS::stack_id"}

    def alarm(comparison, threshold, action):
        query = {"template": '{"=": {"server_group": "ID"}}', "params": {"ID": stack}}
        return resource(
            "Aodh::GnocchiAggregationByResourcesAlarm",
            metric="cpu",
            resource_type="instance",
            aggregation_method="mean",
            comparison_operator=comparison,
            threshold=threshold,
            query={"str_replace": query},
            alarm_actions=[action],
        )

    trusted = {"template": "trust+URL", "params": {"URL": attr("down", "signal_url")}}
    backend = {"protocol": "HTTP", "lb_algorithm": "ROUND_ROBIN"}
    others = {
        "lb": resource("Octavia::LoadBalancer", vip_subnet="private-subnet"),
        "backends": resource("Octavia::Pool", loadbalancer=ref("lb"), **backend),
        "high": alarm("gt", 80, attr("up", "alarm_url")),
        "low": alarm("lt", 15, {"str_replace": trusted}),
    }
    metadata = {"metering.server_group": stack}
    nested = resource("web.yaml", pool=ref("backends"), subnet="private-subnet", metadata=metadata)
    return scalable(nested, others)


def test_the_usual_template_follows_its_alarms(world, url, request):
    def fire(name, load):
        if world.is_real:
            set_metrics(request.getfixturevalue("real_services"), load)
        else:
            (action,) = world.behind_its_back.read("aodh.alarm", world.ids()[name])["alarm_actions"]
            post(action.removeprefix("trust+"), ALARM)

    cloud, template = world.engine.cloud_name, usual_template(world)
    world.engine.close()
    world.engine = Engine(world.engine.home, world.engine.config, cloud=cloud, signal_url=url)
    world.apply(template)
    with listening(world, url):
        for number, name, load, left in ((2, "high", 95, ["0", "1"]), (3, "low", 5, ["1"])):
            fire(name, load)
            entry = ended(world, number, 120)
            assert entry.status == "UPDATE_COMPLETE" and "in the state 'alarm': " in entry.message
            assert members(world) == left
    made = world.behind_its_back.read("server", world.ids()["pool/1/server"])
    assert made["metadata"] == {"metering.server_group": world.engine.show("s").id}
    assert actions(world.preview(template, refresh=True)) == {}
