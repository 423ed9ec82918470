"""A project's limits in Nova."""

from ...clouds import ObjectKind, Rest
from ...resources.quota_type import QuotaType
from ...resources.spec import Example, ResourceSpec

_COUNTED = (
    *("instances", "cores", "ram", "key_pairs", "server_groups"),
    *("metadata_items", "server_group_members"),
)
QUOTA_SET = ObjectKind(
    "nova.quota",
    Rest("/os-quota-sets", key="quota_set", owner_field="project_id"),
    noun="quota set",
    also_uses=["project_id"],
    limits=lambda: {name: name for name in _COUNTED},
).key

ResourceSpec(
    "OS::Nova::Quota",
    kind=QUOTA_SET,
    rename={"project": "project_id"},
    hooks=QuotaType,
    admin_only=[""],
    example={"project": Example("OS::Keystone::Project"), "cores": 7, "injected_files": 3},
    update_example={"cores": 9, "ram": -1},
)
