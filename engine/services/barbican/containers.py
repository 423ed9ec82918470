"""Containers, which group secrets under names. A secret can be deleted while one holds it."""

from ...clouds import CloudObject
from ...model.values import Value
from ...resources.object_type import ObjectType
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing
from .secrets import CONTAINER, SECRET, STATUS, barbican_api

_TYPES = {"OS::Barbican::RSAContainer": "rsa", "OS::Barbican::CertificateContainer": "certificate"}


class Container(ObjectType):
    """A container of any type. In a typed one, a property `NAME_ref` gives the secret NAME."""

    def creation_fields(self, existing: Existing) -> CloudObject:
        given = existing.properties
        refs = {
            name.removesuffix("_ref"): ref for name, ref in given.items() if name.endswith("_ref")
        }
        refs |= {entry["name"]: entry["ref"] for entry in given.get("secrets", ())}
        return self.to_fields(existing, ["name"]) | {
            "type": _TYPES.get(self.name, "generic"),
            "secret_refs": [
                {"name": name, "secret_ref": existing.id_of(SECRET, ref)}
                for name, ref in refs.items()
                if ref
            ],
        }

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        refs = {entry["name"]: entry["secret_ref"] for entry in item["secret_refs"]}
        return {"container_ref": item["id"], "secret_refs": refs}


_FIRST, _SECOND = (Example("OS::Barbican::Secret", payload=f"payload {n}") for n in (1, 2))

ResourceSpec(
    "OS::Barbican::GenericContainer",
    kind=CONTAINER,
    api=barbican_api("container"),
    status=STATUS,
    noun="secret container",
    defaults={"status": "ACTIVE", "consumers": []},
    also_uses=["secret_refs.secret_ref"],
    not_sent=["secrets"],
    hooks=Container,
    example={"secrets": [{"name": "one", "ref": _FIRST}]},
    update_example={"secrets": [{"name": "two", "ref": _SECOND}]},
)
ResourceSpec(
    "OS::Barbican::RSAContainer",
    kind=CONTAINER,
    not_sent=["private_key_ref", "private_key_passphrase_ref", "public_key_ref"],
    hooks=Container,
    example={"private_key_ref": _FIRST, "public_key_ref": _SECOND},
    update_example={"private_key_ref": _SECOND, "public_key_ref": _FIRST},
)
ResourceSpec(
    "OS::Barbican::CertificateContainer",
    kind=CONTAINER,
    not_sent=[
        "certificate_ref",
        "intermediates_ref",
        "private_key_ref",
        "private_key_passphrase_ref",
    ],
    hooks=Container,
    example={"certificate_ref": _FIRST},
    update_example={"private_key_ref": _SECOND},
)
