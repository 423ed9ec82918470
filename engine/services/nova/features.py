"""Things that only newer clouds can do. `Cloud.lacks` tells whether a cloud can."""

import re

# Rebuilding a server writes the image to its boot volume.
REIMAGE = "server:reimage"
# The `delete_on_termination` flag of an attached volume can be changed.
SET_DELETE_ON_TERMINATION = "server:set_delete_on_termination"
# A key pair's name may hold `@` and `.`.
KEYPAIR_PUNCTUATION = "server:keypair_punctuation"

NOVA_VERSIONS = {SET_DELETE_ON_TERMINATION: (2, 85), KEYPAIR_PUNCTUATION: (2, 92), REIMAGE: (2, 93)}


def has_keypair_punctuation(name: str) -> bool:
    return bool(re.search("[@.]", name))
