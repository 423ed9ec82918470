"""Heat's checks across the properties of Keystone's types, and values for starter templates."""

from ...resources.rules import PLACEHOLDER, each, exactly_one

_ASSIGNMENTS = ("OS::Keystone::GroupRoleAssignment", "OS::Keystone::UserRoleAssignment")
_ROLES = (each("roles", exactly_one("project", "domain", even_blank=True)),)

RULES = dict.fromkeys(("OS::Keystone::Group", "OS::Keystone::User", *_ASSIGNMENTS), _ROLES)
STARTERS = {n: {"roles": [{"role": PLACEHOLDER, "project": PLACEHOLDER}]} for n in _ASSIGNMENTS}
