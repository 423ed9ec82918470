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
        if stack.kind.source != ("manifest" if manifests else "template"):
            continue
        if stack.kind.remote:
            found.append(TargetStack(stack.address, None))
        else:
            with suppress(StackviewError):  # It may have gone since it was listed.
                found.append(read_target(engine, stack.name))
    return found


def find_edit_location(
    engine: Engine, stack: StackSummary, resource: Resource | None
) -> tuple[Path, int | None, str] | None:
    """The resource's line, else the root cause's, if the stack is from a file of the user's."""
    if stack.kind.remote:
        return None
    root = read_target(engine, stack.name).root
    failure = stack.failure
    at_fault = failure and (resource is None or resource.path == failure.resource)
    places = [(failure.file, failure.line)] if failure and at_fault else []
    places += [(resource.location.file, resource.location.line)] if resource else []
    for file, line in (*places, (root, None)):
        path = Path(file or "")
        if path.is_absolute() and path.is_file() and not is_sample(path):
            return path, line, stack.name
    return None
