"""Metering labels, and the rules that say which traffic a label counts."""

from collections.abc import Iterable, Mapping
from ipaddress import ip_interface, ip_network

from ...clouds import NO_STATUS, CloudObject, InDescription, Rest
from ...model.values import Value, reveal
from ...resources.contract import Properties, PropertyError
from ...resources.property_values import is_text, may_equal
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing
from .keyed_type import KeyedType

_PREFIX = "remote_ip_prefix"
# Two rules that agree in these must not have prefixes that overlap.
RULE_SCOPE = ("metering_label_id", "direction", "excluded")

ResourceSpec(
    "OS::Neutron::MeteringLabel",
    kind="neutron.metering_label",
    api=Rest("/metering/metering-labels", needs="metering", update=None, mark=InDescription()),
    status=NO_STATUS,
    defaults={"description": ""},
    admin_only=[""],
    example={"name": "first", "description": "outbound"},
    update_example={"name": "second"},
)


def prefixes_overlap(first: str, second: str) -> bool:
    """Say whether two prefixes have an address in common."""
    one, other = (ip_network(prefix, strict=False) for prefix in (first, second))
    return one.version == other.version and one.overlaps(other)


class MeteringRule(KeyedType):
    """A rule. It is deleted before a replacement whose prefix overlaps its own."""

    key = (*RULE_SCOPE, _PREFIX)

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        if isinstance(prefix := reveal(properties[_PREFIX]), str):
            try:
                ip_interface(prefix)
            except ValueError:
                yield [_PREFIX], "expected a CIDR"

    def collides(self, before: Properties, after: Properties) -> bool:
        old, new = before[_PREFIX], after[_PREFIX]
        overlap = prefixes_overlap(old, new) if is_text(old) and is_text(new) else True
        return overlap and all(may_equal(before[name], after[name]) for name in RULE_SCOPE)

    def creation_fields(self, existing: Existing) -> CloudObject:
        # In Neutron's own spelling, so that the rule is recognised after a kill.
        fields = super().creation_fields(existing)
        return fields | {_PREFIX: str(ip_interface(fields[_PREFIX]))}

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['direction']} {properties[_PREFIX]}"


ResourceSpec(
    "OS::Neutron::MeteringRule",
    kind="neutron.metering_label_rule",
    api=Rest(
        "/metering/metering-label-rules", needs="metering", update=None, identity=MeteringRule.key
    ),
    status=NO_STATUS,
    noun="metering rule",
    addresses=[_PREFIX],
    references={"metering_label_id": "neutron.metering_label"},
    deleted_with=["metering_label_id"],
    hooks=MeteringRule,
    admin_only=[""],
    example={"metering_label_id": Example("OS::Neutron::MeteringLabel"), _PREFIX: "10.7.0.0/24"},
    update_example={_PREFIX: "10.7.0.0/16"},
)
