"""Whether a plan fits into a cloud, and where its servers and volumes would be placed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from .errors import join_names
from .host_claims import HostClaim

Verdict: TypeAlias = Literal["fits", "no-fit", "unknown"]
# By provider and then by resource class: the amount that is taken.
Allocation: TypeAlias = dict[str, dict[str, int]]


@dataclass(frozen=True, slots=True)
class Usage:
    """How much of one resource class is used on one provider before, during and after a plan.

    `peak` is reached while replaced resources and their replacements exist together.
    """

    provider: str
    host: str
    resource_class: str
    capacity: int
    before: int
    peak: int
    after: int
    # The provider's number within its host, if it is a NUMA cell.
    cell: int | None = None


@dataclass(frozen=True, slots=True)
class QuotaUse:
    """How much of one quota a plan takes, or frees if `change` is negative."""

    name: str
    change: int
    # Both are None if the quota has no limit, or could not be read.
    used: int | None = None
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class FitReason:
    """One reason for a verdict, and the paths of the resources that it is about, if any."""

    cause: str
    paths: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        """Return the words with which the reason starts, such as `web/0, web/1:`."""
        return f"{join_names(self.paths)}:" if self.paths else ""

    def __str__(self) -> str:
        return f"{self.subject} {self.cause}" if self.paths else self.cause


def group_reasons(causes: Iterable[tuple[str, str]]) -> list[FitReason]:
    """Turn pairs of a path, which may be empty, and a cause into one reason for each cause."""
    paths: dict[str, dict[str, None]] = {}
    for path, cause in causes:
        paths.setdefault(cause, {})[path] = None
    return [FitReason(cause, tuple(filter(None, named))) for cause, named in paths.items()]


@dataclass(frozen=True, slots=True)
class Fit:
    """Whether the cloud has the capacity and the quota for a plan and, if not, why."""

    verdict: Verdict = "fits"
    reasons: tuple[str, ...] = ()
    # By path: what each server and volume would take from which provider.
    placements: Mapping[str, Allocation] = field(default_factory=dict)
    # The usage of every provider on the hosts that the plan touches.
    usage: tuple[Usage, ...] = ()
    # The parts of those `reasons` that are about resources. Read them through `reason_parts`.
    details: tuple[FitReason, ...] = ()
    # By path: the cells, pins, pages and devices that each server would take, where known.
    claims: Mapping[str, HostClaim] = field(default_factory=dict)
    # The ids of the servers and volumes that give up their present allocations and claims.
    released: tuple[str, ...] = ()
    # The quotas whose use is different once the plan has ended.
    quotas: tuple[QuotaUse, ...] = ()

    @property
    def reason_parts(self) -> list[FitReason]:
        """Return each of `reasons` with its cause and its resources apart."""
        known = {str(detail): detail for detail in self.details}
        return [known.get(text) or FitReason(text) for text in self.reasons]

    def with_reasons(self, reasons: Iterable[FitReason]) -> "Fit":
        """Return this fit with other reasons, each of them once."""
        unique = dict.fromkeys(reasons)
        details = tuple(reason for reason in unique if reason.paths)
        return replace(self, reasons=tuple(map(str, unique)), details=details)


def combined_fit(capacity: Fit, dry_run: Fit) -> Fit:
    """Return the fit of the capacity check with the dry run's added. The worse verdict wins."""
    order = ("fits", "unknown", "no-fit")
    worse = order.index(dry_run.verdict) > order.index(capacity.verdict)
    first, second = (dry_run, capacity) if worse else (capacity, dry_run)
    reasons = first.reason_parts + second.reason_parts
    return replace(capacity, verdict=first.verdict).with_reasons(reasons)


@dataclass(frozen=True, slots=True)
class Placement:
    """Where the preview placed a server or a volume."""

    allocation: Allocation
    host: str
    cells: tuple[int, ...] = ()
    claim: HostClaim | None = None
