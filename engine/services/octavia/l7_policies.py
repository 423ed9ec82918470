"""L7 policies, by which a listener rejects or redirects requests, and their rules."""

from collections.abc import Iterable, Mapping

from ...clouds import CloudObject, InTags, Rest
from ...model.values import Value
from ...resources.contract import Properties
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from .life_cycle import L7_POLICY, L7_RULE, STATUS, KindAndId, OctaviaType, find_balancer

# The key in a policy's data for its listener, its own id and the position that it asks for.
_PLACE = "l7_place"


class L7Policy(OctaviaType):
    """A policy. A listener tries its policies in the order of their positions."""

    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        own = item and item["listener_id"]
        listener = own or existing.id_of("listener", existing.properties["listener"])
        return find_balancer(existing, "listener", listener)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties["action"])

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        fields = super().to_fields(existing, names)
        return fields | {"position": int(fields["position"])} if "position" in fields else fields

    async def create_object(self, step: Step) -> CloudObject:
        """Create the policy ahead of those of the stack that ask for a later position.

        Octavia closes every gap in the numbers, so the order would otherwise follow from which
        policy is made first.
        """
        fields = await step.call(self.creation_fields, step)
        listener, wanted = fields["listener_id"], fields.get("position")
        places = (
            peer.data[_PLACE] for peer in step.runtime.remaining_peers() if _PLACE in peer.data
        )
        later = {
            id for on, id, at in places if wanted and on == listener and (not at or at > wanted)
        }
        if wanted and later:
            siblings = await step.call(step.cloud.search, self.kind, listener_id=listener)
            fields["position"] = min(
                [wanted, *(s["position"] for s in siblings if s["id"] in later)]
            )
        item = await step.create_own(self.kind, fields)
        step.data[_PLACE] = [listener, item["id"], wanted]
        await step.save()
        return item

    async def update(self, step: Step) -> None:
        await super().update(step)
        if _PLACE in step.data:
            step.data[_PLACE][2] = step.properties.get("position")


class L7Rule(OctaviaType):
    """One condition of a policy, which applies if all its rules match."""

    def parents(self, existing: Existing, item: CloudObject | None) -> list[KindAndId]:
        id = (
            item["l7policy_id"]
            if item
            else existing.id_of(L7_POLICY, existing.properties["l7policy"])
        )
        listener = (existing.cloud.read(L7_POLICY, id) or {}).get("listener_id")
        return find_balancer(existing, "listener", listener) if listener else []

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return "{type} {compare_type} {value}".format_map(properties)


_BALANCER = Example("OS::Octavia::LoadBalancer", vip_subnet="private-subnet")
_LISTENER = Example(
    "OS::Octavia::Listener", loadbalancer=_BALANCER, protocol="HTTP", protocol_port=8080
)
_POLICY = Example("OS::Octavia::L7Policy", listener=_LISTENER, action="REJECT")

ResourceSpec(
    "OS::Octavia::L7Policy",
    kind=L7_POLICY,
    api=Rest("/lbaas/l7policies", mark=InTags()),
    status=STATUS,
    noun="L7 policy",
    defaults={"redirect_pool_id": None, "redirect_url": None, "description": ""},
    rename={"listener": "listener_id", "redirect_pool": "redirect_pool_id"},
    when_removed={"description": ""},
    write_only=["position"],  # Octavia renumbers a listener's policies as they come and go.
    hooks=L7Policy,
    example={**_POLICY.properties, "position": 1},
    update_example={"action": "REDIRECT_TO_URL", "redirect_url": "https://example.org/moved"},
)
ResourceSpec(
    "OS::Octavia::L7Rule",
    kind=L7_RULE,
    api=Rest(
        "/lbaas/l7policies/{l7policy_id}/rules",
        key="rule",
        mark=InTags(),
        parent=(L7_POLICY, "rules"),
    ),
    status=STATUS,
    noun="L7 rule",
    defaults={"key": None},
    rename={"l7policy": "l7policy_id"},
    when_removed={"key": None},
    hooks=L7Rule,
    example={"l7policy": _POLICY, "type": "PATH", "compare_type": "STARTS_WITH", "value": "/old"},
    update_example={"type": "HEADER", "key": "X-Old", "value": "yes", "invert": True},
)
