"""What all alarms share. They are one kind of object, and differ only in their rule."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ...clouds import CloudObject, ObjectKind, Rest
from ...model.plan_inputs import Observation
from ...model.values import Value
from ...resources.contract import Properties
from ...resources.imported import still_unread
from ...resources.normalising import satisfies
from ...resources.object_type import ObjectType, only_properties
from ...resources.step import Existing, Step

ALARM = "aodh.alarm"
# The lists of URLs that Aodh calls. A URL may hold a token, so each is a secret.
ACTIONS = ("alarm_actions", "ok_actions", "insufficient_data_actions")
# The fields that are not part of the rule.
_COMMON = (
    *ACTIONS,
    *("description", "enabled", "repeat_actions", "severity", "time_constraints"),
)

# A template cannot name an alarm, so its generated name shows whose it is.
ObjectKind(
    ALARM,
    Rest("/alarms", wrapped=False, id_field="alarm_id", identity=["name"]),
    defaults={"state": "insufficient data"},
)


class Alarm(ObjectType):
    """An alarm whose rule is made of the properties that not all alarms have."""

    # Aodh's name for this type of alarm.
    alarm_type: str
    enabled_property = None
    unordered = ACTIONS

    def to_fields(self, existing: Existing, names: Iterable[str]) -> dict[str, Any]:
        fields = super().to_fields(existing, names)
        urls = {name: fields[name] for name in ACTIONS if name in fields}
        return fields | {name: [*filter(None, listed)] for name, listed in urls.items()}

    def rule(self, fields: dict[str, Any]) -> Value:
        """Return the rule for the fields that belong in it."""
        return fields

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        return self._all_fields(existing) | {"name": existing.default_name}

    def _all_fields(self, existing: Existing) -> dict[str, Any]:
        fields = super().creation_fields(existing)
        emptied: dict[str, Any] = {"description": None} | {name: [] for name in ACTIONS}
        common = emptied | {name: fields.pop(name) for name in _COMMON if name in fields}
        return common | {"type": self.alarm_type, f"{self.alarm_type}_rule": self.rule(fields)}

    def rule_fields(self, rule: Value) -> dict[str, Any]:
        """Return the fields that a rule was made of. It is the reverse of `rule`."""
        return dict(rule)

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        rule = item.get(f"{self.alarm_type}_rule")
        return super().find_drift(existing, item | (self.rule_fields(rule) if rule else {}))

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "description":
            return not wanted or bool(wanted == actual)  # Aodh writes one if there is none.
        if name == "query" and isinstance(wanted, list):
            return len(wanted) == len(actual or ()) and satisfies(actual, wanted)
        return super().values_match(name, wanted, actual)

    def observe_update(self, step: Step) -> Observation:
        # A removed property takes Aodh's default, which cannot be told from a value left behind.
        return only_properties(step.changed, self.observe(step))

    async def _replace_fields(self, step: Step, **changes: Value) -> None:
        """Send the whole alarm again, which is the only update that Aodh has."""
        assert step.id
        fields = await step.call(self._all_fields, step)
        # The template of an imported alarm lacks its URLs, which must not be lost.
        if unread := still_unread(step.data, step.properties) & fields.keys():
            item = await step.wait_ready(self.kind, step.id)
            fields |= {name: item[name] for name in unread if name in item}
        await step.call(step.cloud.update, self.kind, step.id, fields | changes)

    async def update(self, step: Step) -> None:
        await self._replace_fields(step)

    async def suspend(self, step: Step) -> None:
        await self._replace_fields(step, enabled=False)

    async def resume(self, step: Step) -> None:
        await self._replace_fields(step)


class ResourceQueryAlarm(Alarm):
    """An alarm on the resources that a query in JSON finds."""

    alarm_type = "gnocchi_aggregation_by_resources_threshold"

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "query" and wanted != actual:
            # Aodh narrows the query to the project's own resources, unless an admin sends it.
            with suppress(ValueError, LookupError, TypeError):
                return bool(json.loads(actual)["and"][1:] == [json.loads(wanted)])
        return super().values_match(name, wanted, actual)


class CompositeAlarm(Alarm):
    """An alarm that joins several rules with `and` or `or`."""

    alarm_type = "composite"

    def rule(self, fields: dict[str, Any]) -> Value:
        given = fields["composite_rule"]
        return {given["operator"]: given["rules"]}

    def rule_fields(self, rule: Value) -> dict[str, Any]:
        [(operator, rules)] = rule.items()
        return {"composite_rule": {"operator": operator, "rules": rules}}

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        if name == "composite_rule":
            return _has_rule(actual, wanted)
        return super().values_match(name, wanted, actual)


def _has_rule(actual: Value, wanted: Value) -> bool:
    """Say whether a composite rule is the wanted one, once Aodh has filled in its defaults."""
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(
            _has_rule(actual.get(key), part) for key, part in wanted.items()
        )
    if isinstance(wanted, list):
        same_length = isinstance(actual, list) and len(actual) == len(wanted)
        return same_length and all(map(_has_rule, actual, wanted))
    with suppress(TypeError, ValueError):
        return float(actual) == float(wanted)
    return bool(actual == wanted)
