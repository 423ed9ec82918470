"""The consumers that hold allocations, and the audit that finds inconsistent allocations."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .devices import GuestPort
from .flavors import Flavor
from .fleet import Fleet
from .guests import Guest, scheduling_properties
from .host_usage import claim_conflicts

DECLARED = "declared"
"""The kind of a consumer that is known only from a fleet file or a command."""
GONE = "gone"
"""The kind of a consumer that no longer exists, but whose allocation is left."""


@dataclass(frozen=True, slots=True)
class ConsumerInfo:
    """What is known of a consumer, such as a server.

    `stack` and `resource` are set if a stack owns it.
    """

    id: str
    name: str
    kind: str
    stack: str | None = None
    resource: str | None = None
    guest: Guest | None = None
    group: str | None = None
    group_policy: str | None = None
    max_server_per_host: int = 1
    """How many servers of its anti-affinity group may share a host."""
    status: str = ""
    """A server's status in Nova if it is known, or `LOCKED` or `BUSY` in its place."""

    @property
    def label(self) -> str:
        """The consumer's name for people: `STACK/RESOURCE` if a stack owns it."""
        return f"{self.stack}/{self.resource}" if self.stack else self.name


def declared_consumer(id: str, entry: Mapping[str, Any] | None) -> ConsumerInfo:
    """Describe a consumer from its `entry` in a cloud file, which has its flavor written out."""
    entry = entry or {}
    guest = None
    if flavor := entry.get("flavor"):
        guest = Guest(
            Flavor(**flavor),
            entry["zone"],
            entry["boots_from_volume"],
            image=scheduling_properties(entry.get("image") or {}),
            ports=tuple(GuestPort(**port) for port in entry.get("ports") or ()),
            unknown=tuple(entry.get("unknown") or ()),
        )
    group = entry.get("group"), entry.get("group_policy"), entry.get("max_server_per_host", 1)
    return ConsumerInfo(id, entry.get("name") or id, DECLARED, None, None, guest, *group)


@dataclass(frozen=True, slots=True)
class AuditFinding:
    """One inconsistency that an audit found, in the consumer or provider named by `subject`.

    `kind` is `orphan`, `unallocated`, `over-capacity`, `unit-rules`, `split` or `claim`.
    """

    kind: str
    subject: str
    detail: str


def audit(fleet: Fleet, consumers: Mapping[str, ConsumerInfo]) -> list[AuditFinding]:
    """Find the inconsistencies between a fleet's allocations, its inventories and its consumers."""
    findings = []
    hosts, sharing = fleet.layout.hosts, fleet.layout.sharing
    for consumer, allocation in fleet.allocations.items():
        if consumer not in consumers or consumers[consumer].kind == GONE:
            detail = f"its consumer is gone, and it still holds room on {', '.join(allocation)}"
            findings.append(AuditFinding("orphan", consumer, detail))
        roots = {fleet.providers[name].root for name in allocation if name not in sharing}
        if len(on := sorted(root for root in roots if root in hosts)) > 1:
            findings.append(AuditFinding("split", consumer, f"it holds room on {' and '.join(on)}"))
        findings += [
            AuditFinding("unit-rules", consumer, f"it holds {amount} {cls} on {name}, whose {rule}")
            for name, amounts in allocation.items()
            for cls, amount in amounts.items()
            if (rule := fleet.providers[name].inventories[cls].broken_rule(amount))
        ]
    findings += [
        AuditFinding("unallocated", info.id, f"the server {info.label} holds no allocation")
        for info in consumers.values()
        if info.guest and info.id not in fleet.allocations
    ]
    for name, tree in hosts.items():
        claims = fleet.claims_on(name)
        for at, (consumer, claim) in enumerate(claims.items()):
            conflicts = claim_conflicts(claim, tree, list(claims.values())[:at])
            findings += (AuditFinding("claim", consumer, conflict) for conflict in conflicts)
    for name, room in fleet.available.items():
        for cls, free in room.items():
            if free < 0:
                used, capacity = fleet.used(name, cls), fleet.capacity(name, cls)
                share = f" ({100 * used / capacity:.0f}%)" if capacity else ""
                detail = fleet.describe_usage(name, cls) + share
                findings.append(AuditFinding("over-capacity", name, detail))
    return findings
