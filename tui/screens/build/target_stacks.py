"""Which stacks a file belongs to, and which file a stack was made from."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stackview.engine import Engine, Resource, StackSummary, StackviewError

from ...samples import is_sample


@dataclass(frozen=True, slots=True)
class TargetStack:
    """A stack that a preview could update. `root` is its template's file, where that is known."""

    name: str
    root: Path | None


def read_target(engine: Engine, name: str) -> TargetStack:
    template = engine.show(name).template
    return TargetStack(name, Path(template) if template else None)


def list_targets(engine: Engine, manifests: bool) -> list[TargetStack]:
    found = []
    for stack in engine.stacks(wait=False):
        if stack.in_heat and not manifests:
            found.append(TargetStack(stack.address, None))
        elif stack.is_manifest == manifests:
            with suppress(StackviewError):  # It may have gone since it was listed.
                found.append(read_target(engine, stack.name))
    return found


def find_edit_location(
    engine: Engine, stack: StackSummary, resource: Resource | None
) -> tuple[Path, int | None, str] | None:
    """The resource's line, else the root cause's, if the stack is from a file of the user's."""
    root = None if stack.in_heat else read_target(engine, stack.name).root
    failure = stack.failure
    at_fault = failure and (resource is None or resource.path == failure.resource)
    places = [(failure.file, failure.line)] if failure and at_fault else []
    places += [(resource.location.file, resource.location.line)] if resource else []
    for file, line in (*places, (root, None)):
        path = Path(file or "")
        if not stack.in_heat and path.is_absolute() and path.is_file() and not is_sample(path):
            return path, line, stack.name
    return None
