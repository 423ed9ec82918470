"""Turning a dump of Nova's and Placement's tables into a fleet file."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..language.files import read_text
from ..model.errors import InvalidInput, Location, Problem
from ..placement import Allocation, Fleet, HostClaim, Inventory, Provider, SchedulerConfig
from ..placement.fleet_file import read_fleet
from ..placement.names import DISABLED_TRAIT, ZONE_PREFIX
from .aggregates import parse_aggregates
from .newer_traits import without_newer_traits
from .nova_conf import read_nova_conf, scheduler_config
from .nova_hosts import OUT_OF_STEP, Resident, doubted, is_in_step, share_out
from .nova_rows import (
    HeldDevice,
    Row,
    StoredGuest,
    parse_compute_node,
    parse_guest,
    parse_held_device,
)

_MAX_BYTES = 2**30
_SPACE = re.compile(r"\s*")
_NO_CONF = "the dump was read without nova.conf; give it with --nova-conf"


def fleet_from_dump(path: Path, conf: Path | None) -> tuple[dict[str, Any], list[str]]:
    """Return the content of a fleet file and warnings, or raise `InvalidInput`.

    `conf` is a nova.conf, which replaces the dump's `config`.
    """
    try:
        dump = _Dump(path)
        document = without_newer_traits(dump.fleet(conf), dump.warnings).to_document()
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        what = f"{error} is missing" if isinstance(error, KeyError) else "a value has a wrong type"
        raise InvalidInput(Problem(f"this is not a dump of Nova: {what}", str(path))) from None
    read_fleet(document, lambda _: Location(str(path)))
    return document, dump.warnings


def _objects(path: Path) -> Iterator[Any]:
    """Yield the JSON values that follow each other in a file."""
    text, decoder, end = read_text(path, _MAX_BYTES), json.JSONDecoder(), 0
    while (end := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = decoder.raw_decode(text, end)
        except json.JSONDecodeError as error:
            raise InvalidInput(Problem(f"not JSON: {error.msg}", str(path), error.lineno)) from None
        except RecursionError:
            raise InvalidInput(Problem("the JSON is nested too deeply", str(path))) from None
        yield value


class _Dump:
    """A dump's rows by table. The file is one JSON object, or several whose rows add up."""

    def __init__(self, path: Path) -> None:
        self.warnings: list[str] = []
        self._tables: dict[str, list[Row]] = {}
        self._options = None
        for part in _objects(path):
            self._options = part.pop("config", self._options)
            for name, rows in part.items():
                if isinstance(rows, list | dict):
                    listed = rows if isinstance(rows, list) else [rows]
                    live = (row for row in listed if not row.get("deleted"))
                    self._tables.setdefault(name, []).extend(live)
        for name in ("compute_nodes", "resource_providers"):
            if not self._tables.get(name):
                raise InvalidInput(Problem(f"the dump has no {name}", str(path)))
        self._allocations: dict[str, Allocation] = defaultdict(dict)

    def _rows(self, table: str) -> list[Row]:
        return self._tables.get(table, [])

    def fleet(self, conf: Path | None) -> Fleet:
        providers = self._providers()
        aggregates = parse_aggregates(self._rows("aggregates"))
        guests = {row["instance_uuid"]: parse_guest(row) for row in self._rows("instance_extra")}
        devices: dict[object, list[HeldDevice]] = defaultdict(list)
        for row in self._rows("pci_devices"):
            if row.get("instance_uuid"):
                devices[row["compute_node_uuid"]].append(parse_held_device(row))
        residents: dict[str, dict[str, Resident]] = defaultdict(dict)
        usage: dict[str, Counter[str]] = defaultdict(Counter)
        for id, allocation in self._allocations.items():
            for name, amounts in allocation.items():
                residents[name][id] = Resident(id, guests.get(id, StoredGuest()))
                usage[name].update(amounts)
        hosts: dict[str, list[Provider]] = {}
        claims: dict[str, HostClaim] = {}
        for row in self._rows("compute_nodes"):
            if (root := providers.get(row["uuid"])) is None:
                name = row["hypervisor_hostname"]
                self.warnings.append(f"{name} is left out, since it has no resource provider")
                continue
            node = parse_compute_node(row)
            if is_in_step(node, root, usage[root.name], exact=True):
                host = share_out(root.name, node, residents[root.name], devices[row["uuid"]])
            else:
                host = doubted(node, OUT_OF_STEP)
            if host.facts.cells_unknown:
                self.warnings.append(f"cells unknown on {root.name}: {host.facts.cells_unknown}")
            names = set(aggregates.names.get(row["host"], ()))
            if zone := aggregates.zones.get(row["host"]):
                names.add(ZONE_PREFIX + zone)
            traits = root.traits | {DISABLED_TRAIT} if row.get("disabled") else root.traits
            root = replace(root, traits=traits, aggregates=root.aggregates | names)
            hosts[row["uuid"]] = list(host.providers(root))
            claims |= host.claims
        members = (p for uuid, own in providers.items() for p in hosts.get(uuid, [own]))
        return Fleet(members, self._allocations, claims, self._config(conf, aggregates.metadata))

    def _config(self, conf: Path | None, metadata: Mapping[str, Any]) -> SchedulerConfig:
        options = read_nova_conf(conf) if conf else self._options
        if options is None:
            self.warnings.append(_NO_CONF)
            return SchedulerConfig(aggregates=metadata, unread=_NO_CONF)
        return scheduler_config(options, metadata)

    def _providers(self) -> dict[str, Provider]:
        """Return Placement's providers by UUID, and note their allocations."""
        rows = {row["uuid"]: row for row in self._rows("resource_providers")}
        providers = {}
        for uuid, row in rows.items():
            name = row["name"]
            parent, root = row.get("parent_provider_uuid"), row.get("root_provider_uuid") or uuid
            inventories = {
                cls: Inventory(**{k: raw[k] for k in Inventory.__dataclass_fields__ if k in raw})
                for cls, raw in (row["inventories"] or {}).items()
            }
            providers[uuid] = Provider(
                name,
                parent and rows[parent]["name"],
                rows[root]["name"],
                frozenset(row.get("traits") or ()),
                frozenset(row.get("aggregates") or ()),
                inventories,
            )
            for cls, amount in (row.get("usages") or {}).items():
                if amount:
                    self._allocations[f"guests of {name}"].setdefault(name, {})[cls] = amount
        for row in self._rows("allocations"):
            held = self._allocations[row["consumer_id"]]
            held.setdefault(rows[row["uuid"]]["name"], {})[row["resource_class"]] = row["used"]
        return providers
