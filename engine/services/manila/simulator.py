"""Manila's rules on the local cloud."""

from ...clouds import CloudObject, Fields
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator, own_project
from ...model.errors import CloudError
from .share_networks import SECURITY_SERVICE, SERVICES, SHARE_NETWORK
from .shares import HANDLES_SERVERS, SHARE, SHARE_TYPE

_WHERE = {"neutron_net_id", "neutron_subnet_id"}


class ShareSimulator(Simulator, kind=SHARE):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        if item["size"] < 1:
            raise CloudError("a share's size must be at least 1")
        share_type = store.get(SHARE_TYPE, item.get("share_type") or "") or {}
        handles = str((share_type.get("extra_specs") or {}).get(HANDLES_SERVERS)).lower()
        has_network = item.get("share_network_id")
        if handles == "true" and not (has_network or item.get("snapshot_id")):
            raise CloudError(f"a share needs a share_network if its type has {HANDLES_SERVERS}")
        if handles == "false" and has_network:
            raise CloudError(
                f"a share can have a share_network only if its type has {HANDLES_SERVERS}"
            )
        store.charge(item, shares=1, share_gigabytes=item["size"])
        item["project_id"] = own_project(store)
        item["export_locations"] = [f"192.0.2.1:/shares/{item['id']}"]


class ShareTypeSimulator(Simulator, kind=SHARE_TYPE):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        store.refuse_duplicate_name(item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        specs = item["extra_specs"] | fields["extra_specs"]
        item["extra_specs"] = {key: value for key, value in specs.items() if value is not None}


class SecurityServiceSimulator(Simulator, kind=SECURITY_SERVICE):
    """Keeps no password, since nothing signs in to a directory with it."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        item.pop("password", None)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, {n: value for n, value in fields.items() if n != "password"})


class ShareNetworkSimulator(Simulator, kind=SHARE_NETWORK):
    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        moves = any(item.get(name) != fields[name] for name in fields.keys() & _WHERE)
        if moves and store.users_of(SHARE, item["id"]):
            raise CloudError("a share network that has shares cannot move to another subnet")
        services = (store.get(SECURITY_SERVICE, id) for id in fields.get(SERVICES, ()))
        types = [service["type"] for service in services if service and "type" in service]
        if len({*types}) < len(types):
            raise CloudError("a share network can have only one security service of each type")
        super().update(store, item, fields)
