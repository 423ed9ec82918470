"""Finds and opens the regions and clouds in which a stack's remote stacks live."""

from ..model.errors import CloudError
from ..model.sites import Hop, Site
from .contract import Cloud

# The local cloud answers to OpenStack's usual name for a first region.
LOCAL_REGION = "RegionOne"


class Sites:
    """The clouds of one preview or operation, by site."""

    def __init__(self, home: Cloud, rehearse: bool = False) -> None:
        self.home, self.rehearse = home, rehearse

    def enter(self, outer: Site, hop: Hop) -> Site:
        """Return the site to which a remote stack's context leads from `outer`."""
        if hop.region_name or hop.credential_secret_id:
            raise CloudError("stackview does not support another region or cloud")
        return outer
