"""Keeps the values of an expression within the size limits, before the memory is used."""

import re
from collections.abc import ItemsView, Iterator, KeysView, Sequence, ValuesView

from ...model import limits
from ...model.values import Value
from .pieces import ExpressionError

# Filters and methods whose result may be as large as their subject times an argument.
_REPEATERS = frozenset(
    {"expandtabs", "format", "format_map", "indent", "join", "replace", "sum", "tojson"}
    | {"translate", "urlize", "wordwrap"}
)
_PADDERS = frozenset({"batch", "center", "ljust", "rjust", "slice", "to_bytes", "zfill"})
_WIDE_FIELD = re.compile(r"%(\([^)]*\))?[-+ #0-9.]*(\d{5}|\*)|\{[^{}]*:[^{}]*(\d{5}|\{)")
_SIZE_PER_VALUE = limits.RESULT_CHARACTERS // limits.RESULT_VALUES
_BITS = int(limits.NUMBER_DIGITS * 3.33)


def result_too_large() -> ExpressionError:
    return ExpressionError(
        f"the result is over the limit of {limits.RESULT_CHARACTERS // 2**20} MiB of text, "
        f"{limits.RESULT_VALUES:,} values or {limits.NUMBER_DIGITS:,} digits"
    )


def estimate_size(value: Value) -> int:
    """Return roughly a value's length when written out. Raises ExpressionError past the limit."""
    total, pending = 0, [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str | bytes):
            total += len(item)
        elif isinstance(item, list | tuple | dict | ItemsView | KeysView | ValuesView):
            inner = [*item, *item.values()] if isinstance(item, dict) else list(item)
            total += len(inner) * _SIZE_PER_VALUE // 2
            pending += inner
        if total > limits.RESULT_CHARACTERS:
            raise result_too_large()
    return total


def limit_size(value: Value) -> Value:
    """Return the value, an iterator as a list. Raises ExpressionError if it is too large."""
    if not isinstance(value, Iterator):
        estimate_size(value)
        return value
    items, total = [], 0
    for item in value:
        items.append(item)
        total += estimate_size(item) + _SIZE_PER_VALUE
        if total > limits.RESULT_CHARACTERS:
            raise result_too_large()
    return items


def limited_range(*ends: int) -> range:
    numbers = range(*ends)
    if numbers[limits.REPEAT_ITEMS :]:
        raise ExpressionError(f"the range is over the limit of {limits.REPEAT_ITEMS:,} items")
    return numbers


def check_call(name: str, subject: Value, arguments: Sequence[Value]) -> None:
    """Raise ExpressionError if the filter or method `name` could give too large a result."""
    numbers = [abs(number) for number in arguments if isinstance(number, int)]
    if name in _PADDERS and max(numbers, default=0) > limits.RESULT_VALUES:
        raise result_too_large()
    if name == "round" and max(numbers, default=0) > limits.NUMBER_DIGITS:
        raise result_too_large()
    if name in _REPEATERS:
        formats = name.startswith("format")
        if formats and _WIDE_FIELD.search(str(subject)):
            raise result_too_large()
        factor = max([*map(estimate_size, arguments), *([] if formats else numbers)], default=1)
        if estimate_size(subject) * factor > 16 * limits.RESULT_CHARACTERS:
            raise result_too_large()


def check_operation(operator: str, left: Value, right: Value) -> None:
    """Raise ExpressionError if `*`, `**` or `%` would give too large a result."""
    if isinstance(left, int) and isinstance(right, int):
        bits = {"*": left.bit_length() + right.bit_length(), "**": (left.bit_length() - 1) * right}
        if bits.get(operator, 0) > _BITS:
            raise result_too_large()
    elif operator == "*":
        count, repeated = (left, right) if isinstance(left, int) else (right, left)
        if isinstance(count, int) and count * estimate_size(repeated) > limits.RESULT_CHARACTERS:
            raise result_too_large()
    elif operator == "%" and isinstance(left, str):
        check_call("format", left, [right])
