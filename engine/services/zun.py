"""What Heat refuses in Zun's types beyond their schemas."""

import re

from ..resources.rules import at_most_one, each, needs, refuse

_RESTART_POLICY = re.compile(r"always|unless-stopped|no|on-failure(:[^:]*)?")


RULES = {
    "OS::Zun::Container": (
        refuse(
            "restart_policy",
            "the policy is always, unless-stopped, no, on-failure or on-failure:COUNT",
            lambda p: p["restart_policy"] and not _RESTART_POLICY.fullmatch(p["restart_policy"]),
        ),
        each(
            "mounts",
            needs("volume_id", "volume_size", even_blank=True),
            at_most_one("volume_id", "volume_size"),
        ),
        each(
            "networks",
            needs("network", "port", even_blank=True),
            refuse(
                "fixed_ip",
                "give only one of 'port' and 'fixed_ip'",
                lambda entry: entry.has("port") and entry["fixed_ip"],
            ),
        ),
    )
}
