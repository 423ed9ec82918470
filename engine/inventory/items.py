"""One object of the inventory, in the same form for every cloud and with its secrets masked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from ..clouds import CloudObject
from ..clouds.kinds import find_kind
from ..clouds.openstack.driver import looks_like_id
from ..model.values import MASK
from ..resources.references import values_at
from ..store import Store

# An object's kind and its id. The id alone is not unique: a flavor and an aggregate may be `1`.
ItemKey: TypeAlias = tuple[str, str]


def texts_at(fields: CloudObject, paths: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct, non-empty values at some dotted paths of an object."""
    found = (value for path in paths for _, value in values_at(fields, path.split(".")))
    return tuple(dict.fromkeys(str(value) for value in found if value))


@dataclass(frozen=True, slots=True)
class InventoryItem:
    """One object of the project, or one that another project shares with it.

    An id, a name or an address is masked if a stack made it from a secret.
    """

    # The kind's stored name, such as `port`.
    kind: str
    id: str
    name: str
    # Its IP addresses, MAC address or range.
    addresses: tuple[str, ...]
    # The ids of the objects that it uses.
    references: tuple[str, ...]
    # Whether it belongs to another project.
    foreign: bool
    # The digest of the token of the step that made it, if stackview made it on a real cloud.
    mark: str | None
    # The object as the cloud shows it, and `references`. Neither is masked, so never show them.
    fields: CloudObject = field(repr=False)
    links: tuple[str, ...] = field(repr=False)

    @property
    def key(self) -> ItemKey:
        return self.kind, self.fields["id"]

    def typed_links(self) -> Iterator[tuple[str, str | None]]:
        """Yield the id of each object that it uses, with its kind if the id does not tell that."""
        for id in self.links:
            if looks_like_id(id) or "://" in id:  # Barbican's ids are URLs.
                yield id, None
            elif declared := find_kind(self.kind):
                named = declared.references.items()
                yield from ((id, k) for path, k in named if id in texts_at(self.fields, [path]))


class ItemBuilder:
    """Turns a cloud's objects into items, and masks the secrets that the state knows of."""

    def __init__(self, store: Store) -> None:
        self._secret_ids, self._secretly_named = store.secret_ids(), store.ids_with_secret_names()
        self._secret_texts = {text.lower() for text in store.secret_texts()}

    def _shown_id(self, id: str) -> str:
        return MASK if id in self._secret_ids else id

    def build(
        self, kind: str, fields: CloudObject, foreign: bool = False, mark: str | None = None
    ) -> InventoryItem:
        id, name, declared = fields["id"], fields["name"] or "", find_kind(kind)
        addresses = texts_at(fields, declared.addresses if declared else ())
        links = texts_at(fields, [*declared.references, *declared.also_uses] if declared else ())
        secret = {address for address in addresses if address.lower() in self._secret_texts}
        # The local cloud names a floating IP after its address, and a key pair's id is its name.
        has_secret_name = id in self._secretly_named or name in secret
        return InventoryItem(
            kind,
            MASK if has_secret_name and id == name else self._shown_id(id),
            MASK if has_secret_name else name,
            tuple(MASK if address in secret else address for address in addresses),
            tuple(map(self._shown_id, links)),
            foreign,
            mark,
            fields,
            links,
        )
