"""A client for Heat's API. A stack is addressed by name and id together, to avoid a redirect."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import unquote, urlsplit

from ..contract import Fields
from .api import path_segment
from .connection import CloudConnection
from .errors import ApiError, MissingService, suppress_status

HeatItem: TypeAlias = dict[str, Any]

PAGE = 100
_EVENT_PAGE = 500


@dataclass(frozen=True, slots=True)
class HeatStackRef:
    """The name and the id of a stack in Heat."""

    name: str
    id: str

    @property
    def path(self) -> str:
        return f"/stacks/{path_segment(self.name)}/{path_segment(self.id)}"


def stack_ref(stack: HeatItem) -> HeatStackRef:
    return HeatStackRef(stack["stack_name"], stack["id"])


def linked_stack(item: HeatItem, relation: str) -> HeatStackRef | None:
    """Return the stack that an item's link names, or None.

    Only the link's path is used, since behind a proxy its host is often wrong.
    """
    for link in item.get("links") or ():
        if link.get("rel") == relation:
            return HeatStackRef(*map(unquote, urlsplit(link["href"]).path.split("/")[-2:]))
    return None


class HeatApi:
    """Calls one cloud's Heat. Unless it is `patient`, a failed call is not retried."""

    def __init__(self, connection: CloudConnection, *, patient: bool) -> None:
        self.connection = connection
        self._api = connection.api("orchestration", patient=patient)

    def pause(self, seconds: float) -> None:
        self._api.pause(seconds)

    def _get(self, path: str, key: str | None = None, **query: Any) -> Any:
        body = self._api.get(path, **query)
        if not isinstance(body, dict) or (key and key not in body):
            raise ApiError("something other than Heat answers at its address")
        return body[key] if key else body

    def stacks(self, **filters: str) -> list[HeatItem]:
        """List the project's top-level stacks."""
        found: dict[str, HeatItem] = {}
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

    def stack(self, ref: HeatStackRef, *, outputs: bool) -> HeatItem:
        """Read one stack. With `outputs`, Heat resolves those, which may call other services."""
        stack: HeatItem = self._get(ref.path, "stack", resolve_outputs=str(outputs))
        return stack

    def is_deleted(self, ref: HeatStackRef) -> bool:
        """Say whether a stack is deleted. Heat goes on showing it until it is purged."""
        with suppress_status(404):
            return bool(self.stack(ref, outputs=False)["stack_status"] == "DELETE_COMPLETE")
        return True

    def resources(self, ref: HeatStackRef, depth: int) -> list[HeatItem]:
        return list(self._get(f"{ref.path}/resources", "resources", nested_depth=depth))

    def attributes(self, ref: HeatStackRef, resource: str, names: list[str]) -> HeatItem:
        path = f"{ref.path}/resources/{path_segment(resource)}"
        return self._get(path, "resource", with_attr=names).get("attributes") or {}

    def document(self, ref: HeatStackRef, which: str) -> HeatItem:
        """Return a stack's `template`, `environment` or `files`."""
        document: HeatItem = self._get(f"{ref.path}/{which}")
        return document

    def event_pages(self, ref: HeatStackRef, depth: int, first: int) -> Iterator[list[HeatItem]]:
        """Yield pages of a stack's events, newest first. The first page has `first` events."""
        query: dict[str, Any] = {"sort_dir": "desc", "limit": first, "nested_depth": depth}
        while True:
            page = self._get(f"{ref.path}/events", "events", **query)
            yield page
            if len(page) < query["limit"] or page[-1]["id"] == query.get("marker"):
                return
            query |= {"marker": page[-1]["id"], "limit": _EVENT_PAGE}

    def event_properties(self, ref: HeatStackRef, resource: str, event: str) -> HeatItem:
        """Return the properties that the resource had at the event. Heat hides none of them."""
        path = f"{ref.path}/resources/{path_segment(resource)}/events/{path_segment(event)}"
        return self._get(path, "event").get("resource_properties") or {}

    def change(self, ref: HeatStackRef, method: str, body: Fields | None) -> None:
        self._api.call_once(method, ref.path, body)

    def run_action(self, ref: HeatStackRef, action: str) -> None:
        self._api.call_once("POST", f"{ref.path}/actions", {action: None})
