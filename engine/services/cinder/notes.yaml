# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Cinder::Volume:
  - A volume cannot shrink, so a rollback cannot undo a larger size.
  - Changing backup_id restores that backup over the volume's data. The volume keeps the template's
    metadata.
  - As in Heat, an attached volume is detached while read_only or backup_id changes. The plan shows
    that as downtime, and is refused if a server boots from the volume.
  - The volume_type decides whether a volume can be attached to several servers. The property
    multiattach is ignored, with a warning.
  - A preview checks a volume against the quotas, but not whether one of Cinder's back ends has room.
    With scheduler_hints, the verdict is unknown.
OS::Cinder::VolumeAttachment:
  - An attachment that names its device is made before the server's other attachments.
OS::Cinder::VolumeType OS::Cinder::EncryptedVolumeType:
  - Cinder changes neither the metadata nor the encryption of a type that has volumes, so such a plan
    does not fit. The preview sees only your own project's volumes.
OS::Cinder::EncryptedVolumeType OS::Cinder::QoSAssociation:
  - It is made before the plan's volumes of that type.
OS::Cinder::QoSSpecs:
  - QoS specs are not deleted while a volume type has them.
OS::Cinder::Quota:
  - A limit on your own project is set before the plan's volumes are made, and counts in the verdict.
    A limit below what is in use does not fit.
  - As in Heat, a limit that you take out of the resource keeps its value.
  - Deleting the resource puts the limits that it has set back to their defaults. Limits that
    somebody else has set stay, though Heat would reset them too.
