"""What a server's guest is given at boot."""

import json
from collections.abc import Iterator

from ...model.values import Value, has_unknown, reveal
from ..contract import Caveat, Prospect
from ..heat import mime
from ..heat.software_configs import cloud_config, content_fault, content_of, text_of
from ..step import Step

CFNTOOLS, _RAW, _SOFTWARE_CONFIG = "HEAT_CFNTOOLS", "RAW", "SOFTWARE_CONFIG"
# Nova takes 65,535 bytes of base64.
_MOST_BYTES = 65_535 // 4 * 3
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


def for_guest(step: Step, user: str | None = None) -> str:
    """Of a server's step. `user` is the name to give the image's default account."""
    text, format = step.properties["user_data"], step.properties["user_data_format"]
    content = text if format == CFNTOOLS else reveal(text_of(text, step))
    return _wrapped(content, format, reveal(step.metadata), user)


def _wrapped(text: str, format: str, metadata: Value, user: str | None = None) -> str:
    if format == _RAW or (format == _SOFTWARE_CONFIG and _is_ignition(text)):
        return text
    ours = [mime.part(cloud_config({"user": {"name": user}}), "cloud-config")] if user else []
    if metadata:
        # Scripts run in the order of their names.
        script = _WRITE_METADATA.format(json.dumps(metadata))
        ours.append(mime.part(script, "x-shellscript", "00-cfn-init-data"))
    if not ours and (format == _SOFTWARE_CONFIG or not text or text.startswith("#!")):
        return text
    if format == CFNTOOLS:
        theirs = [mime.part(text, "x-shellscript", "cfn-userdata")]
    else:
        theirs = mime.parts_of(text) or [mime.part(text)]
    return mime.archive(ours + (theirs if text else []))


def _is_ignition(text: str) -> bool:
    try:
        return bool(json.loads(text)["ignition"]["version"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def caveats(prospect: Prospect, key: str, format: Value) -> Iterator[Caveat]:
    """`key` is the property that holds the user data."""
    format, real = reveal(format), not prospect.guests.simulated
    creating = prospect.action == "CREATE"
    if creating or key in prospect.changed:
        yield from _of_content(prospect, key, format)
    transport = reveal(prospect.properties.get(_TRANSPORT))
    chosen = (creating or _TRANSPORT in prospect.changed) and transport != "POLL_SERVER_CFN"
    if real and chosen and format == _SOFTWARE_CONFIG:
        text = f"stackview does not support '{_TRANSPORT}': it serves nothing for guests to poll"
        yield Caveat("refusal", text, [_TRANSPORT])
    if real and prospect.metadata_changed and format != _RAW:
        text = (
            "a change of the resource's 'metadata' cannot reach a running guest, because stackview "
            "does not serve cfn-hup or os-collect-config; change the user data as well, so that "
            "the server is replaced"
        )
        rebuilt = reveal(prospect.properties.get("user_data_update_policy")) == "REBUILD"
        if not (rebuilt and key in prospect.changed):
            yield Caveat("refusal", text)


def _of_content(prospect: Prospect, key: str, format: Value) -> Iterator[Caveat]:
    given = prospect.properties.get(key, "")
    if format in (_RAW, _SOFTWARE_CONFIG) and (fault := content_fault(given, prospect.peer)):
        yield Caveat("error", fault, [key])
        return
    content = content_of(given, prospect.peer)
    if format == CFNTOOLS and (
        content is not given or str(reveal(given)).startswith(("#cloud-config", "Content-Type:"))
    ):
        text = f"{CFNTOOLS} runs user data as a script, which this is not; RAW would apply it"
        yield Caveat("warning", text, [key])
        return
    content, metadata = reveal(content), reveal(prospect.metadata)
    if has_unknown([content, metadata, format]):
        return
    if metadata and format == _SOFTWARE_CONFIG and _is_ignition(content):
        text = "stackview does not support a resource's 'metadata' beside an Ignition config"
        yield Caveat("error", text, [key])
    elif (size := len(_wrapped(content, format, metadata).encode())) > _MOST_BYTES:
        text = f"the user data comes to {size:,} bytes, and Nova takes at most {_MOST_BYTES:,}"
        yield Caveat("error", text, [key])
