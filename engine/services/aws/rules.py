"""Heat's checks and implicit edges for the EC2 types, and the values for starter templates."""

from ...resources.implicit_edges import EdgeRule
from ...resources.rules import (
    NEEDS_EBS_SNAPSHOT,
    PLACEHOLDER,
    at_most_one,
    exactly_one,
    needs,
    refuse,
)

_NO_TAGS = refuse("Tags", "Heat does not implement this type's 'Tags'", lambda p: p["Tags"])

RULES = {
    **{
        f"AWS::EC2::{name}": (_NO_TAGS,)
        for name in ("InternetGateway", "NetworkInterface", "RouteTable", "Subnet", "VPC")
    },
    "AWS::EC2::EIPAssociation": (
        exactly_one("EIP", "AllocationId"),
        needs("InstanceId", "NetworkInterfaceId"),
        refuse("EIP", "'EIP' needs 'InstanceId'", lambda p: p["EIP"] and not p["InstanceId"]),
    ),
    "AWS::EC2::Instance": (
        NEEDS_EBS_SNAPSHOT,
        at_most_one("NetworkInterfaces", "SecurityGroups"),
        at_most_one("NetworkInterfaces", "SecurityGroupIds"),
    ),
}


_ROUTE_TABLE = "AWS::EC2::RouteTable"
EDGES = {
    "AWS::EC2::VPCGatewayAttachment": EdgeRule(
        lambda siblings, own: siblings.find(_ROUTE_TABLE, "VpcId", own.properties.get("VpcId")),
        [_ROUTE_TABLE],
    )
}

STARTERS = {
    "AWS::EC2::EIPAssociation": {"EIP": "192.0.2.1", "InstanceId": PLACEHOLDER},
    "AWS::EC2::Subnet": {"CidrBlock": "192.0.2.0/24"},
    "AWS::EC2::Volume": {"Size": 1},
}
