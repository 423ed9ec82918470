"""Chooses the address and the user with which to log in to a server."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from ipaddress import ip_address

from ...clouds import Cloud
from ...clouds.contract import CloudObject
from ...language.reader import parse
from ...model.audit_views import SshCommand
from ...model.errors import CloudError, InvalidInput, Refused
from ...model.values import Scrubber, Value, reveal

# Nothing that matches this can be an option, or mean something to a shell or to ssh.
_USER = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,31}")
# The account of each distribution's cloud image, by a word of its name or its `os_distro`.
_USUAL_USERS = {
    "coreos": "core",
    "flatcar": "core",
    "ubuntu": "ubuntu",
    "debian": "debian",
    "cirros": "cirros",
    "fedora": "fedora",
    "rocky": "rocky",
    "almalinux": "almalinux",
    "rhel": "cloud-user",
    "alpine": "alpine",
    "freebsd": "freebsd",
}


def ssh_command(
    cloud: Cloud, server: CloudObject, properties: Mapping[str, Value], scrubber: Scrubber
) -> SshCommand:
    """Return the command for a server as the cloud has it now. `properties` are its template's."""
    if not (best := min(_addresses(cloud, server["id"]), default=None, key=lambda one: one[0])):
        raise Refused("the server has no address")
    _, address, which = best
    users = _users(cloud, server, reveal(dict(properties)))
    valid = (one for one in users if isinstance(one[0], str) and _USER.fullmatch(one[0]))
    user, source = next(valid, ("", ""))
    target = f"{user}@{address}" if user else address
    whose = f"The user is {source}." if user else "Neither its template nor its image names a user."
    explanation = f"This is its {which} address. {whose}"
    return SshCommand(
        ("ssh", target), f"ssh {scrubber.scrub(target)}", explanation, cloud.simulated
    )


def _addresses(cloud: Cloud, id: str) -> Iterator[tuple[tuple[bool, ...], str, str]]:
    """Yield each address after its rank: floating ones first, then public ones, and IPv4 first."""
    for port in cloud.search("port", device_id=id):
        floating = cloud.search("floatingip", port_id=port["id"])
        found = [(one["floating_ip_address"], "floating") for one in floating]
        for text, which in found + [(one["ip_address"], "fixed") for one in port["fixed_ips"]]:
            with suppress(ValueError):
                # An IPv6 address may be followed by a zone, which can be any text.
                address = ip_address(str(text).partition("%")[0])
                rank = which == "fixed", not address.is_global, address.version == 6
                yield rank, str(address), which


def _users(
    cloud: Cloud, server: CloudObject, properties: Mapping[str, Value]
) -> Iterator[tuple[Value, str]]:
    """Yield what may be the user's name, and where it comes from, the most specific first."""
    for user in _cloud_config_users(properties.get("user_data") or properties.get("UserData")):
        yield user, "from its user data"
    yield properties.get("admin_user"), "from its template"
    image = _image(cloud, server)
    yield image.get("os_admin_user"), "from its image"
    named = f"{image.get('os_distro')} {image.get('name') or image.get('image_name')}".lower()
    for word, user in _USUAL_USERS.items():
        if word in named:
            yield user, "the usual one for its image"


def _cloud_config_users(user_data: Value) -> Iterator[Value]:
    """Yield the names that cloud-init's configuration gives the account with the server's key."""
    if not (isinstance(user_data, str) and user_data.startswith("#cloud-config")):
        return
    try:
        config = parse(user_data, "user_data", [])
    except InvalidInput:
        return
    yield _at(config, "user", "name") or _at(config, "user")
    yield _at(config, "system_info", "default_user", "name")
    users = _at(config, "users")
    if isinstance(users, list) and "default" not in users:
        yield from (_at(user, "name") for user in users if _at(user, "ssh_authorized_keys"))


def _at(data: Value, *keys: str) -> Value:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _image(cloud: Cloud, server: CloudObject) -> CloudObject:
    """Return the properties of the image that the server booted from, if they can be read."""
    with suppress(CloudError):
        if id := _at(server, "image", "id"):
            return cloud.read("image", id) or {}
        for attached in server.get("os-extended-volumes:volumes_attached") or ():
            if found := _at(cloud.read("volume", attached["id"]), "volume_image_metadata"):
                return dict(found)
    return {}
