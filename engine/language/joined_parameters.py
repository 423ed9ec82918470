"""Splits the one `--parameter 'a=1;b=2'` with which Heat's client sets several parameters."""

from collections.abc import Mapping

from ..model.errors import InvalidInput, Problem
from ..model.values import Value
from .parameters import LIST, Parameter


def split_parameters(
    name: str, value: str, declared: Mapping[str, Parameter], warnings: list[Problem]
) -> dict[str, Value]:
    """Return the values that `name=value` sets.

    It is split at its semicolons only if every piece names a declared parameter, so a password
    or a connection string stays whole. No message quotes a value, which may be a secret.
    """
    first, *rest = value.split(";")
    pieces = [piece.lstrip().partition("=") for piece in rest if piece.strip()]
    named = [(key, text) for key, equals, text in pieces if equals and key in declared]
    if named and len(named) < len(pieces):
        message = (
            f"--parameter gives all of its text to '{name}' and sets no '{named[0][0]}', as not "
            "every piece between its semicolons names a parameter"
        )
        warnings.append(Problem(message))
    if not named or len(named) < len(pieces) or name not in declared:
        return {name: value}
    values: dict[str, list[str]] = {}
    for key, text in [(name, first), *named]:
        values.setdefault(key, []).append(text)
        # As in Heat's client, a name that is repeated makes a list.
        if len(values[key]) > 1 and declared[key].type != LIST:
            message = (
                f"--parameter sets '{key}' more than once; if that is all one value, "
                "give it with --parameter-file"
            )
            raise InvalidInput(Problem(message))
    return {key: texts if len(texts) > 1 else texts[0] for key, texts in values.items()}
