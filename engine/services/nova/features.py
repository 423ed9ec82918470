"""Features that need a newer Nova. `Cloud.unavailable_reason` says why a cloud lacks one."""

import re

# Rebuilding a server writes the image to its boot volume.
REIMAGE = "server:reimage"
# The `delete_on_termination` flag of an attached volume can be changed.
SET_DELETE_ON_TERMINATION = "server:set_delete_on_termination"
# A key pair's name may hold `@` and `.`.
KEYPAIR_PUNCTUATION = "server:keypair_punctuation"

NOVA_VERSIONS = {SET_DELETE_ON_TERMINATION: (2, 85), KEYPAIR_PUNCTUATION: (2, 92), REIMAGE: (2, 93)}


def has_keypair_punctuation(name: str) -> bool:
    """Say whether a key pair's name needs the feature `KEYPAIR_PUNCTUATION`."""
    return bool(re.search("[@.]", name))
