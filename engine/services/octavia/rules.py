"""Heat's checks across the properties of Octavia's types, and values for starter templates."""

from ...resources.rules import NEEDS_A_QUOTA, PLACEHOLDER, forbids, needs, where

RULES = {
    "OS::Octavia::L7Policy": (
        where("action", ("REJECT", "REDIRECT_TO_URL"), forbids("redirect_pool", even_blank=True)),
        where("action", ("REJECT", "REDIRECT_TO_POOL"), forbids("redirect_url", even_blank=True)),
        where("action", ("REDIRECT_TO_POOL",), needs("redirect_pool", even_blank=True)),
        where("action", ("REDIRECT_TO_URL",), needs("redirect_url", even_blank=True)),
    ),
    "OS::Octavia::L7Rule": (where("type", ("HEADER", "COOKIE"), needs("key", even_blank=True)),),
    "OS::Octavia::Listener": (
        where(
            "protocol", ("TERMINATED_HTTPS",), needs("default_tls_container_ref", even_blank=True)
        ),
    ),
    "OS::Octavia::Pool": (
        needs("listener", "loadbalancer", even_blank=True),
        lambda p: where("type", ("APP_COOKIE",), needs("cookie_name"))(
            p.part("session_persistence")
        ),
        lambda p: where("type", ("SOURCE_IP",), forbids("cookie_name"))(
            p.part("session_persistence")
        ),
    ),
    "OS::Octavia::Quota": (NEEDS_A_QUOTA,),
}

STARTERS = {
    "OS::Octavia::Pool": {"listener": PLACEHOLDER},
    "OS::Octavia::Quota": {"loadbalancer": 10},
}
