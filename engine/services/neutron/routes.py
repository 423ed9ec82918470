"""A router's static routes, one to a resource or as a set."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from ipaddress import ip_address, ip_interface

from ...clouds import ASSUMED, Cloud, CloudObject
from ...model.formats import has_format
from ...model.plan_inputs import Observation
from ...model.plurals import counted
from ...model.values import Value, reveal
from ...resources.association_type import Ends
from ...resources.contract import Consequence, Properties, PropertyError
from ...resources.interactions import Claim, IdOf
from ...resources.property_values import is_text, map_entries, only_appends
from ...resources.references import resolve_references
from ...resources.spec import ResourceSpec
from ...resources.step import Existing, Step
from .examples import INTERFACE, ROUTER
from .links import LinkSet
from .routers import RouterSetting


def _route(given: Properties) -> dict[str, Value]:
    """Return a route as Neutron spells it."""
    route: Properties = {name: given.get(name) for name in ("destination", "nexthop")}
    with suppress(ValueError):
        if all(map(is_text, route.values())):
            destination, hop = ip_interface(route["destination"]), ip_address(route["nexthop"])
            return {"destination": str(destination), "nexthop": str(hop)}
    return route


def _in_words(router: Value, route: Properties) -> str:
    return "the route to {destination} through {nexthop}".format(**route) + f" on router {router}"


class _RouteLink(RouterSetting):
    """Adds and removes single routes.

    These calls are atomic, where an update of `routes` would lose a concurrent change.
    """

    exists_error = "the router already has this route, which is not this stack's"

    def routes(self, properties: Properties) -> tuple[Value, list[Properties]]:
        """Return the router, and the routes that the properties give it."""
        raise NotImplementedError

    def holds(self, properties: Properties) -> Iterable[str]:
        router, routes = self.routes(properties)
        known = (r for r in routes if all(isinstance(v, str) for v in (router, *r.values())))
        return {_in_words(router, route) for route in known}

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        return map(Claim, self.holds(resolve_references(self, properties, id_of)))

    def is_set(self, cloud: Cloud, router: CloudObject, ends: Ends) -> bool | None:
        return _route(ends["route"]) in map(_route, router.get("routes", ()))

    async def join(self, step: Step, ends: Ends) -> None:
        await step.run_action("router", ends["router"], "add_extraroutes", routes=[ends["route"]])

    async def separate(self, step: Step, ends: Ends) -> None:
        await step.run_action(
            "router", ends["router"], "remove_extraroutes", routes=[ends["route"]]
        )


class ExtraRoute(_RouteLink):
    """Adds one static route to a router."""

    absent_reason = "the router has no such route"

    def routes(self, properties: Properties) -> tuple[Value, list[Properties]]:
        return properties["router_id"], [_route(properties)]

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        for name, form in (("destination", "net_cidr"), ("nexthop", "ip_addr")):
            value = reveal(properties[name])
            if isinstance(value, str) and not has_format(form, value):
                yield [name], f"expected {'a CIDR' if form == 'net_cidr' else 'an IP address'}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties['destination']} via {properties['nexthop']}"

    def resolve_ends(self, existing: Existing) -> Ends:
        given = existing.properties
        route = {name: given[name] for name in ("destination", "nexthop")}
        return {"router": existing.id_of("router", given["router_id"]), "route": route}


ResourceSpec(
    "OS::Neutron::ExtraRoute",
    kind="neutron.router",
    features={"": "extraroute-atomic"},
    hooks=ExtraRoute,
    example={"router_id": ROUTER, "destination": "172.16.1.0/24", "nexthop": "10.7.0.99"},
    update_example={"destination": "172.16.2.0/24"},
    example_needs=[INTERFACE],
)


class ExtraRouteSet(LinkSet, _RouteLink):
    """Adds several static routes to a router, and leaves its other routes alone."""

    def routes(self, properties: Properties) -> tuple[Value, list[Properties]]:
        return properties["router"], [*map(_route, map_entries(properties["routes"]))]

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == "routes" and only_appends(before[name], after[name]):
            return Consequence()
        return super().consequence(name, before, after)

    def is_observable(self, name: str) -> bool:
        return name == "routes"

    def observe(self, existing: Existing) -> Observation:
        links = self._joined_ends(existing)
        router = existing.cloud.read("router", links[0]["router"]) if links else {}
        if router is None:
            return Observation("absent", reason="its router is gone from the cloud")
        wanted = existing.properties["routes"]
        present = [*map(_route, router.get("routes", ()))]
        held = [route for route in wanted if router.get(ASSUMED) or _route(route) in present]
        return Observation("sound", {} if held == wanted else {"routes": held})

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        count = len(properties["routes"])
        return counted(count, "route")

    def adopted_links(self, existing: Existing) -> list[Ends]:
        router, routes = self.routes(existing.properties)
        id = existing.id_of("router", router)
        return [{"router": id, "route": route} for route in routes]

    def wanted_links(self, step: Step) -> list[Ends]:
        return self.adopted_links(step)

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        ours = await step.call(self._joined_ends, step)
        await self.keep_only(step, [ends for ends in ours if _in_words(**ends) not in wanted])


def _example_routes(*destinations: str) -> list[Properties]:
    return [{"destination": destination, "nexthop": "10.7.0.99"} for destination in destinations]


ResourceSpec(
    "OS::Neutron::ExtraRouteSet",
    kind="neutron.router",
    features={"": "extraroute-atomic"},
    hooks=ExtraRouteSet,
    example={"router": ROUTER, "routes": _example_routes("172.16.1.0/24", "172.16.2.0/24")},
    update_example={"routes": _example_routes("172.16.2.0/24", "172.16.3.0/24")},
    example_needs=[INTERFACE],
)
