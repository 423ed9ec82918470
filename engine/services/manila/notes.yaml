# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Manila::Share:
  - A new size, share type or share network replaces the share, and loses its data.
  - Removing an access rule is shown as downtime. Rules that somebody else has added are left alone.
  - A preview checks the quotas of shares and of their size, but not whether a back end has room.
OS::Manila::ShareNetwork:
  - Security services that somebody else has added are left alone.
OS::Manila::SecurityService:
  - The password is always masked, and so is any parameter that is passed to it.
