"""The rule for the names of stacks and manifests."""

from .errors import Refused

_NAME_LENGTH = 255


def check_stack_name(name: str) -> None:
    """Raise `Refused` unless `name` is a valid stack name. This is Heat's rule, in any alphabet."""
    plain = name[:1].isalpha() and all(c.isalnum() or c in "_.-" for c in name)
    if not plain or len(name) > _NAME_LENGTH:
        raise Refused(
            f"{name[:60]!r} cannot name a stack: a name starts with a letter, goes on with "
            f"letters, digits, '_', '.' or '-', and has at most {_NAME_LENGTH} characters"
        )
