"""REST drivers for servers and for the record of their actions."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, cast

from ...clouds import CloudObject, ObjectKind
from ...clouds.contract import poll_pause
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.api_settings import Version
from ...clouds.openstack.driver import RestDriver, without_nulls
from ...clouds.openstack.errors import sanitize_message, suppress_status
from ...model.errors import CloudError
from ...model.fit import Placement
from .features import NOVA_VERSIONS, REIMAGE, SET_DELETE_ON_TERMINATION
from .rest import FlavorDriver
from .server_volumes import is_attached

if TYPE_CHECKING:
    from ...clouds.openstack.cloud import OpenStackCloud

# The last microversion that accepts `personality`, the files to inject into a server.
_WITH_PERSONALITY: Version = (2, 56)
_STABLE_STATUSES = ("ACTIVE", "SHUTOFF", "SUSPENDED", "PAUSED", "ERROR")
_EXTENDED = {
    "host": "OS-EXT-SRV-ATTR:hypervisor_hostname",
    "instance_name": "OS-EXT-SRV-ATTR:instance_name",
    "availability_zone": "OS-EXT-AZ:availability_zone",
}


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()


# How to convert the fields of a new server that Nova takes in another form.
_ENCODE: dict[str, Callable[[Any], Any]] = {
    "user_data": _base64,
    "security_groups": lambda ids: [{"name": id} for id in ids],
    "block_device_mapping_v2": lambda mappings: [*map(without_nulls, mappings)],
    "personality": lambda files: [{"path": p, "contents": _base64(t)} for p, t in files.items()],
}


def _effective_status(raw: CloudObject) -> str:
    """Return a server's status, or BUSY or DELETING while Nova has a task under way.

    Nova shows most tasks beside the status, and lists a server as DELETED while it cleans up.
    """
    status, task = str(raw["status"]), raw.get("OS-EXT-STS:task_state")
    if status == "DELETED" or task in ("deleting", "soft-deleting"):
        return "DELETING"
    return "BUSY" if task and status in _STABLE_STATUSES else status


class ServerDriver(RestDriver, kind="nova.server"):
    """The REST driver for servers and their actions."""

    features = NOVA_VERSIONS
    subresources = {"metadata": {}, "tags": []}
    # Nova asks Neutron for each read of a server, and not for a listing of ids.
    fewest_for_a_listing = 1

    def __init__(self, cloud: "OpenStackCloud", kind: ObjectKind) -> None:
        super().__init__(cloud, kind)
        # The ids of the servers that were last seen in the status SOFT_DELETED.
        self._soft_deleted: set[str] = set()
        # By the id of a server that was last seen ACTIVE and deleting: Nova's time of that change.
        self._deleting: dict[str, str] = {}

    def get_raw(self, id: str) -> CloudObject | None:
        raw = super().get_raw(id)
        if raw and raw.get("status") == "SOFT_DELETED":
            self._soft_deleted.add(id)
        else:
            self._soft_deleted.discard(id)
        is_deleting = raw and raw.get("OS-EXT-STS:task_state") == "deleting"
        if raw and is_deleting and raw.get("status") == "ACTIVE" and raw.get("updated"):
            self._deleting[id] = raw["updated"]
        else:
            self._deleting.pop(id, None)
        return raw

    def ids_with_status(self, status: str) -> set[str]:
        """List the ids of the servers in a status. Nova need not ask Neutron to answer this.

        A member cannot filter by task. A server that is being deleted stays ACTIVE until that ends
        or fails, so for DELETING this lists those that changed lately and are still ACTIVE.
        """
        if status != "DELETING":
            return super().ids_with_status(status)
        if not (times := [*self._deleting.values()]):
            return set()
        listing = self.list_at(self.path, status="ACTIVE", **{"changes-since": min(times)})
        return {item["id"] for item in listing}

    def from_raw(self, raw: CloudObject) -> CloudObject:
        item = super().from_raw(raw) | {name: raw.get(field) for name, field in _EXTENDED.items()}
        # Drop the user data, which an admin is shown, and a fault's details, which are a traceback.
        item.pop("OS-EXT-SRV-ATTR:user_data", None)
        if "fault" in raw:
            item["fault"] = {"message": sanitize_message(raw["fault"].get("message", ""))}
        return item | {
            "status": _effective_status(raw),
            "flavor": self._flavor(raw.get("flavor") or {}),
            "image": {"id": raw["image"]["id"]} if raw.get("image") else "",
            "cells": [],
        }

    def _flavor(self, embedded: CloudObject) -> CloudObject:
        """Return the flavor that Nova embeds in a server, with its `name` and `id` added.

        The id is empty if the flavor has been deleted, or now has other sizes.
        """
        name = embedded.get("original_name")
        sizes = {key: embedded.get(key) for key in ("vcpus", "ram", "disk")}
        flavors = cast(FlavorDriver, self.cloud.driver("flavor"))
        same = [f["id"] for f in flavors.find_cached(name) if sizes.items() <= f.items()]
        return embedded | {"name": name, "id": same[0] if same else ""}

    def find_by_name(self, name: str) -> list[CloudObject]:
        # Nova's name filter is a regular expression, in the dialect of its database.
        listing = self.list_raw(name=f"^{re.sub(r'[^A-Za-z0-9]+', '.+', name)}$")
        return [self.from_raw(raw) for raw in listing if raw.get("name") == name]

    def mark_candidates(self, mark: str) -> Iterable[CloudObject]:
        return self.list_raw(tags=mark)

    def post(self, fields: CloudObject) -> CloudObject:
        server = {name: value for name, value in fields.items() if value not in (None, "", [], {})}
        body: CloudObject = {"server": server}
        if hints := server.pop("scheduler_hints", None):
            body["os:scheduler_hints"] = hints
        mappings = server.get("block_device_mapping_v2", [])
        if mappings and "imageRef" in server and all(m["boot_index"] != 0 for m in mappings):
            # Nova refuses a list of disks that lacks the boot disk, even if that is the image.
            image = {"source_type": "image", "uuid": server["imageRef"], "boot_index": 0}
            local = {"destination_type": "local", "delete_on_termination": True}
            server["block_device_mapping_v2"] = [image | local, *mappings]
        server |= {name: encode(server[name]) for name, encode in _ENCODE.items() if name in server}
        server.setdefault("networks", "auto")
        at_most = _WITH_PERSONALITY if "personality" in server else None
        response = self.api.send("POST", self.path, body, at_most=at_most)
        return {"id": self.api.parse_body(response)["server"]["id"]}

    def from_created(self, raw: CloudObject) -> CloudObject:
        return self.reread(raw["id"])

    def delete(self, id: str) -> None:
        # Where deletes are deferred, the server would keep its ports and volumes for days.
        if id in self._soft_deleted:
            with suppress_status(404):
                self.post_action(id, "forceDelete")
        else:
            super().delete(id)

    def do_resize(self, id: str, flavor_id: str, placement: Placement | None = None) -> None:
        self.post_action(id, "resize", {"flavorRef": flavor_id})

    def do_confirm_resize(self, id: str) -> None:
        # An earlier attempt, or the cloud's own timer, has confirmed it already.
        with suppress_status(400, 409):
            self.post_action(id, "confirmResize")

    def do_rebuild(
        self,
        id: str,
        image_id: str,
        user_data: str | None = None,
        preserve_ephemeral: bool = False,
        reimage: bool = False,
    ) -> None:
        """Rebuild the server. Without `reimage`, Nova leaves a boot volume as it is."""
        arguments = {"imageRef": image_id, "preserve_ephemeral": preserve_ephemeral}
        if user_data is not None:
            arguments["user_data"] = _base64(user_data) or None
        version = NOVA_VERSIONS[REIMAGE] if reimage else None
        body = {"rebuild": arguments}
        self.api.call_once("POST", f"{self.url(id)}/action", body, exactly=version)

    def _attachment_url(self, id: str, volume_id: str) -> str:
        return f"{self.url(id)}/os-volume_attachments/{path_segment(volume_id)}"

    def do_set_delete_on_termination(self, id: str, volume_id: str, delete: bool) -> None:
        body = {"volumeAttachment": {"volumeId": volume_id, "delete_on_termination": delete}}
        version = NOVA_VERSIONS[SET_DELETE_ON_TERMINATION]
        self.api.call("PUT", self._attachment_url(id, volume_id), body, exactly=version)

    def do_change_password(self, id: str, password: str) -> None:
        self.post_action(id, "changePassword", {"adminPass": password})

    def do_stop(self, id: str) -> None:
        self.post_action(id, "os-stop")

    def do_start(self, id: str) -> None:
        self.post_action(id, "os-start")

    def do_suspend(self, id: str) -> None:
        self.post_action(id, "suspend")

    def do_resume(self, id: str) -> None:
        self.post_action(id, "resume")

    def do_attach_interface(self, id: str, port: str | None = None, tag: str | None = None) -> None:
        given = {name: value for name, value in (("port_id", port), ("tag", tag)) if value}
        self.api.call_once("POST", f"{self.url(id)}/os-interface", {"interfaceAttachment": given})

    def do_detach_interface(self, id: str, port_id: str) -> None:
        self.api.call_once("DELETE", f"{self.url(id)}/os-interface/{path_segment(port_id)}")
        self.wait_until(
            lambda: (self.cloud.read("port", port_id) or {}).get("device_id") != id,
            f"detach port {port_id}",
        )

    def do_attach_volume(self, id: str, volume_id: str, device: str | None = None) -> None:
        body = {
            "volumeAttachment": without_nulls({"volumeId": volume_id, "device": device or None})
        }
        self.api.call_once("POST", f"{self.url(id)}/os-volume_attachments", body)
        self._wait_for_volume(id, volume_id, "attach")

    def do_detach_volume(self, id: str, volume_id: str) -> None:
        self.api.call_once("DELETE", self._attachment_url(id, volume_id))
        self._wait_for_volume(id, volume_id, "detach")

    def _wait_for_volume(self, id: str, volume_id: str, verb: str) -> None:
        """Wait until Nova and Cinder agree that an attach or a detach, as `verb` says, is done.

        Nova lists the device for a moment after Cinder has released it. A failure shows only among
        the server's actions, and raises `CloudError` here.
        """

        def done() -> bool:
            volume = self.cloud.read("volume", volume_id) or {"status": "", "attachments": []}
            if volume["status"] in ("reserved", "attaching", "detaching"):
                return False
            listed = self.api.request_or_none("GET", self._attachment_url(id, volume_id))
            if is_attached(volume, id) == bool(listed) == (verb == "attach"):
                return True
            for latest in self.cloud.search("server_action", server_id=id):
                if latest["action"] == f"{verb}_volume" and latest["failed"]:
                    raise CloudError(f"Nova could not {verb} volume {volume_id}")
            return False

        self.api.pause(poll_pause(0, self.cloud.poll_seconds))  # It is never done at once.
        self.wait_until(done, f"{verb} volume {volume_id}")


class ServerActionDriver(RestDriver, kind="nova.server_action"):
    """Reads the latest action on a server, with the names of its events that failed.

    The only call that it supports is `search(server_id=...)`.
    """

    def search(self, **fields: str) -> list[CloudObject]:
        path = f"/servers/{path_segment(fields['server_id'])}/os-instance-actions"
        found = []
        for action in self.api.get(path, limit=1)["instanceActions"]:
            detail = self.api.get(f"{path}/{path_segment(action['request_id'])}")["instanceAction"]
            # Nova says what went wrong only from 2.84 on, and then only to some users.
            events = detail.get("events") or ()
            failed = [event["event"] for event in events if event.get("result") == "Error"]
            failed = failed or (["request"] if action.get("message") else [])
            found.append({"id": action["request_id"], "action": action["action"], "failed": failed})
        return found
