"""Server groups, which keep their servers on the same host or on different ones."""

from collections.abc import Iterable, Mapping

from ...clouds import NO_STATUS, CloudObject, Rest
from ...model.values import Value, reveal
from ...resources.contract import Properties, PropertyError
from ...resources.object_type import ObjectType
from ...resources.spec import ResourceSpec
from ...resources.step import Existing


class ServerGroup(ObjectType):
    """A server group. Heat takes a list of `policies`, but Nova takes a single `policy`."""

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"policy": existing.properties["policies"][0]}

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        policies = reveal(properties["policies"])
        if isinstance(policies, list) and len(policies) != 1:
            yield ["policies"], "a server group has exactly one policy"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties["policies"][0])


ResourceSpec(
    "OS::Nova::ServerGroup",
    kind="nova.server_group",
    api=Rest("/os-server-groups"),
    status=NO_STATUS,
    quota="server_groups",
    also_uses=["members"],
    not_sent=["policies"],
    hooks=ServerGroup,
    example={"rules": {"max_server_per_host": 2}},
    update_example={"rules": {"max_server_per_host": 3}},
)
