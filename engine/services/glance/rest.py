"""The quirks of Glance's API."""

from collections.abc import Iterable

from ...clouds import MARK_KEY, CloudObject
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver, without_nulls
from ...clouds.openstack.errors import sanitize_message, suppress_status
from ...model.errors import CloudError
from .images import WEB_DOWNLOAD


class ImageDriver(RestDriver, kind="glance.image"):
    """The REST driver for images. The snapshot of a server is made through Nova."""

    patch_headers = {"Content-Type": "application/openstack-images-v2.1-json-patch"}

    def require_feature(self, name: str) -> None:
        """Raise `CloudError` if Glance does not offer this method of import."""
        with suppress_status(403, 404):
            if name not in self.api.get("/info/import")["import-methods"]["value"]:
                raise CloudError(f"the cloud's Glance has not enabled the import method '{name}'")

    def read(self, id: str) -> CloudObject | None:
        """Read an image. For one that a stack made, add its members and why an import failed."""
        raw = self.get_raw(id)
        if raw and MARK_KEY in raw:
            with suppress_status(403, 404):
                if raw["visibility"] == "shared":
                    listed = self.api.get(f"{self.url(id)}/members")["members"]
                    raw["members"] = [entry["member_id"] for entry in listed]
                if raw["status"] == "queued":
                    tasks = self.api.get(f"{self.url(id)}/tasks")["tasks"]
                    last: CloudObject = max(tasks, key=lambda task: task["created_at"], default={})
                    if last.get("status") == "failure":
                        raw["fault"] = {"message": sanitize_message(last["message"])}
        return raw and self.from_raw(raw)

    def from_raw(self, raw: CloudObject) -> CloudObject:
        return {name: value for name, value in super().from_raw(raw).items() if name != MARK_KEY}

    def find_by_name(self, name: str) -> list[CloudObject]:
        # Quoted, since Glance reads a name such as `in:a` as an operator.
        quoted = name.replace("\\", "\\\\").replace('"', '\\"')
        listing = self.list_raw(name=f'in:"{quoted}"' if ":" in name else name)
        return [self.from_raw(raw) for raw in listing if raw["name"] == name]

    def mark_candidates(self, mark: str) -> Iterable[CloudObject]:
        return self.list_raw(**{MARK_KEY: mark})

    def post(self, fields: CloudObject) -> CloudObject:
        if "instance_uuid" not in fields:
            return super().post(without_nulls(fields))
        nova = self.cloud.connection.api("compute")
        wish = {"createImage": {"name": fields["name"], "metadata": {MARK_KEY: fields[MARK_KEY]}}}
        response = nova.send(
            "POST", f"/servers/{path_segment(fields['instance_uuid'])}/action", wish
        )
        return {
            "id": nova.parse_body(response)["image_id"],
            "status": "queued",
            "name": fields["name"],
        }

    def do_download(self, id: str, location: str) -> None:
        body = {"method": {"name": WEB_DOWNLOAD, "uri": location}}
        self.api.call_once("POST", f"{self.url(id)}/import", body)

    def do_set_active(self, id: str, active: bool) -> None:
        self.api.call("POST", f"{self.url(id)}/actions/{'reactivate' if active else 'deactivate'}")

    def do_add_member(self, id: str, member: str) -> None:
        with suppress_status(409):
            self.api.call("POST", f"{self.url(id)}/members", {"member": member})

    def do_remove_member(self, id: str, member: str) -> None:
        if self.require_raw(id)["visibility"] == "shared":
            self.api.request_or_none("DELETE", f"{self.url(id)}/members/{path_segment(member)}")
