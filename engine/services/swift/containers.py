"""Swift's containers, which hold objects."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from ...clouds import MARK_KEY, NO_STATUS, CloudObject, InMap, Rest
from ...model.errors import CloudError
from ...model.plan_inputs import Observation
from ...model.values import Secret, Value, reveal
from ...resources.contract import (
    Consequence,
    Diagnostic,
    PlanContext,
    PlannedStep,
    Properties,
    PropertyError,
)
from ...resources.property_values import is_text
from ...resources.spec import ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import UniqueNameType
from .account_metadata import ACCOUNT_META, overwritten_key_error, set_account_metadata
from .headers import (
    KEY_HEADERS,
    MARK_HEADER,
    ContainerNotEmpty,
    access_list_error,
    header_name,
    stored_headers,
)
from .temp_urls import PURGE_PAUSES

ACCESS = ("X-Container-Read", "X-Container-Write")
META = "X-Container-Meta"
_NAME_BYTES = 256
# What HTTP allows in a header's name.
_KEY = re.compile(r"[-\w!#$%&'*+.^`|~]+", re.ASCII)


def _headers(properties: Properties) -> dict[str, str]:
    """Return the headers that a container's properties ask for, in the form that Swift stores."""
    meta = {f"{META}-{key}": value for key, value in properties.get(META, {}).items()}
    return stored_headers(meta | {name: properties[name] for name in ACCESS if name in properties})


def _metadata_errors(metadata: Properties) -> Iterable[str]:
    """Yield the reasons why a map cannot be sent as a container's metadata headers.

    The messages quote no key and no value, since the map may be a secret.
    """
    keys = [header_name(str(key)) for key in metadata]
    if not all(map(_KEY.fullmatch, keys)):
        yield "a key becomes part of an HTTP header's name, so it is ASCII, without spaces or ':'"
    if len({*keys}) < len(keys):
        yield "two keys differ only in case, or in '_' and '-', and Swift takes them for one"
    if MARK_KEY in keys:
        yield f"the key {MARK_KEY} is reserved"
    if any(is_text(v) and re.search(r"[\r\n]", v.strip()) for v in metadata.values()):
        yield "a value becomes an HTTP header, so it has only one line"


class SwiftContainer(UniqueNameType):
    """A container. Every property but its name and `PurgeOnDelete` is sent as a header."""

    reference_attribute = "name"

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        name = reveal(properties.get("name"))
        if isinstance(name, str) and ("/" in name or len(name.encode()) > _NAME_BYTES):
            yield ["name"], f"a container's name has no '/', and at most {_NAME_BYTES} bytes"

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        sets = planned.action == "CREATE" or ACCOUNT_META in planned.changed
        if sets and reveal(planned.properties.get(ACCOUNT_META)):
            text = "this is set on the whole account, and stays there after a delete, as in Heat"
            yield Diagnostic("warning", text, [ACCOUNT_META])

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        yield from super().check_in_cloud(properties, before, context)
        for name in (META, ACCOUNT_META):
            if isinstance(properties.get(name), dict):
                yield from (([name], why) for why in _metadata_errors(properties[name]))
        if why := overwritten_key_error(context.cloud, properties, before or {}):
            yield [ACCOUNT_META], why
        for name in ACCESS:
            if is_text(properties.get(name)) and (why := access_list_error(name, properties[name])):
                yield [name], why

    def read_own(self, existing: Existing) -> CloudObject | None:
        # Asking by name first spares a search of the account, whose listing may lag.
        missing = (
            not existing.id and existing.data.get("claimed") and not self.find_by_name(existing)
        )
        return None if missing or existing.data.get("gone") else super().read_own(existing)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        # A container with a given name changes in place. Heat would create it again under that
        # name, and then delete it as the predecessor.
        in_place = name != "name" and bool(before.get("name"))
        return Consequence(replace=not in_place)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if before.get("name") and before["name"] == after.get("name"):
            return Consequence(refusal="a container cannot be replaced by one of the same name")
        return Consequence(True)

    def keeps_data(self, properties: Properties) -> bool:
        # Without PurgeOnDelete, only an empty container can be deleted, so no data is at risk.
        return bool(properties["PurgeOnDelete"])

    def foresee(self, properties: Properties) -> dict[str, Value]:
        name = properties.get("name")
        return {"name": name} if is_text(reveal(name)) else {}

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return ("HeadContainer",)

    def has_given_id(self, properties: Properties) -> bool:
        return True

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"headers": _headers(existing.properties)}

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        return self._differences_in(existing.properties, item)

    def observe_update(self, step: Step) -> Observation:
        item = self.read_own(step)
        if item is None:
            return self.observe(step)
        return Observation("sound", self._differences_in(self._with_removals(step), item))

    def _with_removals(self, step: Step) -> Properties:
        """Return the new properties, with an empty value for each header that is to be removed."""
        kept = {header_name(str(key)) for key in step.properties[META]}
        gone = [key for key in step.before.get(META, {}) if header_name(str(key)) not in kept]
        removed = {name: "" for name in ACCESS if name in step.before}
        return removed | step.properties | {META: dict.fromkeys(gone, "") | step.properties[META]}

    def _differences_in(self, given: Properties, item: CloudObject) -> Properties:
        """Return the current value of each given property that the container does not match."""
        wanted, held = _headers(given), stored_headers(item["headers"])

        def actual(header: str, written: Value) -> Value:
            now = held.get(header_name(header), "")
            return written if now == wanted[header_name(header)] else now

        found = {name: actual(name, given[name]) for name in ACCESS if name in given}
        found[META] = {key: actual(f"{META}-{key}", text) for key, text in given[META].items()}
        return {name: value for name, value in found.items() if value != given[name]}

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        held: Mapping[str, str] = item.get("headers", {})
        headers = {
            name: Secret(text) if name in KEY_HEADERS else text for name, text in held.items()
        }
        url = item.get("url", "")
        return {
            "name": item["name"],
            "DomainName": urlsplit(url).hostname,
            "WebsiteURL": url,
            "RootURL": url.rpartition("/")[0],
            "ObjectCount": headers.get("x-container-object-count"),
            "BytesUsed": headers.get("x-container-bytes-used"),
            "HeadContainer": headers,
            "show": item | {"headers": headers},
        }

    async def create(self, step: Step) -> None:
        await super().create(step)
        await step.call(set_account_metadata, step)

    async def update(self, step: Step) -> None:
        if not await step.call(self.read_own, step):
            raise CloudError("the container no longer exists")
        headers = _headers(self._with_removals(step))
        await step.call(step.cloud.update, self.kind, str(step.id), {"headers": headers})
        if ACCOUNT_META in step.changed:
            await step.call(set_account_metadata, step)

    async def release(self, step: Step, successor: Properties) -> bool:
        # An adopted container has no mark, and would be mistaken for a successor of its name.
        if not await step.call(self.read_own, step):
            step.data["gone"] = True
        return False

    async def delete(self, step: Step) -> None:
        # Swift goes on listing a deleted object for a while, and may list a new one late.
        for polls in PURGE_PAUSES if step.properties["PurgeOnDelete"] else ():
            with suppress(ContainerNotEmpty):
                return await self._delete_once(step)
            await step.sleep(polls * step.cloud.poll_seconds)
        return await self._delete_once(step)

    async def _delete_once(self, step: Step) -> None:
        """Try once to delete the container, after a purge if `PurgeOnDelete` asks for one."""
        if item := await step.call(self.read_own, step):
            if step.properties["PurgeOnDelete"]:
                await step.call(step.cloud.act, self.kind, item["id"], "purge", {})
            elif count := int(item["headers"].get("x-container-object-count", 0)):
                raise CloudError(f"the container holds {count} objects, and PurgeOnDelete is false")
            await step.delete_and_wait(self.kind, item["id"])


CONTAINER = ResourceSpec(
    "OS::Swift::Container",
    kind="swift.container",
    api=Rest("", mark=InMap("headers", MARK_HEADER), free_ids=True),
    status=NO_STATUS,
    defaults={"headers": {}, "count": 0},
    not_sent=[*ACCESS, META, ACCOUNT_META, "PurgeOnDelete"],
    hooks=SwiftContainer,
    example={"name": "files", "X-Container-Read": ".r:*", META: {"owner": "web"}},
    update_example={"X-Container-Read": "", META: {"team": "web"}},
)
