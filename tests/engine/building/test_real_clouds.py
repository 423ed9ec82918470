"""Building with a real cloud's names, also while it cannot be reached."""

import time

import pytest

from stackview.engine import Engine, Inputs


def test_the_clouds_names_are_kept_for_offline_use(mocked, monkeypatch):
    mocked.mock.add("flavor", name="small", vcpus=1, ram=2048, disk=20)
    online = mocked.engine.editing.cloud_choices()
    assert online.of("flavor")
    mocked.mock.close()
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600)
    with Engine(mocked.engine.home, mocked.engine.config, cloud="mock") as engine:
        kept = engine.editing.cloud_choices(wait=False)
        assert (kept.of("flavor"), kept.error) == (online.of("flavor"), None)
        assert kept.age_seconds >= 3600
        edit = engine.editing.open(Inputs(mocked.folder / "t.yaml")).add("server")
    assert "default: small" in edit.text
    assert "as they were 60 min ago" in edit.notes[0]


@pytest.mark.peer
def test_real_heat_accepts_a_three_tier_stack(member):
    editing, file = member.engine.editing, member.folder / "shop.yaml"
    blueprints = {one.name: one for one in editing.blueprints()}
    steps = [
        lambda draft: draft.insert(blueprints["network-with-router"]),
        lambda draft: draft.insert(blueprints["load-balanced-group"]),
        lambda draft: draft.add("floating_ip"),
        lambda draft: draft.add("server", "app"),
        lambda draft: draft.add("floating_ip"),
        lambda draft: draft.add("server", "db"),
        lambda draft: draft.add("volume_attachment"),
        lambda draft: draft.extract(["db", "volume", "volume_attachment"], "data"),
        lambda draft: draft.make_group("app", 2),
    ]
    files = {}
    for step in steps:
        editing.save(file, edit := step(editing.open(Inputs(file))))
        files |= {str(path.relative_to(file.parent)): text for path, text in edit.files.items()}
    body = {"stack_name": "shop", "template": file.read_text(), "files": files}
    heat = member.engine._wiring.clouds.named_connection().api("orchestration")
    assert heat.call("POST", "/stacks/preview", body)["stack"]["resources"]
    plan = member.engine.preview("shop", Inputs(file))
    assert (plan.refusals, plan.fit.verdict != "no-fit") == ((), True), plan.fit.reasons
