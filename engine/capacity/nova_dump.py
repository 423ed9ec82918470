"""Turning a dump of Nova's and Placement's tables into a fleet file."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..language.files import read_text
from ..model.errors import InvalidInput, Location, Problem
from ..placement import (
    Allocation,
    Fleet,
    HostClaim,
    HostFacts,
    Inventory,
    Provider,
    SchedulerConfig,
)
from ..placement.fleet_file import read_fleet
from ..placement.names import DISABLED_TRAIT, ZONE_PREFIX
from .aggregates import Aggregates, parse_aggregates
from .newer_traits import without_newer_traits
from .nova_conf import read_nova_conf, scheduler_config
from .nova_hosts import (
    OUT_OF_STEP,
    NovaHost,
    Resident,
    describe_doubts,
    doubted,
    is_compute_node,
    is_in_step,
    on_several_hosts,
    share_out,
)
from .nova_rows import (
    HeldDevice,
    Row,
    StoredGuest,
    json_column,
    parse_compute_node,
    parse_guest,
    parse_held_device,
)

_MAX_BYTES = 2**30
_SPACE = re.compile(r"\s*")
_NO_CONF = "the dump was read without nova.conf; give it with --nova-conf"
_NO_NODE = "the dump lacks its compute node; add the rows of each Nova cell"
_AGAIN = "make it again with the script that docs/guides/numa-cells.md names"
_SUBQUERIES = ("traits", "aggregates", "inventories", "hosts", "metadata")


def fleet_from_dump(path: Path, conf: Path | None) -> tuple[dict[str, Any], list[str]]:
    """Return the content of a fleet file and warnings, or raise `InvalidInput`.

    `conf` is a nova.conf, which replaces the dump's `config`.
    """
    try:
        dump = _Dump(path)
        document = without_newer_traits(dump.fleet(conf), dump.warnings).to_document()
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        what = f"{error} is missing" if isinstance(error, KeyError) else "a value has a wrong type"
        raise InvalidInput(Problem(f"this is not a dump of Nova: {what}", str(path))) from None

    def locate(keys: Sequence[Any]) -> Location:
        """Name a host in place of its position, which is not the same in the dump."""
        if len(keys) > 1 and keys[0] == "providers":
            keys = [document["providers"][keys[1]].get("name", keys[1]), *keys[2:]]
        return Location(str(path), path=".".join(map(str, keys)) or None)

    read_fleet(document, locate)
    return document, dump.warnings


def _objects(path: Path) -> Iterator[Any]:
    """Yield the JSON values that follow each other in a file."""
    text, decoder, end = read_text(path, _MAX_BYTES), json.JSONDecoder(), 0
    while (end := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = decoder.raw_decode(text, end)
        except json.JSONDecodeError as error:
            message = f"this is not JSON, or was cut short; {_AGAIN}"
            raise InvalidInput(Problem(message, str(path), error.lineno)) from None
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
                    live = (_decoded(row) for row in listed if not row.get("deleted"))
                    self._tables.setdefault(name, []).extend(live)
        for name in ("compute_nodes", "resource_providers"):
            if not self._tables.get(name):
                raise InvalidInput(Problem(f"the dump has no {name}; {_AGAIN}", str(path)))
        listed_providers = {row["uuid"] for row in self._rows("resource_providers")}
        if any(row["uuid"] not in listed_providers for row in self._rows("allocations")):
            raise InvalidInput(Problem(f"the dump lacks some providers; {_AGAIN}", str(path)))
        self._allocations: dict[str, Allocation] = defaultdict(dict)

    def _rows(self, table: str) -> list[Row]:
        return self._tables.get(table, [])

    def fleet(self, conf: Path | None) -> Fleet:
        providers = self._providers()
        aggregates = parse_aggregates(self._rows("aggregates"))
        nodes = {row["uuid"]: row for row in self._rows("compute_nodes")}
        self.warnings += (
            f"{row['hypervisor_hostname']} is left out, since it has no resource provider"
            for uuid, row in nodes.items()
            if uuid not in providers
        )
        hosts = dict(self._hosts(providers, nodes))
        members: list[Provider] = []
        claims: dict[str, HostClaim] = {}
        doubts: dict[str, list[str]] = defaultdict(list)
        for uuid, provider in providers.items():
            if uuid not in hosts:
                members.append(provider)
                continue
            host = hosts[uuid]
            members += host.providers(_with_service(provider, nodes.get(uuid, {}), aggregates))
            claims |= host.claims
            if host.facts.cells_unknown:
                doubts[host.facts.cells_unknown].append(provider.name)
        self.warnings += describe_doubts(doubts)
        return Fleet(members, self._allocations, claims, self._config(conf, aggregates.metadata))

    def _hosts(
        self, providers: Mapping[str, Provider], nodes: Mapping[str, Row]
    ) -> Iterator[tuple[str, NovaHost]]:
        """Yield each host's UUID, and its cells and claims. Both arguments are by UUID."""
        guests = {row["instance_uuid"]: parse_guest(row) for row in self._rows("instance_extra")}
        devices: dict[object, list[HeldDevice]] = defaultdict(list)
        for row in self._rows("pci_devices"):
            if row.get("instance_uuid"):
                devices[row["compute_node_uuid"]].append(parse_held_device(row))
        held: dict[str, dict[str, dict[str, int]]] = defaultdict(dict)
        for id, allocation in self._allocations.items():
            for name, amounts in allocation.items():
                held[name][id] = amounts
        trees: dict[str, list[Provider]] = defaultdict(list)
        for provider in providers.values():
            trees[provider.root].append(provider)
        on_several = on_several_hosts(held.values())
        for uuid, root in providers.items():
            if uuid not in nodes:
                if not root.parent and is_compute_node(root, trees[root.name]):
                    yield uuid, NovaHost(HostFacts(cells_unknown=_NO_NODE))
                continue
            node, usage = parse_compute_node(nodes[uuid]), Counter[str]()
            for amounts in held[root.name].values():
                usage.update(amounts)
            if is_in_step(node, root, usage, exact=True):
                only_here = (id for id in held[root.name] if id not in on_several)
                residents = {id: Resident(id, guests.get(id, StoredGuest())) for id in only_here}
                yield uuid, share_out(root.name, node, residents, devices[uuid])
            else:
                yield uuid, doubted(node, OUT_OF_STEP)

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


def _decoded(row: Row) -> Row:
    """Parse the lists and maps that some versions of MariaDB write as text in a subquery."""
    return {key: json_column(value) if key in _SUBQUERIES else value for key, value in row.items()}


def _with_service(root: Provider, node: Row, aggregates: Aggregates) -> Provider:
    """Give a host the aggregates, the zone and the state of its compute node's service."""
    service = node["host"] if node else ""
    names = set(aggregates.names.get(service, ()))
    if zone := aggregates.zones.get(service):
        names.add(ZONE_PREFIX + zone)
    traits = root.traits | {DISABLED_TRAIT} if node.get("disabled") else root.traits
    return root._replace(traits=traits, aggregates=root.aggregates | names)
