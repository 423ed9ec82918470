"""Software configs for guests.

They exist only in the stack's records, and never change in place.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import yaml

from ...model.errors import ResourceError
from ...model.values import Unknown, Value, conceal, has_secret, reveal
from ...resources.contract import Diagnostic, FindPeer, PlannedStep, Properties, PropertyError
from ...resources.object_type import BuiltInType
from ...resources.property_values import compute_from
from ...resources.references import values_at
from ...resources.step import Existing, Peer, Step
from . import mime

if TYPE_CHECKING:
    from email.message import Message

COMPONENT = "OS::Heat::SoftwareComponent"
_NAMES = ("SoftwareConfig", "StructuredConfig", "CloudConfig", "MultipartMime")
_TYPES = {COMPONENT, *(f"OS::Heat::{name}" for name in _NAMES)}
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def is_config(peer: Peer | None) -> bool:
    return peer is not None and peer.type in _TYPES


def _may_be_id(value: Value) -> bool:
    """Say whether a value is unknown, or looks like the id of a config."""
    plain = reveal(value)
    return isinstance(plain, Unknown) or bool(isinstance(plain, str) and _ID.fullmatch(plain))


def resolve_config(text_or_id: Value, find: FindPeer) -> Value:
    """Return the content of the config with this id or, if there is none, the value as it is.

    Secrets stay marked.
    """
    peer = find(reveal(text_or_id)) if _may_be_id(text_or_id) else None
    if peer is None or not is_config(peer):
        return text_or_id
    return peer.attributes.get("config", Unknown(peer.path)) or ""


def config_text_error(text_or_id: Value, find: FindPeer) -> str | None:
    """Say why a text, or the config with this id, cannot be given to a guest.

    Return None if it can.
    """
    plain = reveal(text_or_id)
    if isinstance(plain, str) and _may_be_id(plain) and find(plain) is None:
        return "this is an id, but not of a config in this stack; a guest would get only the id"
    if not isinstance(reveal(resolve_config(text_or_id, find)), str | Unknown):
        return "a guest needs text here, and this config is structured; only a deployment takes it"
    return None


def resolve_config_text(text_or_id: Value, step: Step) -> Value:
    """Return a text, or the content of the config with this id, during a step.

    Raise `ResourceError` if a guest cannot be given it as text.
    """
    if error := config_text_error(text_or_id, step.runtime.peer):
        raise ResourceError(error)
    return resolve_config(text_or_id, step.runtime.peer)


class SoftwareConfig(BuiltInType):
    """Holds a script or other text for a guest, and gives it as the attribute `config`."""

    name = "OS::Heat::SoftwareConfig"
    pure = True

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"config": properties.get("config")}

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties.get("group", "")).removeprefix("Heat::Ungrouped")


class StructuredConfig(SoftwareConfig):
    """A software config whose content is a map."""

    name = "OS::Heat::StructuredConfig"


class SoftwareComponent(SoftwareConfig):
    """A software config with separate content for each action, such as CREATE or DELETE."""

    name = COMPONENT

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"config": {"configs": properties["configs"]}}


class CloudConfig(SoftwareConfig):
    """A software config that writes a map as a cloud-config document."""

    name = "OS::Heat::CloudConfig"

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"config": compute_from(properties.get("cloud_config"), cloud_config)}


def cloud_config(settings: Value) -> str:
    """Return settings as a `#cloud-config` document for cloud-init."""
    return "#cloud-config\n" + yaml.safe_dump(settings or {}, sort_keys=False)


class MultipartMime(BuiltInType):
    """Joins configs and texts into one MIME archive for cloud-init."""

    name = "OS::Heat::MultipartMime"
    pure = True

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        for name in ("filename", "subtype"):
            for keys, value in values_at(reveal(properties), ["parts", name]):
                if isinstance(value, str) and not value.isprintable():
                    yield keys, f"a part's {name} is a single line of text"

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        if planned.action != "CREATE":
            return
        for keys, value in values_at(planned.properties, ["parts", "config"]):
            if error := config_text_error(value, planned.peer):
                yield Diagnostic("error", error, keys)

    def attributes(self, existing: Existing) -> dict[str, Value]:
        return {"config": existing.data.get("config")}

    async def create(self, step: Step) -> None:
        entries = step.properties["parts"]
        contents = [resolve_config_text(entry["config"], step) for entry in entries]
        archive = mime.make_archive(_parts(step, reveal(contents)))
        step.data["config"] = conceal(archive) if has_secret([contents, step.marked]) else archive


def _parts(step: Step, contents: list[str]) -> Iterator["Message"]:
    """Yield the MIME parts for the entries of `parts`. An archive among them is flattened."""
    entries = step.properties["parts"]
    for number, (entry, content) in enumerate(zip(entries, contents, strict=True), 1):
        filename = entry.get("filename", "")
        if entry["type"] == "text":
            subtype = entry.get("subtype") or PurePosixPath(filename).stem or "plain"
            yield mime.make_part(content, subtype, filename)
        elif inner := mime.split_archive(content):
            yield from inner
        elif content:
            step.report(f"part {number} is left out, since its content is not multipart")
