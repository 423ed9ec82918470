"""Heat's API. A stack is addressed by name and id together, which spares a redirect."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import unquote, urlsplit

from .api import segment
from .connection import Connection
from .failures import ApiError, MissingService

Item: TypeAlias = dict[str, Any]

PAGE = 100
_EVENT_PAGE = 500


@dataclass(frozen=True, slots=True)
class Ref:
    name: str
    id: str

    @property
    def path(self) -> str:
        return f"/stacks/{segment(self.name)}/{segment(self.id)}"


def ref_of(stack: Item) -> Ref:
    return Ref(stack["stack_name"], stack["id"])


def linked(item: Item, relation: str) -> Ref | None:
    """The stack that a link names. Behind a proxy, its host is often not the one to ask."""
    for link in item.get("links") or ():
        if link.get("rel") == relation:
            return Ref(*map(unquote, urlsplit(link["href"]).path.split("/")[-2:]))
    return None


class HeatApi:
    def __init__(self, connection: Connection, *, patient: bool) -> None:
        self.connection = connection
        self._api = connection.api("orchestration", patient=patient)

    def pause(self, seconds: float) -> None:
        self._api.pause(seconds)

    def _get(self, path: str, key: str | None = None, **query: Any) -> Any:
        body = self._api.get(path, **query)
        if not isinstance(body, dict) or (key and key not in body):
            raise ApiError("something other than Heat answers at its address")
        return body[key] if key else body

    def stacks(self, **filters: str) -> list[Item]:
        """The project's top-level stacks."""
        found: dict[str, Item] = {}
        query: dict[str, Any] = {"limit": PAGE, **filters}
        while True:
            try:
                body = self._get("/stacks", **query)
            except ApiError as error:
                if error.status == 404 and not found:
                    raise MissingService(
                        f"the cloud '{self.connection.name}' has no Heat"
                    ) from None
                raise
            if "stacks" not in body:
                raise ApiError("something other than Heat answers at its address")
            page = [stack for stack in body["stacks"] if stack["id"] not in found]
            found |= {stack["id"]: stack for stack in page}
            more = any(link.get("rel") == "next" for link in body.get("links") or ())
            if not (page and more):
                break
            query["marker"] = page[-1]["id"]
        # An administrator is given every project's, among which a name may be somebody else's.
        own = self.connection.binding.project_id
        return [s for s in found.values() if not own or s.get("project", own) == own]

    def stack(self, ref: Ref, *, outputs: bool) -> Item:
        """Heat works outputs out afresh, which may call other services."""
        stack: Item = self._get(ref.path, "stack", resolve_outputs=str(outputs))
        return stack

    def is_deleted(self, ref: Ref) -> bool:
        """Heat answers for a deleted stack until it purges it."""
        try:
            return bool(self.stack(ref, outputs=False)["stack_status"] == "DELETE_COMPLETE")
        except ApiError as error:
            if error.status != 404:
                raise
            return True

    def resources(self, ref: Ref, depth: int) -> list[Item]:
        return list(self._get(f"{ref.path}/resources", "resources", nested_depth=depth))

    def attributes(self, ref: Ref, resource: str, names: list[str]) -> Item:
        path = f"{ref.path}/resources/{segment(resource)}"
        return self._get(path, "resource", with_attr=names).get("attributes") or {}

    def document(self, ref: Ref, which: str) -> Item:
        """`template`, `environment` or `files`."""
        document: Item = self._get(f"{ref.path}/{which}")
        return document

    def event_pages(self, ref: Ref, depth: int, first: int) -> Iterator[list[Item]]:
        """Newest first, beginning with a page of `first`."""
        query: dict[str, Any] = {"sort_dir": "desc", "limit": first, "nested_depth": depth}
        while True:
            page = self._get(f"{ref.path}/events", "events", **query)
            yield page
            if len(page) < query["limit"] or page[-1]["id"] == query.get("marker"):
                return
            query |= {"marker": page[-1]["id"], "limit": _EVENT_PAGE}

    def event_properties(self, ref: Ref, resource: str, event: str) -> Item:
        """Return the properties that the resource had at the event. Heat hides none of them."""
        path = f"{ref.path}/resources/{segment(resource)}/events/{segment(event)}"
        return self._get(path, "event").get("resource_properties") or {}

    def change(self, ref: Ref, method: str, body: Mapping[str, Any] | None) -> None:
        self._api.once(method, ref.path, body)

    def act(self, ref: Ref, action: str) -> None:
        self._api.once("POST", f"{ref.path}/actions", {action: None})
