"""Which protocols Octavia allows between a listener, its pool and that pool's health monitor."""

_PROXIES = ("PROXY", "PROXYV2")
_POOL_PROTOCOLS = {
    "HTTP": ("HTTP", *_PROXIES),
    "TERMINATED_HTTPS": ("HTTP", *_PROXIES),
    "HTTPS": ("HTTPS", "TCP", *_PROXIES),
    "TCP": ("HTTP", "HTTPS", "TCP", *_PROXIES),
    "UDP": ("UDP",),
    "SCTP": ("SCTP",),
}


def protocol_error(listener: object, pool: object) -> str | None:
    """Say why a listener of one protocol cannot use a pool of another.

    Return None if it can, or if either protocol is unknown.
    """
    if not (isinstance(listener, str) and isinstance(pool, str)):
        return None
    if pool in _POOL_PROTOCOLS.get(listener, ()):
        return None
    return f"a {listener} listener cannot use a {pool} pool"


def monitor_error(monitor: object, pool: object) -> str | None:
    """Say why a type of monitor cannot watch a pool of this protocol.

    Return None if it can, or if either is unknown.
    """
    refused = ("PING", "HTTPS") if pool == "UDP" else ("UDP-CONNECT",)
    if isinstance(pool, str) and monitor in refused:
        return f"a {pool} pool cannot have a {monitor} monitor"
    return None
