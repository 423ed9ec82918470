"""Takes the limits that a plan sets on its own project into account in the same plan."""

from collections.abc import Iterator, Mapping

from ..clouds import Quota
from ..clouds.kinds import find_kind
from ..model.fit import Fit, FitReason, combined_fit, group_reasons
from ..resources.demand import NewLimits
from .step_graph import StepGraph


class PlannedLimits:
    """Collects the steps that set limits, and those that the limits may bear on."""

    def __init__(self) -> None:
        self._limits: dict[str, NewLimits] = {}
        # By path: the kind of each other step, and the quotas that it draws on.
        self._steps: dict[str, tuple[str | None, Mapping[str, int]]] = {}

    def add_setter(self, path: str, limits: NewLimits) -> None:
        self._limits[path] = limits

    def add_user(self, path: str, kind: str | None, quotas: Mapping[str, int]) -> None:
        self._steps[path] = kind, quotas

    @property
    def names(self) -> set[str]:
        """Return the names of the quotas that get a limit."""
        return {name for limits in self._limits.values() for name in limits.counted}

    def _users(self, limits: NewLimits) -> list[str]:
        def is_limited(kind: str | None, quotas: Mapping[str, int]) -> bool:
            declared = find_kind(kind) if kind and limits.has_others else None
            in_service = bool(declared and declared.service == limits.service)
            return in_service or any(quotas.get(name) for name in limits.counted)

        return [path for path, step in self._steps.items() if is_limited(*step)]

    def apply_to(self, quotas: Mapping[str, Quota]) -> tuple[dict[str, Quota], dict[str, str]]:
        """Return the quotas with their new limits and, by path, why a step may not fit them.

        A cloud tells no use of a quota that has no limit yet, so that is taken to be none.
        """
        updated = dict(quotas)
        doubts: dict[str, str] = {}
        for path, limits in self._limits.items():
            if limits.has_others:
                why = f"{path} sets a limit whose use stackview does not count"
                doubts |= dict.fromkeys(self._users(limits), why)
            for name, limit in limits.counted.items():
                updated.pop(name, None)
                if limit is not None and limit >= 0:
                    updated[name] = Quota(limit, quotas[name].used if name in quotas else 0)
                if limit is None or (limit >= 0 and name not in quotas):
                    unknown = "value" if limit is None else "use"
                    users = (user for user, (_, needs) in self._steps.items() if needs.get(name))
                    why = f"{path} sets a limit for {name}, whose {unknown} is not known"
                    doubts |= dict.fromkeys(users, why)
        return updated, doubts

    def shortfalls(self, quotas: Mapping[str, Quota]) -> Iterator[FitReason]:
        """Yield a reason for each new limit that the service would refuse as too low."""
        for path, limits in self._limits.items():
            for name in limits.counted.keys() & quotas.keys() if limits.must_cover_use else ():
                limit, used = quotas[name].limit, quotas[name].used
                if used > limit:
                    yield FitReason(
                        f"a limit of {limit} {name} is below the {used} in use", (path,)
                    )

    def order(self, graph: StepGraph | None, fit: Fit) -> Fit:
        """Put each limit before the steps that it bears on, and return the fit.

        That is unknown where the order cannot be had, as in Heat, for which `graph` is None.
        """
        doubts = {}
        for path, limits in self._limits.items():
            users = self._users(limits)
            if users and not (graph and graph.put_before([path], users)):
                doubts[path] = "a step that these limits bear on may run before they are set"
        unsure = Fit("unknown").with_reasons(group_reasons(doubts.items()))
        return combined_fit(fit, unsure) if doubts else fit
