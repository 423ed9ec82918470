"""The generic type for a resource that sets a project's limits in one service."""

from collections.abc import Iterable, Mapping

from ..clouds.kinds import require_kind
from ..model.errors import join_names
from ..model.values import Unknown, Value, reveal
from .contract import Diagnostic, PlanContext, PlannedStep, Properties
from .demand import Demand, NewLimits
from .property_values import is_new_id
from .singleton_type import SingletonType


class QuotaType(SingletonType):
    """Sets limits. Those of the user's own project count in the fit of the same plan."""

    # The service refuses a limit that is below what is in use.
    must_cover_use = True

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        project, kind = properties["project"], require_kind(self.kind)
        is_open = isinstance(project, Unknown) and not is_new_id(project)
        found = context.find("project", project)
        if not (is_open or (found and found["id"] == context.cloud.project_id)):
            return None
        given = {self.rename.get(n, n): value for n, value in properties.items() if n != "project"}
        names = kind.limits()
        counted = {
            names[field]: None if is_open or isinstance(value, Unknown) else value
            for field, value in given.items()
            if field in names
        }
        has_others = any(value != -1 for field, value in given.items() if field not in names)
        return Demand(limits=NewLimits(kind.service, counted, has_others, self.must_cover_use))

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        names = [name for name in planned_step.properties if name != "project"]
        if planned_step.action == "DELETE" and names:
            text = (
                f"deleting {planned_step.path} gives its project the default for "
                f"{join_names(names)}, unless another resource of the stack sets that"
            )
            yield Diagnostic("warning", text)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return ", ".join(
            f"{n} {reveal(value)}" for n, value in properties.items() if n != "project"
        )
