"""How one kind of object is reached. The defaults are what most of OpenStack's APIs do."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ...model.errors import CloudError, OutcomeUnknown, join_names
from ..contract import CloudObject
from ..marks import Marking
from .api import Api, path_segment
from .errors import ApiError
from .shared_call import SharedCall

if TYPE_CHECKING:
    from .cloud import OpenStackCloud

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
# In first pauses: for a create that was not answered to show up, and for a device to be plugged.
_PATIENCE_FOR_LOST = 60
_PATIENCE_FOR_DEVICES = 1200


def _describe(noun: str, item: CloudObject) -> str:
    return f"{noun} '{item['name']}' ({item['id']})" if item.get("name") else f"{noun} {item['id']}"


def without_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


class RestDriver:
    """`raw` objects are as the service gives them. All others have been through `view`."""

    service: str
    marking: Marking | None = None
    # Its ids are not all UUIDs.
    free_ids = False
    name_field = "name"
    # Where a listing with every field is, below the collection.
    detail = ""
    # The field by which the service can list the objects that are still on their way.
    status_field: str | None = None

    def __init__(self, cloud: "OpenStackCloud", noun: str, path: str, key: str = "") -> None:
        self.cloud = cloud
        self.api: Api = cloud.connection.api(self.service)
        self.noun = noun.replace("_", " ")
        self.path = path
        # The names under which one object, and a list of them, are wrapped.
        self.key = key or noun
        self.plural = f"{self.key[:-1]}ies" if self.key.endswith("cy") else f"{self.key}s"
        self._marked = SharedCall(lambda: list(self.list_for_marks()))

    @property
    def project_id(self) -> str:
        return self.cloud.connection.binding.project_id

    def url(self, id: str) -> str:
        return f"{self.path}/{path_segment(id)}"

    def get_raw(self, id: str) -> CloudObject | None:
        body = self.api.request_or_none("GET", self.url(id))
        # An id such as `detail` is the address of a listing.
        item: CloudObject | None = body.get(self.key) if body else None
        return item

    def require_raw(self, id: str) -> CloudObject:
        if item := self.get_raw(id):
            return item
        raise CloudError(f"{self.noun} {id} does not exist")

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return self.api.paginate(self.path + self.detail, self.plural, **query)

    def from_raw(self, raw: CloudObject) -> CloudObject:
        item = {**raw, "id": str(raw["id"]), "name": raw.get("name") or ""}
        item.pop("links", None)
        if self.marking and self.marking.field in item:
            item[self.marking.field] = self.marking.remove(item[self.marking.field])
        return item

    def read(self, id: str) -> CloudObject | None:
        raw = self.get_raw(id)
        return raw and self.from_raw(raw)

    def reread(self, id: str) -> CloudObject:
        return self.from_raw(self.require_raw(id))

    def search(self, **fields: str) -> list[CloudObject]:
        # A service may ignore a filter that it does not know, or that the user may not use.
        items = map(self.from_raw, self.list_raw(**fields))
        return [item for item in items if fields.items() <= item.items()]

    def find_by_name(self, name: str) -> list[CloudObject]:
        return self.search(**{self.name_field: name})

    def lookup(self, name_or_id: str) -> CloudObject | None:
        may_be_id = name_or_id.strip(".") and (self.free_ids or _UUID.fullmatch(name_or_id))
        if may_be_id and "/" not in name_or_id and (item := self.read(name_or_id)):
            return item
        found = self.find_by_name(name_or_id) if name_or_id else []
        if len(found) > 1:
            # An admin sees what every project has.
            found = [i for i in found if i.get("project_id") == self.project_id] or found
        if len(found) > 1:
            raise CloudError(f"{len(found)} {self.noun}s are named '{name_or_id}'; give the id")
        return found[0] if found else None

    def ids_with_status(self, status: str) -> set[str]:
        assert self.status_field
        listing = self.api.paginate(self.path, self.plural, **{self.status_field: status})
        return {item["id"] for item in listing}

    def list_for_marks(self) -> Iterable[CloudObject]:
        """Every object that could carry a mark of ours."""
        return self.list_raw()

    def mark_candidates(self, mark: str) -> Iterable[CloudObject]:
        return self._marked.get()

    def find(self, mark: str) -> CloudObject | None:
        marking = self.marking
        found = (raw for raw in self.mark_candidates(mark) if marking and marking.read(raw) == mark)
        return next(filter(None, (self.read(raw["id"]) for raw in found)), None)

    def with_mark(self, fields: Mapping[str, Any], mark: str | None) -> dict[str, Any]:
        if not self.marking or not mark:
            return dict(fields)
        field = self.marking.field
        return {**fields, field: self.marking.add(fields.get(field), mark)}

    def post(self, fields: dict[str, Any]) -> CloudObject:
        """One attempt to create it."""
        response = self.api.send("POST", self.path, {self.key: fields})
        raw: CloudObject = self.api.parse_body(response)[self.key]
        return raw

    def from_created(self, raw: CloudObject) -> CloudObject:
        return self.from_raw(raw)

    def create(self, fields: Mapping[str, Any], mark: str) -> CloudObject:
        """It is sent again only when the earlier attempt is known to have made nothing."""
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
                raise self._unknown(error) from None

        raw = self.api.retry(attempt)
        return found[0] if found else self.from_created(raw)

    def _find_after(self, error: ApiError, mark: str) -> CloudObject | None:
        try:
            return self.find(mark)
        except ApiError:
            raise self._unknown(error) from None

    def _unknown(self, error: ApiError) -> CloudError:
        return OutcomeUnknown(f"{error}; the {self.noun} may have been made")

    def with_current_mark(self, id: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        if self.marking and self.marking.field in fields:
            return self.with_mark(fields, self.marking.read(self.require_raw(id)))
        return dict(fields)

    def update(self, id: str, fields: Mapping[str, Any]) -> CloudObject:
        body = {self.key: self.with_current_mark(id, fields)}
        return self.from_raw(self.api.call("PUT", self.url(id), body)[self.key])

    def act(self, id: str, action: str, arguments: Mapping[str, Any]) -> None:
        handler = getattr(self, f"do_{action}", None)
        if handler is None:
            raise CloudError(f"a {self.noun} has no action '{action}'")
        handler(id, **arguments)

    def post_action(self, id: str, name: str, arguments: Any = None) -> None:
        self.api.call_once("POST", f"{self.url(id)}/action", {name: arguments})

    def delete(self, id: str) -> None:
        self.api.request_or_none("DELETE", self.url(id))

    def refuse_if_used(self, id: str, noun: str, holders: list[CloudObject]) -> None:
        """For where the service would take the holders along."""
        if holders and (item := self.get_raw(id)):
            names = join_names([_describe(noun, holder) for holder in holders])
            raise CloudError(f"{_describe(self.noun, item)} is in use by {names}")

    def wait_until(self, done: Callable[[], bool], what: str) -> None:
        if not any(done() for _ in self.api.backoff(_PATIENCE_FOR_DEVICES)):
            raise CloudError(f"{self.api.service.title} is taking too long to {what}")
