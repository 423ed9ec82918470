"""The checks of a plan that hold within one region and project, made once for each site."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from ..model.cloud_binding import CloudBinding
from ..model.fit import Fit, Placement, combined_fit
from ..model.sites import HOME, Site
from .context import CloudPlanContext
from .data_loss import DataLossAnalysis
from .fit import FitCheck, FitResult
from .guards import ExclusiveHoldings


@dataclass(frozen=True, slots=True)
class SiteChecks:
    """What a plan takes, holds and destroys in one site."""

    context: CloudPlanContext
    fit: FitCheck
    holdings: ExclusiveHoldings
    losses: DataLossAnalysis


class ChecksBySite:
    """Makes each site's checks when they are first needed. The stack's own cloud comes first."""

    def __init__(self, make: Callable[[Site], SiteChecks]) -> None:
        self._make, self._by_place = make, {HOME.place: make(HOME)}

    def __getitem__(self, site: Site) -> SiteChecks:
        if site.place not in self._by_place:
            self._by_place[site.place] = self._make(site)
        return self._by_place[site.place]

    def __iter__(self) -> Iterator[SiteChecks]:
        return iter(self._by_place.values())

    def check_fit(self, doubts: Mapping[str, str]) -> FitResult:
        """Check the fit in every site. The worst verdict wins.

        The fit shows only the hosts of the stack's own cloud, since others may have the same names.
        """
        fit: Fit | None = None
        placements: dict[str, Placement] = {}
        awaited: dict[str, list[str]] = {}
        for checks in self:
            found, placed, resizes = checks.fit.check(self._shared(checks) if fit else doubts)
            fit = combined_fit(fit, found) if fit else found
            placements |= placed
            awaited |= resizes
        assert fit
        return fit, placements, awaited

    def _shared(self, checks: SiteChecks) -> dict[str, str]:
        """Return a doubt for each resource that competes with those of another site."""
        ours = CloudBinding.parse(checks.context.cloud.name)
        doubts: dict[str, str] = {}
        for other in self:
            theirs = CloudBinding.parse(other.context.cloud.name)
            if other is checks or (ours.endpoint, ours.region) != (theirs.endpoint, theirs.region):
                continue
            same_quotas = ours.project_id == theirs.project_id
            if _competing(other.fit, same_quotas):
                why = "it is checked apart from the plan's other resources in the same region"
                doubts |= dict.fromkeys(_competing(checks.fit, same_quotas), why)
        return doubts


def _competing(fit: FitCheck, same_quotas: bool) -> list[str]:
    """Return the paths that take room on hosts or, with `same_quotas`, take anything."""
    return [
        path
        for path, claim in fit.claims.items()
        if same_quotas or claim.need.guest or claim.need.volumes
    ]
