"""Object containers."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from ..clouds import CloudObject
from ..model.errors import CloudError
from ..model.values import Value, has_unknown, reveal
from .contract import Consequence, Fault, Properties
from .given import is_text
from .shapes.translated import Translated
from .shapes.unique import Named
from .step import Existing, Step

_ACCESS = ("X-Container-Read", "X-Container-Write")
_META = "X-Container-Meta"
_NAME_BYTES = 256


def _headers(properties: Properties) -> dict[str, str]:
    meta = {f"{_META}-{key}": str(value) for key, value in properties.get(_META, {}).items()}
    return meta | {name: properties[name] for name in _ACCESS if properties.get(name)}


class Container(Named):
    name = "OS::Swift::Container"
    kind = "container"
    reference_attribute = "name"
    # It would change the whole account, which is not the stack's.
    unsupported = ("X-Account-Meta",)
    sent = ("name",)

    def check(self, properties: Properties) -> Iterable[Fault]:
        name = reveal(properties.get("name"))
        if isinstance(name, str) and ("/" in name or len(name.encode()) > _NAME_BYTES):
            yield ["name"], f"a container's name has no '/', and at most {_NAME_BYTES} bytes"

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        # Heat would make it again under its own name, and then delete it as the predecessor.
        in_place = name != "name" and bool(before.get("name"))
        return Consequence(replace=not in_place)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if before.get("name") and before["name"] == after.get("name"):
            return Consequence(refusal="a container cannot be replaced by one of the same name")
        return Consequence(True)

    def keeps_data(self, properties: Properties) -> bool:
        # Otherwise only an empty one can be deleted.
        return bool(properties["PurgeOnDelete"])

    def foresee(self, properties: Properties) -> dict[str, Value]:
        name = properties.get("name")
        return {"name": name} if is_text(reveal(name)) else {}

    def unsettled(self, changed: Collection[str]) -> Collection[str]:
        return ("HeadContainer",)

    def has_given_id(self, properties: Properties) -> bool:
        return True

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        return super().creation_fields(existing) | {"headers": _headers(existing.properties)}

    def drifted(self, existing: Existing, item: CloudObject) -> Properties:
        given, headers = existing.properties, item["headers"]
        now: Properties = {name: headers.get(name.lower(), "") for name in _ACCESS}
        # Swift drops the spaces from a list of those with access.
        found = {n: v for n, v in now.items() if v != "".join(str(given.get(n, v)).split())}
        meta = {key: headers.get(f"{_META}-{key}".lower(), "") for key in given[_META]}
        if meta != {key: str(value) for key, value in given[_META].items()}:
            found[_META] = meta
        return found

    def computed(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        headers: Mapping[str, str] = item.get("headers", {})
        url = item.get("url", "")
        return {
            "name": item["name"],
            "DomainName": urlsplit(url).hostname,
            "WebsiteURL": url,
            "RootURL": url.rpartition("/")[0],
            "ObjectCount": headers.get("x-container-object-count"),
            "BytesUsed": headers.get("x-container-bytes-used"),
            "HeadContainer": headers,
        }

    async def update(self, step: Step) -> None:
        if not await step.call(self.own, step):
            raise CloudError("the container no longer exists")
        headers = dict.fromkeys(_headers(step.before), "") | _headers(step.properties)
        await step.call(step.cloud.update, self.kind, str(step.id), {"headers": headers})

    async def delete(self, step: Step) -> None:
        item = await step.call(self.own, step)
        if item is None:
            return
        if step.properties["PurgeOnDelete"]:
            await step.call(step.cloud.act, self.kind, item["id"], "purge", {})
        elif count := int(item["headers"].get("x-container-object-count", 0)):
            raise CloudError(f"the container holds {count} objects, and PurgeOnDelete is false")
        await step.remove(self.kind, item["id"])


class Bucket(Translated):
    """Without a list of those with access, a container is its project's alone."""

    name = "AWS::S3::Bucket"
    original = Container
    reference_attribute = "name"
    becomes = {"AccessControl": _ACCESS[0], "Tags": _META, "WebsiteConfiguration": _META}

    def check(self, properties: Properties) -> Iterable[Fault]:
        access = reveal(properties.get("AccessControl"))
        if access in ("PublicReadWrite", "AuthenticatedRead"):
            yield ["AccessControl"], f"stackview does not support the AccessControl {access}"

    def converted(self, properties: Properties) -> Properties:
        site, tags = properties.get("WebsiteConfiguration") or {}, properties.get("Tags") or []
        meta: Properties = {}
        if not has_unknown([site, tags]):
            meta |= {f"S3-Tag-{tag['Key']}": tag["Value"] for tag in tags}
            meta |= {f"Web-{key.removesuffix('Document')}": page for key, page in site.items()}
        public = properties.get("AccessControl") == "PublicRead"
        return {_ACCESS[0]: ".r:*" if public else None, _META: meta}

    def reverted(self, name: str, value: Value) -> Value:
        if name == "AccessControl":
            return value or "Private"
        return [{"Key": key.removeprefix("S3-Tag-"), "Value": text} for key, text in value.items()]
