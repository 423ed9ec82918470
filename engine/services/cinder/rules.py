"""Heat's checks across the properties of Cinder's types, and the values for starter templates."""

from collections.abc import Iterator

from ...resources.contract import PropertyError
from ...resources.rules import NEEDS_A_QUOTA, RuleInput, at_most_one, forbids, where


def _volume_sources(p: RuleInput) -> Iterator[PropertyError]:
    """Refuse a volume that has neither a size nor a source, or that has several sources."""
    if p["backup_id"]:
        return
    if not p.has("size") and not p["snapshot_id"] and not p["source_volid"]:
        yield (), "a volume needs a size, unless it is made from a volume, snapshot or backup"
    elif not p.has("size") or p["size"]:
        yield from at_most_one("snapshot_id", "source_volid", "image")(p)


RULES = {
    "OS::Cinder::Quota": (NEEDS_A_QUOTA,),
    "OS::Cinder::Volume": (_volume_sources,),
    "OS::Cinder::VolumeType": (where("is_public", (True,), forbids("projects")),),
}

STARTERS = {"OS::Cinder::Quota": {"volumes": 10}, "OS::Cinder::Volume": {"size": 1}}
