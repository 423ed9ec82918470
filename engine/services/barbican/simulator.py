"""Simulates secrets, orders and containers. No payload is stored, and no key is generated."""

from ...clouds import CloudObject
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator, simulator_for
from ...model.errors import CloudError, join_names
from .secrets import CONTAINER, ORDER, SECRET

_NEEDED_SECRETS = {"rsa": ("private_key", "public_key"), "certificate": ("certificate",)}


class SecretSimulator(Simulator, kind=SECRET):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        if not item.pop("payload", "none").strip():
            raise CloudError("a secret's payload cannot be blank")


class SecretContainerSimulator(Simulator, kind=CONTAINER):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        refs = {entry["name"]: entry["secret_ref"] for entry in item["secret_refs"]}
        needed = _NEEDED_SECRETS.get(item["type"], ()) if refs else ()
        if missing := [f"'{name}_ref'" for name in needed if name not in refs]:
            raise CloudError(f"a container of the type {item['type']} needs {join_names(missing)}")
        store.link(item, [store.require(SECRET, ref)["id"] for ref in refs.values()])


def _generate(store: ObjectStore, kind: str, **fields: object) -> str:
    simulator = simulator_for(kind)
    return str(simulator.add(store, {"id": simulator.choose_id(store, {}), **fields})["id"])


class OrderSimulator(Simulator, kind=ORDER):
    """Makes a secret for an order of a key, or two in a container for a key pair."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        item.pop("pass_phrase", None)
        if item["type"] == "certificate":
            raise CloudError("Barbican no longer takes orders for certificates")
        if item["bit_length"] <= 0 or item["bit_length"] % 8:
            raise CloudError("an order's bit_length must be a positive multiple of 8")
        name = item["name"]
        if item["type"] == "key":
            item["secret_ref"] = _generate(store, SECRET, name=name, secret_type="symmetric")
            return
        refs = [
            {
                "name": f"{half}_key",
                "secret_ref": _generate(store, SECRET, name=name, secret_type=half),
            }
            for half in ("private", "public")
        ]
        item["container_ref"] = _generate(store, CONTAINER, name=name, type="rsa", secret_refs=refs)
