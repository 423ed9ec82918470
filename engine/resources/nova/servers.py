"""Servers and server groups."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from ipaddress import ip_address
from typing import Any

from ...clouds import ASSUMED, CloudObject, guests
from ...model.plan import Effect
from ...model.values import Unknown, Value, has_unknown, reveal
from ..contract import Caveat, Collateral, Consequence, Fault, Need, Outlook, Properties, Prospect
from ..given import entries, is_text, only_adds
from ..naming import with_ids
from ..neutron.reachability import address_fault
from ..shapes.cloud_type import CloudType, irreplaceable
from ..step import Existing, Step
from . import collateral, disks, interfaces, placing, rebuilding, user_data
from .admin import planned_flavor
from .zones import assumes_zone, in_planned_zone

# Properties whose change is governed by a policy of their own, and the effects of each policy.
_POLICIES: dict[str, dict[str, tuple[Effect, ...]]] = {
    "flavor": {"RESIZE": ("reboot",)},
    "image": {
        "REBUILD": ("reboot", "data-loss"),
        "REBUILD_PRESERVE_EPHEMERAL": ("reboot", "data-loss"),
    },
    "user_data": {"IGNORE": (), "REBUILD": ("reboot", "data-loss")},
}
_HINTS = ("group", *guests.NEIGHBOUR_HINTS)


def _known(properties: Properties, key: str) -> set[str]:
    values = (entry.get(key) for entry in entries(properties.get("networks")))
    return {value for value in values if is_text(value)}


def _given_volumes(properties: Properties) -> set[Value]:
    return {m["uuid"] for m in disks.block_devices(properties) if m["source_type"] == "volume"}


def _bound_volumes(properties: Properties) -> set[Value]:
    """Those that cannot be taken off the server and put back as they were."""
    return {
        m["uuid"]
        for m in disks.block_devices(properties)
        if m["source_type"] == "volume" and (m["boot_index"] == 0 or m["delete_on_termination"])
    }


def _flavor(given: Value, outlook: Outlook) -> CloudObject | None:
    planned = outlook.planned(given) or outlook.provided("flavor", given)
    return planned_flavor(planned) if planned else outlook.find("flavor", given)


def _may_be_reused(values: Iterable[Value]) -> bool:
    return any(isinstance(value, Unknown) and not value.fresh for value in values)


class Server(CloudType):
    name = "OS::Nova::Server"
    kind = "server"
    runs = True
    zone_property = "availability_zone"
    unsupported = ("deployment_swift_data", "reservation_id", "admin_user")
    names = {
        "networks.subnet": "subnet",
        "networks.floating_ip": "floatingip",
        "security_groups": "security_group",
        "scheduler_hints.group": "server_group",
    }
    sent = (
        *("name", "flavor", "image", "availability_zone", "metadata", "tags", "config_drive"),
        *("diskConfig", "admin_pass", "personality", "scheduler_hints", "user_data"),
    )
    renamed = {
        "flavor": "flavorRef",
        "image": "imageRef",
        "admin_pass": "adminPass",
        "diskConfig": "OS-DCF:diskConfig",
    }
    write_only = ("user_data", "admin_pass")
    # The name that the image's default account is given, if any.
    account: str | None = None
    blanks = {"tags": []}
    text_maps = {"metadata": json.dumps}
    attribute_sources = {"addresses": ["networks"], "first_address": ["networks"]}

    def check(self, properties: Properties) -> Iterable[Fault]:
        plain = reveal(properties)
        lists = [
            plain.get(name, []) for name in ("block_device_mapping", "block_device_mapping_v2")
        ]
        if not plain.get("image") and not any(lists):
            yield [], "a server needs an image or a bootable volume"
        for index, entry in enumerate(entries(plain.get("networks"))):
            if not any(map(entry.get, ("network", "subnet", "port", "allocate_network"))):
                yield ["networks", index], "it names no network, subnet or port"
            if is_text(entry.get("port")) and entry.get("port_extra_properties"):
                keys = ["networks", index, "port_extra_properties"]
                yield keys, "'port_extra_properties' has no effect on a port that is given"

    def caveats(self, prospect: Prospect) -> Iterable[Caveat]:
        return user_data.caveats(prospect, "user_data", prospect.properties.get("user_data_format"))

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in _POLICIES:
            policy = after[f"{name}_update_policy"]
            if isinstance(policy, Unknown):
                worst = max(_POLICIES[name].values(), key=len)
                return Consequence(True, worst, certain=False)
            if policy == "REPLACE" or (name == "image" and not after.get(name)):
                return Consequence(True)
            return Consequence(effects=_POLICIES[name][policy])
        if name == "networks":
            kept = before.get(name) and only_adds(before[name], after.get(name))
            return Consequence(effects=() if kept else ("address-change",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if _bound_volumes(before) & _given_volumes(after):
            return irreplaceable(
                "its replacement needs a volume that the old server cannot give up while it exists",
                "the server",
            )
        old = before.get("networks") or [{}]
        kept = [
            entry
            for entry in old
            if entry.get("port") in _known(after, "port")
            or entry.get("fixed_ip") in _known(after, "fixed_ip")
        ]
        new = after.get("networks")
        unsure = _may_be_reused([new, *(new if isinstance(new, list) else ())]) or _may_be_reused(
            entry.get(key) for entry in entries(new) for key in ("port", "fixed_ip")
        )
        handed_over = _given_volumes(before) & _given_volumes(after) or _known(
            before, "floating_ip"
        )
        effects: list[Effect] = ["downtime"] if kept or unsure or handed_over else []
        if len(kept) < len(old):
            effects.append("address-change")
        return Consequence(True, tuple(effects))

    def keeps_data(self, properties: Properties) -> bool:
        # Whether a volume that it was given goes with it is for `collateral` to say.
        return not disks.boots_from_volume(properties) or any(
            disks.is_ephemeral(m)
            if m["destination_type"] == "local"
            else m["delete_on_termination"] and m["source_type"] != "volume"
            for m in disks.block_devices(properties)
        )

    def collateral(
        self, existing: Existing, changed: Collection[str] | None, after: Properties
    ) -> Sequence[Collateral]:
        if changed is not None and not rebuilding.is_asked(changed, after):
            return ()
        # A cloud that cannot be read assumes the server, and then the template alone decides.
        item = self.own(existing) or (existing.id and existing.cloud.lookup("server", existing.id))
        if not item:
            return ()
        return [
            *(collateral.of_deletion if changed is None else collateral.of_rebuild)(existing, item)
        ]

    async def spare(self, step: Step, id: str) -> None:
        await disks.set_delete_on_termination(step, id, False)

    def holds(self, properties: Properties) -> Iterable[str]:
        yield from (f"port {port}" for port in _known(properties, "port"))
        yield from (f"floating IP {id}" for id in _known(properties, "floating_ip"))
        yield from (f"volume {id}" for id in _given_volumes(properties) if isinstance(id, str))
        for entry in entries(properties.get("networks")):
            if all(is_text(entry.get(key)) for key in ("fixed_ip", "network")):
                yield f"the address {entry['fixed_ip']} on network {entry['network']}"

    def obstacles(
        self, properties: Properties, before: Properties | None, outlook: Outlook
    ) -> Iterable[Fault]:
        flavor = _flavor(properties["flavor"], outlook) or {}
        image = outlook.find("image", properties.get("image")) or {}
        if shortfall := guests.too_small(flavor, image):
            yield ["flavor"], f"the image {shortfall}"
        for index, entry in enumerate(entries(properties.get("networks"))):
            wish = entry.get("network"), entry.get("subnet"), entry.get("fixed_ip")
            if not entry.get("port") and (fault := address_fault(*wish, outlook)):
                yield ["networks", index], fault
        for mapping in disks.block_devices(properties) if before is None else ():
            if mapping["source_type"] == "image" and not mapping.get("volume_size"):
                yield ["block_device_mapping_v2"], "a volume made from an image needs a volume_size"
        if before is None:
            yield from disks.flag_faults(properties, outlook)
        else:
            yield from rebuilding.faults(properties, before, outlook)

    def need(self, properties: Properties, outlook: Outlook) -> Need | None:
        own_ports = [
            e
            for e in entries(properties.get("networks"))
            if e.keys() & {"network", "subnet"} and "port" not in e
        ]
        ports = len(own_ports) if properties.get("networks") else 1
        mappings = disks.block_devices(properties)
        sizes = [
            m.get("volume_size")
            for m in mappings
            if m["source_type"] != "volume" and m["destination_type"] == "volume"
        ]
        volumes = [(size, None) for size in sizes if isinstance(size, int)]
        quotas = {
            "instances": 1,
            "ports": ports,
            "volumes": len(sizes),
            "gigabytes": sum(size for size, _ in volumes),
        }
        flavor = _flavor(properties["flavor"], outlook)
        zone, hints = properties.get("availability_zone"), properties.get("scheduler_hints", {})
        if flavor is None or flavor.get(ASSUMED):
            return Need(quotas, unknown=f"its flavor is {'assumed' if flavor else 'not known yet'}")
        quotas |= {"cores": flavor["vcpus"], "ram": flavor["ram"]}
        if has_unknown(zone) or isinstance(hints, Unknown):
            return Need(quotas, unknown="its zone or its scheduler hints are not known yet")
        if assumes_zone(zone, outlook):
            return Need(quotas, unknown="its zone is assumed")
        guest = in_planned_zone(guests.guest_of(guests.flavor_of(flavor), zone, mappings), outlook)
        if guest is None:
            return Need(quotas, unknown="the hosts of its zone change in this plan")
        if group := outlook.find("server_group", hints.get("group")):
            hints = hints | {"group": group["id"]}
        others = ", ".join(sorted(hints.keys() - {*_HINTS}))
        return Need(
            quotas,
            guest,
            hints,
            volumes,
            f"the scheduler hint {others} is not modelled" if others else None,
        )

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        item = reveal(attributes.get("show")) or {}
        return guests.describe_place(item.get("host"), item.get("cells", ()))

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        given = existing.properties
        names = ("block_device_mapping", "block_device_mapping_v2", "security_groups")
        named = with_ids(
            self, {name: given[name] for name in names if name in given}, existing.id_of
        )
        fields = super().creation_fields(existing)
        if given.get("key_name"):
            fields["key_name"] = given["key_name"]
        if interfaces.automatic_networks(given):
            fields["security_groups"] = named["security_groups"]
        return fields | {"block_device_mapping_v2": disks.block_devices(named)}

    def drifted(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().drifted(existing, item)
        for name, actual in (("flavor", item["flavor"]), ("image", item["image"])):
            wanted = existing.properties.get(name)
            if wanted and actual and wanted not in (actual.get("id"), actual.get("name")):
                now = existing.cloud.read(name, actual["id"])
                if now and now["name"] != wanted:
                    found[name] = now["name"]
        if interfaces.is_detached(existing) or interfaces.lost_floating_ip(existing):
            found["networks"] = [
                {"port": port["id"]} for port in interfaces.attached_ports(existing)
            ]
        return found

    def computed(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        addresses: dict[str, list[dict[str, Value]]] = {}
        first = ""
        for port in interfaces.attached_ports(existing):
            network = existing.cloud.read("network", port["network_id"]) or {}
            subnets = [existing.cloud.read("subnet", ip["subnet_id"]) for ip in port["fixed_ips"]]
            held = [(entry["ip_address"], "fixed") for entry in port["fixed_ips"]]
            bound = existing.cloud.search("floatingip", port_id=port["id"])
            for address, sort in held + [(f["floating_ip_address"], "floating") for f in bound]:
                first = first or address
                entry = {
                    "addr": address,
                    "version": ip_address(address).version,
                    "OS-EXT-IPS-MAC:mac_addr": port["mac_address"],
                    "OS-EXT-IPS:type": sort,
                    "port": port["id"],
                    "subnets": subnets,
                    "network": network,
                }
                for key in dict.fromkeys((network.get("name", ""), port["network_id"])):
                    addresses.setdefault(key, []).append(entry)
        return {
            "addresses": addresses,
            "networks": {
                key: [entry["addr"] for entry in found] for key, found in addresses.items()
            },
            "first_address": first,
            "console_urls": {},
            "os_collect_config": {},
        }

    async def create(self, step: Step) -> None:
        fields = await step.call(self.creation_fields, step)
        fields["user_data"] = user_data.for_guest(step, self.account)
        wanted = await interfaces.prepare(self, step)
        fields["networks"] = interfaces.automatic_networks(step.properties) or wanted
        flagged = await step.call(disks.postpone_flags, step, fields["block_device_mapping_v2"])
        item = await step.make("server", fields)
        if item.get("host"):
            step.report(f"placed on {self.summary({}, {'show': item})}")
        await placing.built(step, item, fields)
        for volume_id in flagged:
            await disks.set_delete_on_termination(step, volume_id, True)
        ids = [entry["port"] for entry in wanted]
        step.data["attached"] = ids or [
            p["id"] for p in await step.call(interfaces.attached_ports, step)
        ]
        await interfaces.converge_floating_ips(self, step, ids)

    async def update(self, step: Step) -> None:
        rebuilding.note_original(step)
        id, wanted = str(step.id), await step.call(self.fields, step, step.changed)
        item = await placing.at_rest(step)
        if plain := {n: value for n, value in wanted.items() if n in ("name", "metadata", "tags")}:
            await step.call(step.cloud.update, "server", id, plain)
        if wanted.get("flavorRef", item["flavor"]["id"]) != item["flavor"]["id"]:
            await placing.resize(step, wanted["flavorRef"], disks.block_devices(step.properties))
        if rebuilding.is_asked(step.changed, step.properties):
            await rebuilding.rebuild(step, item, wanted.get("imageRef"))
        if wanted.get("adminPass"):
            await step.act("server", id, "change_password", password=wanted["adminPass"])
        if "networks" in step.changed:
            await interfaces.converge(self, step)

    async def delete(self, step: Step) -> None:
        await interfaces.drop_floating_ips(step)
        await super().delete(step)
        await interfaces.drop_own_ports(step)

    async def release(self, step: Step, successor: Properties) -> bool:
        ports = _known(step.properties, "port") & _known(successor, "port")
        addresses = _known(step.properties, "fixed_ip") & _known(successor, "fixed_ip")
        volumes = _given_volumes(step.properties) & _given_volumes(successor)
        floating = bool(step.data.get("floating") and _known(successor, "floating_ip"))
        if floating:
            await interfaces.drop_floating_ips(step)
        await disks.set_volumes_attached(step, volumes, False)
        await interfaces.unplug(step, [await step.call(step.id_of, "port", port) for port in ports])
        if addresses:
            given_up = await step.call(interfaces.own_ports_at, self, step, addresses)
            await interfaces.drop_own_ports(
                step, keep={*step.data.get("own_ports", ())} - {*given_up}
            )
        return bool(ports or addresses or volumes or floating)

    async def restore(self, step: Step) -> None:
        movable = _given_volumes(step.properties) - _bound_volumes(step.properties)
        await disks.set_volumes_attached(step, movable, True)
        await interfaces.converge(self, step)

    async def snapshot(self, step: Step) -> None:
        await self.keep_copy(step, "image", "instance_uuid", "snapshot")

    async def suspend(self, step: Step) -> None:
        if (await step.settled("server", str(step.id)))["status"] != "SUSPENDED":
            await step.act("server", str(step.id), "suspend")

    async def resume(self, step: Step) -> None:
        if (await step.settled("server", str(step.id)))["status"] == "SUSPENDED":
            await step.act("server", str(step.id), "resume")


class ServerGroup(CloudType):
    name = "OS::Nova::ServerGroup"
    kind = "server_group"
    quota = "server_groups"
    sent = ("name", "rules")

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        return super().creation_fields(existing) | {"policy": existing.properties["policies"][0]}

    def check(self, properties: Properties) -> Iterable[Fault]:
        policies = reveal(properties["policies"])
        if isinstance(policies, list) and len(policies) != 1:
            yield ["policies"], "a server group has exactly one policy"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties["policies"][0])
