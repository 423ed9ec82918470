"""A Cinder backup service that keeps a volume's metadata, and none of its data.

A backup fails while its volume has the metadata key `fail_backup`.
"""

from pathlib import Path

from cinder import exception
from cinder.backup import driver, manager
from cinder.volume import volume_utils

# Cinder would run commands as root to describe this host's storage adapters.
volume_utils.brick_get_connector_properties = lambda *args, **kwargs: {}


class Manager(manager.BackupManager):
    """Attaches no device. Cinder passes a directory to the driver without opening it."""

    def _attach_device(self, *args, **kwargs):
        return {"device": {"path": "."}}

    def _detach_device(self, *args, **kwargs):
        pass


def _file(backup):
    return Path("cinder", f"backup-{backup.id}.json")


class KeepMetadata(driver.BackupDriver):
    def backup(self, backup, volume_file, backup_metadata=False):
        if "fail_backup" in self.db.volume_metadata_get(self.context, backup.volume_id):
            raise exception.BackupDriverException(reason="the volume has the key fail_backup")
        _file(backup).write_text(self.get_metadata(backup.volume_id))

    def restore(self, backup, volume_id, volume_file, volume_is_new):
        self.put_metadata(volume_id, _file(backup).read_text())

    def delete_backup(self, backup):
        _file(backup).unlink(missing_ok=True)
