"""Configurations for guests. They live in the stack's records, and never change in place."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ...model.errors import ResourceError
from ...model.values import Unknown, Value, conceal, has_secret, reveal
from ..contract import Caveat, Fault, FindPeer, Properties, Prospect
from ..given import computed
from ..naming import values_at
from ..shapes.cloud_type import BuiltIn
from ..step import Existing, Peer, Step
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
    plain = reveal(value)
    return isinstance(plain, Unknown) or bool(isinstance(plain, str) and _ID.fullmatch(plain))


def content_of(text_or_id: Value, find: FindPeer) -> Value:
    """The content of the config that this names, or else the text itself. Secrets are marked."""
    peer = find(reveal(text_or_id)) if _may_be_id(text_or_id) else None
    if peer is None or not is_config(peer):
        return text_or_id
    return peer.attributes.get("config", Unknown(peer.path)) or ""


def content_fault(text_or_id: Value, find: FindPeer) -> str | None:
    """Why a guest cannot be given this as text."""
    plain = reveal(text_or_id)
    if isinstance(plain, str) and _may_be_id(plain) and find(plain) is None:
        return "this is an id, but not of a config in this stack; a guest would get only the id"
    if not isinstance(reveal(content_of(text_or_id, find)), str | Unknown):
        return "a guest needs text here, and this config is structured; only a deployment takes it"
    return None


def text_of(text_or_id: Value, step: Step) -> Value:
    """`content_of`, when all is known."""
    if fault := content_fault(text_or_id, step.runtime.peer):
        raise ResourceError(fault)
    return content_of(text_or_id, step.runtime.peer)


class SoftwareConfig(BuiltIn):
    name = "OS::Heat::SoftwareConfig"
    pure = True

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"config": properties.get("config")}

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties.get("group", "")).removeprefix("Heat::Ungrouped")


class StructuredConfig(SoftwareConfig):
    name = "OS::Heat::StructuredConfig"


class SoftwareComponent(SoftwareConfig):
    name = COMPONENT

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"config": {"configs": properties["configs"]}}


class CloudConfig(SoftwareConfig):
    name = "OS::Heat::CloudConfig"

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"config": computed(properties.get("cloud_config"), cloud_config)}


def cloud_config(settings: Value) -> str:
    import yaml

    return "#cloud-config\n" + yaml.safe_dump(settings or {}, sort_keys=False)


class MultipartMime(BuiltIn):
    name = "OS::Heat::MultipartMime"
    pure = True

    def check(self, properties: Properties) -> Iterable[Fault]:
        for name in ("filename", "subtype"):
            for keys, value in values_at(reveal(properties), ["parts", name]):
                if isinstance(value, str) and not value.isprintable():
                    yield keys, f"a part's {name} is a single line of text"

    def caveats(self, prospect: Prospect) -> Iterable[Caveat]:
        if prospect.action != "CREATE":
            return
        for keys, value in values_at(prospect.properties, ["parts", "config"]):
            if fault := content_fault(value, prospect.peer):
                yield Caveat("error", fault, keys)

    def attributes(self, existing: Existing) -> dict[str, Value]:
        return {"config": existing.data.get("config")}

    async def create(self, step: Step) -> None:
        entries = step.properties["parts"]
        contents = [text_of(entry["config"], step) for entry in entries]
        archive = mime.archive(_parts(entries, reveal(contents)))
        step.data["config"] = conceal(archive) if has_secret([contents, step.marked]) else archive


def _parts(entries: list[Properties], contents: list[str]) -> Iterator["Message"]:
    for number, (entry, content) in enumerate(zip(entries, contents, strict=True), 1):
        filename = entry.get("filename", "")
        if entry["type"] == "text":
            subtype = entry.get("subtype") or PurePosixPath(filename).stem or "plain"
            yield mime.part(content, subtype, filename)
        elif inner := mime.parts_of(content):
            yield from inner
        elif content:
            raise ResourceError(f"part {number} has the type multipart, but its content is not")
