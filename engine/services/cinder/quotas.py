"""A project's limits in Cinder."""

from ...clouds import ObjectKind, Rest
from ...resources.quota_type import QuotaType
from ...resources.spec import Example, ResourceSpec

QUOTA_SET = ObjectKind(
    "cinder.quota",
    Rest("/os-quota-sets", key="quota_set", owner_field="project_id"),
    noun="quota set",
    also_uses=["project_id"],
    limits=lambda: {"volumes": "volumes", "gigabytes": "gigabytes"},
).key

ResourceSpec(
    "OS::Cinder::Quota",
    kind=QUOTA_SET,
    rename={"project": "project_id"},
    hooks=QuotaType,
    admin_only=[""],
    example={"project": Example("OS::Keystone::Project"), "volumes": 7},
    update_example={"volumes": 9, "backups": -1},
)
