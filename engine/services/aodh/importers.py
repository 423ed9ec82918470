"""Reads alarms for an import."""

from ...clouds import CloudObject
from ...importing.importers import ObjectImporter
from ...inventory.items import InventoryItem
from .alarm_type import ALARM, Alarm


class AlarmImporter(ObjectImporter, kind=ALARM):
    """Chooses the type by the alarm's own, and reads the properties from its rule."""

    def _alarm_types(self) -> dict[str, Alarm]:
        return {kind.alarm_type: kind for kind in self.types() if isinstance(kind, Alarm)}

    def refusal(self, item: InventoryItem) -> str | None:
        is_known = item.fields["type"] in self._alarm_types()
        return None if is_known else "Heat has no resource type for this type of alarm"

    def choose_type(self, fields: CloudObject) -> str:
        return self._alarm_types()[fields["type"]].name

    def flatten(self, fields: CloudObject) -> CloudObject:
        kind = self._alarm_types()[fields["type"]]
        return fields | kind.rule_fields(fields[f"{kind.alarm_type}_rule"])
