"""What Heat refuses in Keystone's types beyond their schemas."""

from ...resources.rules import PLACEHOLDER, each, exactly_one

_ROLES = (each("roles", exactly_one("project", "domain", even_blank=True)),)


RULES = {
    "OS::Keystone::Group": _ROLES,
    "OS::Keystone::GroupRoleAssignment": _ROLES,
    "OS::Keystone::User": _ROLES,
    "OS::Keystone::UserRoleAssignment": _ROLES,
}

STARTERS = {
    "OS::Keystone::GroupRoleAssignment": {"roles": [{"role": PLACEHOLDER, "project": PLACEHOLDER}]},
    "OS::Keystone::UserRoleAssignment": {"roles": [{"role": PLACEHOLDER, "project": PLACEHOLDER}]},
}
