"""The server type. The `server_*` modules have its ports, volumes, rebuild and scheduling."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence

from ...clouds import CloudObject, InTags, ObjectKind, Rest, Status
from ...model.changes import Effect
from ...model.values import Unknown, Value, reveal
from ...placement import server_requests
from ...resources.contract import (
    Collateral,
    Consequence,
    Diagnostic,
    PlanContext,
    PlannedStep,
    Properties,
    PropertyError,
    Shareable,
)
from ...resources.demand import Demand
from ...resources.interactions import AddressMoves, Claim, IdOf, Rank, Turn
from ...resources.normalising import canonical_address
from ...resources.object_type import ObjectType
from ...resources.property_values import is_new_id, is_text, map_entries, may_equal, only_appends
from ...resources.references import resolve_references
from ...resources.step import Existing, Step
from ..heat import guest_channels
from ..neutron.claims import address_turn, on_former_addresses
from ..neutron.ports import Port
from . import (
    server_addresses,
    server_data_loss,
    server_handovers,
    server_ports,
    server_rebuild,
    server_scheduling,
    server_volumes,
    user_data,
)
from .aggregates import AGGREGATES_QUEUE
from .server_demand import server_demand
from .server_volumes import block_devices, boot_volumes, existing_volumes

_REBUILD: tuple[Effect, ...] = ("reboot", "data-loss")
# The properties that have an update policy of their own, and the effects of each policy.
_POLICIES: dict[str, dict[str, tuple[Effect, ...]]] = {
    "flavor": {"RESIZE": ("reboot",)},
    "image": {"REBUILD": _REBUILD, "REBUILD_PRESERVE_EPHEMERAL": _REBUILD},
    "user_data": {"IGNORE": (), "REBUILD": _REBUILD},
}
# BUSY and DELETING are not Nova's words: the driver derives them from a server's task.
_PENDING = "BUILD REBUILD RESIZE REVERT_RESIZE REBOOT HARD_REBOOT PASSWORD MIGRATING BUSY DELETING"
_MAPPINGS = ("block_device_mapping", "block_device_mapping_v2")
# The keys of a `networks` entry by which a replacement keeps its predecessor's address.
_ADDRESS_KEYS = ("port", "fixed_ip")

ObjectKind("nova.server_action", Rest("/servers"))


def _network_values(properties: Properties, key: str) -> set[str]:
    """Return the known, non-empty values that a server's `networks` entries have under `key`."""
    values = (entry.get(key) for entry in map_entries(properties.get("networks")))
    spell = canonical_address if key == "fixed_ip" else str
    return {spell(value) for value in values if is_text(value)}


def _shared_network_values(before: Properties, after: Properties, key: str) -> set[str]:
    """Return the values under `key` in `networks` that a server and its replacement both have."""
    return _network_values(before, key) & _network_values(after, key)


class Server(guest_channels.HasGuest, ObjectType):
    """A server, with the ports that it makes for itself and the volumes that it maps."""

    name = "OS::Nova::Server"
    kind = ObjectKind(
        "nova.server",
        Rest("/servers", mark=InTags(), detail="/detail"),
        Status(
            _PENDING.split(),
            failed=["ERROR"],
            deleting=["DELETING"],
            listable=["BUILD", "DELETING"],
        ),
        quota="instances",
        size_quotas=["cores", "ram"],
        also_uses=["os-extended-volumes:volumes_attached.id", "image.id"],
    ).key
    stops_on_suspend = True
    deletes_by_id = True
    zone_property = "availability_zone"
    # With this, Nova answers with no server, so Heat cannot create one either.
    unsupported = ("reservation_id",)
    features = {
        f"networks.port_extra_properties.{name}": f"port:{Port.features[name]}"
        for name in ("allowed_address_pairs", "port_security_enabled", "propagate_uplink_status")
    }
    references = {
        "networks.subnet": "subnet",
        "networks.floating_ip": "floatingip",
        "security_groups": "security_group",
        "scheduler_hints.group": "server_group",
    }
    sent = (
        *("name", "flavor", "image", "availability_zone", "metadata", "tags", "config_drive"),
        *("diskConfig", "admin_pass", "personality", "scheduler_hints", "user_data"),
    )
    rename = {
        "flavor": "flavorRef",
        "image": "imageRef",
        "admin_pass": "adminPass",
        "diskConfig": "OS-DCF:diskConfig",
    }
    write_only = ("user_data", "admin_pass")
    # The name that the image's default account is given, if any.
    account: str | None = None
    when_removed = {"tags": []}
    text_maps = {"metadata": json.dumps}
    attribute_sources = {
        "addresses": ["networks"],
        "first_address": ["networks"],
        "os_collect_config": ["image", "user_data"],
    }
    address_attributes = server_addresses.ATTRIBUTES

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        plain = reveal(properties)
        if not any(map(plain.get, ("image", *_MAPPINGS))):
            yield [], "a server needs an image or a bootable volume"
        for index, entry in enumerate(map_entries(plain.get("networks"))):
            if not any(map(entry.get, ("network", "subnet", "port", "allocate_network"))):
                yield ["networks", index], "it names no network, subnet or port"

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        format = planned_step.properties.get("user_data_format")
        yield from user_data.check_user_data(planned_step, "user_data", format)
        if planned_step.action == "CREATE" and planned_step.properties.get("admin_user"):
            text = "'admin_user' is ignored, as in Heat; the image's default account is used"
            yield Diagnostic("warning", text, ["admin_user"])
        if planned_step.action == "CREATE" or "networks" in planned_step.changed:
            networks = map_entries(reveal(planned_step.properties.get("networks")))
            for index, entry in enumerate(networks):
                if entry.get("port") and entry.get("port_extra_properties"):
                    text = "'port_extra_properties' has no effect on a port that is given"
                    yield Diagnostic("warning", text, ["networks", index, "port_extra_properties"])

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in _POLICIES:
            policy = after[f"{name}_update_policy"]
            if isinstance(policy, Unknown):
                worst = max(_POLICIES[name].values(), key=len)
                return Consequence(True, worst, certain=False)
            if policy == "REPLACE" or (name == "image" and not after.get(name)):
                return Consequence(True)
            effects = _POLICIES[name][policy]
            return Consequence(effects=effects, note="rebuild" if effects == _REBUILD else "")
        if name == "networks":
            kept = before.get(name) and only_appends(before[name], after.get(name))
            return Consequence(effects=() if kept else ("address-change",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        old, new = before.get("networks") or [{}], after.get("networks")
        kept = [
            e
            for e in old
            if any(_shared_network_values({"networks": [e]}, after, k) for k in _ADDRESS_KEYS)
        ]
        values = [new, *(new if isinstance(new, list) else ())]
        values += [entry.get(key) for entry in map_entries(new) for key in _ADDRESS_KEYS]
        may_keep = any(isinstance(value, Unknown) and not value.fresh for value in values)
        mapped = existing_volumes(after)
        volumes = any(may_equal(was, now) for was in existing_volumes(before) for now in mapped)
        hands_over = kept or may_keep or volumes or _network_values(before, "floating_ip")
        effects: list[Effect] = ["downtime"] if hands_over else []
        if len(kept) < len(old):
            effects.append("address-change")
        return Consequence(True, tuple(effects))

    def keeps_data(self, properties: Properties) -> bool:
        # `server_data_loss` decides whether an existing volume is deleted with the server.
        return not server_volumes.boots_from_volume(properties) or any(
            server_volumes.is_ephemeral(mapping)
            or (server_volumes.makes_volume(mapping) and mapping["delete_on_termination"])
            for mapping in block_devices(properties)
        )

    def collateral(
        self, existing: Existing, changed: Collection[str] | None, after: Properties
    ) -> Sequence[Collateral]:
        if changed is not None and not server_rebuild.needs_rebuild(changed, after):
            return ()
        # A cloud that cannot be read assumes the server, and then the template alone decides.
        item = self.read_own(existing)
        item = item or (existing.cloud.lookup("server", existing.id) if existing.id else None)
        lost = server_data_loss.on_delete if changed is None else server_data_loss.on_rebuild
        return [*lost(existing, item)] if item else ()

    async def preserve_collateral(self, step: Step, id: str) -> None:
        await server_volumes.set_delete_on_termination(step, id, False)

    def holds(self, properties: Properties) -> Iterable[str]:
        yield from (f"port {port}" for port in _network_values(properties, "port"))
        yield from (f"floating IP {id}" for id in _network_values(properties, "floating_ip"))
        volumes = (id for id in existing_volumes(properties) if isinstance(id, str))
        yield from (Shareable(f"volume {id}") for id in volumes)  # It may be multi-attach.
        for entry in map_entries(properties.get("networks")):
            if all(is_text(entry.get(key)) for key in ("fixed_ip", "network")):
                address = canonical_address(entry["fixed_ip"])
                yield f"the address {address} on network {entry['network']}"

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        return server_handovers.server_claims(properties, id, id_of)

    def cloud_chosen_claims(
        self, existing: Existing, attributes: Properties, successor: Properties | None
    ) -> Iterable[Claim]:
        addresses = attributes.get("addresses") or {}
        return server_handovers.cloud_chosen_claims(existing, addresses, successor)

    def former_claims(
        self, data: Mapping[str, Value], operation: int, id_of: IdOf
    ) -> Iterable[Claim]:
        return on_former_addresses(data, operation, id_of)

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        for entry in map_entries(properties.get("networks")) or [{}]:
            if not entry.get("port") and entry.get("allocate_network") != "none":
                request = entry.get("network"), entry.get("subnet"), entry.get("fixed_ip")
                yield address_turn(*request, context)
        wanted = repr([properties.get(name) for name in ("flavor", "image")])
        yield Turn(AGGREGATES_QUEUE, Rank.TAKES_ANY, wanted)
        # Nova checks a strict policy only against the members that have a host already.
        hints = properties.get("scheduler_hints")
        given = hints.get("group") if isinstance(hints, dict) else None
        if is_text(given) or is_new_id(given):
            found = context.find("server_group", given) or {}
            group = found or context.planned_by_id(given)
            group = group or context.planned_by_name("server_group", given) or {}
            policies = group.get("policies")
            policy = group.get("policy") or (policies[0] if isinstance(policies, list) else None)
            if policy in ("affinity", "anti-affinity"):
                yield Turn(("group", found.get("id", given)), Rank.ALONE, properties.get("flavor"))

    def outgoing_in_use(
        self, existing: Existing, attributes: Properties, outgoing: Collection[str]
    ) -> Properties:
        return server_ports.outgoing_in_use(
            existing, reveal(attributes.get("addresses")) or {}, outgoing
        )

    def address_sources(self, properties: Properties, data: Mapping[str, Value]) -> Iterable[Value]:
        given = (entry.get("port") for entry in map_entries(properties.get("networks")))
        return [*data.get("attached", ()), *filter(None, given)]

    def shows_floating_ips(self, name: str, path: Sequence[Value]) -> bool:
        return server_addresses.shows_floating_ips(name, path)

    def foresee_addresses(
        self, attributes: Properties, moves: AddressMoves, unknown: Value
    ) -> dict[str, Value]:
        return server_addresses.foresee(attributes, moves, unknown)

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        if before is None:
            yield from server_volumes.check_new_server(properties, context)
        else:
            yield from server_rebuild.check_rebuild(properties, before, context)

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return server_demand(properties, context)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        item = reveal(attributes.get("show")) or {}
        return server_requests.describe_host_and_cells(item.get("host"), item.get("cells", ()))

    def creation_fields(self, existing: Existing) -> CloudObject:
        given = existing.properties
        lists = {name: given[name] for name in (*_MAPPINGS, "security_groups") if name in given}
        resolved = resolve_references(self, lists, existing.id_of)
        fields = super().creation_fields(existing)
        if given.get("key_name"):
            fields["key_name"] = given["key_name"]
        if server_ports.automatic_networks(given):
            fields["security_groups"] = resolved["security_groups"]
        return fields | {"block_device_mapping_v2": block_devices(resolved)}

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().find_drift(existing, item)
        for name, actual in (("flavor", item["flavor"]), ("image", item["image"])):
            wanted = existing.properties.get(name)
            if wanted and actual and wanted not in (actual.get("id"), actual.get("name")):
                now = actual["id"] and existing.cloud.read(name, actual["id"])
                if now and now["name"] != wanted:
                    found[name] = now["name"]
        if server_ports.has_drifted(existing):
            found["networks"] = [{"port": id} for id in server_ports.attached_ids(existing)]
        return found

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        addresses = server_ports.read_addresses(existing)
        networks = {key: [entry["addr"] for entry in found] for key, found in addresses.items()}
        return {
            "addresses": addresses,
            "networks": networks,
            "first_address": next((found[0] for found in networks.values()), ""),
            "console_urls": {},
            "os_collect_config": guest_channels.collector_settings(existing),
        }

    async def create(self, step: Step) -> None:
        fields = await step.call(self.creation_fields, step)
        # A server that an earlier attempt made has its boot data already.
        made = await step.call(self.read_own, step) if step.resumed else None
        if made is None:
            await user_data.prepare_guest(step)
        fields["user_data"] = user_data.build_user_data(step, self.account)
        wanted = await server_ports.prepare_ports(self, step)
        fields["networks"] = server_ports.automatic_networks(step.properties) or wanted
        mappings = fields["block_device_mapping_v2"]
        flagged = await step.call(server_volumes.postpone_delete_on_termination, step, mappings)
        item = await step.create_own("server", fields)
        if item.get("host"):
            step.report(f"placed on {self.summary({}, {'show': item})}")
        await server_scheduling.wait_for_build(step, item, fields)
        for volume_id in flagged:
            await server_volumes.set_delete_on_termination(step, volume_id, True)
        ids = [entry["port"] for entry in wanted]
        step.data["attached"] = ids or await step.call(server_ports.attached_ids, step)
        await server_ports.sync_floating_ips(self, step, ids)

    async def update(self, step: Step) -> None:
        server_rebuild.record_disk_source(step)
        id, wanted = str(step.id), await step.call(self.to_fields, step, step.changed)
        item = await server_scheduling.wait_and_confirm_resize(step)
        if plain := {n: value for n, value in wanted.items() if n in ("name", "metadata", "tags")}:
            await step.call(step.cloud.update, "server", id, plain)
        if wanted.get("flavorRef", item["flavor"]["id"]) != item["flavor"]["id"]:
            await server_scheduling.resize(step, wanted["flavorRef"])
        if server_rebuild.needs_rebuild(step.changed, step.properties):
            await server_rebuild.rebuild(step, item, wanted.get("imageRef"))
        if wanted.get("adminPass"):
            await step.run_action("server", id, "change_password", password=wanted["adminPass"])
        if "networks" in step.changed:
            await server_ports.sync_interfaces(self, step)

    async def update_metadata(self, step: Step) -> None:
        await guest_channels.update_document(step)

    async def delete(self, step: Step) -> None:
        await server_ports.unbind_floating_ips(step)
        await super().delete(step)
        await server_ports.delete_own_ports(step)
        await guest_channels.close_channel(step)

    async def release(self, step: Step, successor: Properties) -> bool:
        ports = _shared_network_values(step.properties, successor, "port")
        addresses = _shared_network_values(step.properties, successor, "fixed_ip")
        volumes = existing_volumes(step.properties) & existing_volumes(successor)
        floating = bool(step.data.get("floating") and _network_values(successor, "floating_ip"))
        if floating:
            await server_ports.unbind_floating_ips(step)
        await server_volumes.detach_mapped(step, volumes - boot_volumes(step.properties))
        port_ids = [await step.call(step.id_of, "port", port) for port in ports]
        await server_ports.detach_ports(step, port_ids)
        if addresses:
            await server_ports.release_addresses(self, step, addresses)
        return bool(ports or addresses or volumes or floating)

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        await server_handovers.give_up(self, step, {*wanted})

    async def restore(self, step: Step) -> None:
        await server_handovers.start_if_stopped(step)
        await server_volumes.restore_mapped(step)
        await server_ports.sync_interfaces(self, step)

    async def snapshot(self, step: Step) -> None:
        await self.keep_copy(step, "image", "instance_uuid", "snapshot")

    async def suspend(self, step: Step) -> None:
        if (await step.wait_ready("server", str(step.id)))["status"] != "SUSPENDED":
            await step.run_action("server", str(step.id), "suspend")

    async def resume(self, step: Step) -> None:
        if (await step.wait_ready("server", str(step.id)))["status"] == "SUSPENDED":
            await step.run_action("server", str(step.id), "resume")
