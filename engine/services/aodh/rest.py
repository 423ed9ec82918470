"""The quirks of Aodh's API."""

from collections.abc import Iterable
from typing import Any

from ...clouds import CloudObject, Fields
from ...clouds.openstack.api_settings import ApiSettings
from ...clouds.openstack.driver import RestDriver
from .alarm_type import ALARM

ApiSettings("Aodh", "alarm", "v2")


class AlarmDriver(RestDriver, kind=ALARM):
    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        """List alarms. Aodh takes its filters as a list of fields and a list of values."""
        filters: dict[str, Any] = {"q.field": [*query], "q.value": [*query.values()]}
        return super().list_raw(**filters)

    def update(self, id: str, fields: Fields) -> CloudObject:
        """Change some fields. Aodh resets whatever is not sent, even the alarm's state."""
        current = self.require_raw(id)
        del current["id"]
        return super().update(id, current | dict(fields))
