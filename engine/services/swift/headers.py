"""How Swift normalises a container's headers. The container type and both clouds use this."""

from ...clouds import MARK_KEY, Fields
from ...model.errors import CloudError

ACCESS_HEADERS = ("x-container-read", "x-container-write")
MARK_HEADER = f"x-container-meta-{MARK_KEY}"
TEMP_URL_KEY = "x-container-meta-temp-url-key"
# Whoever knows the value of one of these can read or write the container's objects.
KEY_HEADERS = (TEMP_URL_KEY, f"{TEMP_URL_KEY}-2", "x-container-sync-key")
# Marks a container that stackview made for guests: `private` to one resource, or `shared`.
MADE_FOR_GUESTS = "x-container-meta-stackview-guests"
_REFERRER = (".r", ".ref", ".referer", ".referrer")


class ContainerNotEmpty(CloudError):
    """A container was not deleted, because it still lists objects or older versions of them."""


def header_name(name: str) -> str:
    """Normalise a header's name. Swift ignores case, and takes an underscore for a hyphen."""
    return name.lower().replace("_", "-")


def stored_headers(headers: Fields) -> dict[str, str]:
    """Return headers as Swift would give them back. An empty value stands for no header."""
    named = {header_name(name): str(value).strip() for name, value in headers.items()}
    return {
        name: _access_list(value) if name in ACCESS_HEADERS else value
        for name, value in named.items()
    }


def _access_list(text: str) -> str:
    return ",".join(_access_entry(entry.strip()) for entry in text.split(",") if entry.strip())


def _access_entry(entry: str) -> str:
    """Normalise one entry of an access list: any spelling of a referrer becomes `.r:HOST`."""
    designator, colon, host = (part.strip() for part in entry.partition(":"))
    if not colon or designator not in _REFERRER:
        return entry
    sign, host = ("-", host[1:].strip()) if host.startswith("-") else ("", host)
    return f".r:{sign}{host if host == '*' else host.removeprefix('*').strip()}"


def access_list_error(header: str, text: str) -> str | None:
    """Say why Swift would refuse an access list in this header, or return None if it would not."""
    for entry in _access_list(text).split(","):
        designator, colon, host = entry.partition(":")
        if not (colon and designator.startswith(".")):
            continue
        if designator != ".r":
            return "the only designator that Swift knows before a colon is '.r', for a referrer"
        if header_name(header) == "x-container-write":
            return "Swift takes a referrer only for reading"
        if host.removeprefix("-") in ("", "."):
            return "a referrer needs a host, a domain or '*'"
    return None
