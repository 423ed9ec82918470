"""Where a resource lives: on its stack's own cloud, or in another region or cloud."""

from dataclasses import dataclass
from functools import lru_cache

from .cloud_binding import CloudBinding


@dataclass(frozen=True, slots=True)
class Hop:
    """The `context` of one `OS::Heat::Stack`. The names of the fields are stored keys."""

    region_name: str = ""
    # The id of the Barbican secret that holds the credential. The credential is never kept.
    credential_secret_id: str = ""
    ca_cert: str = ""
    insecure: bool = False


@dataclass(frozen=True, slots=True)
class Site:
    """A region and a project, and how they are reached from the stack's own cloud."""

    # Its `CloudBinding` as text. It is empty for the stack's own cloud.
    cloud: str = ""
    # The contexts of the remote stacks that lead there, from the outermost.
    route: tuple[Hop, ...] = ()

    @property
    def place(self) -> str:
        """Return the address, project and region in words, or "" for the stack's own cloud.

        Two sites hold the same objects if their places are equal, whatever their routes.
        """
        return self.cloud and _place_of(self.cloud)

    @property
    def has_credential(self) -> bool:
        """Say whether a stored credential signs in there, and not the operator's own."""
        return any(hop.credential_secret_id for hop in self.route)


HOME = Site()


@lru_cache(256)
def _place_of(cloud: str) -> str:
    # This text is recorded as a remote stack's `location`. If it changed, the stack would be
    # replaced, so it has nothing that can be renamed.
    binding = CloudBinding.parse(cloud)
    return f"{binding.endpoint}, project {binding.project_id}, region {binding.region or '(none)'}"
