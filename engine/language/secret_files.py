"""Tells whether the text of a template, an environment or a manifest spells out a secret."""

from ..model.errors import InvalidInput
from .dialects import is_template
from .manifest.secrets import Secrets
from .masking import masked_template
from .reader import parse


def holds_secret(text: str) -> bool | None:
    """Whether it has a hidden parameter's default or, if no template, a value named as a secret.

    None if the text is not valid YAML.
    """
    try:
        data = parse(text, "", [])
    except InvalidInput:
        return None
    if is_template(data):
        return masked_template(text) != text
    # The slower second test passes over a value that only refers to a secret.
    return Secrets().shown(data) != data and Secrets().masked_source(text) != text
