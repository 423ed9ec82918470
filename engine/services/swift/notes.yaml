# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Swift::Container:
  - With PurgeOnDelete, a delete destroys the container's objects and their older versions. Versioning
    and sync are turned off first, so an archive, a mirror, and segments elsewhere stay as they are.
  - Unlike in Heat, a container that has a name changes in place, and one that exists already is
    never taken over.
  - stackview marks its containers with the metadata key stackview-mark. One that has lost the mark
    is neither changed nor emptied.
  - X-Account-Meta stays on the account after the container is deleted. It may not overwrite the
    account's key for temporary URLs.
