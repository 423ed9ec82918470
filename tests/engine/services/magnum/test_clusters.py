"""Container clusters, beyond the life cycle that all types share."""

import pytest
from bench import change_of, hot, ref, resource

from stackview.engine import InvalidInput

TEMPLATE = {"image": "cirros", "coe": "kubernetes", "external_network": "public"}


def cluster(**properties):
    return hot(
        {
            "template": resource("Magnum::ClusterTemplate", **TEMPLATE, docker_volume_size=3),
            "k8s one": resource("Magnum::Cluster", cluster_template=ref("template"), **properties),
        }
    )


def test_a_preview_says_what_it_cannot_know_and_what_a_change_costs(local):
    plan = local.preview(cluster(node_count=3))
    assert plan.fit.verdict == "unknown" and "Magnum decides" in str(plan.fit.reasons)
    local.complete(plan)
    assert change_of(local.preview(cluster(node_count=4)), "k8s one").effects == ()
    shrunk = change_of(local.preview(cluster(node_count=2)), "k8s one")
    assert (shrunk.action, shrunk.effects) == ("update", ("data-loss", "downtime"))
    assert "data-loss" in change_of(local.preview(cluster(name="new")), "k8s one").effects
    with pytest.raises(InvalidInput, match="Magnum cannot change the master_count"):
        local.preview(cluster(node_count=3, master_count=3))


def test_the_default_storage_driver_needs_a_volume(world):
    plan = world.preview(hot({"template": resource("Magnum::ClusterTemplate", **TEMPLATE)}))
    assert "devicemapper" in world.force(plan, "docker_volume_size of at least 3").reason
