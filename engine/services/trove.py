"""What Heat refuses in Trove's types beyond their schemas."""

from ..model.values import Unknown
from ..resources.rules import RuleInput, each, exactly_one, refuse


def _unlisted_database(p: RuleInput) -> bool:
    used = [name for user in p.each("users") for name in user["databases"] or ()]
    listed = [database["name"] for database in p.each("databases")]
    return any(name not in listed for name in used if not isinstance(name, Unknown))


_DATABASE_NETWORKS = each("networks", exactly_one("network", "port", even_blank=True))


RULES = {
    "OS::Trove::Cluster": (each("instances", _DATABASE_NETWORKS),),
    "OS::Trove::Instance": (
        _DATABASE_NETWORKS,
        refuse("users", "a user's databases must be listed in 'databases'", _unlisted_database),
    ),
}
