"""Checks that an update took effect. A service may accept a change and then drop it silently."""

from ..model.errors import ResourceError
from ..model.plan_inputs import Observation
from ..model.records import Record
from ..model.values import Scrubber, format_value, has_secret
from ..resources.contract import ResourceType
from ..resources.object_type import BuiltInType, only_properties
from ..resources.step import Step

# A read may be answered by a replica that is a moment behind.
_READS = 3


async def verify_update(kind: ResourceType, step: Step, record: Record, scrubber: Scrubber) -> None:
    """Raise `ResourceError` unless the object has the properties that the step changed."""
    if kind.pure:
        return
    for attempt in range(_READS):
        if attempt:
            await step.sleep(step.cloud.poll_seconds)
        seen = await step.call(_observe, kind, step)
        if seen.health == "sound" and not seen.properties:
            return
    if seen.health != "sound":
        raise ResourceError(f"after the update, {seen.reason or f'it is {seen.health}'}")
    differences = []
    for name, actual in sorted(seen.properties.items()):
        # The cloud may still hold an earlier value, and that may have been a secret.
        versions = (step.marked, record.properties, record.attempted or {})
        if any(has_secret(version.get(name)) for version in versions):
            differences.append(f"{name} differs from what was asked for")
        elif name in step.properties:
            now, asked = (format_value(scrubber.mark(v)) for v in (actual, step.properties[name]))
            differences.append(f"{name} is {now}, not {asked}")
        else:
            differences.append(f"{name} is still set")
    raise ResourceError(f"the update was accepted but not carried out: {'; '.join(differences)}")


def _observe(kind: ResourceType, step: Step) -> Observation:
    """Read the object from the cloud, and compare only the properties that the step changed."""
    if isinstance(kind, BuiltInType):
        return kind.observe_update(step)
    return only_properties(step.changed, kind.observe(step))
