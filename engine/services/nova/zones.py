"""Availability zones that the cloud does not have yet, or is only assumed to have."""

from dataclasses import replace

from ...clouds import ASSUMED, ZONE
from ...model.values import Value, has_unknown
from ...placement import Guest
from ...resources.contract import PlanContext


def is_zone_assumed(zone: Value, context: PlanContext) -> bool:
    return bool(zone and (context.find(ZONE, zone) or {}).get(ASSUMED))


def restrict_to_planned_zone(guest: Guest, context: PlanContext) -> Guest | None:
    """The guest, on the hosts that an aggregate of the plan gives its zone. None if not known."""
    aggregate = context.planned_by_name(ZONE, guest.zone)
    if aggregate is None:
        return guest
    hosts = aggregate.get("hosts", [])
    if has_unknown(hosts) or guest.zone in context.cloud.zones():
        return None
    return replace(guest, zone=None, only_hosts=frozenset(hosts) & (guest.only_hosts or {*hosts}))
