"""Who holds an allocation, and the books that do not add up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .fitting import Guest
from .flavors import Flavor
from .fleet import Fleet
from .providers import describe_amount

DECLARED = "declared"
"""The kind of a consumer that is known only from a fleet file or a command."""
GONE = "gone"


@dataclass(frozen=True, slots=True)
class ConsumerInfo:
    """A consumer. `stack` and `resource` are set if a stack owns it."""

    id: str
    name: str
    kind: str
    stack: str | None = None
    resource: str | None = None
    guest: Guest | None = None
    group: str | None = None
    group_policy: str | None = None

    @property
    def label(self) -> str:
        return f"{self.stack}/{self.resource}" if self.stack else self.name


def declared_consumer(id: str, facts: Mapping[str, Any] | None) -> ConsumerInfo:
    """`facts` is its entry among a cloud file's `consumers`, with the flavor spelt out."""
    facts = facts or {}
    guest = None
    if flavor := facts.get("flavor"):
        guest = Guest(Flavor(**flavor), facts["zone"], facts["boots_from_volume"])
    group, policy = facts.get("group"), facts.get("group_policy")
    return ConsumerInfo(id, facts.get("name") or id, DECLARED, None, None, guest, group, policy)


@dataclass(frozen=True, slots=True)
class AuditFinding:
    """`kind` is `orphan`, `unallocated`, `over-capacity`, `unit-rules` or `split`."""

    kind: str
    subject: str
    detail: str


def audit(fleet: Fleet, holders: Mapping[str, ConsumerInfo]) -> list[AuditFinding]:
    findings = []
    hosts, sharing = fleet.layout.hosts, fleet.layout.sharing
    for consumer, allocation in fleet.allocations.items():
        if consumer not in holders or holders[consumer].kind == GONE:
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
        AuditFinding("unallocated", holder.id, f"the server {holder.label} holds no allocation")
        for holder in holders.values()
        if holder.guest and holder.id not in fleet.allocations
    ]
    for name, room in fleet.available.items():
        for cls, free in room.items():
            if free < 0:
                used, capacity = fleet.used(name, cls), fleet.capacity(name, cls)
                share = f" ({100 * used / capacity:.0f}%)" if capacity else ""
                detail = (
                    f"{describe_amount(cls, used)} allocated of {describe_amount(cls, capacity)}"
                )
                findings.append(AuditFinding("over-capacity", name, detail + share))
    return findings
