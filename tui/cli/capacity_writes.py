"""The commands `stackview capacity provider` and `allocation`, which change the local fleet."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from stackview.engine import CapacityChange, ProviderEdit

from .capacity_output import fleet_option, open_view
from .options import combine_options, open_engine, yes_option
from .output import print_json, print_line, print_table, warn
from .prompts import confirm


def _applies_change(prepare: Callable[..., CapacityChange]) -> Callable[..., None]:
    """Make a command of a function that returns a change: show it, ask, and then apply it."""

    @yes_option
    @wraps(prepare)
    def command(yes: bool, as_json: bool, **arguments: Any) -> None:
        change = prepare(**arguments)
        for line in change.lines or ["Nothing to change."]:
            print_line(line, err=as_json)
        warn(change.warnings)
        if change.lines:
            if not yes:
                confirm()
            change.apply()
        if as_json:
            print_json({"changes": change.lines, "warnings": change.warnings})

    return command


def _parse_inventories(settings: Sequence[str]) -> dict[str, dict[str, float] | None]:
    """Parse `--resource CLASS[:FIELD]=N` options into the fields to set, by resource class."""
    inventories: dict[str, dict[str, float]] = {}
    for setting in settings:
        key, _, value = setting.partition("=")
        cls, _, field = key.partition(":")
        try:
            inventories.setdefault(cls, {})[field or "total"] = float(value)
        except ValueError:
            message = f"{setting!r} is neither CLASS=TOTAL nor CLASS:FIELD=NUMBER"
            raise click.BadParameter(message, param_hint="--resource") from None
    return dict(inventories)


# An option that may be repeated, and gives the set of its values.
_names_option = partial(
    click.option, multiple=True, metavar="NAME", callback=lambda _, __, names: frozenset(names)
)
_provider_options = combine_options(
    click.option("--parent", metavar="PROVIDER", help="Put it under this provider."),
    click.option(
        "--resource",
        multiple=True,
        metavar="CLASS[:FIELD]=N",
        help="Set an inventory's total, or another FIELD of it. The fields are reserved, "
        "allocation_ratio, min_unit, max_unit and step_size. Repeatable.",
    ),
    _names_option("--trait", "add_traits", help="Add a trait. Repeatable."),
    _names_option("--aggregate", "add_aggregates", help="Join an aggregate. Repeatable."),
)


def _provider_edit(
    resource: Sequence[str], remove_resource: Sequence[str] = (), **fields: Any
) -> ProviderEdit:
    """Build a `ProviderEdit` from a command's options. `fields` are passed on to it unchanged."""
    inventories = dict.fromkeys(remove_resource) | _parse_inventories(resource)
    return ProviderEdit(inventories=inventories, **fields)


@click.group()
def provider() -> None:
    """Show a provider, or change those of the local cloud.

    A provider is a host, a NUMA cell, a device or a storage pool. Each change is shown, and asks
    first. A real cloud's providers are never changed, and `stackview cloud load` undoes these
    changes.
    """


@provider.command()
@click.argument("name")
@fleet_option
def show(name: str, fleet: Path | None, as_json: bool) -> None:
    """Show one provider, with the host map if it is a host.

    The map shows who holds each CPU, huge page and device, by NUMA cell.

    \b
    stackview capacity provider show cn-1
    """
    view = open_view(fleet, "usage", name)
    if not view.coverage.has("aggregates", name):
        view = open_view(fleet, "aggregates")
    found = view.fleet.provider(name)
    fields = {
        "name": found.name,
        "parent": found.parent,
        "root": found.root,
        "generation": found.generation,
        "traits": sorted(found.traits),
        "aggregates": sorted(found.aggregates),
    }
    inventories = {
        cls: asdict(item) | {"capacity": item.capacity, "allocated": view.fleet.used(name, cls)}
        for cls, item in found.inventories.items()
    }
    if as_json:
        print_json({**fields, "inventories": inventories})
        return
    for key, value in fields.items():
        text = ", ".join(value) if isinstance(value, list) else value
        print_line(f"{key:12}{'-' if text in (None, '') else text}")
    if inventories:
        heading = ["CLASS", *map(str.upper, next(iter(inventories.values())))]
        print_table(heading, ((cls, *item.values()) for cls, item in inventories.items()))
    from .host_map import print_host_map

    print_host_map(view, name)


@provider.command()
@click.argument("name")
@_provider_options
@_applies_change
def create(name: str, **options: Any) -> CapacityChange:
    """Add a provider to the local cloud.

    \b
    stackview capacity provider create gpu0 --parent cn-1 --resource PGPU=1
    """
    return open_engine().capacity.create_provider(name, _provider_edit(**options))


@provider.command("set")
@click.argument("name")
@_provider_options
@click.option("--no-parent", "make_root", is_flag=True, help="Take it from under its parent.")
@click.option("--name", "rename", metavar="NAME", help="Rename it.")
@click.option("--remove-resource", multiple=True, metavar="CLASS", help="Remove an inventory.")
@_names_option("--remove-trait", "remove_traits", help="Remove a trait.")
@_names_option("--remove-aggregate", "remove_aggregates", help="Leave an aggregate.")
@click.option(
    "--generation",
    type=int,
    metavar="N",
    help="Refuse unless the provider is still at this generation.",
)
@_applies_change
def set_provider(name: str, **options: Any) -> CapacityChange:
    """Change a provider of the local cloud.

    What you do not name stays as it is. An inventory that is in use cannot be removed. It may
    shrink below what is allocated, which then cannot rise.

    \b
    stackview capacity provider set cn-1-cell0 --resource VCPU:allocation_ratio=2
    """
    return open_engine().capacity.edit_provider(name, _provider_edit(**options))


@provider.command()
@click.argument("name")
@_applies_change
def delete(name: str) -> CapacityChange:
    """Delete a provider of the local cloud.

    It must have no children and no allocations.
    """
    return open_engine().capacity.delete_provider(name)


@click.group()
def allocation() -> None:
    """Set and release allocations in the local cloud.

    A consumer is whatever holds an allocation, such as a guest or a volume. `stackview capacity
    consumers` lists them.
    """


@allocation.command("set")
@click.argument("consumer")
@click.option(
    "--allocation",
    "parts",
    multiple=True,
    required=True,
    metavar="rp=PROVIDER,CLASS=N[,...]",
    help="What it holds on one provider. Repeatable.",
)
@_applies_change
def set_allocation(consumer: str, parts: Sequence[str]) -> CapacityChange:
    """Replace all that a consumer holds in the local cloud.

    \b
    stackview capacity allocation set old-db --allocation rp=cn-1,DISK_GB=100
    """
    held: dict[str, dict[str, int]] = {}
    for part in parts:
        try:
            given = dict(item.split("=", 1) for item in part.split(","))
            amounts = held.setdefault(given.pop("rp"), {})
            amounts.update({cls: int(amount) for cls, amount in given.items()})
        except (KeyError, ValueError):
            message = f"{part!r} is not like rp=cn-1,VCPU=2,MEMORY_MB=4096"
            raise click.BadParameter(message, param_hint="--allocation") from None
    return open_engine().capacity.set_allocation(consumer, held)


@allocation.command()
@click.argument("consumers", metavar="CONSUMER...", nargs=-1, required=True)
@_applies_change
def unset(consumers: Sequence[str]) -> CapacityChange:
    """Release all that these consumers hold in the local cloud."""
    return open_engine().capacity.unset_allocations(consumers)
