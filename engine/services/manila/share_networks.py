"""Share networks, on which Manila puts its servers, and the security services that those use."""

from collections.abc import Collection, Iterable
from typing import Any

from ...clouds import NO_STATUS, InDescription, Rest
from ...model.errors import CloudError
from ...model.values import Value
from ...resources.object_type import ObjectType
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step

SHARE_NETWORK, SECURITY_SERVICE = "manila.share_network", "manila.security_service"
SERVICES = "security_services"


class ShareNetwork(ObjectType):
    """A share network. It leaves alone the security services that somebody else has added."""

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return self.schema.attributes if "neutron_subnet" in changed else ()

    def to_fields(self, existing: Existing, names: Iterable[str]) -> dict[str, Any]:
        wanted, both = {*names}, {"neutron_network", "neutron_subnet"}
        fields = super().to_fields(existing, wanted | both if wanted & both else wanted)
        if id := fields.get("neutron_subnet_id"):
            network = (existing.cloud.lookup("subnet", id) or {}).get("network_id")
            if fields.get("neutron_net_id") not in (None, network) and network:
                raise CloudError("the neutron_subnet is not on the neutron_network")
            fields["neutron_net_id"] = fields.get("neutron_net_id") or network
        return fields

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == SERVICES:
            return {*wanted} <= {*actual}
        return super().values_match(name, wanted, actual)

    async def create(self, step: Step) -> None:
        await super().create(step)
        await self._sync_services(step)

    async def update(self, step: Step) -> None:
        assert step.id
        if fields := await step.call(self.to_fields, step, step.changed - {SERVICES}):
            await step.call(step.cloud.update, self.kind, step.id, fields)
        if SERVICES in step.changed:
            await self._sync_services(step)

    async def _sync_services(self, step: Step) -> None:
        """Add and remove security services. `step.data` keeps the ids of those that it added."""
        assert step.id
        wanted = (await step.call(self.to_fields, step, [SERVICES])).get(SERVICES, [])
        ours = step.data[SERVICES] = sorted({*step.data.get(SERVICES, ()), *wanted})
        if ours:
            await step.save()
            held = (await step.wait_ready(self.kind, step.id)).get(SERVICES, [])
            listed = [id for id in held if id not in ours] + wanted
            await step.call(step.cloud.update, self.kind, step.id, {SERVICES: listed})
            step.data[SERVICES] = wanted


_LDAP = {"type": "ldap", "server": "ldap.example.org", "user": "reader"}

ResourceSpec(
    "OS::Manila::SecurityService",
    kind=SECURITY_SERVICE,
    api=Rest("/security-services", mark=InDescription(), detail="/detail"),
    status=NO_STATUS,
    defaults={"status": "new", "description": ""},
    secret=["password"],
    when_removed=dict.fromkeys(
        ["description", "dns_ip", "domain", "password", "server", "user"], ""
    ),
    example=_LDAP | {"password": "first-password", "dns_ip": "10.0.0.2"},
    update_example={"password": "second-password", "description": "changed"},
)

ResourceSpec(
    "OS::Manila::ShareNetwork",
    kind=SHARE_NETWORK,
    api=Rest("/share-networks", mark=InDescription(), detail="/detail"),
    status=NO_STATUS,
    quota="share_networks",
    defaults={"description": ""},
    hooks=ShareNetwork,
    rename={"neutron_network": "neutron_net_id", "neutron_subnet": "neutron_subnet_id"},
    references={SERVICES: SECURITY_SERVICE},
    not_sent=["nova_network"],  # Heat's rules refuse it.
    when_removed={"description": "", "neutron_network": None, "neutron_subnet": None},
    example={
        "neutron_subnet": "private-subnet",
        SERVICES: [Example("OS::Manila::SecurityService", **_LDAP)],
    },
    update_example={
        "description": "changed",
        SERVICES: [Example("OS::Manila::SecurityService", type="kerberos")],
    },
)
