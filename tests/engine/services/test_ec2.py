"""The EC2 types in one stack. The life-cycle test runs them on the real services."""

from bench import attr, hot, ref, resource
from checked_apply import apply_and_check


def test_an_elastic_ip_leads_to_its_instance(local):
    ssh = {"IpProtocol": "tcp", "FromPort": "22", "ToPort": "22", "CidrIp": "0.0.0.0/0"}
    template = hot(
        {
            "group": resource(
                "AWS::EC2::SecurityGroup", GroupDescription="ssh", SecurityGroupIngress=[ssh]
            ),
            "instance": resource(
                "AWS::EC2::Instance",
                ImageId="cirros",
                InstanceType="m1.tiny",
                SubnetId=local.id_of("subnet", "private-subnet"),
                SecurityGroups=[ref("group")],
            ),
            "volume": resource("AWS::EC2::Volume", AvailabilityZone="nova", Size=1),
            "attachment": resource(
                "AWS::EC2::VolumeAttachment",
                InstanceId=ref("instance"),
                VolumeId=ref("volume"),
                Device="/dev/vdb",
            ),
            "address": resource("AWS::EC2::EIP"),
            "binding": resource(
                "AWS::EC2::EIPAssociation", EIP=ref("address"), InstanceId=ref("instance")
            ),
        },
        outputs={
            "public": {"value": ref("address")},
            "private": {"value": attr("instance", "PrivateIp")},
        },
    )
    found = apply_and_check(local, template).outputs
    address = local.behind_its_back.lookup("floatingip", found["public"])
    assert address["fixed_ip_address"] == found["private"]
