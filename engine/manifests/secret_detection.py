"""Tells whether the text of a template, an environment or a manifest spells out a secret."""

from ..language.dialects import is_template
from ..language.masking import mask_template
from ..language.reader import parse
from ..model.errors import InvalidInput
from .language.secrets import ManifestSecrets


def holds_secret(text: str) -> bool | None:
    """Return whether a file's text contains a secret, or None if it is not valid YAML.

    In a template, that is a hidden parameter's default. In any other file, it is a value with a
    secret's name.
    """
    try:
        data = parse(text, "", [])
    except InvalidInput:
        return None
    if is_template(data):
        return mask_template(text) != text
    # The slower second test ignores a value that only refers to a secret.
    return (
        ManifestSecrets().mask_value(data) != data and ManifestSecrets().mask_source(text) != text
    )
