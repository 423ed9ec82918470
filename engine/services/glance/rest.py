"""The quirks of Glance's API."""

from collections.abc import Iterable

from ...clouds import MARK_KEY, CloudObject
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver
from ...model.errors import CloudError


class ImageDriver(RestDriver, kind="glance.image"):
    """Reads images. It creates them only as snapshots of servers, through Nova."""

    def get_raw(self, id: str) -> CloudObject | None:
        raw: CloudObject | None = self.api.request_or_none("GET", self.url(id))
        return raw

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
            raise CloudError("an image can only be made from a server")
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
