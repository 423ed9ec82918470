"""One interface to a named stack, whoever keeps it: our own engine, a manifest's, or Heat."""

from ..model.plan import MANIFEST
from ..wiring import Wiring
from .contract import StackBackend
from .deleted import ErasedManifestBackend, ErasedTemplateBackend
from .heat.backend import find_heat_backend
from .stored import ManifestBackend, TemplateBackend

__all__ = ["StackBackend", "find_heat_backend", "keeper_of"]


def keeper_of(parts: Wiring, name: str, deleted: bool = False) -> StackBackend:
    """Raises `NotFound`. With `deleted`, our latest stack of that name will do."""
    if theirs := find_heat_backend(parts, name):
        return theirs
    stack = parts.store.stack(name, deleted)
    if stack.cloud == MANIFEST:
        return (ErasedManifestBackend if stack.reduced else ManifestBackend)(parts, stack)
    return (ErasedTemplateBackend if stack.reduced else TemplateBackend)(parts, stack)
