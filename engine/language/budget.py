"""Limits the total data that a stack's functions compute. Each result also has its own limit."""

from ..model import limits
from ..model.errors import InvalidInput, Problem
from .function_arguments import FunctionLimitError, ValueSize


class LimitExceeded(InvalidInput):
    """The input has used up one of the limits on time or size."""


class SizeBudget:
    """Adds up the large values that a stack's functions compute, and refuses too many.

    Once a limit is passed nothing more is computed, or its cost would be paid many times over.
    Small values are free, since the limit on resources bounds them.
    """

    def __init__(self) -> None:
        self.refusal: Problem | None = None
        self._values = 0
        self._characters = 0

    def check(self) -> None:
        """Raise InvalidInput if a limit has already been passed."""
        if self.refusal:
            raise InvalidInput(self.refusal)

    def exhaust(self, problem: Problem) -> InvalidInput:
        """Record that a limit was exceeded, and return the error to raise.

        Later calls return the error of the first one.
        """
        self.refusal = self.refusal or problem
        return InvalidInput(self.refusal)

    def spend(self, size: ValueSize) -> None:
        """Count a value against the budget. Raises FunctionLimitError if it does not fit."""
        if _is_large(size):
            self.check_room(size, 1)
            self._values += size.values
            self._characters += size.characters

    def check_room(self, size: ValueSize, times: int) -> None:
        """Raise FunctionLimitError unless `times` values of this size would still fit."""
        if _is_large(size) and (
            self._values + size.values * times > limits.STACK_VALUES
            or self._characters + size.characters * times > limits.STACK_CHARACTERS
        ):
            raise FunctionLimitError(
                f"together, the stack's large values are over the limit of "
                f"{limits.STACK_VALUES:,} values or {limits.STACK_CHARACTERS // 2**20} MiB of text"
            )


def _is_large(size: ValueSize) -> bool:
    return size.values > limits.SMALL_VALUES or size.characters > limits.SMALL_CHARACTERS
