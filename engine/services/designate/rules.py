"""What Heat refuses in Designate's types beyond their schemas."""

from ...resources.rules import needs, where

RULES = {
    "OS::Designate::Zone": (
        where("type", ("PRIMARY",), needs("email")),
        where("type", ("SECONDARY",), needs("masters")),
    )
}

STARTERS = {"OS::Designate::Zone": {"email": "admin@example.org"}}
