"""A machine that exists outside the cloud, and to which software can be deployed."""

from collections.abc import Collection

from ...model.values import Value
from ...resources.object_type import BuiltInType
from ...resources.step import Existing


class DeployedServer(BuiltInType):
    """Gives deployments a server's id, and creates no server."""

    name = "OS::Heat::DeployedServer"
    pure = True

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return {"name"} & {*changed}

    def attributes(self, existing: Existing) -> dict[str, Value]:
        name = existing.properties.get("name") or existing.default_name
        return {"name": name, "os_collect_config": {}}
