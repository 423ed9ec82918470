"""Which pools Octavia lets a listener use."""

_POOL_PROTOCOLS = {
    "HTTP": ("HTTP", "PROXY"),
    "TERMINATED_HTTPS": ("HTTP", "PROXY"),
    "HTTPS": ("HTTPS", "TCP", "PROXY"),
    "TCP": ("HTTP", "HTTPS", "TCP", "PROXY"),
    "UDP": ("UDP",),
}


def protocol_fault(listener: object, pool: object) -> str | None:
    """None also where either protocol is not known."""
    if not (isinstance(listener, str) and isinstance(pool, str)):
        return None
    if pool in _POOL_PROTOCOLS.get(listener, ()):
        return None
    return f"a {listener} listener cannot use a {pool} pool"
