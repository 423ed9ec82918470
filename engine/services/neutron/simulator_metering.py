"""Simulates metering labels and their rules."""

from ...clouds import CloudObject, describe
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from .metering import RULE_SCOPE, prefixes_overlap
from .simulator_shared import NeutronSimulator


class MeteringLabelSimulator(NeutronSimulator, kind="neutron.metering_label"):
    """A label, which has no rule of its own to enforce."""


class MeteringRuleSimulator(NeutronSimulator, kind="neutron.metering_label_rule"):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        for other in store.users_of(self.kind.key, item["metering_label_id"]):
            is_alike = other["id"] != item["id"] and all(other[n] == item[n] for n in RULE_SCOPE)
            prefix = is_alike and other.get("remote_ip_prefix")
            if prefix and prefixes_overlap(prefix, item["remote_ip_prefix"]):
                raise CloudError(f"its prefix overlaps that of {describe(other)}")
