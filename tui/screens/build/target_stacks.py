"""Finds the stacks that a file could update, and the file that a stack was made from."""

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
    """Return the stacks that a manifest could update if `manifests`, or else a template."""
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
    """Return the file, line and stack name for editing a stack, or None if it has no user's file.

    The line is the root cause's if no other resource is selected, or else the selected resource's.
    """
    if stack.kind.remote:
        return None
    root = read_target(engine, stack.name).root
    failure = stack.failure
    use_failure = failure and (resource is None or resource.path == failure.resource)
    places = [(failure.file, failure.line)] if failure and use_failure else []
    places += [(resource.location.file, resource.location.line)] if resource else []
    for file, line in (*places, (root, None)):
        path = Path(file or "")
        if path.is_absolute() and path.is_file() and not is_sample(path):
            return path, line, stack.name
    return None
