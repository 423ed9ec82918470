"""S3 buckets, which Heat maps onto Swift's containers."""

from collections.abc import Iterable
from dataclasses import replace

from ...model.plan_inputs import Observation
from ...model.values import has_unknown, reveal
from ...resources.contract import Diagnostic, PlannedStep, Properties
from ...resources.step import Existing
from ...resources.translated_type import TranslatedType
from ..swift.containers import ACCESS, CONTAINER, META

# The warning for each `AccessControl` that grants less here than it does on S3.
_NARROWED = {
    "PublicReadWrite": "anybody may read this bucket, but Swift lets nobody write without a login",
    "AuthenticatedRead": "only the users of this project may read this bucket",
}


def _tag_key(tag: Properties) -> str:
    """Return the key of the container's metadata that holds a bucket's tag."""
    return f"S3-Tag-{tag['Key']}"


def _page_key(document: str) -> str:
    """Return the key of the container's metadata for `IndexDocument` or `ErrorDocument`."""
    return f"Web-{document.removesuffix('Document')}"


class Bucket(TranslatedType):
    """An S3 bucket, which is a Swift container.

    It is private unless `AccessControl` is PublicRead or PublicReadWrite.
    """

    name = "AWS::S3::Bucket"
    original = CONTAINER
    reference_attribute = "name"
    property_map = {"AccessControl": ACCESS[0], "Tags": META, "WebsiteConfiguration": META}

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        access = reveal(planned_step.properties.get("AccessControl"))
        if planned_step.action == "CREATE" and access in _NARROWED:
            yield Diagnostic("warning", _NARROWED[access], ["AccessControl"])

    def convert(self, properties: Properties) -> Properties:
        site, tags = properties.get("WebsiteConfiguration") or {}, properties.get("Tags") or []
        meta: Properties = {}
        if not has_unknown([site, tags]):
            meta |= {_tag_key(tag): tag["Value"] for tag in tags}
            meta |= {_page_key(key): page for key, page in site.items()}
        public = properties.get("AccessControl") in ("PublicRead", "PublicReadWrite")
        return {ACCESS[0]: ".r:*" if public else None, META: meta}

    def observe(self, existing: Existing) -> Observation:
        given = existing.properties
        seen = self.inner.observe(existing.with_properties(self.translate(given)))
        found: Properties = {}
        if ACCESS[0] in seen.properties:
            found["AccessControl"] = seen.properties[ACCESS[0]] or "Private"
        if meta := seen.properties.get(META):
            tags, site = given.get("Tags") or [], given.get("WebsiteConfiguration") or {}
            now: Properties = {
                "Tags": [tag | {"Value": meta[_tag_key(tag)]} for tag in tags],
                "WebsiteConfiguration": {key: meta[_page_key(key)] for key in site},
            }
            found |= {name: value for name, value in now.items() if value and value != given[name]}
        return replace(seen, properties=found)
