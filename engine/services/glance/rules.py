"""What Heat refuses in Glance's types beyond their schemas."""

from ...resources.rules import refuse, where

RULES = {
    "OS::Glance::WebImage": (
        where(
            "container_format",
            ("ami", "ari", "aki"),
            refuse(
                "disk_format",
                "the two formats must be the same",
                lambda p: p["disk_format"] != p["container_format"],
            ),
        ),
        refuse(
            "members",
            "only a shared image has members",
            lambda p: p["members"] and p["visibility"] != "shared",
        ),
    )
}
