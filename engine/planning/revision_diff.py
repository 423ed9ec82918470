"""Compares the files and variables of two revisions of a stack, except for the main template."""

import posixpath
from collections.abc import Callable
from contextlib import suppress

from ..language.dialects import is_template
from ..language.document import Document
from ..language.file_keys import without_credentials
from ..language.heat_client import looks_like_template
from ..language.masking import mask_template
from ..language.secrecy import SecretTexts
from ..model.changes import Diff
from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.values import MASK, reveal

_ORDER = "The order of the environment files"


def file_diff(
    before: Definition, after: Definition, shown: Callable[[str | None], str | None]
) -> tuple[Diff, ...]:
    """Return a diff for each file beside the main template that was added, changed or removed.

    A file is named by its path from the template. `shown` turns its text into what may be shown,
    as `masked_text` does. A file that a revision lacks is None there.
    """
    old, new = _other_files(before), _other_files(after)
    diffs = [
        Diff(name, shown(old.get(name)), shown(new.get(name)))
        for name in sorted(old.keys() | new.keys())
        if old.get(name) != new.get(name)
    ]
    orders = [[_display_path(key, one) for key in one.environments] for one in (before, after)]
    if orders[0] != orders[1] and sorted(orders[0]) == sorted(orders[1]):
        diffs.append(Diff(_ORDER, *map("\n".join, orders)))
    return tuple(diffs)


def variable_diff(
    before: Definition, after: Definition, revealed: bool = False
) -> tuple[Diff, ...]:
    """Return the variables that two runs of a manifest were given differently.

    All are masked unless `revealed`.
    """
    old, new = (
        {f"{kind}.{name}": v for kind in ("var", "env") for name, v in one.parameters[kind].items()}
        for one in (before, after)
    )
    return tuple(
        Diff(
            name,
            *(
                reveal(side.get(name)) if revealed else MASK if name in side else None
                for side in (old, new)
            ),
        )
        for name in sorted(old.keys() | new.keys())
        if (name in old, old.get(name)) != (name in new, new.get(name))
    )


def _other_files(definition: Definition) -> dict[str, str]:
    files = definition.files.items()
    return {
        _display_path(key, definition): text for key, text in files if key != definition.template
    }


def _display_path(key: str, definition: Definition) -> str:
    """Return a file's path relative to the template, so that two checkouts compare as equal."""
    if key.startswith("/") and definition.template.startswith("/"):
        return posixpath.relpath(key, posixpath.dirname(definition.template))
    return without_credentials(key)


def masked_text(text: str | None, secret: SecretTexts) -> str | None:
    """Return a template's text with its secret defaults masked, or the mask for any other file.

    A file that is not a template, such as a script or an environment, may be all secret.
    """
    if text is None:
        return None
    with suppress(InvalidInput):
        if looks_like_template(text) and is_template(Document(text, "", []).data):
            return mask_template(text, secret, secret)
    return MASK
