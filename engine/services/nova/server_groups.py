"""Server groups, which keep their servers on the same host or on different ones."""

from collections.abc import Iterable, Mapping

from ...clouds import NO_STATUS, CloudObject, Rest
from ...model.values import Value, reveal
from ...resources.contract import Diagnostic, PlannedStep, Properties, PropertyError
from ...resources.object_type import ObjectType
from ...resources.spec import ResourceSpec
from ...resources.step import Existing


class ServerGroup(ObjectType):
    """A server group. Heat takes a list of `policies`, but Nova takes a single `policy`."""

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"policy": existing.properties["policies"][0]}

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if reveal(properties["policies"]) == []:
            yield ["policies"], "a server group needs a policy"

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        policies = reveal(planned_step.properties.get("policies"))
        if planned_step.action == "CREATE" and isinstance(policies, list) and len(policies) > 1:
            yield Diagnostic("warning", "only a server group's first policy counts", ["policies"])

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
