"""The REST calls for one kind of object. The defaults are what most of OpenStack's APIs do."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ...model.errors import CloudError, OutcomeUnknown
from ..contract import CloudObject, Fields
from ..kinds import ObjectKind, in_use_error, in_words, only_match, require_kind
from .api import Api, path_segment
from .api_settings import SERVICE_TYPES, Version
from .errors import ApiError
from .shared_call import SharedCall

if TYPE_CHECKING:
    from .cloud import OpenStackCloud

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
# In multiples of the first pause: how long to wait for an unanswered create to show up, and for a
# device to be attached.
_PATIENCE_FOR_LOST = 60
_PATIENCE_FOR_DEVICES = 1200
_MICROVERSION = re.compile(r"(\d+)\.(\d+)")
# By the name of a kind, or of a service.
DRIVERS: dict[str, type["RestDriver"]] = {}


def looks_like_id(text: str) -> bool:
    """Say whether a text is a UUID, with or without its hyphens."""
    return _UUID.fullmatch(text) is not None


def without_nulls(fields: Fields) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def json_patch(current: Fields, fields: Fields) -> list[dict[str, Any]]:
    """Return the operations that give an object these fields. Null removes a field."""
    patch: list[dict[str, Any]] = []
    for name, value in fields.items():
        path = "/" + name.replace("~", "~0").replace("/", "~1")
        if value is None and current.get(name) is not None:
            patch.append({"op": "remove", "path": path})
        elif value is not None and value != current.get(name):
            patch.append(
                {"op": "replace" if name in current else "add", "path": path, "value": value}
            )
    return patch


class RestDriver:
    """Makes the REST calls for one kind, as its `Rest` describes them.

    A subclass holds an API's quirks, and names what it is for: `class X(RestDriver, kind=...)`
    or, for all of a service's other kinds, `service=...`. Its method `do_NAME` carries out the
    action NAME. A `raw` object is as the service sent it; any other has been through `from_raw`.
    """

    # The headers of an update that is a JSON patch.
    patch_headers: Mapping[str, str] = {}
    # The microversion that each optional feature needs. See `Cloud.unavailable_reason`.
    features: Mapping[str, Version] = {}
    # The fields that are replaced at an address of their own, and the value that empties each.
    subresources: Fields = {}
    # From this many pending objects on, one listing costs the service less than a read of each.
    fewest_for_a_listing = 3

    def __init_subclass__(cls, kind: str = "", service: str = "") -> None:
        if kind or service:
            DRIVERS[service or require_kind(kind).name] = cls

    def __init__(self, cloud: "OpenStackCloud", kind: ObjectKind) -> None:
        self.cloud, self.kind = cloud, kind
        self.api: Api = cloud.connection.api(SERVICE_TYPES[kind.service])
        self.noun, self.path, self.marking = in_words(kind.name), kind.api.path, kind.api.mark
        # The keys that wrap one object, and a list of them.
        self.key = kind.api.key or kind.name.partition(".")[2]
        regular = f"{self.key[:-1]}ies" if self.key.endswith("cy") else f"{self.key}s"
        self.plural = kind.api.plural or regular
        self._marked = SharedCall(lambda: list(self.list_for_marks()))

    @property
    def project_id(self) -> str:
        return self.cloud.connection.binding.project_id

    def require_feature(self, name: str) -> None:
        """Raise `CloudError` if the service lacks one of `features`, a microversion or else an
        extension.
        """
        if version := self.features.get(f"{self.kind.key}:{name}"):
            self.api.require(version)
        elif found := _MICROVERSION.fullmatch(name):
            self.api.require((int(found[1]), int(found[2])))
        elif self.api.lacks_extension(name):
            raise CloudError(f"the cloud's {self.api.service.title} lacks the extension '{name}'")

    def url(self, id: str) -> str:
        segment = id.rstrip("/").rpartition("/")[2] if self.kind.api.href_ids else id
        return f"{self.path}/{path_segment(segment)}"

    def wrap(self, fields: Fields) -> dict[str, Any]:
        """Return the body of a request that sends these fields."""
        return {self.key: fields} if self.kind.api.wrapped else dict(fields)

    def unwrap(self, body: Any) -> CloudObject:
        """Return the object in the body of an answer."""
        return self._with_id(body[self.key] if self.kind.api.wrapped else body)

    def _with_id(self, raw: CloudObject) -> CloudObject:
        field = self.kind.api.id_field
        return raw | {"id": raw[field]} if field != "id" and field in raw else raw

    def get_raw(self, id: str) -> CloudObject | None:
        """Return the object as the service sends it, or None if it does not exist."""
        body = self.api.request_or_none("GET", self.url(id))
        # An id such as `detail` is the address of a listing.
        is_object = body and (
            self.key in body if self.kind.api.wrapped else self.plural not in body
        )
        return self.unwrap(body) if is_object else None

    def require_raw(self, id: str) -> CloudObject:
        if item := self.get_raw(id):
            return item
        raise CloudError(f"{self.noun} {id} does not exist")

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        """List the objects as the service sends them, from all pages."""
        return self.list_at(self.path + self.kind.api.detail, **query)

    def list_at(self, path: str, /, **query: Any) -> Iterable[CloudObject]:
        """List the objects at one address, from all pages."""
        read = self.api.list_by_offset if self.api.service.pages_by_offset else self.api.paginate
        return map(self._with_id, read(path, self.plural, **query))

    def from_raw(self, raw: CloudObject) -> CloudObject:
        """Convert an object from the service's form to the one that types see, without its mark."""
        item = {**raw, "id": str(raw["id"]), "name": raw.get("name") or ""}
        item.pop("links", None)
        if self.marking and self.marking.field in item:
            item[self.marking.field] = self.marking.remove(item[self.marking.field])
        return item

    def read(self, id: str) -> CloudObject | None:
        raw = self.get_raw(id)
        return raw and self.from_raw(raw)

    def reread(self, id: str) -> CloudObject:
        """Return an object that must exist. Raise `CloudError` if it does not."""
        return self.from_raw(self.require_raw(id))

    def search(self, **fields: str) -> list[CloudObject]:
        # A service may ignore a filter that it does not know, or that the user may not use.
        items = map(self.from_raw, self.list_raw(**fields))
        return [item for item in items if fields.items() <= item.items()]

    def find_by_name(self, name: str) -> list[CloudObject]:
        return self.search(**{self.kind.api.name_field: name})

    def lookup(self, name_or_id: str) -> CloudObject | None:
        segment = name_or_id.rpartition("/")[2] if self.kind.api.href_ids else name_or_id
        may_be_id = self.kind.api.free_ids or looks_like_id(segment)
        fits_in_url = segment.strip(".") and "/" not in segment
        if may_be_id and fits_in_url and (item := self.read(name_or_id)):
            return item
        found = self.find_by_name(name_or_id) if name_or_id else []
        if len(found) > 1:
            # An admin sees what every project has.
            found = [i for i in found if i.get("project_id") == self.project_id] or found
        return only_match(found, self.noun, name_or_id)

    def ids_with_status(self, status: str) -> set[str]:
        """Return the ids of all objects that have this status, in one listing."""
        listing = self.list_at(self.path, **{self.kind.status.field: status})
        return {item["id"] for item in listing}

    def list_for_marks(self) -> Iterable[CloudObject]:
        """List every object that could carry a mark."""
        return self.list_raw()

    def mark_candidates(self, mark: str) -> Iterable[CloudObject]:
        """List the objects that might carry this mark. An override can filter on the server."""
        return self._marked.get()

    def find(self, mark: str) -> CloudObject | None:
        marking = self.marking
        found = (raw for raw in self.mark_candidates(mark) if marking and marking.read(raw) == mark)
        return next(filter(None, (self.read(raw["id"]) for raw in found)), None)

    def with_mark(self, fields: Fields, mark: str | None) -> dict[str, Any]:
        """Return the fields with the mark added, if this kind can carry one."""
        if not self.marking or not mark:
            return dict(fields)
        field = self.marking.field
        return {**fields, field: self.marking.add(fields.get(field), mark)}

    def post(self, fields: dict[str, Any]) -> CloudObject:
        """Make one attempt to create an object, and return the service's answer."""
        response = self.api.send("POST", self.path, self.wrap(fields))
        return self.unwrap(self.api.parse_body(response))

    def from_created(self, raw: CloudObject) -> CloudObject:
        """Turn the result of `post` into a whole object."""
        has_only_id = raw.keys() <= {"id", self.kind.api.id_field}
        return self.reread(raw["id"]) if has_only_id else self.from_raw(raw)

    def create(self, fields: Fields, mark: str) -> CloudObject:
        """Create an object. Retry only if the earlier attempt is known to have made nothing.

        Raise `OutcomeUnknown` if that cannot be found out.
        """
        body = self.with_mark(fields, mark)
        found: list[CloudObject] = []

        def attempt() -> CloudObject:
            try:
                return self.post(body)
            except ApiError as error:
                if error.without_effect:
                    raise
                patience = _PATIENCE_FOR_LOST if error.may_still_run else 1
                for _ in self.api.backoff(patience) if self.marking else ():
                    if item := self._find_after(error, mark):
                        found.append(item)
                        return item
                if self.marking and not error.may_still_run:
                    raise
                raise self._outcome_unknown(error) from None

        raw = self.api.retry(attempt)
        return found[0] if found else self.from_created(raw)

    def _find_after(self, error: ApiError, mark: str) -> CloudObject | None:
        try:
            return self.find(mark)
        except ApiError:
            raise self._outcome_unknown(error) from None

    def _outcome_unknown(self, error: ApiError) -> CloudError:
        return OutcomeUnknown(f"{error}; the {self.noun} may have been made")

    def with_current_mark(self, id: str, fields: Fields) -> dict[str, Any]:
        """Return the fields of an update, with the mark added if they would overwrite it."""
        if self.marking and self.marking.field in fields:
            return self.with_mark(fields, self.marking.read(self.require_raw(id)))
        return dict(fields)

    def update(self, id: str, fields: Fields) -> CloudObject:
        plain = self.with_current_mark(id, fields)
        for name, empty in self.subresources.items():
            if name in plain:
                self.api.call("PUT", f"{self.url(id)}/{name}", {name: plain.pop(name) or empty})
        answer = plain and self._send_update(id, plain)
        # Some services answer with the id alone.
        raw = self.unwrap(answer) if answer and not self.subresources else {}
        return (
            self.from_raw(raw) if raw.keys() - {"id", self.kind.api.id_field} else self.reread(id)
        )

    def _send_update(self, id: str, fields: Fields) -> Any:
        method = self.kind.api.update
        if method is None:
            raise CloudError(f"{self.api.service.title} cannot change a {self.noun}")
        if method != "JSON_PATCH":
            return self.api.call(method, self.url(id), self.wrap(fields))
        patch = json_patch(self.require_raw(id), fields)
        return patch and self.api.call_once(
            "PATCH", self.url(id), patch, headers=self.patch_headers
        )

    def act(self, id: str, action: str, arguments: Fields) -> None:
        if handler := getattr(self, f"do_{action}", None):
            handler(id, **arguments)
        elif self.kind.collection_of(action):
            self.api.call_once("PUT", f"{self.url(id)}/{action}", arguments)
        else:
            raise CloudError(f"a {self.noun} has no action '{action}'")

    def post_action(self, id: str, name: str, arguments: Any = None) -> None:
        """Post an action in the style of Nova and Cinder, to the object's `/action`."""
        self.api.call_once("POST", f"{self.url(id)}/action", {name: arguments})

    def delete(self, id: str) -> None:
        self.api.request_or_none("DELETE", self.url(id))

    def refuse_if_used(self, id: str, noun: str, holders: list[CloudObject]) -> None:
        """Raise `CloudError` if there are `holders`, which the service would delete with the
        object.
        """
        if holders and (item := self.get_raw(id)):
            raise in_use_error(item | {"kind": self.noun}, (h | {"kind": noun} for h in holders))

    def wait_until(self, done: Callable[[], bool], what: str) -> None:
        """Poll until `done` returns true.

        Raise `CloudError`, naming `what`, if it takes too long.
        """
        if not any(done() for _ in self.api.backoff(_PATIENCE_FOR_DEVICES)):
            raise CloudError(f"{self.api.service.title} is taking too long to {what}")
