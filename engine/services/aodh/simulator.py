"""What Aodh refuses in an alarm. No alarm of the local cloud ever fires."""

import json
import re

from ...clouds import CloudObject, Fields
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError
from .alarm_type import ACTIONS, ALARM, ResourceQueryAlarm

# An installation may have notifiers of its own, so any scheme will do.
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")


def _check(alarm: CloudObject) -> None:
    for name in ACTIONS:
        if not all(isinstance(url, str) and _URL.match(url) for url in alarm.get(name) or ()):
            raise CloudError(f"each of {name} must be a URL, such as a policy's alarm_url")
    names = [constraint["name"] for constraint in alarm.get("time_constraints") or ()]
    if len({*names}) < len(names):
        raise CloudError("two of the alarm's time_constraints have the same name")
    rule = alarm[f"{alarm['type']}_rule"]
    if alarm["type"].startswith("gnocchi") and not rule.get("aggregation_method"):
        raise CloudError("Aodh needs an aggregation_method for this type of alarm")
    if alarm["type"] == ResourceQueryAlarm.alarm_type:
        try:
            json.loads(rule["query"])
        except ValueError:
            raise CloudError("the alarm's query must be JSON") from None


class AlarmSimulator(Simulator, kind=ALARM):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        _check(item)
        item["alarm_id"] = item["id"]

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        _check(item | dict(fields))
        item.update(fields)
