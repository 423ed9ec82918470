"""Taking on a cloud file without losing what stacks have made."""

import uuid
from collections.abc import Iterator
from ipaddress import ip_network
from typing import Any

from sqlalchemy import select

from ...model.errors import CloudError, InvalidInput, Problem, listed
from ...placement import Fleet
from ..contract import CloudObject
from .books import CONSUMER_FACTS, Books, title
from .cloud_file import CloudFile, Entry, describe_cloud
from .compute_admin import AGGREGATE
from .kinds import kind_named
from .tables import BUILT_IN, objects

_LISTED_KINDS = (
    *("flavor", "image", "keypair", "security_group", "volume_type"),
    *("project", "role", "user", "group"),
)


def load(books: Books, described: CloudFile | None) -> None:
    built_in = described is None
    if described is None:
        if books.settings:
            return  # Another process got there first.
        described = describe_cloud({}, "the built-in cloud", [])
    sections = described.sections
    # Quotas apply to what is created from here on, not to the file's own objects.
    books.set("quotas", {})
    problems = [*_replace_fleet(books, described), *_replace_objects(books, described)]
    problems += () if problems else _restore_zones(books, described)
    if problems:
        raise InvalidInput(problems)
    books.set("quotas", {name: limit for name, limit in sections.quotas.items() if limit >= 0})
    books.count_as_used({str(name): n for name, n in sections.quotas_used.items()})
    books.set(CONSUMER_FACTS, described.consumers)
    books.set("policy", sections.policy)
    books.set("latency", sections.latency)
    books.set("faults", [fault.model_dump() for fault in sections.faults])
    books.set(BUILT_IN, books.ledger.revision(books.connection) if built_in else None)


def _replace_fleet(books: Books, described: CloudFile) -> list[Problem]:
    old, new = books.ledger.fleet(books.connection), described.fleet
    holders = {item["id"]: item for kind in ("server", "volume") for item in books.all(kind)}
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
                stranded.setdefault(missing, []).append(title(holders[id]))
    if not stranded:
        books.ledger.replace(books.connection, Fleet(new.providers.values(), merged))
        books.set("consumers", list(declared))
    return [
        described.locate(["providers"]).problem(
            f"the file has no {missing}, which holds {listed(users, 1)}"
        )
        for missing, users in stranded.items()
    ]


def _restore_zones(books: Books, described: CloudFile) -> Iterator[Problem]:
    for aggregate in books.all("aggregate"):
        aggregate["zoned"] = []
        try:
            AGGREGATE.give_zone(books, aggregate)
            books.save(aggregate)
        except CloudError as error:
            yield described.locate(["providers"]).problem(str(error))


def _declared(described: CloudFile) -> Iterator[tuple[list[str], CloudObject]]:
    """Each object with its keys in the file. Ids follow from names, so a reload keeps them."""

    def item(kind: str, name: str, entry: Entry, scope: str = "", **more: Any) -> CloudObject:
        id = entry.id or str(uuid.uuid5(uuid.NAMESPACE_URL, f"stackview:{kind}:{scope}{name}"))
        fields = entry.model_dump(exclude={"external", "routed", "subnets"})
        return {**fields, **more, "kind": kind, "name": name, "id": id, "declared": True}

    sections = described.sections
    yield [], item("domain", "Default", Entry(id="default"))
    for kind in _LISTED_KINDS:
        for name, entry in getattr(sections, f"{kind}s").items():
            yield [f"{kind}s", name], item(kind, name, entry)
    for name, entry in sections.networks.items():
        flags = {"router:external": entry.external, "default": not entry.external}
        network = item("network", name, entry, "", **flags)
        yield ["networks", name], network
        for subnet_name, subnet in entry.subnets.items():
            version = ip_network(subnet.cidr).version
            more = {"network_id": network["id"], "ip_version": version}
            more["routed"] = entry.routed and not entry.external
            keys = ["networks", name, "subnets", subnet_name]
            yield keys, item("subnet", subnet_name, subnet, f"{name}:", **more)


def _replace_objects(books: Books, described: CloudFile) -> Iterator[Problem]:
    wanted: dict[str, tuple[list[str], CloudObject]] = {}
    for keys, fields in _declared(described):
        if wanted.setdefault(fields["id"], (keys, fields))[0] != keys:
            yield described.locate(keys).problem(f"the id {fields['id']} is given twice")
    rows = select(objects.c.kind, objects.c.id).where(objects.c.declared).order_by(objects.c.seq)
    for kind, id in reversed(books.connection.execute(rows).all()):
        old = books.need(kind, id)
        keys, new = wanted.get(id, ([], {}))
        if new.get("kind") == kind and all(
            old.get(k) == new.get(k) for k in ("cidr", "network_id")
        ):
            books.save(old | new)
            del wanted[id]
            continue
        try:
            kind_named(kind).delete(books, old)
            books.remove(old)
        except CloudError as error:
            wanted.pop(id, None)
            yield described.locate(keys).problem(
                f"the file drops or changes what is in use: {error}"
            )
    for keys, fields in wanted.values():
        try:
            if books.connection.scalar(select(objects.c.id).where(objects.c.id == fields["id"])):
                raise CloudError(f"the id {fields['id']} is taken")
            kind_named(fields["kind"]).add(books, fields["kind"], fields)
        except CloudError as error:
            yield described.locate(keys).problem(str(error))
