"""The usage report's totals, orders and fleet grid, which are worked out apart from its rows."""

import random

from stackview.engine.capacity.report import Gauge, UsageReport
from stackview.engine.placement import Fleet, Inventory, Provider

CLASSES = ("VCPU", "PCPU", "MEMORY_MB", "DISK_GB", "CUSTOM_GPU")
TRAITS = ("HW_NUMA_ROOT", "MISC_SHARES_VIA_AGGREGATE", "COMPUTE_STATUS_DISABLED")


def random_fleet(rng):
    """Return nested and sharing providers with reserves and overcommit, some over capacity."""

    def some(names, chance):
        return [name for name in names if rng.random() < chance]

    def inventory():
        return Inventory(rng.choice([4, 9, 64]), rng.choice([0, 0, 4]), rng.choice([1, 0.5, 1.96]))

    kinds = [{cls: inventory() for cls in some(CLASSES, 0.5)} for _ in range(3)]
    providers = []
    for number in range(rng.randint(1, 14)):
        parent = rng.choice(providers) if providers and rng.random() < 0.6 else None
        name = f"p{number}"
        place = (parent.name, parent.root) if parent else (None, name)
        names = frozenset(some(TRAITS, 0.3)), frozenset(some(["rack", "zone:east"], 0.4))
        providers.append(Provider(name, *place, *names, rng.choice(kinds)))
    allocations = {
        f"guest{number}": {
            one.name: {cls: rng.randint(1, 6) for cls in some(one.inventories, 0.7)}
            for one in some(providers, 0.3)
        }
        for number in range(3)
    }
    return Fleet(providers, allocations)


def test_totals_orders_and_tiles_agree_with_the_rows():
    rng = random.Random(1)
    for _ in range(200):
        fleet = random_fleet(rng)
        planned = {name: {rng.choice(CLASSES): rng.randint(-2, 2)} for name in fleet.providers}
        report = UsageReport(fleet).with_planned(planned)
        rows = report.rows()
        roots = [row for row in rows if row.parent is None]
        hosts = [row for row in roots if row.kind == "host"]
        assert [tile[:2] for tile in report.fleet_grid()] == [(r.name, r.share) for r in hosts]
        for cls in report.classes:
            own = [row.own[cls] for row in rows if cls in row.own]
            assert report.totals[cls] == Gauge(*map(sum, zip(*own, strict=True)))
            gauges = {row.name: row.usage[cls] for row in roots if cls in row.usage}
            for sort, figure in ((cls, "share"), (f"free:{cls}", "free")):
                order = sorted(gauges, key=lambda name: -getattr(gauges[name], figure))
                assert report.roots(sort)[: len(order)] == order
            assert report.ratios(cls) == {g.ratio for g in (*own, *gauges.values()) if g.capacity}
