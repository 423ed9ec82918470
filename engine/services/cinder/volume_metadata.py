"""Facts about Cinder's volumes that the volume type and both clouds share."""

from ...clouds import CloudObject, Fields

# Cinder shows these among a volume's metadata, though it sets them itself.
_SET_BY_CINDER = ("readonly", "attached_mode", "src_backup_id")


def user_metadata(metadata: Fields | None) -> CloudObject:
    return {key: value for key, value in (metadata or {}).items() if key not in _SET_BY_CINDER}
