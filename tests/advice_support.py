"""Seeded fleets and a brute-force search, for tests and benchmarks of plans that move guests."""

import heapq
import itertools
import random
from dataclasses import replace

from placement_support import GIB, fleet_of

from stackview.engine.capacity.view import FleetView
from stackview.engine.placement import DeviceAlias, Flavor, Guest, SchedulerConfig
from stackview.engine.placement.consumers import DECLARED, ConsumerInfo
from stackview.engine.placement.moving_guests import guest_to_move
from stackview.engine.placement.scheduler import Scheduler

PINNED = {"hw:cpu_policy": "dedicated"}
FAMILIES = ("flat", "nested", "pins", "pages", "devices", "groups", "zones", "mixed")


def numa_host(name, cpus, gib, shared=0, pages=0, gpus=0, **more):
    """Return a fleet file's entry for a host with two cells, as Nova describes it."""
    cells = []
    for number in range(2):
        first = number * (cpus + shared)
        cell = {"dedicated": f"{first}-{first + cpus - 1}", "threads": 2, "memory": gib * GIB}
        cell |= {"shared": f"{first + cpus}-{first + cpus + shared - 1}"} if shared else {}
        cell |= {"pages": {1048576: pages}} if pages else {}
        cells.append({"name": f"{name}-cell{number}", "cell": cell})
    devices = [{"name": "gpus", "count": gpus, "cell": 0, "vendor_id": "10de", "product_id": "1"}]
    return {"name": name, "children": cells, "host": {"devices": devices * bool(gpus)}, **more}


def view_with(hosts, flavors, guests):
    """Return a view with those `guests` that fit. Each is a flavor, a host and a group."""
    aliases = {"gpu": DeviceAlias(({"vendor_id": "10de"},), "required")}
    fleet, consumers = fleet_of(*hosts).with_config(SchedulerConfig(aliases=aliases)), {}
    scheduler, taken = Scheduler(fleet), set()
    for number, (flavor, host, group) in enumerate(guests):
        guest, id = Guest(flavors[flavor]), f"{flavor}-{number}"
        if (group, host) not in taken and (fit := scheduler.fit_on(guest, host)):
            scheduler.claim(id, fit.allocation, fit.claim)
            policy = group and "anti-affinity"
            consumers[id] = ConsumerInfo(id, id, DECLARED, None, None, guest, group, policy)
            taken |= {(group, host)} if group else set()
    return FleetView(fleet, "test", consumers, flavors)


def small_case(family, seed, hosts=3):
    """Return a crowded little fleet, what to ask of it, and the other arguments of the plan."""
    rng = random.Random(f"{family} {seed}")
    names = [f"h{n}" for n in range(hosts)]
    specs = {
        "flat": [{}],
        "groups": [{}],
        "zones": [{}],
        "nested": [{}, {"hw:numa_nodes": "1"}, {"hw:numa_nodes": "1"}, {"hw:numa_nodes": "2"}],
        "pins": [PINNED, PINNED, PINNED | {"hw:cpu_thread_policy": "require"}],
        "pages": [PINNED, PINNED | {"hw:mem_page_size": "1GB"}, {"hw:mem_page_size": "any"}],
        "devices": [PINNED, PINNED, PINNED | {"pci_passthrough:alias": "gpu:1"}],
        "mixed": [PINNED, {}, {"hw:numa_nodes": "1"}, PINNED | {"hw:numa_nodes": "2"}],
    }[family]
    flavors = {}
    for name, cpus in zip("abcde", (1, 2, 3, 4, 5), strict=True):
        spec = rng.choice(specs)
        cpus += cpus % 2 * (spec.get("hw:numa_nodes") == "2" or "hw:cpu_thread_policy" in spec)
        flavors[name] = Flavor(name, cpus, rng.randint(1, 4) * GIB, 0, spec)

    def entry(name):
        cpus, gib = rng.choice([4, 6]), rng.choice([6, 8])
        if family == "nested":
            cell = {"inventories": {"VCPU": cpus, "MEMORY_MB": gib * GIB}}
            return {"name": name, "children": [{"name": f"{name}-{n}", **cell} for n in (0, 1)]}
        if specs == [{}]:
            places = [f"zone:{rng.choice('xxy')}", *["ssd"] * (rng.random() < 0.5)]
            inventories = {"VCPU": cpus + 3, "MEMORY_MB": (gib + 2) * GIB}
            return {
                "name": name,
                "inventories": inventories,
                "aggregates": places * (family == "zones"),
            }
        shared, pages = 4 * (family in ("mixed", "pages")), 4 * (family == "pages")
        return numa_host(name, cpus, gib, shared, pages, rng.randint(0, 2))

    entries = list(map(entry, names))
    groups = [None, "g", "g", "k"] if family == "groups" else [None]
    count = hosts * (2 if specs == [{}] else 3)
    guests = [(rng.choice("aabbccd"), rng.choice(names), rng.choice(groups)) for _ in range(count)]
    view = view_with(entries, flavors, guests)
    rules = {"anti_affinity": family == "groups" and rng.random() < 0.5}
    rules["keep"] = rng.sample(sorted(view.consumers), rng.random() < 0.2 and bool(view.consumers))
    # Ask for one more than fits now, so that most cases need moves.
    wanted = [(1, rng.choice("bcd"))] * (rng.random() < 0.4)
    large = rng.choice("de")
    return view, [*wanted, (max(view.headroom([large])[0].fits + 1 - len(wanted), 1), large)], rules


class BruteForce:
    """Tries every sequence of moves, the cheapest first, with nothing but the scheduler."""

    def __init__(self, view, wanted, anti_affinity=False, keep=()):
        self.view, self.apart = view, anti_affinity
        self.new = sorted(flavor for count, flavor in wanted for _ in range(count))
        self.hosts = view.fleet.layout.hosts
        movable = (info for id, info in view.consumers.items() if id not in keep)
        self.movers = {info.id: guest_to_move(view.fleet, info) for info in movable}

    def moved(self, fleet, id, host):
        """Return the fleet after a move, or None if Nova or the rules would not allow it."""
        home, consumers = self.hosts[self.view.fleet.location(id)[0]], self.view.consumers
        there = self.hosts[host]
        if host == fleet.location(id)[0] or not home.root.aggregates <= there.root.aggregates:
            return None
        if group := consumers[id].group:
            members = (other for other in consumers if consumers[other].group == group)
            if any(fleet.location(other)[0] == host for other in members):
                return None
        return self.claimed(fleet, id, replace(self.movers[id], zone=home.zone), host)

    def claimed(self, fleet, id, guest, host):
        if fit := Scheduler(fleet).fit_on(guest, host):
            fleet = fleet.copy()
            fleet.claim({id: fit.allocation}, {id: fit.claim})
            return fleet
        return None

    def boots(self, fleet, left, hosts):
        """Say whether the servers `left` can boot on these hosts, taken one after another."""
        if not left or not hosts:
            return not left
        for flavor in sorted(set(left)):
            rest = list(left)
            rest.remove(flavor)
            after = self.claimed(
                fleet, f"new {len(left)}", Guest(self.view.flavors[flavor]), hosts[0]
            )
            if after and self.boots(after, rest, hosts[self.apart :]):
                return True
        return self.boots(fleet, left, hosts[1:])

    def cheapest(self, most_states):
        """Return the least moves and memory, None if nothing works, or "too many" states."""
        order, seen = itertools.count(), set()
        queue = [((0, 0), 0, self.view.fleet, None)]
        while queue:
            cost, _, fleet, move = heapq.heappop(queue)
            if move and not (fleet := self.moved(fleet, *move)):
                continue
            if (
                key := repr([(fleet.allocations[id], fleet.claims.get(id)) for id in self.movers])
            ) in seen:
                continue
            seen.add(key)
            if self.boots(fleet, self.new, list(self.hosts)):
                return cost
            if len(seen) > most_states:
                return "too many"
            for id, host in itertools.product(self.movers, self.hosts):
                more = (cost[0] + 1, cost[1] + self.movers[id].flavor.ram)
                heapq.heappush(queue, (more, next(order), fleet, (id, host)))
        return None

    def check(self, plan):
        """Make a plan's steps, and assert that each guest gets what the plan foresaw."""
        fleet = self.view.fleet
        for move in plan.moves:
            assert fleet.location(move.consumer) == (move.source, move.before.cells)
            fleet = self.moved(fleet, move.consumer, move.target)
            assert fleet.location(move.consumer)[0] == move.target
            assert fleet.allocations[move.consumer] == move.after.allocation
            assert fleet.claims.get(move.consumer) == move.after.claim
        for boot in plan.boots:
            guest = Guest(self.view.flavors[boot.flavor])
            fleet = self.claimed(fleet, boot.name, guest, boot.after.host)
            assert fleet.allocations[boot.name] == boot.after.allocation
            assert fleet.claims.get(boot.name) == boot.after.claim
        assert sorted(boot.flavor for boot in plan.boots) == self.new
        assert not self.apart or len({boot.after.host for boot in plan.boots}) == len(self.new)
        assert fleet.available == plan.fleet_after(self.view.fleet).available
