"""Builds and checks the user data that a server's guest reads at boot."""

import json
from collections.abc import Iterator

from ...model.values import Value, has_unknown, reveal
from ...resources.contract import Diagnostic, PlannedStep
from ...resources.step import Step
from ..heat import mime
from ..heat.software_configs import (
    cloud_config,
    config_text_error,
    resolve_config,
    resolve_config_text,
)

CFNTOOLS, _RAW, _SOFTWARE_CONFIG = "HEAT_CFNTOOLS", "RAW", "SOFTWARE_CONFIG"
# Nova takes 65,535 bytes of base64.
_MAX_BYTES = 65_535 // 4 * 3
_TRANSPORT = "software_config_transport"

# cfn-init and os-collect-config read this file when no Heat answers. JSON is a single line that
# cannot be the word that ends the here-document.
_WRITE_METADATA = """#!/bin/sh
umask 077
mkdir -p /var/lib/heat-cfntools /var/lib/cloud/data
cat > /var/lib/heat-cfntools/cfn-init-data <<'METADATA'
{}
METADATA
cp /var/lib/heat-cfntools/cfn-init-data /var/lib/cloud/data/cfn-init-data
"""


def build_user_data(step: Step, user: str | None = None) -> str:
    """Return the user data to send for the step's server.

    `user` is the name to give the image's default account.
    """
    text, format = step.properties["user_data"], step.properties["user_data_format"]
    content = text if format == CFNTOOLS else reveal(resolve_config_text(text, step))
    return _package(content, format, reveal(step.metadata), user)


def _package(text: str, format: str, metadata: Value, user: str | None = None) -> str:
    """Combine user data with the resource's metadata and the account's name, as `format` requires.

    The result is a MIME archive, or the text itself where it needs none.
    """
    if format == _RAW or (format == _SOFTWARE_CONFIG and _is_ignition(text)):
        return text
    ours = [mime.make_part(cloud_config({"user": {"name": user}}), "cloud-config")] if user else []
    if metadata:
        # Scripts run in the order of their names.
        script = _WRITE_METADATA.format(json.dumps(metadata))
        ours.append(mime.make_part(script, "x-shellscript", "00-cfn-init-data"))
    if not ours and (format == _SOFTWARE_CONFIG or not text or text.startswith("#!")):
        return text
    if format == CFNTOOLS:
        theirs = [mime.make_part(text, "x-shellscript", "cfn-userdata")]
    else:
        theirs = mime.split_archive(text) or [mime.make_part(text)]
    return mime.make_archive(ours + (theirs if text else []))


def _is_ignition(text: str) -> bool:
    """Say whether user data is an Ignition config, which cannot be put in a MIME archive."""
    try:
        return bool(json.loads(text)["ignition"]["version"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def check_user_data(planned_step: PlannedStep, key: str, format: Value) -> Iterator[Diagnostic]:
    """Report user data, metadata or a transport that could not reach a server's guest as intended.

    `key` is the property that holds the user data.
    """
    format, real = reveal(format), not planned_step.guests.simulated
    creating = planned_step.action == "CREATE"
    if creating or key in planned_step.changed:
        yield from _check_content(planned_step, key, format)
    transport = reveal(planned_step.properties.get(_TRANSPORT))
    chosen = (creating or _TRANSPORT in planned_step.changed) and transport != "POLL_SERVER_CFN"
    if real and chosen and format == _SOFTWARE_CONFIG:
        text = f"stackview does not support '{_TRANSPORT}': it serves nothing for guests to poll"
        yield Diagnostic("refusal", text, [_TRANSPORT])
    if real and planned_step.metadata_changed and format != _RAW:
        text = (
            "a change of the resource's 'metadata' cannot reach a running guest, because stackview "
            "does not serve cfn-hup or os-collect-config; change the user data as well, so that "
            "the server is replaced"
        )
        rebuilt = reveal(planned_step.properties.get("user_data_update_policy")) == "REBUILD"
        if not (rebuilt and key in planned_step.changed):
            yield Diagnostic("refusal", text)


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
    if metadata and format == _SOFTWARE_CONFIG and _is_ignition(content):
        text = "stackview does not support a resource's 'metadata' beside an Ignition config"
        yield Diagnostic("error", text, [key])
    elif (size := len(_package(content, format, metadata).encode())) > _MAX_BYTES:
        text = f"the user data comes to {size:,} bytes, and Nova takes at most {_MAX_BYTES:,}"
        yield Diagnostic("error", text, [key])
