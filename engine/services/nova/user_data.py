"""Builds and checks the user data that a server's guest reads at boot."""

import json
import re
from collections.abc import Iterator
from posixpath import dirname
from urllib.parse import quote

from ...model.errors import ResourceError
from ...model.values import Value, has_unknown, reveal
from ...resources.contract import Diagnostic, PlannedStep
from ...resources.step import Step
from ..heat import guest_channels, mime
from ..heat.guest_delivery import channel_warnings
from ..heat.software_configs import (
    cloud_config,
    config_text_error,
    resolve_config,
    resolve_config_text,
)

CFNTOOLS, _RAW, _SOFTWARE_CONFIG = "HEAT_CFNTOOLS", "RAW", "SOFTWARE_CONFIG"
# Nova takes 65,535 bytes of base64.
_MAX_BYTES = 65_535 // 4 * 3
# cfn-init and os-collect-config read the metadata from either of these.
_METADATA_FILES = ("/var/lib/heat-cfntools/cfn-init-data", "/var/lib/cloud/data/cfn-init-data")
_METADATA_TYPE = "x-cfninitdata"
# cloud-init runs this for the part that holds the metadata, before it runs any script.
_PART_HANDLER = f"""#part-handler
import os

def list_types():
    return ["text/{_METADATA_TYPE}"]

def handle_part(data, content_type, filename, payload):
    for path in {_METADATA_FILES!r} if filename == "cfn-init-data" else ():
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path), 0o700)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(payload if isinstance(payload, bytes) else payload.encode("utf-8"))
"""
_SHELL_LINE = re.compile(r"#! ?(/usr)?/bin/(env )?(a|ba|da)?sh( [ -~]*)?\n")
# A shell script gets these lines after its first. A failure of theirs does not stop it.
_WRITE_METADATA = f"""(umask 077; mkdir -p {" ".join(map(dirname, _METADATA_FILES))}
tee {" ".join(_METADATA_FILES)} >/dev/null) <<'METADATA' || :
%s
METADATA
"""


async def prepare_guest(step: Step) -> None:
    """Open the channel that the server's guest is to poll, if its user data's format has one."""
    if step.properties["user_data_format"] == _SOFTWARE_CONFIG:
        await guest_channels.open_channel(step, ["ec2", "request", "local"])


def build_user_data(step: Step, user: str | None = None) -> str:
    """Return the user data to send for the step's server.

    `user` is the name to give the image's default account.
    """
    text, format = step.properties["user_data"], step.properties["user_data_format"]
    content = text if format == CFNTOOLS else reveal(resolve_config_text(text, step))
    metadata = guest_channels.boot_document(step.data, reveal(step.metadata))
    only_polls = format == _SOFTWARE_CONFIG and metadata and not step.metadata
    first_line = _SHELL_LINE.match(content) if only_polls else None
    if first_line and not guest_channels.has_deployments(step):
        # An image without cloud-init, such as CirrOS, can run a script but cannot open an archive.
        rest = content[first_line.end() :]
        return f"{first_line[0]}{_WRITE_METADATA % json.dumps(metadata)}{rest}"
    return _package(content, format, metadata, user)


def _package(text: str, format: str, metadata: Value, user: str | None = None) -> str:
    """Combine user data with the resource's metadata and the account's name, as `format` requires.

    The result is a MIME archive or an Ignition config, or the text itself where it needs neither.
    """
    if format == _RAW:
        return text
    # In a dry run, a part of the metadata may still be unknown.
    document = json.dumps(metadata, default=str) if metadata else None
    if format == _SOFTWARE_CONFIG and _is_ignition(text):
        return _add_to_ignition(text, document) if document else text
    ours = [mime.make_part(cloud_config({"user": {"name": user}}), "cloud-config")] if user else []
    if document:
        ours.append(mime.make_part(_PART_HANDLER, "part-handler", "write-metadata.py"))
        ours.append(mime.make_part(document, _METADATA_TYPE, "cfn-init-data"))
    if not ours and (format == _SOFTWARE_CONFIG or not text or text.startswith("#!")):
        return text
    if format == CFNTOOLS:
        theirs = [mime.make_part(text, "x-shellscript", "cfn-userdata")]
    else:
        theirs = mime.split_archive(text) or [mime.make_part(text)]
    return mime.make_archive(ours + (theirs if text else []))


def _add_to_ignition(text: str, document: str) -> str:
    """Return an Ignition config that also writes the metadata's files. Raises `ResourceError`."""
    config = json.loads(text)
    storage = config["storage"] = config.get("storage") or {}
    files = storage.get("files") or [] if isinstance(storage, dict) else None
    if not isinstance(files, list):
        raise ResourceError("in an Ignition config, 'storage' is a map, and its 'files' a list")
    is_old = str(config["ignition"]["version"]).startswith("2.")
    common = {"filesystem": "root"} if is_old else {"overwrite": True}
    contents = {"source": f"data:,{quote(document)}"}
    storage["files"] = files + [
        {"path": path, "mode": 0o640, "contents": contents, **common} for path in _METADATA_FILES
    ]
    return json.dumps(config)


def _is_ignition(text: str) -> bool:
    """Say whether user data is an Ignition config, which cannot be put in a MIME archive."""
    try:
        return bool(json.loads(text)["ignition"]["version"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def check_user_data(planned_step: PlannedStep, key: str, format: Value) -> Iterator[Diagnostic]:
    """Report user data or metadata that could not reach a server's guest as intended.

    `key` is the property that holds the user data.
    """
    format, given = reveal(format), reveal(planned_step.properties)
    if planned_step.action == "CREATE" or key in planned_step.changed:
        yield from _check_content(planned_step, key, format)
    rebuilt = given.get("user_data_update_policy") == "REBUILD" and key in planned_step.changed
    if format != _RAW and not rebuilt:
        chosen = given.get("software_config_transport") != "POLL_SERVER_CFN"
        yield from channel_warnings(planned_step, chosen and format == _SOFTWARE_CONFIG)


def _check_content(planned_step: PlannedStep, key: str, format: Value) -> Iterator[Diagnostic]:
    """Report user data that is invalid, too large, or not what its format expects."""
    given = planned_step.properties.get(key, "")
    if format in (_RAW, _SOFTWARE_CONFIG) and (why := config_text_error(given, planned_step.peer)):
        yield Diagnostic("error", why, [key])
        return
    content = resolve_config(given, planned_step.peer)
    if format == CFNTOOLS and (
        content is not given or str(reveal(given)).startswith(("#cloud-config", "Content-Type:"))
    ):
        text = f"{CFNTOOLS} runs user data as a script, which this is not; RAW would apply it"
        yield Diagnostic("warning", text, [key])
        return
    content, metadata = reveal(content), reveal(planned_step.metadata)
    if has_unknown([content, metadata, format]):
        return
    if format == _SOFTWARE_CONFIG and not planned_step.guests.simulated:
        metadata = guest_channels.sample_boot_document(metadata)
    try:
        size = len(_package(content, format, metadata).encode())
    except ResourceError as error:
        yield Diagnostic("error", str(error), [key])
        return
    if size > _MAX_BYTES:
        text = f"the user data comes to {size:,} bytes, and Nova takes at most {_MAX_BYTES:,}"
        yield Diagnostic("error", text, [key])
