"""What Heat refuses in Magnum's types beyond their schemas."""

from ...resources.rules import Rule, refuse, where


def _volume_driver(only: str) -> Rule:
    name = "volume_driver"
    return refuse(name, f"the driver must be {only}", lambda p: p[name] not in (None, only))


_CLUSTER_TEMPLATE = (
    where("coe", ("kubernetes",), _volume_driver("cinder")),
    where("coe", ("swarm", "mesos"), _volume_driver("rexray")),
)


RULES = {
    "OS::Magnum::BayModel": _CLUSTER_TEMPLATE,
    "OS::Magnum::ClusterTemplate": _CLUSTER_TEMPLATE,
}
