"""The key pair type."""

from collections.abc import Iterable

from ...clouds import NO_STATUS, CloudObject, Rest
from ...model.values import Secret, Value, reveal
from ...resources.contract import PlanContext, Properties, PropertyError
from ...resources.demand import Demand
from ...resources.property_values import is_text
from ...resources.spec import ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType, UniqueNameType
from . import features


def _public_key(existing: Existing) -> str:
    """Return the public key that the template gives or that was generated, or else empty text."""
    return str(existing.properties.get("public_key") or existing.data.get("public_key", ""))


class KeyPair(DeleteFirstType, UniqueNameType):
    """A key pair. Without a `public_key`, stackview generates the keys itself.

    They are recorded before Nova is called, so that a kill cannot lose the private key. Each user
    has names of their own, so the object of a key pair with a `user` is called `USER_ID:NAME`.
    """

    recognisable = True
    reference_attribute = "name"

    def name_of(self, existing: Existing) -> str:
        name, user = super().name_of(existing), existing.properties.get("user")
        return f"{existing.id_of('user', user)}:{name}" if user else name

    def holds(self, properties: Properties) -> Iterable[str]:
        user = properties.get("user")
        for held in super().holds(properties) if not user or is_text(user) else ():
            yield f"{held} of user '{user}'" if user else held

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        # Nova counts key pairs for each user, and the quota that is read is the present user's.
        return None if properties.get("user") else super().demand(properties, context)

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        name = properties["name"]
        if not properties.get("user"):
            yield from super().check_in_cloud(properties, before, context)
        elif is_text(name) and (user := context.find("user", properties["user"])):
            yield from super().check_in_cloud({"name": f"{user['id']}:{name}"}, before, context)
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
        fields = super().creation_fields(existing)
        return fields | {"name": self.name_of(existing), "public_key": _public_key(existing)}

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        private = reveal(existing.data.get("private_key"))
        name = existing.properties["name"] if existing.properties.get("user") else item["name"]
        return {"name": name, "private_key": Secret(private) if private else ""}

    async def create(self, step: Step) -> None:
        if not _public_key(step):
            from ._key_generation import generate_keys

            key_type = step.properties.get("type")
            step.data["public_key"], private = await step.call(generate_keys, key_type)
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
    rename={"user": "user_id"},
    not_sent=["public_key", "save_private_key"],
    hooks=KeyPair,
    example={"name": "ops@example.org"},
    update_example={"save_private_key": True},
)
