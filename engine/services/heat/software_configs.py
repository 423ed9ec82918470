"""Configurations for guests. They live in the stack's records, and never change in place."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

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
    plain = reveal(value)
    return isinstance(plain, Unknown) or bool(isinstance(plain, str) and _ID.fullmatch(plain))


def resolve_config(text_or_id: Value, find: FindPeer) -> Value:
    """The content of the config that this names, or else the text itself. Secrets are marked."""
    peer = find(reveal(text_or_id)) if _may_be_id(text_or_id) else None
    if peer is None or not is_config(peer):
        return text_or_id
    return peer.attributes.get("config", Unknown(peer.path)) or ""


def config_text_error(text_or_id: Value, find: FindPeer) -> str | None:
    """Why a guest cannot be given this as text."""
    plain = reveal(text_or_id)
    if isinstance(plain, str) and _may_be_id(plain) and find(plain) is None:
        return "this is an id, but not of a config in this stack; a guest would get only the id"
    if not isinstance(reveal(resolve_config(text_or_id, find)), str | Unknown):
        return "a guest needs text here, and this config is structured; only a deployment takes it"
    return None


def resolve_config_text(text_or_id: Value, step: Step) -> Value:
    """`resolve_config`, when all is known."""
    if fault := config_text_error(text_or_id, step.runtime.peer):
        raise ResourceError(fault)
    return resolve_config(text_or_id, step.runtime.peer)


class SoftwareConfig(BuiltInType):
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
        return {"config": compute_from(properties.get("cloud_config"), cloud_config)}


def cloud_config(settings: Value) -> str:
    import yaml

    return "#cloud-config\n" + yaml.safe_dump(settings or {}, sort_keys=False)


class MultipartMime(BuiltInType):
    name = "OS::Heat::MultipartMime"
    pure = True

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        for name in ("filename", "subtype"):
            for keys, value in values_at(reveal(properties), ["parts", name]):
                if isinstance(value, str) and not value.isprintable():
                    yield keys, f"a part's {name} is a single line of text"

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        if planned_step.action != "CREATE":
            return
        for keys, value in values_at(planned_step.properties, ["parts", "config"]):
            if fault := config_text_error(value, planned_step.peer):
                yield Diagnostic("error", fault, keys)

    def attributes(self, existing: Existing) -> dict[str, Value]:
        return {"config": existing.data.get("config")}

    async def create(self, step: Step) -> None:
        entries = step.properties["parts"]
        contents = [resolve_config_text(entry["config"], step) for entry in entries]
        archive = mime.make_archive(_parts(entries, reveal(contents)))
        step.data["config"] = conceal(archive) if has_secret([contents, step.marked]) else archive


def _parts(entries: list[Properties], contents: list[str]) -> Iterator["Message"]:
    for number, (entry, content) in enumerate(zip(entries, contents, strict=True), 1):
        filename = entry.get("filename", "")
        if entry["type"] == "text":
            subtype = entry.get("subtype") or PurePosixPath(filename).stem or "plain"
            yield mime.make_part(content, subtype, filename)
        elif inner := mime.split_archive(content):
            yield from inner
        elif content:
            raise ResourceError(f"part {number} has the type multipart, but its content is not")
