"""Reads secrets, orders and containers for an import. Barbican lists only the project's own."""

from ...clouds import CloudObject
from ...importing.drafts import Draft, ObjectRef
from ...importing.importers import ObjectImporter
from .secrets import CONTAINER, ORDER, SECRET

_CONTAINERS = {"rsa": "RSAContainer", "certificate": "CertificateContainer"}


class SecretImporter(ObjectImporter, kind=SECRET):
    is_project_scoped = True

    def flatten(self, fields: CloudObject) -> CloudObject:
        # A template can describe the payload only if it has that too.
        return {name: value for name, value in fields.items() if not name.startswith("payload")}

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        for name in ("payload_content_type", "payload_content_encoding"):
            draft.omitted.pop(name, None)
        draft.notes.append("its payload is not in the template, so a new one would be empty")


class OrderImporter(ObjectImporter, kind=ORDER):
    is_project_scoped = True

    def flatten(self, fields: CloudObject) -> CloudObject:
        return dict(fields.get("meta") or {}) | fields


class SecretContainerImporter(ObjectImporter, kind=CONTAINER):
    is_project_scoped = True

    def choose_type(self, fields: CloudObject) -> str:
        return f"OS::Barbican::{_CONTAINERS.get(fields['type'], 'GenericContainer')}"

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        refs = [(e.get("name"), ObjectRef(SECRET, e["secret_ref"])) for e in fields["secret_refs"]]
        if fields["type"] not in _CONTAINERS:
            draft.write("secrets", [{"name": name or "", "ref": ref} for name, ref in refs], [])
        for name in (name for name in draft.type.schema.properties if name.endswith("_ref")):
            draft.write(name, dict(refs).get(name.removesuffix("_ref")))
