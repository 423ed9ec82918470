"""The pending changes that a plan leaves for a later update."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SkippedChanges:
    """The resources that a plan leaves as they are, whatever their template asks.

    Such a plan deletes nothing. It lets an alarm add members to a stack that has changes pending.
    """

    paths: frozenset[str] = frozenset()
    # Whether a failed operation left the changes. The stack then stays failed, and can be retried.
    after_failure: bool = False
    # Whether the planner is to skip every pending change, and add its path to `paths`.
    find_all: bool = False
