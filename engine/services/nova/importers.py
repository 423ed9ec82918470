"""Reads servers, key pairs, server groups and flavors for an import."""

import re
from collections import Counter

from ...clouds import CloudObject
from ...clouds.openstack.driver import looks_like_id
from ...importing.drafts import Draft, ObjectRef
from ...importing.importers import ObjectImporter
from ...importing.project_view import ref_to
from ...inventory.items import InventoryItem
from ...model.values import Value
from ...resources.step import Existing
from ..neutron.importers import has_default_group, requested_addresses
from .server_ports import desired_interfaces
from .server_volumes import attached_volumes, boot_volume

# A port that differs in one of these from a new one needs a resource of its own.
_PORT_SETTINGS = ("description", "tags", "allowed_address_pairs", "qos_policy_id")
# Nova gives no name to a port that it makes for a server, and stackview generates one.
_MADE_FOR_SERVER = re.compile(r"(.+-[0-9a-f]{8}-port)?")


def _was_made_for_server(port: InventoryItem) -> bool:
    return bool(_MADE_FOR_SERVER.fullmatch(port.fields["name"] or ""))


class ServerImporter(ObjectImporter, kind="nova.server"):
    """Reads a server, with its image or boot volume, its ports and its group."""

    type_name = "OS::Nova::Server"

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        self._read_flavor(draft, fields["flavor"])
        self._read_disks(draft, fields)
        self._read_networks(draft, fields)
        draft.write("config_drive", str(fields.get("config_drive")) in ("True", "1"), False)
        draft.write("diskConfig", fields.get("OS-DCF:diskConfig"), "MANUAL")
        if len(self.view.cloud.zones()) < 2:
            draft.omit("availability_zone")
        groups = [group.fields["id"] for group in self.view.users(fields["id"], "server_group")]
        group = (fields.get("scheduler_hints") or {}).get("group") or next(iter(groups), None)
        group = group[0] if isinstance(group, list) else group
        hints = {"group": ObjectRef("server_group", group)} if group else None
        draft.write("scheduler_hints", hints)
        if hints:
            draft.stand_ins.add("scheduler_hints")  # Nova does not show its other hints.
        if (key := fields.get("key_name")) and (pair := self.view.cloud.lookup("keypair", key)):
            # Key pairs are per user, so that of another user's server only has the same name.
            if pair.get("user_id") in (None, fields.get("user_id")):
                draft.write("key_name", ObjectRef("keypair", pair["id"], True))
            else:
                draft.write("key_name", key)

    def _read_flavor(self, draft: Draft, flavor: CloudObject) -> None:
        ref = ObjectRef("flavor", flavor["id"], True)
        if ref.id and self.view.look_up(ref):
            draft.write("flavor", ref)
        elif nearest := self._nearest_flavor(flavor):
            why = "its own flavor has been deleted or changed, so the nearest one stands in for it"
            draft.substitute("flavor", ObjectRef("flavor", nearest["id"], True), why)
        else:
            draft.substitute("flavor", flavor["name"], "its flavor has been deleted")

    def _nearest_flavor(self, gone: CloudObject) -> CloudObject | None:
        """Return the flavor of the same name, or else the smallest that is large enough."""

        def distance(one: CloudObject) -> tuple[object, ...]:
            gaps = [(one.get(key) or 0) - (gone.get(key) or 0) for key in ("ram", "vcpus", "disk")]
            is_alike = (one.get("extra_specs") or {}) == (gone.get("extra_specs") or {})
            is_other = one["name"] != gone["name"]
            return is_other, min(gaps) < 0, not is_alike, *map(abs, gaps), one["name"]

        return min(self._all("flavor"), key=distance, default=None)

    def _usual_image(self) -> CloudObject | None:
        """Return the image from which most of the project's servers have booted."""
        uses = Counter(server["image"]["id"] for server in self._all("server") if server["image"])
        active = (one for one in self._all("image") if one.get("status", "active") == "active")
        return min(active, key=lambda one: (-uses[one["id"]], one["name"], one["id"]), default=None)

    def _all(self, kind: str) -> list[CloudObject]:
        return [item.fields for item in self.view.items.values() if item.kind == kind]

    def _read_disks(self, draft: Draft, server: CloudObject) -> None:
        """Write the image, and map the boot volume and the volumes that go with the server."""
        flags, boot = attached_volumes(server), None
        draft.omitted.pop("image", None)
        if not server["image"]:
            boot = (boot_volume(self.view.existing(None, {}), server) or {}).get("id")
        elif self.view.look_up(image := ObjectRef("image", server["image"]["id"], True)):
            draft.write("image", image)
        else:
            usual = self._usual_image()
            why = f"its image {image.id} has been deleted"
            why += (
                ", so another stands in for it; choose the right one before a replacement"
                * bool(usual)
            )
            draft.substitute(
                "image", ObjectRef("image", usual["id"], True) if usual else image.id, why
            )
            draft.stand_ins.add("image")
        mappings: list[Value] = []
        for id in sorted(mapped_volumes(server, boot), key=lambda id: id != boot):
            mapping: CloudObject = {"volume_id": ObjectRef("volume", id)}
            mapping |= {} if id == boot else {"boot_index": -1}
            mappings.append(mapping | ({"delete_on_termination": True} if flags[id] else {}))
        draft.write("block_device_mapping_v2", mappings, [])

    def _ports(self, server: CloudObject) -> list[InventoryItem]:
        """Return the server's ports, in the order of its interfaces as far as Nova shows that."""
        shown = (entry for on in (server.get("addresses") or {}).values() for entry in on)
        order = [*server.get("ports", ()), *(e.get("OS-EXT-IPS-MAC:mac_addr") for e in shown)]

        def place(port: InventoryItem) -> int:
            known = (port.fields["id"], port.fields["mac_address"])
            return next((n for n, key in enumerate(order) if key in known), len(order))

        return sorted(self.view.users(server["id"], "port"), key=place)

    def _is_plain(self, port: InventoryItem) -> bool:
        """Say whether a port is one that an entry of `networks` can describe by itself."""
        view, fields = self.view, port.fields
        if ref_to(port) in view.named or port.foreign or view.owner(ref_to(port)):
            return False
        users = view.inventory.users_of(fields["id"])
        network = view.look_up(ObjectRef("network", fields["network_id"])) or {}
        secured = fields.get("port_security_enabled", True)
        return (
            _was_made_for_server(port)
            and not any(map(fields.get, _PORT_SETTINGS))
            and fields.get("binding:vnic_type", "normal") == "normal"
            and fields.get("admin_state_up", True)
            and secured == network.get("port_security_enabled", True)
            and secured == bool(fields.get("security_groups"))
            and len(requested_addresses(view, fields)) == 1
            and [user.kind for user in users] in ([], ["floatingip"])
        )

    def _read_networks(self, draft: Draft, server: CloudObject) -> None:
        """Write `networks`. A plain port, as Nova makes one, becomes a part of the server."""
        view, ports = self.view, self._ports(server)
        plain = [port for port in ports if self._is_plain(port)]
        groups = {tuple(sorted(port.fields.get("security_groups", ()))) for port in plain}
        # A server has one list of groups, and Heat refuses it beside a port that is given.
        if len(groups) > 1 or len(plain) < len(ports):
            plain = [port for port in plain if has_default_group(view, port.fields)]
        named = [] if not plain or has_default_group(view, plain[0].fields) else min(groups)
        draft.write("security_groups", [ObjectRef("security_group", id, True) for id in named], [])
        entries: list[Value] = []
        for port in ports:
            if port in plain:
                entries.append(self._plain_entry(draft, port.fields))
                draft.parts.append(ref_to(port))
                continue
            if _was_made_for_server(port):
                view.take_along(port)
            entries.append({"port": ObjectRef("port", port.fields["id"], True)})
        draft.write("networks", entries or [{"allocate_network": "none"}])
        draft.data["attached"] = [port.fields["id"] for port in ports]

    def _plain_entry(self, draft: Draft, port: CloudObject) -> Value:
        [address] = requested_addresses(self.view, port)
        entry = {
            "network": ObjectRef("network", port["network_id"], True),
            "fixed_ip": address["ip_address"],
        }
        bound = map(ref_to, self.view.users(port["id"], "floatingip"))
        floating = next((ref for ref in bound if ref in self.view.chosen), None)
        # Heat waits for a subnet only if the server names it, and needs it beside a floating IP.
        if floating or self.view.is_chosen("subnet", address["subnet_id"]):
            entry["subnet"] = ObjectRef("subnet", address["subnet_id"], True)
        if floating:
            entry["floating_ip"] = floating
            draft.data.setdefault("floating", {})[floating.id] = port["id"]
            draft.routed_subnets.append(address["subnet_id"])
        return entry

    def complete_data(self, draft: Draft, existing: Existing) -> None:
        if "networks" in draft.properties:
            entries = desired_interfaces(draft.type, existing).items()
            pairs = zip(entries, existing.data["attached"], strict=True)
            parts = {name: id for (name, entry), id in pairs if not entry.get("port")}
            existing.data |= {"own_ports": [*parts], "parts": parts}
        else:
            existing.data |= {"attached": [], "floating": {}}


def mapped_volumes(server: CloudObject, boot: str | None) -> list[str]:
    """Return the ids of the volumes that an imported server maps, and that need no attachment."""
    return [id for id, flagged in attached_volumes(server).items() if flagged or id == boot]


class KeyPairImporter(ObjectImporter, kind="nova.keypair"):
    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        draft.write("public_key", (fields.get("public_key") or "").strip() or None)
        draft.write("type", fields.get("type"), "ssh")


class ServerGroupImporter(ObjectImporter, kind="nova.server_group"):
    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        policies = [fields["policy"]] if fields.get("policy") else fields["policies"]
        draft.write("policies", policies, draft.type.schema.properties["policies"].default)


class FlavorImporter(ObjectImporter, kind="nova.flavor"):
    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        draft.write("flavorid", fields["id"])
        if looks_like_id(fields["id"]):
            draft.omit("flavorid")
