"""Holds `stackview types list` to its word: a type that it calls tested runs on a real service.

A spec does so in the life-cycle test, and every hand-written type does so here.
"""

import pytest
from bench import actions, hot, ref, resource, server
from sample_stacks import SPECS

from stackview.engine.resources.catalog import implementation_of

HAND_WRITTEN = {
    "router": resource("Neutron::Router"),
    "port": resource("Neutron::Port", network="private"),
    "server": server(networks=[{"port": ref("port")}]),
    "volume": resource("Cinder::Volume", size=1),
    "user": resource("AWS::IAM::User"),
    "key": resource("AWS::IAM::AccessKey", UserName=ref("user")),
    "bucket": resource("AWS::S3::Bucket"),
    "instance": resource(
        "AWS::EC2::Instance", ImageId="cirros", InstanceType="m1.tiny", SubnetId="private-subnet"
    ),
    "disk": resource("AWS::EC2::Volume", Size=1, AvailabilityZone="nova"),
    "attachment": resource(
        "AWS::EC2::VolumeAttachment",
        InstanceId=ref("instance"),
        VolumeId=ref("disk"),
        Device="/dev/vdc",
    ),
}


def test_exactly_the_types_that_run_on_a_real_service_are_called_tested(bench):
    covered = {name for name, spec in SPECS.items() if not spec.untested}
    covered |= {definition["type"] for definition in HAND_WRITTEN.values()}
    claimed = (row for row in bench.engine.types() if row.tested_on == "real")
    assert {implementation_of(row.mapped_to or row.name) for row in claimed} == covered


@pytest.mark.peer
@pytest.mark.timeout(1200)
def test_the_hand_written_types_run_on_the_real_services(real):
    real.apply(hot(HAND_WRITTEN))
    assert real.run_check().succeeded
    assert actions(real.preview(hot(HAND_WRITTEN), refresh=True)) == {}
