# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Barbican::Secret:
  - Deleting or replacing a secret loses its payload for good.
  - The payload is always masked, and so is any parameter that is passed to it, even one that is not
    hidden. Like a hidden parameter, it is stored in stackview's state.
  - The attribute decrypted_payload is given in base64 if it is not UTF-8.
OS::Barbican::Order:
  - As in Heat, deleting an order leaves the keys that it generated.
  - The pass_phrase is always masked. As in Heat, it does not encrypt the key.
  - Barbican no longer takes orders for certificates.
  - The keys that the local cloud gives are stand-ins, which cannot be used.
OS::Barbican::*:
  - Nothing in Barbican changes in place, so every change is a replacement.
  - get_resource gives the object's URL.
