"""A Nova flavor, and the error for one that no server can have."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Flavor:
    """A Nova flavor. `ram` and `swap` are in MiB, and `disk` and `ephemeral` in GB."""

    name: str
    vcpus: int
    ram: int
    disk: int
    extra_specs: Mapping[str, str] = field(default_factory=dict, hash=False)
    ephemeral: int = 0
    swap: int = 0

    @property
    def quota_costs(self) -> dict[str, int]:
        """How much of each Nova quota one server of this flavor uses."""
        return {"instances": 1, "cores": self.vcpus, "ram": self.ram}


class FlavorError(ValueError):
    """Raised for a server that Nova's API would refuse. `problems` has a message for each cause."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("; ".join(problems))
        self.problems = problems
