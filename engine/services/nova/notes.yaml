# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Nova::Server:
  - Deleting or replacing a server destroys its ephemeral disk, and each volume that is attached with
    delete_on_termination. A rebuild overwrites the ephemeral disk and the boot volume. The preview
    names each of them.
  - A volume that is protected, retained or another stack's survives its server. That needs Nova's
    API 2.85 (Ussuri), and so does delete_on_termination for a volume that exists already.
    Rebuilding a server that boots from a volume needs 2.93 (Zed).
  - A server that is replaced hands its ports and data volumes to the new one, which the plan shows
    as downtime.
  - If the new server boots from the same volume, the old one is deleted first. A rollback makes it
    again with a new id and an empty ephemeral disk. This needs the deletion policy Delete, and is
    refused if one of the old server's mappings made a volume.
  - A resize is confirmed for you, unless somebody else began it. By default Nova resizes onto another
    host, so the verdict is unknown if only the server's own host has room.
  - A resource that reads the server's addresses waits for the steps that change them. If one reader
    cannot wait, as when a floating IP depends on it, all readers keep the earlier addresses.
  - With the user_data_format RAW, the guest gets the text as it is. With HEAT_CFNTOOLS, cloud-init
    runs it as a script, so there is no /var/log/heat-provision.log.
  - With SOFTWARE_CONFIG, user data becomes a MIME archive, which needs cloud-init. A shell script
    stays a script if the server has no resource metadata and the stack has no deployment yet.
  - Except with RAW, the resource's own metadata section is written to
    /var/lib/heat-cfntools/cfn-init-data at the first boot. Later changes reach only a guest with
    SOFTWARE_CONFIG, since nothing serves cfn-hup.
  - With SOFTWARE_CONFIG on a cloud that has Swift, the server gets a container whose name ends in
    -guest, with a signing key of its own. Its URLs work until the server is deleted. With
    POLL_TEMP_URL, the object that deployment_swift_data names gets a copy of what the guest polls.
  - As in Heat, port_extra_properties has no effect beside a port, and reservation_id cannot be used.
OS::Nova::ServerGroup:
  - The servers of an affinity or anti-affinity group are booted and resized one at a time.
  - As in Heat, only the first of the policies counts.
OS::Nova::KeyPair:
  - A key pair belongs to the user who made the stack. Only an admin can change it in that user's
    place. If the property user is given, it belongs to that user, and its id is USER_ID:NAME.
  - Without a public_key, stackview generates an RSA key of 2048 bits, with a self-signed certificate
    for the type x509.
  - A replacement with the same name deletes the old key pair first.
  - A name with "@" or "." in it needs Nova's API 2.92 (Zed).
OS::Nova::Flavor:
  - A replacement with the same name or id deletes the old flavor first.
  - As in Heat, tenants has no effect on a public flavor.
OS::Nova::HostAggregate:
  - A preview refuses to remove an aggregate's availability zone.
  - If a replacement needs the old aggregate's name, the old one is renamed first.
OS::Nova::Quota:
  - A limit on your own project is set before the plan's servers are made, and counts in the verdict.
    A limit below what is in use does not fit.
  - As in Heat, a limit that you take out of the resource keeps its value.
  - Deleting the resource puts the limits that it has set back to their defaults. Limits that
    somebody else has set stay, though Heat would reset them too.
