"""What Heat refuses in Zaqar's types beyond their schemas."""

from ..resources.rules import refuse

_SUBSCRIBERS = ("http", "https", "mailto", "trust+http", "trust+https")


RULES = {
    "OS::Zaqar::Subscription": (
        refuse(
            "subscriber",
            f"a subscriber's scheme is one of {', '.join(_SUBSCRIBERS)}",
            lambda p: (p["subscriber"] or "").partition(":")[0] not in _SUBSCRIBERS,
        ),
    )
}

STARTERS = {"OS::Zaqar::Subscription": {"subscriber": "mailto:admin@example.org"}}
