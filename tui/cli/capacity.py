"""`stackview capacity`: what the fleet holds, and what it could still take."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from textwrap import wrap
from typing import Any

import click

from stackview.engine import (
    Capacity,
    FleetView,
    Gauge,
    ProviderRow,
    Refused,
    describe_allocation,
    describe_amounts,
)

from ..wording import SHADE_LEGEND, format_place, grid_glyph, unset_allocation_command
from .capacity_output import (
    fleet_option,
    format_amount,
    guest_options,
    open_view,
    print_source,
    zone_option,
)
from .capacity_plan import plan
from .capacity_queries import candidates, explain
from .capacity_upkeep import consolidate, drain, resilience
from .capacity_writes import allocation, provider
from .failures import FAILED
from .output import print_json, print_line, print_table, warn

_BAR_WIDTH = 10

sort_option = click.option(
    "--sort",
    metavar="KEY",
    help="Sort the hosts by name, allocated, CLASS or free:CLASS. A leading - reverses the order.",
)
filter_option = click.option(
    "--filter",
    "text",
    default="",
    metavar="WORDS",
    help="Keep only providers with these names, traits, aggregates or classes.",
)


@click.group(
    commands=[candidates, explain, plan, drain, resilience, consolidate, provider, allocation]
)
def capacity() -> None:
    """See what is allocated, what still fits, and why something does not.

    These commands read the local cloud, a real one with --os-cloud, or a file with --fleet. They
    never change a real cloud, where you must be an admin to read capacity. To know its NUMA cells,
    they need `nova_database` in config.yaml; without it, an answer that depends on cells is
    unknown.

    "Allocated" means promised to a guest, however busy that is. VCPU counts shared CPUs, and PCPU
    pinned ones.
    """


@capacity.command()
@fleet_option
@sort_option
@filter_option
@click.option("--grid", "--heat-map", is_flag=True, help="Show the fleet grid: a square per host.")
def show(fleet: Path | None, sort: str | None, text: str, grid: bool, as_json: bool) -> None:
    """Show what is allocated on each host, NUMA cell and device.

    With --json, it prints a fleet file, which --fleet reads. On a real cloud with over 200
    providers, use --filter to see reserves, ratios and cells.

    \b
    stackview capacity show --sort free:PCPU --filter east
    stackview capacity show --os-cloud prod --json > fleet.json
    """
    if as_json and (sort or text or grid):
        raise click.UsageError("--json prints the whole fleet; to choose, use `capacity export`")
    if as_json:
        print_json(open_view(fleet).document())
        return
    view = open_view(fleet, "usage", None if grid and not text else text)
    report = view.report()
    rows = report.rows(sort, text)
    print_source(view)
    if not rows:
        print_line("No provider matches." if text else "The fleet has no providers.")
    elif grid:
        _print_fleet_grid(view, sort, text)
    else:
        heading = ("PROVIDER", "CLASS", "ALLOCATED", "", "FREE", "NOTES")
        cells = view.coverage.known_cell_usage
        lines = (chain(_provider_rows(row), _cell_rows(cells.get(row.name, {}))) for row in rows)
        print_table(heading, chain.from_iterable(lines))
        reasons = (view.fleet.layout.trees[row.root].facts.cells_unknown for row in rows)
        for why in filter(None, dict.fromkeys(reasons)):
            print_line(f"The NUMA cells are unknown: {why}")
        if not all(view.coverage.has("inventories", row.name) for row in rows):
            print_line(
                "Reserves, ratios and cells were not read. To see them, choose fewer providers "
                "with --filter."
            )


def _cell_rows(cells: Mapping[int, Mapping[str, int]]) -> Iterator[Sequence[str]]:
    """Yield the table rows for what a host's servers are known to hold in each NUMA cell."""
    for cell, held in sorted(cells.items()):
        for number, (cls, amount) in enumerate(held.items()):
            least = f"at least {format_amount(cls, amount)}"
            yield "" if number else f"  cell {cell}", cls, "", least, "", "from Nova" * (not number)


def _provider_rows(row: ProviderRow) -> Iterator[Sequence[str]]:
    """Yield a provider's table rows, one for each resource class."""
    name, notes = "  " * row.depth + row.name, row.flags
    if row.zone and row.zone != "nova" and not row.depth:
        notes.append(f"zone {row.zone}")
    if not row.own:
        yield name, "", "", "", "", ", ".join(notes)
    for cls, usage in row.own.items():
        allocated, most, free, reserved = (
            format_amount(cls, amount)
            for amount in (usage.allocated, usage.capacity, usage.free, usage.reserved)
        )
        notes += [f"{reserved} reserved"] * bool(usage.reserved)
        notes += [f"ratio {usage.ratio:.3g}"] * (usage.capacity != usage.total - usage.reserved)
        notes += ["over capacity"] * (usage.allocated > usage.capacity)
        yield name, cls, _usage_bar(usage), f"{allocated} of {most}", free, ", ".join(notes)
        name, notes = "", []


def _usage_bar(usage: Gauge) -> str:
    """Draw a bar that is never empty while anything is allocated, nor full while any is free."""
    filled = max(round(usage.share * _BAR_WIDTH), int(usage.allocated > 0))
    filled = min(filled, _BAR_WIDTH - (usage.free > 0))
    return f"{'■' * filled}{'·' * (_BAR_WIDTH - filled)} {usage.share:4.0%}"


def _print_fleet_grid(view: FleetView, sort: str | None, text: str) -> None:
    for cls in view.report().classes:
        tiles = view.report().fleet_grid(cls, sort, text)
        if marks := "".join(grid_glyph(tile.share) for tile in tiles).rstrip():
            print_line(f"{cls}, from {tiles[0].host} to {tiles[-1].host}", bold=True)
            for line in wrap(marks, 80, drop_whitespace=False):
                print_line(line)
    print_line(SHADE_LEGEND)


@capacity.command()
@fleet_option
@sort_option
@filter_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "json"]),
    default="csv",
    help="Print CSV, the default, or JSON.",
)
def export(fleet: Path | None, sort: str | None, text: str, form: str, as_json: bool) -> None:
    """Print a record for each provider and resource class.

    In CSV, text that starts like a formula gets a leading apostrophe.

    \b
    stackview capacity export --filter east > capacity.csv
    """
    view = open_view(fleet, "aggregates")
    click.echo(view.export("json" if as_json else form, sort, text), nl=False)


@capacity.command()
@click.argument("flavors", metavar="[FLAVOR]...", nargs=-1)
@fleet_option
@zone_option
@guest_options
def headroom(
    flavors: Sequence[str], fleet: Path | None, zone: str | None, as_json: bool, **needs: Any
) -> None:
    """Count how many more servers of each flavor fit.

    Each flavor is counted as if nothing else were added, and by default all flavors are. BY TOTALS
    is how many would fit if all that is free were in one place. "At least" means that another
    packing might fit more. It also finds the largest guest that still fits.

    It exits 2 if Nova would refuse a flavor that you name, as with an image that conflicts with it.

    \b
    stackview capacity headroom m1.large c4.pinned
    stackview capacity headroom vnf.large --image dpdk --port core:direct
    """
    view = open_view(fleet, "inventories")
    counted, largest = view.headroom(flavors, zone, **needs), view.largest_guests(zone)
    if as_json:
        print_json({"flavors": counted, "largest": largest})
        return
    print_source(view)
    rows = (
        (row.flavor, row.count_text, row.hosts, row.by_totals, "; ".join(row.notes))
        for row in counted
    )
    print_table(("FLAVOR", "MORE FIT", "ON HOSTS", "BY TOTALS", "NOTES"), rows)
    if largest:
        print_line()
        guests = []
        for guest in largest:
            size = describe_amounts({guest.cpu_class: guest.cpus, "MEMORY_MB": guest.memory})
            guests.append((size, guest.within, format_place(guest.host, [guest.cell])))
        print_table(("LARGEST GUEST", "WITHIN ONE", "WHERE"), guests)


@capacity.command()
@click.argument("flavors", metavar="[FLAVOR]...", nargs=-1)
@fleet_option
@zone_option
@guest_options
def stranded(
    flavors: Sequence[str], fleet: Path | None, zone: str | None, as_json: bool, **needs: Any
) -> None:
    """List the free CPUs and memory that flavors cannot use.

    An example is a NUMA cell that has free CPUs but no free memory. Without a FLAVOR, it tries them
    all, and names those of which fewer fit than the free totals suggest.

    \b
    stackview capacity stranded c8.pinned
    """
    view = open_view(fleet, "inventories")
    found = view.stranded(flavors, zone, **needs)
    if as_json:
        print_json({"stranded": found})
        return
    print_source(view)
    fragmented = [] if flavors or any(needs.values()) else view.fragmented_flavors(zone)
    if found:
        rows = (
            (format_place(s.host, [s.cell]), describe_amounts(s.amounts), s.reason) for s in found
        )
        print_table(("WHERE", "STRANDED", "WHY"), rows)
    else:
        print_line(
            "Some flavor can use all that is free." if fragmented else "Nothing is stranded."
        )
    if fragmented:
        print_line(
            f"Fewer servers fit than the free totals suggest for {', '.join(fragmented)}. "
            "Name one of those flavors to see where."
        )


@capacity.command()
@fleet_option
def audit(fleet: Path | None, as_json: bool) -> None:
    """Find allocations that are inconsistent.

    It finds orphans, which are allocations whose server is gone, servers without an allocation,
    providers over capacity, and CPUs, huge pages or devices that two guests claim. It changes
    nothing, and exits 1 if it finds any.
    """
    view = open_view(fleet)
    findings = view.audit()
    if as_json:
        print_json({"findings": findings})
    elif findings:
        print_table(
            ("FINDING", "SUBJECT", "DETAIL"), ((f.kind, f.subject, f.detail) for f in findings)
        )
        if any(finding.kind == "orphan" for finding in findings):
            print_line(
                f"To release an orphan's allocation, run: {unset_allocation_command(view)} CONSUMER"
            )
    else:
        print_line("No inconsistent allocations found.")
    if findings:
        click.get_current_context().exit(FAILED)


@capacity.command()
@click.option("--on", metavar="PROVIDER", help="List only what is on this provider or below it.")
@click.argument("name", required=False)
@fleet_option
def consumers(name: str | None, on: str | None, fleet: Path | None, as_json: bool) -> None:
    """List who holds what, and on which host and NUMA cell.

    A consumer is whatever holds an allocation, such as a guest or a volume. NAME is a stack,
    STACK/RESOURCE, or a consumer's name or id.

    \b
    stackview capacity consumers shop
    stackview capacity consumers --on cn-1
    """
    view = open_view(fleet)
    found = view.consumers_on(on)
    if name is not None:
        named = {who.consumer for who in view.locate(name)}
        found = [who for who in found if who.consumer in named]
    if as_json:
        print_json({"consumers": found})
    elif found:
        rows = []
        for who in found:
            where, held = format_place(who.host, who.cells), describe_allocation(who.allocation)
            rows.append((who.stack or "-", who.resource or who.name, who.kind, where, held))
        print_table(("STACK", "CONSUMER", "KIND", "WHERE", "HOLDS"), rows)
    else:
        print_line("Nothing is allocated there." if on else "Nothing is allocated.")


@capacity.command()
@click.argument("files", metavar="[CAPABILITIES.xml]...", nargs=-1, type=click.Path())
@click.option("--name", metavar="NAME", help="Give the host this name.")
@click.option(
    "--dedicated", default="", metavar="CPUS", help="Offer these CPUs for pinning, such as 4-15,^8."
)
@click.option(
    "--disk",
    "disk_gb",
    type=click.IntRange(1),
    metavar="GB",
    help="Offer this much disk to servers.",
)
@click.option("--root", default="/", metavar="DIR", help="Read sys and proc from this folder.")
@click.option("--nova", type=click.Path(), metavar="FILE", help="Read a dump of Nova's tables.")
@click.option(
    "--nova-conf",
    type=click.Path(),
    metavar="FILE",
    help="Read the nova.conf that goes with the dump.",
)
def discover(
    files: Sequence[str], nova: str | None, nova_conf: str | None, as_json: bool, **options: Any
) -> None:
    """Print a fleet file that describes real hosts.

    It reads this machine, or files with the output of `virsh capabilities`. Every CPU is then
    shared at ratio 1 unless it is --dedicated, nothing is reserved, and no devices are listed. With
    --nova, it reads all hosts and allocations from a dump of Nova's database instead.

    \b
    stackview capacity discover --dedicated 4-15 --disk 2000 > fleet.yaml
    stackview capacity discover --nova nova.json --nova-conf nova.conf
    """
    if files and options["root"] != "/":
        raise Refused("--root is for reading a machine's sysfs; it does not go with files")
    if nova:
        if files or options.pop("root") != "/" or any(options.values()):
            raise Refused("--nova describes every host; it goes only with --nova-conf")
        document, warnings = Capacity.discover_nova(nova, nova_conf)
        warn(warnings)
    elif nova_conf:
        raise Refused("--nova-conf goes with --nova")
    else:
        document = Capacity.discover(files, **options)
    if as_json:
        print_json(document)
    else:
        import yaml

        click.echo(yaml.safe_dump(document, sort_keys=False, default_flow_style=None), nl=False)
