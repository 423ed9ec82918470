"""Availability zones that the cloud does not have yet, or is only assumed to have."""

from dataclasses import replace

from ...clouds import ASSUMED
from ...model.values import Value, has_unknown
from ...placement import Guest
from ..contract import Outlook

ZONE = "availability_zone"


def assumes_zone(zone: Value, outlook: Outlook) -> bool:
    return bool(zone and (outlook.find(ZONE, zone) or {}).get(ASSUMED))


def in_planned_zone(guest: Guest, outlook: Outlook) -> Guest | None:
    """The guest, on the hosts that an aggregate of the plan gives its zone. None if not known."""
    aggregate = outlook.provided(ZONE, guest.zone)
    if aggregate is None:
        return guest
    hosts = aggregate.get("hosts", [])
    if has_unknown(hosts) or guest.zone in outlook.cloud.zones():
        return None
    return replace(guest, zone=None, only_hosts=frozenset(hosts) & (guest.only_hosts or {*hosts}))
