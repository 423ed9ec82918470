"""Loads a cloud file into the local cloud, without losing what stacks have made."""

import uuid
from collections.abc import Iterator
from ipaddress import ip_network
from typing import Any

from sqlalchemy import select

from ...model.errors import CloudError, InvalidInput, Problem, join_names
from ...placement import Fleet
from ..contract import CloudObject
from ..kinds import describe
from .carried_claims import carry_claims
from .cloud_file import CloudFile, ObjectEntry, parse_cloud_file
from .simulator import simulator_for
from .sql_objects import CONSUMER_FACTS, SqlObjectStore
from .tables import BUILT_IN, objects

_LISTED_KINDS = (
    *("flavor", "image", "keypair", "security_group", "volume_type"),
    *("project", "role", "user", "group"),
)


def load_cloud_file(store: SqlObjectStore, source: CloudFile | None) -> None:
    """Replace the fleet, settings and declared objects. None stands for the built-in cloud.

    Raise `InvalidInput` if the file drops something that is in use.
    """
    built_in = source is None
    if source is None:
        if store.settings:
            return  # Another process got there first.
        source = parse_cloud_file({}, "the built-in cloud", [])
    sections = source.sections
    # Quotas apply to what is created from here on, not to the file's own objects.
    store.set("quotas", {})
    problems = [*_replace_fleet(store, source), *_replace_objects(store, source)]
    problems += () if problems else _restore_zones(store, source)
    if problems:
        raise InvalidInput(problems)
    simulator_for("volume").after_fleet_change(store)
    store.set("quotas", {name: limit for name, limit in sections.quotas.items() if limit >= 0})
    store.set_initial_usage({str(name): n for name, n in sections.quotas_used.items()})
    store.set(CONSUMER_FACTS, source.consumers)
    store.set("admin", sections.admin)
    store.set("policy", sections.policy)
    store.set("latency", sections.latency)
    store.set("faults", [fault.model_dump() for fault in sections.faults])
    store.set(BUILT_IN, store.ledger.revision(store.connection) if built_in else None)


def _replace_fleet(store: SqlObjectStore, source: CloudFile) -> list[Problem]:
    old, new = store.ledger.fleet(store.connection), source.fleet
    holders = {item["id"]: item for kind in ("server", "volume") for item in store.all(kind)}
    kept = {id: held for id, held in old.allocations.items() if id in holders}
    declared = {name: held for name, held in new.allocations.items() if name not in holders}
    merged = declared | kept
    stranded: dict[str, list[str]] = {}
    for id, allocation in kept.items():
        for provider, amounts in allocation.items():
            offered = new.providers[provider].inventories if provider in new.providers else None
            lacks = (
                [f"provider '{provider}'"]
                if offered is None
                else [f"{name} on '{provider}'" for name in amounts if name not in offered]
            )
            for missing in lacks:
                stranded.setdefault(missing, []).append(describe(holders[id]))
    problems = [
        f"the file has no {missing}, which holds {join_names(users, 1)}"
        for missing, users in stranded.items()
    ]
    if not problems:
        claims = {id: claim for id, claim in new.claims.items() if id in declared}
        fleet = Fleet(new.providers.values(), merged, claims, new.config)
        servers = {info.id: info.guest for info in simulator_for("server").consumers(store)}
        fleet, homeless = carry_claims(
            old, fleet, {id: servers[id] for id in kept if id in servers}
        )
        problems = [
            f"'{old.location(id)[0]}' no longer has the cells, CPUs, pages or devices that "
            f"{describe(holders[id])} needs"
            for id in homeless
        ]
    if not problems:
        store.ledger.replace(store.connection, fleet)
        store.set("consumers", list(declared))
        for id in servers.keys() & kept.keys():
            if (cells := fleet.location(id)[1]) != old.location(id)[1]:
                store.save(holders[id] | {"cells": list(cells)})
    return [source.locate(["providers"]).problem(problem) for problem in problems]


def _restore_zones(store: SqlObjectStore, source: CloudFile) -> Iterator[Problem]:
    try:
        simulator_for("aggregate").after_fleet_change(store)
    except CloudError as error:
        yield source.locate(["providers"]).problem(str(error))


def _declared_objects(source: CloudFile) -> Iterator[tuple[list[str], CloudObject]]:
    """Yield each object that the cloud file declares, with the path of keys to its entry.

    An id that is not given is derived from the name, so it stays the same after a reload.
    """

    def item(kind: str, name: str, entry: ObjectEntry, scope: str = "", **more: Any) -> CloudObject:
        id = entry.id or str(uuid.uuid5(uuid.NAMESPACE_URL, f"stackview:{kind}:{scope}{name}"))
        fields = entry.model_dump(exclude={"external", "routed", "physical_network", "subnets"})
        return {**fields, **more, "kind": kind, "name": name, "id": id, "declared": True}

    sections = source.sections
    yield [], item("domain", "Default", ObjectEntry(id="default"))
    for kind in _LISTED_KINDS:
        for name, entry in getattr(sections, f"{kind}s").items():
            yield [f"{kind}s", name], item(kind, name, entry)
    for name, entry in sections.networks.items():
        network = item("network", name, entry) | {
            "router:external": entry.external,
            "default": not entry.external,
            "provider:physical_network": entry.physical_network,
        }
        yield ["networks", name], network
        for subnet_name, subnet in entry.subnets.items():
            version = ip_network(subnet.cidr).version
            more = {"network_id": network["id"], "ip_version": version}
            more["routed"] = entry.routed and not entry.external
            keys = ["networks", name, "subnets", subnet_name]
            yield keys, item("subnet", subnet_name, subnet, f"{name}:", **more)


def _replace_objects(store: SqlObjectStore, source: CloudFile) -> Iterator[Problem]:
    wanted: dict[str, tuple[list[str], CloudObject]] = {}
    for keys, fields in _declared_objects(source):
        if wanted.setdefault(fields["id"], (keys, fields))[0] != keys:
            yield source.locate(keys).problem(f"the id {fields['id']} is given twice")
    rows = select(objects.c.kind, objects.c.id).where(objects.c.declared).order_by(objects.c.seq)
    for kind, id in reversed(store.connection.execute(rows).all()):
        old = store.require(kind, id)
        keys, new = wanted.get(id, ([], {}))
        if new.get("kind") == kind and all(
            old.get(k) == new.get(k) for k in ("cidr", "network_id")
        ):
            store.save(old | new)
            del wanted[id]
            continue
        try:
            simulator_for(kind).remove(store, old)
        except CloudError as error:
            wanted.pop(id, None)
            yield source.locate(keys).problem(f"the file drops or changes what is in use: {error}")
    for keys, fields in wanted.values():
        try:
            if store.connection.scalar(select(objects.c.id).where(objects.c.id == fields["id"])):
                raise CloudError(f"the id {fields['id']} is taken")
            simulator_for(fields["kind"]).add(store, fields)
        except CloudError as error:
            yield source.locate(keys).problem(str(error))
