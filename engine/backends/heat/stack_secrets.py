"""Collects the secrets of one of Heat's stacks, as far as Heat gives them."""

from ...clouds.openstack.errors import suppress_status
from ...clouds.openstack.heat_api import HeatApi
from ...model.values import Secret, Value
from .failure_secrets import UNREADABLE
from .views import HeatSnapshot

# The attribute of each type that holds a secret which Heat has made.
_GENERATED = {"OS::Heat::RandomString": "value", "OS::Nova::KeyPair": "private_key"}


def read_secrets(snapshot: HeatSnapshot, api: HeatApi) -> Secret:
    """Return the secret parameters that are known, the secret outputs and the generated secrets."""
    flow = snapshot.documents.secret_flow
    found: list[Value] = [*snapshot.documents.secret_values]
    for output in snapshot.stack.get("outputs") or ():
        if flow.is_secret_output(output["output_key"]):
            found.append(output.get("output_value"))
    for path, row in snapshot.rows.items():
        if row.id and (attribute := _GENERATED.get(resolved_type(snapshot, path))):
            with suppress_status(*UNREADABLE):
                name = row.item["resource_name"]
                found.append(api.attributes(row.stack, name, [attribute]).get(attribute))
    return Secret(found)


def resolved_type(snapshot: HeatSnapshot, path: str) -> str:
    """Return a resource's type after the environment's mappings, where the templates tell it."""
    item, scope = snapshot.rows[path].item, snapshot.documents.secret_flow.scope_at(path)
    return str((scope and scope.type_of(item["resource_name"])) or item["resource_type"])
