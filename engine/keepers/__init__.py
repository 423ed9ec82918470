"""One interface to a named stack, whoever keeps it: our own engine, a manifest's, or Heat."""

from ..model.plan import MANIFEST
from ..parts import Parts
from .deleted import ErasedManifestKeeper, ErasedStackKeeper
from .heat import heat_keeper
from .keeper import Keeper
from .stored import ManifestKeeper, StackKeeper

__all__ = ["Keeper", "heat_keeper", "keeper_of"]


def keeper_of(parts: Parts, name: str, deleted: bool = False) -> Keeper:
    """Raises `NotFound`. With `deleted`, our latest stack of that name will do."""
    if theirs := heat_keeper(parts, name):
        return theirs
    stack = parts.store.stack(name, deleted)
    if stack.cloud == MANIFEST:
        return (ErasedManifestKeeper if stack.reduced else ManifestKeeper)(parts, stack)
    return (ErasedStackKeeper if stack.reduced else StackKeeper)(parts, stack)
