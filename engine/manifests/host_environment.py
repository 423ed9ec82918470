"""The variables of this machine's environment that a manifest and its tasks can see."""

import os

from ..settings import NOVA_DATABASE_VARIABLE


def host_environment() -> dict[str, str]:
    """Return the environment without the URL of Nova's database, since tasks' output is stored."""
    return {name: value for name, value in os.environ.items() if name != NOVA_DATABASE_VARIABLE}
