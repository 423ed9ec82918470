"""A system clock that was wrong for a while leaves nothing locked or lost."""

import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
from bench import hot, ref, resource

from stackview.engine import NotFound, Refused
from stackview.engine.model import clock
from stackview.engine.services.heat import scaling_groups

DAY = 24 * 3600


@contextmanager
def clock_off_by(seconds):
    real = time.time
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: real() + seconds)
        yield


def scaling_template(of_group=0, of_policy=None):
    pool = resource(
        "Heat::AutoScalingGroup",
        min_size=1,
        max_size=9,
        cooldown=of_group,
        resource=resource("Heat::None"),
    )
    up = resource(
        "Heat::ScalingPolicy",
        auto_scaling_group_id=ref("pool"),
        adjustment_type="change_in_capacity",
        scaling_adjustment=1,
        **({} if of_policy is None else {"cooldown": of_policy}),
    )
    return hot({"pool": pool, "up": up})


def scale_up(bench):
    bench.run(bench.engine.preview_signal("s", "up"))
    return sum(path.startswith("pool/") for path in bench.engine.show("s").resources)


@pytest.fixture
def on_linux(monkeypatch):
    monkeypatch.setattr(clock, "_boot_id", lambda: "this boot")


def test_a_cooldown_that_began_under_a_fast_clock_lasts_its_length(bench, monkeypatch, on_linux):
    bench.apply(scaling_template(of_policy=600))
    with clock_off_by(DAY):
        assert scale_up(bench) == 2
    with pytest.raises(Refused, match=r"cooldown for (600|5\d\d) s more"):
        scale_up(bench)
    monkeypatch.setattr(time, "monotonic", lambda now=time.monotonic: now() + 601)
    assert scale_up(bench) == 3


@pytest.mark.parametrize("boot", ["another machine", None])
def test_the_fast_clock_of_another_machine_locks_nothing(bench, monkeypatch, on_linux, boot):
    with clock_off_by(DAY):
        bench.apply(scaling_template(of_group=600))
    monkeypatch.setattr(clock, "_boot_id", lambda: boot)
    assert scale_up(bench) == 2
    with pytest.raises(Refused, match=r"cooldown for (600|5\d\d) s more"):
        scale_up(bench)


def test_a_machine_that_is_a_little_ahead_keeps_its_cooldown(bench, monkeypatch, on_linux):
    with clock_off_by(90):
        bench.apply(scaling_template(of_group=600))
    monkeypatch.setattr(clock, "_boot_id", lambda: "another machine")
    with pytest.raises(Refused, match="cooldown for 600 s more"):
        scale_up(bench)


@pytest.mark.parametrize("fast", [False, True])
def test_a_cooldown_in_an_older_state(bench, fast):
    with pytest.MonkeyPatch.context() as patch:
        end = time.time() + 600 + DAY * fast
        patch.setattr(scaling_groups, "start_cooldown", lambda data: data | {"calm_at": end})
        bench.apply(scaling_template(of_group=600))
    assert not bench.preview(scaling_template(of_group=600)).changes_something
    if fast:
        assert scale_up(bench) == 2
    else:
        with pytest.raises(Refused, match="cooldown"):
            scale_up(bench)


def test_a_fast_clock_expires_no_saved_plan(bench):
    kept, other = bench.folder / "kept.json", bench.folder / "other.json"
    bench.engine.save_plan(bench.preview(hot()), kept)
    with clock_off_by(400 * DAY):
        for _ in range(2):
            bench.engine.save_plan(bench.preview(hot()), other)
    bench.engine.save_plan(bench.preview(hot()), bench.folder / "third.json")
    assert bench.engine.load_plan(other)
    assert bench.complete(bench.engine.load_plan(kept)).status == "CREATE_COMPLETE"


def test_a_saved_plan_expires_after_thirty_days_of_use(bench):
    first, later = bench.folder / "first.json", bench.folder / "later.json"
    bench.engine.save_plan(bench.preview(hot()), first)
    plan, start = bench.preview(hot()), time.time()
    for day in range(1, 32):
        assert bench.engine.load_plan(first)
        with clock_off_by(start + day * DAY - time.time()):
            bench.engine.save_plan(replace(plan, id=f"day-{day}"), later)
    with pytest.raises(NotFound, match="30 days"):
        bench.engine.load_plan(first)


def test_an_object_that_was_made_under_a_fast_clock_is_not_still_building(bench):
    bench.cloud(latency=0.01)
    with clock_off_by(DAY):
        bench.apply(hot({"disk": resource("Cinder::Volume", size=1)}))
    assert bench.run_check().succeeded
    grown = bench.preview(hot({"disk": resource("Cinder::Volume", size=2)}))
    assert bench.complete(grown).status == "UPDATE_COMPLETE"
