"""Reads one cloud's settings from clouds.yaml and the `OS_` variables."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...language.files import decode, read_bytes
from ...language.get_file import as_utf8
from ...language.reader import parse
from ...model.errors import Problem, Refused, did_you_mean
from .errors import sanitize_message

_FROM_VARIABLES = "envvars"


class UnknownRegion(Refused):
    """The cloud does not have the region that was asked for."""

    def __init__(self, cloud: str, region: str, known: list[str], source: str) -> None:
        super().__init__(
            f"the cloud '{cloud}' has no region '{region}'; {source} has {', '.join(known)}"
        )
        self.known = known


def _check_readable(places: list[str | None], found: list[Problem]) -> None:
    """Raise if the first configuration file that exists is broken.

    The SDK would skip it in silence, and use the next one that it finds.
    """
    # An unreadable file in /etc is no error, but one that was asked for by name is.
    usable = (p for p in places if p and (os.access(p, os.R_OK) or p == places[0]))
    file = next(map(Path, filter(os.path.lexists, usable)), None)
    if file is None:
        return
    data = read_bytes(file)
    if as_utf8(data) is None or b"\0" in data:
        raise Refused(f"{file}: it is not saved as UTF-8")
    parse(decode(data, str(file)), str(file), found)


def _load(name: str, found: list[Problem]) -> Any:
    """Return the SDK's view of the configuration files, which must have this cloud."""
    try:
        from openstack.config import loader
    except ImportError:
        raise Refused(
            "a real cloud needs openstacksdk; in stackview's checkout, run: "
            "uv tool install --reinstall '.[openstack]'  (or: pip install '.[openstack]')"
        ) from None
    _check_readable([os.environ.get("OS_CLIENT_CONFIG_FILE"), *loader.CONFIG_FILES], found)
    _check_readable([os.environ.get("OS_CLIENT_SECURE_FILE"), *loader.SECURE_FILES], found)
    # The SDK's logs and warnings would print over the screen.
    logging.getLogger("keystoneauth").addHandler(logging.NullHandler())
    warnings.filterwarnings("ignore", module=r"(openstack|keystoneauth1)\b")
    with refusing_bad_settings(name):
        files = loader.OpenStackConfig(app_name="stackview")
    names = _names(files)
    if name in names:
        return files
    if name == _FROM_VARIABLES:
        raise Refused(f"the cloud '{name}' is that of OS_AUTH_URL and the like, which are not set")
    hint = did_you_mean(name, names) or (f"; there is {', '.join(names)}" if names else "")
    file = files.config_filename
    raise Refused(
        f"{file} has no cloud '{name}'{hint}"
        if file
        else f"there is no cloud '{name}': no clouds.yaml was found{hint}"
    )


def _names(files: Any) -> list[str]:
    # The SDK lists its defaults as a cloud when it finds no other.
    names = {*files.get_cloud_names()} - {"defaults"}
    if not (os.environ.get("OS_AUTH_URL") or os.environ.get("OS_ENDPOINT")):
        # The SDK invents this cloud if any `OS_` variable is set, such as OS_PASSWORD.
        names.discard(_FROM_VARIABLES)
    return sorted(names)


def cloud_names() -> list[str]:
    """List the names of the configured clouds.

    The list is empty if the configuration cannot be read. The error shows when a cloud is chosen.
    """
    try:
        from openstack.config import loader

        return _names(loader.OpenStackConfig())
    except Exception:
        return []


@contextmanager
def refusing_bad_settings(name: str, *secrets: str) -> Iterator[None]:
    """Turn any exception in the block into `Refused`, which blames the cloud's settings.

    The `secrets` are masked in its message.
    """
    try:
        yield
    except Exception as error:
        reason = sanitize_message(str(error), secrets=secrets)
        raise Refused(f"the settings of the cloud '{name}' cannot be used: {reason}") from None


def read_settings(
    name: str, region: str, ask_password: Callable[[str], str | None], found: list[Problem]
) -> Any:
    """Return the SDK's `CloudRegion`. An empty `region` stands for the entry's default.

    If the entry has no password, it is taken from OS_PASSWORD, or else from `ask_password`.
    Warnings about the files are added to `found`.
    """
    files = _load(name, found)
    with refusing_bad_settings(name):
        listed = [known["name"] for known in files._get_known_regions(name)]
    if region and listed and region not in listed:
        raise UnknownRegion(name, region, listed, "its configuration")
    with refusing_bad_settings(name):
        entry = files.get_one(name, validate=False, region_name=region).config
        given = entry | {key: value for key, value in entry["auth"].items() if value}
    auth = {}
    if "password" in str(given["auth_type"]) and given.get("auth_url"):
        user = given.get("username") or given.get("user_id")
        if not user:
            raise Refused(f"the cloud '{name}' names no user; give it a username")
        if not given.get("password"):
            auth["password"] = _password(name, str(user), ask_password)
    with refusing_bad_settings(name, *auth.values()):
        return files.get_one(name, region_name=region, auth=auth)


def _password(name: str, user: str, ask: Callable[[str], str | None]) -> str:
    if password := os.environ.get("OS_PASSWORD") or ask(user):
        return password
    raise Refused(
        f"the cloud '{name}' has no password for {user}; set OS_PASSWORD, or add it to secure.yaml"
    )
