"""Deletions that something which stays will block."""

from collections.abc import Collection, Iterator

from ..model.errors import CloudError, Problem, join_names
from ..resources.contract import ResourceType
from ..resources.step import Existing


def blocked_deletion_warnings(
    kind: ResourceType, existing: Existing, recorded: Collection[str], moving: Collection[str]
) -> Iterator[Problem]:
    """`recorded` has the ids of all of the stack's resources, and `moving` of those that change."""
    try:
        occupants = list(kind.delete_blockers(existing))
    except CloudError:
        return  # It is only advice, and the step will meet the same error.
    staying = [
        words
        for words, ids in occupants
        # The most specific id that the stack knows is the resource that decides.
        if not any(id in moving for id in ([ids[0]] if ids[0] in recorded else ids))
    ]
    if staying:
        yield Problem(
            f"deleting {existing.path} will fail: it is in use by {join_names(staying)}, "
            "which this plan leaves in place"
        )
