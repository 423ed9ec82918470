"""The base of the types whose objects must differ in a few fields, such as a policy's rules."""

from collections.abc import Iterable, Sequence

from ...model.values import Value, has_unknown
from ...resources.contract import Properties
from ...resources.interactions import Claim, IdOf
from ...resources.property_values import may_equal
from ...resources.references import resolve_references
from ...resources.unique_types import DeleteFirstType


class KeyedType(DeleteFirstType):
    """A type whose object is deleted first if another resource needs its `key`."""

    # The properties in all of which no two objects may agree.
    key: Sequence[str]

    def collides(self, before: Properties, after: Properties) -> bool:
        return all(may_equal(before.get(name), after.get(name)) for name in self.key)

    def holds(self, properties: Properties) -> Iterable[str]:
        given = {name: properties[name] for name in self.key if name in properties}
        if not has_unknown(given):
            yield f"the {self.noun} with " + ", ".join(f"{n} {v}" for n, v in given.items())

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        return map(Claim, self.holds(resolve_references(self, properties, id_of)))
