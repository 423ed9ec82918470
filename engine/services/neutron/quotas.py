"""A project's limits in Neutron."""

from ...clouds import ObjectKind, Rest
from ...clouds.kinds import kinds_of
from ...resources.quota_type import QuotaType
from ...resources.spec import Example, ResourceSpec

QUOTA_SET = ObjectKind(
    "neutron.quota",
    Rest("/quotas", owner_field="project_id"),
    noun="quota set",
    also_uses=["project_id"],
    limits=lambda: {k.name.partition(".")[2]: k.quota for k in kinds_of("neutron") if k.quota},
).key

ResourceSpec(
    "OS::Neutron::Quota",
    kind=QUOTA_SET,
    rename={"project": "project_id"},
    hooks=QuotaType,
    admin_only=[""],
    example={"project": Example("OS::Keystone::Project"), "network": 7},
    update_example={"network": 9, "port": -1},
)
