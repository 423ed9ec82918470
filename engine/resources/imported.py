"""What the data of an imported resource says about the properties that its template lacks."""

from collections.abc import Mapping

from ..model.values import Value, reveal

# The properties that could not be read from the cloud, each with the value that stands in for it.
UNREAD = "unread"
# The properties that were read and left out of the template, each with the cloud's value.
UNWRITTEN = "unwritten"
# Those of the unread properties that the object may well have a value for, such as user data.
MISSED = "missed"


def still_unread(data: Mapping[str, Value], properties: Mapping[str, Value]) -> set[str]:
    """Return the properties that could not be read, and that still have their stand-in value."""
    unread: Mapping[str, Value] = data.get(UNREAD, {})
    return {name for name, value in unread.items() if reveal(properties.get(name)) == value}


def still_missed(data: Mapping[str, Value], properties: Mapping[str, Value]) -> list[str]:
    """Return the properties in which a replacement made from `properties` may differ unseen."""
    return sorted(still_unread(data, properties).intersection(data.get(MISSED, ())))
