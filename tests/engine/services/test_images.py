"""Images that Glance downloads, and servers that boot from them."""

import pytest
from bench import change_of, hot, resource, server
from image_server import served_image

from stackview.engine.clouds.simulated.cloud import LocalCloud


def image(location="https://images.invalid/a.raw", **properties):
    formats = {"container_format": "bare", "disk_format": "raw"}
    return resource("Glance::WebImage", name="fresh", location=location, **formats, **properties)


def test_a_server_is_placed_by_the_properties_of_a_new_image(bench):
    def template(**properties):
        return hot({"server": server(image="fresh"), "image": image(**properties)})

    assert "assuming" not in str(bench.preview(template(), rehearse=True).warnings)
    assert bench.preview(template(min_ram=4096)).fit.verdict == "no-fit"
    plan = bench.preview(template(protected=True, extra_properties={"hw_cpu_policy": "dedicated"}))
    assert plan.fit.verdict == "fits"
    assert any("PCPU" in amounts for amounts in plan.fit.placements["server"].values())
    bench.complete(plan)
    plan = bench.engine.preview_delete("s")
    assert "data-loss" in change_of(plan, "image").effects
    assert plan.fit.verdict == "no-fit" and "is protected" in plan.fit.reasons[0]


def test_an_image_is_complete_only_once_its_import_has_ended(bench, monkeypatch):
    read, left = LocalCloud.read, ["task"] * 5

    def read_while_importing(cloud, kind, id):
        item = read(cloud, kind, id)
        if item and item["status"] == "active" and left:
            return item | {"os_glance_import_task": left.pop()}
        return item

    plan = bench.preview(hot({"image": image()}))
    monkeypatch.setattr(LocalCloud, "read", read_while_importing)
    bench.complete(plan)
    assert not left


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_a_failed_download_fails_its_step_and_a_good_one_boots(real):
    with served_image() as location:
        failure = real.run(real.preview(hot({"image": image(f"{location}.missing")}))).failure
        assert "could not be downloaded" in failure.reason and "Task failed" in failure.reason
        real.delete()
        booted = server(image="fresh", flavor="m1.tiny", networks=[{"allocate_network": "none"}])
        plan = real.preview(hot({"image": image(location), "server": booted}))
        assert plan.fit.verdict == "fits", plan.fit.reasons
        real.complete(plan)
