"""The verdict on a text that is being edited."""

import os
from itertools import chain, repeat

import pytest
import yaml
from bench import hot, resource, server

from stackview.engine import Engine, Forecast, Inputs, Refused
from stackview.engine.building import forecast as forecasting
from stackview.engine.store.heat_secrets import RememberedSecrets

NET, DISK = resource("Neutron::Net"), resource("Cinder::Volume", size=3)


def forecast(engine, template, stack=None, **parameters):
    text = yaml.safe_dump(template, sort_keys=False)
    inputs = Inputs(engine.home / "main.yaml", (), parameters, existing=bool(stack), text=text)
    found = engine.forecaster.forecast(inputs, stack)
    lines = [text.splitlines()[one.line - 1].strip() for one in found.obstacles if one.line]
    return found, lines


def actions(found):
    return {change.resource: change.action for change in found.changes}


def test_changes_quota_and_obstacles_at_their_lines(bench):
    engine, web = bench.engine, server(networks=[{"network": "private"}])
    bench.cloud(quotas={"gigabytes": 100})
    bench.apply(hot({"net": NET, "disk": DISK}))
    before = engine.change_token(), engine.cloud_objects()

    found, _ = forecast(engine, hot({"net": NET, "web": web}), "s")
    assert found.verdict == "fits" and found.read_at is None
    assert actions(found) == {"net": "keep", "web": "create", "disk": "delete"}
    taken = {quota.name: quota.change for quota in found.quotas}
    assert (taken["instances"], taken["gigabytes"]) == (1, -3)

    found, lines = forecast(engine, hot({"web": server(image="nothing")}))
    assert found.is_refused and lines == ["image: nothing"]
    found, lines = forecast(engine, hot({"big": resource("Cinder::Volume", size=10**7)}))
    assert found.verdict == "no-fit" and set(lines) == {"big:"}
    # Only the dry run finds that two subnets overlap.
    subnet = {"network": {"get_resource": "net"}, "cidr": "10.9.0.0/24"}
    first = resource("Neutron::Subnet", **subnet)
    second = resource("Neutron::Subnet", **subnet, _depends_on="a")
    found, lines = forecast(engine, hot({"net": NET, "a": first, "b": second}))
    assert found.verdict == "no-fit" and lines == ["b:"]
    assert (engine.change_token(), engine.cloud_objects()) == before

    engine.protect("s", "disk")
    found, lines = forecast(engine, hot({"net": NET, "disk": resource("Neutron::Net")}), "s")
    assert found.is_refused and lines == ["disk:"]


def test_a_parameter_without_a_value_never_gives_fits(bench):
    disk = resource("Cinder::Volume", size={"get_param": "size"})
    template = hot({"disk": disk}, parameters={"size": {"type": "number"}})
    found, _ = forecast(bench.engine, template)
    assert (found.verdict, actions(found)) == ("unknown", {"disk": "create"})
    assert found.doubts[0] == "no value yet for size"
    assert forecast(bench.engine, template, size="2", gone="x")[0].verdict == "fits"

    template["resources"]["web"] = server(image="nothing")
    assert forecast(bench.engine, template)[1] == ["image: nothing"]
    template["resources"]["web"]["condition"] = {"equals": [{"get_param": "size"}, 1]}
    found, _ = forecast(bench.engine, template)
    assert found.doubts == ("no value yet for size",) and not found.obstacles


def test_an_unwanted_forecast_stops_wherever_it_is(bench):
    inputs, asked = bench.inputs(hot({"web": server(), "disk": DISK})), []
    whole = bench.engine.forecaster.forecast(inputs, None, lambda: not asked.append(1))
    assert whole.verdict == "fits" and len(asked) > 6
    for turns in range(0, len(asked), 3):
        answers = chain([True] * turns, repeat(False))
        assert bench.engine.forecaster.forecast(inputs, None, answers.__next__) == Forecast()


def test_a_real_cloud_is_read_once_and_then_may_go_away(mocked, monkeypatch):
    engine, mock = mocked.engine, mocked.mock
    quota = {"limit": 2, "used": 0, "reserved": 0}
    mock.canned["/network/v2.0/quotas/p1/details"] = {"quota": {"network": quota}}
    first, _ = forecast(engine, hot({"a": NET}))
    assert first.verdict == "fits" and first.read_at and not first.is_due
    mock.calls.clear()
    two = hot({"a": NET, "b": NET})
    found, _ = forecast(engine, two)
    assert [(q.name, q.change, q.limit) for q in found.quotas] == [("networks", 2, 2)]
    assert not mock.calls

    # A real preview never uses the cache, and a renewal brings it up to date.
    quota["used"] = 1
    assert mocked.preview(two).fit.verdict == "no-fit"
    assert forecast(engine, two)[0].verdict == "fits"
    engine.forecaster.renew()
    renewed, _ = forecast(engine, two)
    assert renewed.verdict == "no-fit" and renewed.read_at > first.read_at
    assert all(call.startswith("GET") for call in mock.calls)

    mock.fail(".", None, times=10**6)
    monkeypatch.setattr(forecasting, "_RETRY_SECONDS", 0)
    engine.forecaster.renew()
    found, _ = forecast(engine, hot({"c": NET}))
    assert found.verdict == "fits" and found.offline and found.is_due
    assert found.read_at == pytest.approx(renewed.read_at, abs=0.5)
    found, _ = forecast(engine, hot({"web": server()}))
    assert found.verdict == "unknown" and not found.obstacles

    # A start without the cloud has what was read before, with its age.
    with Engine(engine.home, cloud="mock") as restarted:
        found, _ = forecast(restarted, two)
        assert found.verdict == "no-fit" and found.offline
        assert found.read_at == pytest.approx(renewed.read_at, abs=0.5)
        assert forecast(restarted, hot({"c": NET}))[0].verdict == "fits"
        found, _ = forecast(restarted, hot({"web": server()}))
        assert found.verdict == "unknown" and not found.obstacles
    (saved,) = (engine.home / "answers").iterdir()
    assert saved.stat().st_mode & 0o777 == 0o600

    with Engine(mocked.folder / "other", cloud="mock") as cold:
        with pytest.raises(Refused):
            cold.binding_for(None)
        found, _ = forecast(cold, two)
        assert (found.verdict, actions(found)) == ("unknown", {"a": "create", "b": "create"})
        mock.calls.clear()
        forecast(cold, two)
        assert not mock.calls
        mock.faults.clear()
        cold.forecaster.renew()
        assert forecast(cold, two)[0].verdict == "no-fit"


def test_saved_answers_hold_no_payload_or_secret(mocked):
    mocked.mock.add(
        "flavor", name="small", vcpus=1, ram=2048, disk=20, extra_specs={}, description="my-notes"
    )
    mocked.mock.add("network", name="hush-hush")
    web = server(flavor="small", image="plain", networks=[{"network": {"get_param": "net"}}])
    hidden = {"net": {"type": "string", "hidden": True}}
    forecast(mocked.engine, hot({"web": web}, parameters=hidden), net="hush-hush")
    (saved,) = (mocked.engine.home / "answers").iterdir()
    text = saved.read_text()
    assert "small" in text and "GET /network/v2.0/networks" in mocked.mock.calls
    assert "hush-hush" not in text and "my-notes" not in text


def test_a_deployed_stack_has_a_verdict_after_a_start_without_its_cloud(mocked):
    quota = {"limit": 5, "used": 1, "reserved": 0}
    mocked.mock.canned["/network/v2.0/quotas/p1/details"] = {"quota": {"network": quota}}
    mocked.apply(hot({"a": NET}))
    template = hot({"a": NET, "b": NET})
    assert forecast(mocked.engine, template, "s")[0].verdict == "fits"
    mocked.mock.fail(".", None, times=10**6)
    with Engine(mocked.engine.home, cloud="mock") as restarted:
        found, _ = forecast(restarted, template, "s")
    assert (found.verdict, actions(found)) == ("fits", {"a": "keep", "b": "create"})
    assert found.offline and found.read_at


def test_saved_answers_lose_what_became_secret_and_expire(mocked):
    mocked.mock.add("flavor", name="small", vcpus=1, ram=2048, disk=20, extra_specs={})
    mocked.mock.add("network", name="hush-hush")
    web = server(flavor="small", image="plain", networks=[{"network": "hush-hush"}])
    forecast(mocked.engine, hot({"web": web}))
    (saved,) = (mocked.engine.home / "answers").iterdir()
    assert "hush-hush" in saved.read_text()
    (stale := saved.with_name("stale.json")).write_text("{}")
    os.utime(stale, (0, 0))
    sent = RememberedSecrets(values=frozenset(["hush-hush"]))
    mocked.engine._wiring.heat.secrets.add("an-id", "in-heat", sent)
    with Engine(mocked.engine.home, cloud="mock") as restarted:
        forecast(restarted, hot({"a": NET}))
    assert "hush-hush" not in saved.read_text() and not stale.exists()
