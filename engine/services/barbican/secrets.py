"""Secrets, and orders for keys. Their ids are URLs, and none of them can be changed."""

import base64
from collections.abc import Iterable, Mapping

from ...clouds import CloudObject, ObjectKind, Rest, Status
from ...model.values import Secret, Value, conceal, reveal
from ...resources.contract import Diagnostic, PlannedStep, Properties
from ...resources.object_type import ObjectType
from ...resources.property_values import compute_from
from ...resources.spec import ResourceSpec
from ...resources.step import Existing

SECRET, ORDER, CONTAINER = "barbican.secret", "barbican.order", "barbican.container"
STATUS = Status(["PENDING"], ["ERROR"])
# The payload of the secret with the same id. It is a kind of its own, so that reading or listing
# secrets never fetches one.
PAYLOAD = ObjectKind("barbican.payload", Rest("/secrets", href_ids=True), simulated=False).key


def barbican_api(noun: str) -> Rest:
    """Return the API of secrets, orders or containers."""
    return Rest(f"/{noun}s", wrapped=False, update=None, id_field=f"{noun}_ref", href_ids=True)


def payload_text(data: bytes) -> str:
    """Return a payload as text. One that is not UTF-8 is given in base64."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return base64.b64encode(data).decode()


def _read_payload(existing: Existing, secret_id: str) -> Value:
    """Return a secret's payload, marked as secret, or None if it has none or may not be read."""
    return conceal((existing.cloud.read(PAYLOAD, secret_id) or {}).get("text"))


def _stored_payload(given: Properties) -> str:
    """Return what Barbican makes of the payload that it is sent."""
    text: str = given["payload"].strip()
    return payload_text(base64.b64decode(text)) if given.get("payload_content_encoding") else text


class BarbicanSecret(ObjectType):
    """A secret. The simulator is never left holding its payload."""

    def keeps_data(self, properties: Properties) -> bool:
        return True

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties["secret_type"])

    def foresee(self, properties: Properties) -> dict[str, Value]:
        if not reveal(properties.get("payload")):
            return {}
        given = {name: properties.get(name) for name in ("payload", "payload_content_encoding")}
        try:
            return {"decrypted_payload": compute_from(given, _stored_payload)}
        except ValueError:  # It is not base64, which the rules or else Barbican report.
            return {}

    def creation_fields(self, existing: Existing) -> CloudObject:
        fields = super().creation_fields(existing)
        return {"payload_content_type": "text/plain"} | fields if "payload" in fields else fields

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        if known := self.foresee(existing.properties):
            return {name: conceal(value) for name, value in known.items()}
        has_payload = item.get("content_types")
        return {"decrypted_payload": _read_payload(existing, item["id"])} if has_payload else {}


class Order(ObjectType):
    """An order for a key or a key pair. As in Heat, deleting it leaves what it has generated."""

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        if planned_step.action == "DELETE":
            text = f"as in Heat, the keys that {planned_step.path} generated stay in Barbican"
            yield Diagnostic("warning", text)
        elif planned_step.action == "CREATE" and planned_step.properties.get("pass_phrase"):
            text = (
                "as in Heat, 'pass_phrase' is sent, but Barbican does not encrypt the key with it"
            )
            yield Diagnostic("warning", text, ["pass_phrase"])

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{properties.get('algorithm', '')} {properties.get('bit_length', '')}".strip()

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        found: dict[str, Value] = {"order_ref": item["id"]}
        cloud, container_id = existing.cloud, item.get("container_ref")
        container = cloud.read(CONTAINER, container_id) if container_id else None
        for entry in container["secret_refs"] if container else ():
            if (name := entry["name"]) in self.schema.attributes:
                stand_in = Secret(f"simulated-{name}-{item['id'][-12:]}")
                is_real = not cloud.simulated
                found[name] = _read_payload(existing, entry["secret_ref"]) if is_real else stand_in
        return found


ResourceSpec(
    "OS::Barbican::Secret",
    kind=SECRET,
    api=barbican_api("secret"),
    status=STATUS,
    defaults={"status": "ACTIVE"},
    write_only=["payload"],
    secret=["payload"],
    hooks=BarbicanSecret,
    example={"payload": "the first payload"},
    update_example={"payload": "the second payload"},
)
ResourceSpec(
    "OS::Barbican::Order",
    kind=ORDER,
    api=barbican_api("order"),
    status=STATUS,
    defaults={"status": "ACTIVE"},
    also_uses=["secret_ref", "container_ref"],
    weak=["source_container_ref"],
    secret=["pass_phrase"],
    hooks=Order,
    example={"type": "key", "algorithm": "aes", "bit_length": 128},
    update_example={"bit_length": 256},
)
