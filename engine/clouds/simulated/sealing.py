"""Encrypts the local cloud's objects for storage, since any field may hold a stack's secret."""

import json
from collections.abc import Callable
from typing import Any, Protocol

from sqlalchemy import Connection

from ...model.storable import to_storable_text
from ...model.values import MASK
from ..contract import ASSUMED, CloudObject

# Marks an object that was read without the key, and so has only its public fields.
OUTLINE = "outline"
_SIZES = ("vcpus", "ram", "disk", "ephemeral", "swap", ASSUMED)
_PLACING_SPECS = ("hw:", "resources", "trait")


class FieldCipher(Protocol):
    """The part of the store's cipher that the local cloud uses."""

    def seal(self, text: str, public: Callable[[], str] = str) -> str: ...

    def peek(self, stored: str) -> str: ...

    def blind(self, text: str) -> str: ...


def cipher_of(connection: Connection) -> FieldCipher:
    cipher: FieldCipher = connection.get_execution_options()["cipher"]
    return cipher


def to_row(item: CloudObject, cipher: FieldCipher) -> dict[str, str]:
    """Return the columns `id`, `name` and `fields` for an object.

    Only the objects that a cloud file declares are left unencrypted.
    """
    id, name, text = item["id"], to_storable_text(item["name"] or ""), json.dumps(item)
    if item.get("declared"):
        return {"id": id, "name": name, "fields": text}
    # Only a flavor's id can be chosen by a template, and so be a secret.
    id = cipher.blind(id) if item["kind"] == "flavor" else id
    sealed = cipher.seal(text, lambda: json.dumps(_outline(item) | {"id": id}))
    return {"id": id, "name": cipher.blind(name), "fields": sealed}


def _outline(item: CloudObject) -> dict[str, Any]:
    """Return the fields of an object that stay readable without the key, for the capacity views."""
    kind = item["kind"]
    known = {"kind": kind, "name": item["name"] and MASK, OUTLINE: True}
    if kind == "flavor":
        return _flavor(item) | known
    if kind == "server_group":
        return known | {"policy": item.get("policy")}
    if kind != "server":
        return known
    mappings = item.get("block_device_mapping_v2") or ()
    flavor = item.get("flavor") or {}
    ports = (item.get("port_needs") or {}).values()
    return known | {
        "flavor": _flavor(flavor),
        "has_hidden_needs": bool(item.get("image_properties"))
        or any(port["physnet"] or port["vnic_type"] != "normal" for port in ports)
        or _flavor(flavor)["extra_specs"] != (flavor.get("extra_specs") or {}),
        "requested_zone": None if item.get("zone_assumed") else item.get("requested_zone"),
        "scheduler_hints": {"group": (item.get("scheduler_hints") or {}).get("group")},
        "block_device_mapping_v2": [
            {name: mapping.get(name) for name in ("boot_index", "destination_type")}
            for mapping in mappings
        ],
    }


def _flavor(item: CloudObject) -> dict[str, Any]:
    specs = (item.get("extra_specs") or {}).items()
    return {
        **{name: item[name] for name in _SIZES if name in item},
        "name": item["name"] if item.get("declared") else MASK,
        "extra_specs": {name: value for name, value in specs if name.startswith(_PLACING_SPECS)},
    }
