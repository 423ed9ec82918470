"""The key pair type."""

from collections.abc import Iterable

from ...clouds import NO_STATUS, CloudObject, Rest
from ...model.values import Secret, Value, reveal
from ...resources.contract import PlanContext, Properties, PropertyError
from ...resources.property_values import is_text
from ...resources.spec import ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType, UniqueNameType
from . import features


def _generate_keys() -> tuple[str, str]:
    """Generate a public and a private RSA key, as Nova itself did until API version 2.92."""
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    public = key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
    private = key.private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.TraditionalOpenSSL, forms.NoEncryption()
    )
    return public.decode(), private.decode()


def _public_key(existing: Existing) -> str:
    """Return the public key that the template gives or that was generated, or else empty text."""
    return str(existing.properties.get("public_key") or existing.data.get("public_key", ""))


class KeyPair(DeleteFirstType, UniqueNameType):
    """A key pair. Without a `public_key`, stackview generates the keys itself.

    They are recorded before Nova is called, so that a kill cannot lose the private key.
    """

    recognisable = True
    reference_attribute = "name"

    def unsupported_values(self, properties: Properties) -> Iterable[PropertyError]:
        if reveal(properties.get("type")) == "x509" and not properties.get("public_key"):
            yield ["type"], "stackview does not generate x509 keys; give a public_key"

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        yield from super().check_in_cloud(properties, before, context)
        name = properties["name"]
        punctuated = is_text(name) and features.has_keypair_punctuation(name)
        if punctuated and (why := context.cloud.unavailable_reason(features.KEYPAIR_PUNCTUATION)):
            yield ["name"], f"this cloud takes no '@' or '.' in a key pair's name: {why}"

    def collides(self, before: Properties, after: Properties) -> bool:
        return self.shares_name(before, after)

    def keeps_data(self, properties: Properties) -> bool:
        return bool(properties["save_private_key"] and not properties.get("public_key"))

    def foresee(self, properties: Properties) -> dict[str, Value]:
        known = {"name": properties["name"]}
        if is_text(reveal(properties.get("public_key"))):
            known |= {"public_key": properties["public_key"], "private_key": ""}
        return known

    def read_own(self, existing: Existing) -> CloudObject | None:
        # A key pair's id is its name, so only the key shows whether somebody has recreated it.
        item, key = super().read_own(existing), _public_key(existing).strip()
        return item if item and key in ("", item.get("public_key", "").strip()) else None

    def creation_fields(self, existing: Existing) -> CloudObject:
        return super().creation_fields(existing) | {"public_key": _public_key(existing)}

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        private = reveal(existing.data.get("private_key"))
        return {"name": item["name"], "private_key": Secret(private) if private else ""}

    async def create(self, step: Step) -> None:
        if not _public_key(step):
            step.data["public_key"], private = await step.call(_generate_keys)
            if step.properties["save_private_key"]:
                step.data["private_key"] = Secret(private)
        await super().create(step)


ResourceSpec(
    "OS::Nova::KeyPair",
    kind="nova.keypair",
    api=Rest("/os-keypairs", free_ids=True),
    status=NO_STATUS,
    noun="key pair",
    quota="key_pairs",
    unsupported=["user"],
    not_sent=["public_key", "save_private_key"],
    hooks=KeyPair,
    example={"name": "ops@example.org"},
    update_example={"save_private_key": True},
)
