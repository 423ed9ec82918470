"""Simulates server groups: where their members are, and how many they may have."""

from collections import Counter

from ...clouds import CloudObject, Fields, describe
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError

# A group stores how many members each host has, so that placing one need not read the others.
_COUNTS = "members_by_host"


def group_of(store: ObjectStore, server: CloudObject) -> CloudObject | None:
    """Return a server's group, or None if it has none or the group has been deleted."""
    id = server["scheduler_hints"].get("group")
    return store.get("server_group", id) if id else None


def members_by_host(store: ObjectStore, group: CloudObject) -> Counter[str]:
    """Count the group's members on each host."""
    if _COUNTS in group:
        return Counter(group[_COUNTS])
    return Counter(m["host"] for m in store.users_of("server", group["id"]) if m.get("host"))


def record_move(store: ObjectStore, server: CloudObject, host: str | None) -> None:
    """Record in a server's group that it leaves its present host, if any, for `host`, if any."""
    if host != server.get("host") and (group := group_of(store, server)):
        counts = members_by_host(store, group) + Counter([host]) - Counter([server.get("host")])
        store.save(group | {_COUNTS: {name: n for name, n in counts.items() if name}})


def check_room_for_member(store: ObjectStore, group_id: str) -> None:
    """Raise `CloudError` if a group is missing, or has all the members that the quota allows."""
    group, limit = store.require("server_group", group_id), store.limit("server_group_members")
    if limit is None or not 0 <= limit <= len(store.user_ids("server", group_id)):
        return
    # Nova counts each user's members apart. Only another user's server has a `user_id`.
    own = [each["id"] for each in store.users_of("server", group_id) if not each.get("user_id")]
    if len(own) >= limit:
        raise CloudError(
            f"quota exceeded for server_group_members: {describe(group)} already has "
            f"{len(own)} of {limit} members",
            holders=own,
        )


class ServerGroupSimulator(Simulator, kind="nova.server_group"):
    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"members": store.user_ids("server", item["id"])}
