"""A rolling update never leaves a group with fewer members in service than it asks for."""

import pytest
from bench import group, hot, resource, server


def resource_group(size, member):
    policy = {"rolling_update": {"min_in_service": 2}}
    return hot({"g": group(size, member, _update_policy=policy)})


def scaling_group(size, member):
    sizes = {"min_size": size, "max_size": size, "rolling_updates": {"min_in_service": 2}}
    return hot({"g": resource("Heat::AutoScalingGroup", resource=member, **sizes)})


@pytest.mark.parametrize("template", [resource_group, scaling_group])
def test_a_reboot_is_refused_until_a_member_can_be_spared(bench, template):
    small, large = server(flavor="m1.tiny"), server(flavor="m1.small")
    bench.apply(template(2, small))
    for size in (2, 3):
        (refusal,) = bench.preview(template(size, large)).refusals
        assert refusal.startswith("g must keep 2 in service and has 2, but g/0 would be out")
    assert not bench.preview(template(2, server(flavor="m1.tiny", metadata={"a": "b"}))).refusals
    bench.apply(template(3, small))
    assert bench.apply(template(3, large)).status == "UPDATE_COMPLETE"
