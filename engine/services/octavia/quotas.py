"""A project's limits in Octavia."""

from ...clouds import ObjectKind, Rest
from ...resources.quota_type import QuotaType
from ...resources.spec import Example, ResourceSpec


class OctaviaQuota(QuotaType):
    must_cover_use = False


QUOTA_SET = ObjectKind(
    "octavia.quota",
    Rest("/lbaas/quotas", owner_field="project_id"),
    noun="quota set",
    also_uses=["project_id"],
    limits=lambda: {"load_balancer": "load_balancers"},
).key

ResourceSpec(
    "OS::Octavia::Quota",
    kind=QUOTA_SET,
    rename={
        "project": "project_id",
        "loadbalancer": "load_balancer",
        "healthmonitor": "health_monitor",
    },
    hooks=OctaviaQuota,
    admin_only=[""],
    example={"project": Example("OS::Keystone::Project"), "loadbalancer": 7},
    update_example={"loadbalancer": 9, "healthmonitor": 4},
)
