"""Lists the names of Heat's stacks without opening the state, for the shell's completion."""

from ...clouds.directory import CloudDirectory
from ...model.views import HEAT_PREFIX
from .polling import run_with_timeout


def quick_stack_names(clouds: CloudDirectory, seconds: float) -> list[str]:
    """List the stacks of the named cloud's Heat, as `heat:NAME`. The local cloud has none.

    Raises `CloudError` if signing in and listing take more than `seconds` together.
    """

    def read() -> list[str]:
        from ...clouds.openstack.heat_api import HeatApi

        stacks = HeatApi(clouds.named_connection(), patient=False).stacks()
        # Heat goes on listing a deleted stack for a moment.
        live = (stack for stack in stacks if stack["stack_status"] != "DELETE_COMPLETE")
        return sorted(HEAT_PREFIX + stack["stack_name"] for stack in live)

    return [] if clouds.is_local else run_with_timeout(seconds, read)
