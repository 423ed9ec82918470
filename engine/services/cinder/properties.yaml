# One line on each property, by type and dotted path. Those under "*" hold for any type here.
"*":
  description: A note for people, stored with the object.
  name: What the cloud calls it.
OS::Cinder::Volume:
  availability_zone: The storage zone to make it in. Some clouds need it to be the server's zone.
  backup_id: The backup to restore into the volume.
  image: The image to copy into the volume, which makes it bootable.
  metadata: Your own keys and values, stored with the volume.
  multiattach: Asks for a volume that several servers can share. Newer clouds use a volume_type.
  read_only: Lets servers read the volume, but not write to it.
  scheduler_hints: Wishes about the back end, such as same_host with another volume's id.
  size: The size in GB. It can grow later, but never shrink.
  snapshot_id: The snapshot whose data the volume starts with.
  source_volid: The volume to clone.
  volume_type: The class of storage. If it is left out, the cloud's default is used.
OS::Cinder::VolumeAttachment:
  instance_uuid: The server that gets the disk.
  mountpoint: The device to ask for, such as /dev/vdb. The guest may use another, and mounts nothing.
  volume_id: The volume to attach.
OS::Cinder::VolumeType:
  is_public: Whether every project may use the type.
  metadata: The extra specs that choose a back end, such as volume_backend_name.
  projects: The projects that may use the type, if it is not public.
