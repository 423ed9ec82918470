"""Alarms, beyond the life cycle that all types share."""

import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from bench import actions, attr, hot, resource
from real_support import set_metrics

TOKEN = "token-of-the-policy"
URL = f"http://127.0.0.1:9/{TOKEN}"
HIGH_LOAD = {
    "metric": "cpu",
    "resource_type": "instance",
    "query": '{"=": {"server_group": "web"}}',
    "aggregation_method": "mean",
    "comparison_operator": "gt",
    "threshold": 80,
}


def alarm(**properties):
    it = resource("Aodh::GnocchiAggregationByResourcesAlarm", **HIGH_LOAD | properties)
    return hot({"alarm": it}, outputs={"all": {"value": attr("alarm", "show")}})


def read(world):
    return world.behind_its_back.read("aodh.alarm", world.ids()["alarm"])


def test_an_alarm_keeps_its_urls_secret_and_is_suspended_and_repaired(as_member):
    world, template = as_member, alarm(alarm_actions=[URL, None], granularity=300)
    plan = world.preview(template)
    shown = world.complete(plan)
    assert read(world)["alarm_actions"] == [URL]
    # Aodh has narrowed a member's query, which is no drift.
    assert world.run_check().succeeded

    world.complete(world.engine.preview_suspend("s"))
    assert read(world)["enabled"] is False
    world.complete(world.engine.preview_resume("s"))
    assert read(world)["enabled"] is True

    changes = {"alarm_actions": [f"{URL}-2"], "state": "alarm"}
    world.behind_its_back.update("aodh.alarm", read(world)["id"], changes)
    assert not world.run_check().succeeded
    repair = world.preview(alarm(alarm_actions=[URL]), refresh=True)
    world.complete(repair)
    now = read(world)
    assert (now["alarm_actions"], now["state"]) == ([URL], "alarm")
    assert now[f"{now['type']}_rule"].get("granularity", 60) == 60
    assert TOKEN not in repr((plan.changes, shown, repair.changes, world.engine.events("s")))
    assert actions(world.preview(alarm(alarm_actions=[URL]), refresh=True)) == {}


@pytest.mark.parametrize(
    ("properties", "reason"),
    [
        ({"ok_actions": ["scale_down"]}, "each of ok_actions must be a URL"),
        ({"query": "server_group = web"}, "query must be JSON"),
        ({"aggregation_method": None}, "needs an aggregation_method"),
    ],
)
def test_what_aodh_refuses_is_found_at_preview(world, properties, reason):
    world.force(world.preview(alarm(**properties)), reason)


def test_an_old_alarm_matches_metadata_under_its_meters_prefix(local):
    def old(meter):
        metadata = {"metadata.user_metadata.stack": "web"}
        return resource("Aodh::Alarm", meter_name=meter, threshold=1, matching_metadata=metadata)

    plan = local.preview(hot({"alarm": old("cpu_util"), "other": old("volume.size")}))
    assert "Aodh 2025.1 and later refuse" in str(plan.warnings)
    local.complete(plan)
    made = local.behind_its_back.search("aodh.alarm")
    assert {query["field"] for item in made for query in item["threshold_rule"]["query"]} == {
        "metadata.user_metadata.stack",
        "metadata.metering.stack",
    }


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_real_aodh_calls_the_url_once_the_threshold_is_passed(real, real_services):
    calls = queue.Queue()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()
            calls.put((self.path, body["current"]))

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        real.apply(alarm(alarm_actions=[f"{url}/up"], ok_actions=[f"{url}/down"]))
        for value, call in ((95, ("/up", "alarm")), (10, ("/down", "ok"))):
            threading.Thread(target=server.handle_request, daemon=True).start()
            set_metrics(real_services, value)
            assert calls.get(timeout=60) == call
