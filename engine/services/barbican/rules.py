"""Heat's checks across the properties of Barbican's types, and values for starter templates."""

import base64
from collections.abc import Iterator

from ...resources.contract import PropertyError
from ...resources.rules import RuleInput, has_duplicates, needs, refuse, where

_ORDER_PROPERTIES = {
    "key": "algorithm bit_length mode payload_content_type expiration",
    "asymmetric": "algorithm bit_length mode payload_content_type expiration pass_phrase",
    "certificate": "request_type subject_dn source_container_ref ca_id profile request_data",
}


def _foreign_order_properties(p: RuleInput) -> Iterator[PropertyError]:
    """Yield an error for each property that does not belong to the order's type."""
    allowed = _ORDER_PROPERTIES.get(p["type"])
    for name in p.values if allowed else ():
        if name not in f"type name {allowed}".split():
            yield (name,), f"'{name}' is not allowed in this type of order"


def _not_base64(p: RuleInput) -> bool:
    try:
        base64.b64decode(p["payload"] or "")
    except ValueError:
        return True
    return False


_DISTINCT_SECRETS = (
    refuse(
        None,
        "the same secret is given twice",
        lambda p: has_duplicates([value for name, value in p.values.items() if name != "name"]),
    ),
)


RULES = {
    "OS::Barbican::CertificateContainer": _DISTINCT_SECRETS,
    "OS::Barbican::GenericContainer": (
        refuse(
            "secrets",
            "the same secret is given twice",
            lambda p: has_duplicates([secret["ref"] for secret in p.each("secrets")]),
        ),
    ),
    "OS::Barbican::Order": (
        _foreign_order_properties,
        where(
            "type",
            ("key", "asymmetric"),
            needs("algorithm", even_blank=True),
            needs("bit_length", even_blank=True),
        ),
        refuse("profile", "'profile' needs 'ca_id'", lambda p: p["profile"] and not p["ca_id"]),
    ),
    "OS::Barbican::RSAContainer": _DISTINCT_SECRETS,
    "OS::Barbican::Secret": (
        refuse(
            "payload_content_type",
            "'payload_content_type' needs 'payload'",
            lambda p: p["payload_content_type"] and not p["payload"],
        ),
        where(
            "payload_content_type",
            ("application/octet-stream",),
            needs("payload_content_encoding"),
            refuse("payload", "the payload must be base64", _not_base64),
        ),
        refuse(
            "payload_content_encoding",
            "only a payload of the type application/octet-stream has an encoding",
            lambda p: (
                p["payload_content_encoding"]
                and (p["payload_content_type"] or "text/plain") == "text/plain"
            ),
        ),
    ),
}

STARTERS = {"OS::Barbican::Order": {"type": "key", "algorithm": "aes", "bit_length": 256}}
