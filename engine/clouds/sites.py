"""Finds and opens the regions and clouds in which a stack's remote stacks live."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from ..model.sites import Hop, Site
from .contract import Cloud

if TYPE_CHECKING:
    from .openstack.cloud import OpenStackCloud

# The local cloud answers to OpenStack's usual name for a first region.
LOCAL_REGION = "RegionOne"


class Sites:
    """The clouds of one preview or operation, by site. `home` is the stack's own.

    If `may_assume`, the local cloud stands in for any other region or cloud.
    """

    def __init__(self, home: Cloud, may_assume: bool = False) -> None:
        self.home, self.may_assume = home, may_assume
        self._by_route: dict[tuple[Hop, ...], Site] = {}
        self._clouds: dict[Site, Cloud] = {}

    def expect(self, sites: Iterable[Site]) -> None:
        """Take the sites that a preview found, so that the same routes can lead nowhere else."""
        self._by_route |= {site.route: site for site in sites}

    def enter(self, outer: Site, hop: Hop) -> Site:
        """Return the site to which a remote stack's context leads from `outer`.

        It signs in there, unless the site is expected. Raises `CloudError`.
        """
        if not (hop.region_name or hop.credential_secret_id):
            return outer
        route = (*outer.route, hop)
        if route not in self._by_route:
            from .openstack.remote import find_site

            self._by_route[route] = find_site(cast("OpenStackCloud", self.home), route)
        return self._by_route[route]

    def reroute(self, recorded: Site, route: tuple[Hop, ...]) -> None:
        """Reach a recorded site by another route from now on, as with a renewed credential."""
        self._clouds[recorded] = self.cloud(replace(recorded, route=route))

    def cloud(self, site: Site) -> Cloud:
        """Return a site's cloud, without signing in to it yet."""
        if not site.cloud:
            return self.home
        if site not in self._clouds:
            from .openstack.remote import RemoteCloud

            self._clouds.setdefault(site, RemoteCloud(cast("OpenStackCloud", self.home), site))
        return self._clouds[site]
