"""Rewrites what a dry run says of cloud objects, so that it names stacks and resources."""

import json
import re
from collections.abc import Collection, Iterable
from functools import cached_property

from ..clouds import ASSUMED, CloudObject
from ..clouds.kinds import find_kind, in_words
from ..clouds.simulated.copies import CloudCopy
from ..model.errors import join_names
from ..model.values import MASK, conceal, has_secret, leaves, reveal
from ..model.views import Owner
from ..planning.context import PriorState
from ..running.context import UUID, learn_stack_secrets, values_of_stacks
from .run import DryRun

_ADDRESS = re.compile(r"(?<![\w.:])(?:\d+(?:\.\d+){3}|[0-9a-f:]*:[0-9a-f]+)(?!\w|\.\d)")


def _replace_addresses(text: str, addresses: Collection[str], words: str) -> str:
    return _ADDRESS.sub(lambda found: words if found[0] in addresses else found[0], text)


class Namer:
    """Finds the owners of objects, and masks secrets and made-up values in messages."""

    def __init__(self, run: DryRun, prior: PriorState, cloud: CloudCopy) -> None:
        self._run, self._prior, self._cloud, self._objects = run, prior, cloud, cloud.store
        # The names of the stacks whose secrets the scrubber has been taught.
        self._learned_stacks: set[str] = set()

    @cached_property
    def _owners(self) -> dict[str, Owner]:
        own = (record for record in self._prior.records if record.id and not record.external)
        ours = {str(record.id): Owner(self._prior.name, record.path) for record in own}
        return self._run.object_owners | ours

    @cached_property
    def _first_versions(self) -> dict[str, str]:
        writes = reversed(self._objects.writes)
        return {w.id: text for w in writes if (text := w.before or w.after)}

    def find(self, id: str) -> CloudObject:
        """Return an object as it first was, even if the dry run has deleted it, or else `{}`."""
        text = self._first_versions.get(id)
        return dict(json.loads(text)) if text else self._objects.find_any(id) or {}

    def _devices_of(self, id: str) -> list[str]:
        """Return the id of the server, router or the like to which a port belongs, if any."""
        return UUID.findall(self.find(id).get("device_id") or "")

    def parents_of(self, id: str) -> list[str]:
        """Return the ids of the objects with which an object is deleted, such as a rule's group."""
        item = self.find(id)
        kind = find_kind(item["kind"]) if item else None
        ids = (item.get(field) for field in (kind.deleted_with if kind else ()))
        return [id for id in ids if id and self.find(id)]

    def direct_owner(self, id: str) -> Owner | None:
        """Return the resource, of any stack in the state, whose own object has this id."""
        return self._owners.get(id)

    def is_in_heat(self, id: str) -> bool:
        """Say whether an object, or the device that has it, belongs to another stack in Heat."""
        near = (id, *self._devices_of(id))
        is_known = id in self._objects.made or any(each in self._owners for each in near)
        return not is_known and any(map(self._cloud.owners, near))

    def owner_in_words(self, id: str) -> str | None:
        """Name the resource that owns an object or, for a port, the device that has it."""
        if id in self._objects.made:
            return self._objects.made[id][0]
        for each in (id, *self._devices_of(id)):
            if owner := self._owners.get(each):
                return f"{owner.resource} of stack '{owner.stack}'"
            if words := self._cloud.owners(each):
                return words
        return None

    @cached_property
    def _secret_names(self) -> set[str]:
        """Return the ids of the objects with secret names, and teach the scrubber all secrets."""
        run = self._run
        learn_stack_secrets(run.scrubber, run.writer, self._prior.records)
        run.scrubber.learn(dict(self._prior.parameters))
        run.scrubber.learn(conceal(sorted(run.writer.store.secret_ids())))
        run.scrubber.learn_names(self.find(id).get("name", "") for id in run.ids_with_secret_names)
        return run.ids_with_secret_names

    def _learn_secrets_of_owners(self, ids: Iterable[str]) -> None:
        """Teach the scrubber the secrets of the stacks that own these objects, or their wholes."""
        near = (each for id in ids for each in (id, *self._devices_of(id), *self.parents_of(id)))
        names = {owner.stack for owner in map(self.direct_owner, near) if owner}
        run = self._run
        run.scrubber.learn(values_of_stacks(run.writer.store, names - self._learned_stacks))
        self._learned_stacks |= names

    def explain(self, text: str, holders: Collection[str] = ()) -> str:
        """Return a message that is safe to show, with the owner beside each object in it.

        An address that the dry run chose is left out, since the apply may choose another.
        """
        chosen = {address for _, address in self._objects.chosen}
        return _replace_addresses(self.explain_existing(text, holders), chosen, "(new address)")

    def explain_existing(self, text: str, holders: Collection[str] = ()) -> str:
        """Like `explain`, for a message whose addresses were all in use before the dry run."""
        mentioned, secret_names = dict.fromkeys(UUID.findall(text)), self._secret_names
        self._learn_secrets_of_owners([*mentioned, *holders])
        # Secrets are masked first, while they are still whole.
        scrub = self._run.scrubber.scrub
        text = self._without_values_from_heat(scrub(text), [*mentioned, *holders])
        # A message that quotes an address is about where that address may be.
        with_ranges = _ADDRESS.search(text) or MASK in text
        for id in mentioned:
            block = self._range_to_show(id) if with_ranges else None
            if id in self._objects.made:
                name = self.find(id).get("name") or self._objects.made[id][1]
                for spelling in (f"'{scrub(name)}' ({id})", f"'{MASK}' ({id})", id):
                    text = text.replace(spelling, self._made_up(id, block))
                continue
            if id in secret_names:
                text = text.replace(f"'{self.find(id).get('name')}' ({id})", f"'{MASK}' ({id})")
            facts = ", ".join(filter(None, (block, self.owner_in_words(id))))
            if facts and f"({id})" in text:
                text = text.replace(f"({id})", f"({id}, {facts})", 1)
            elif facts:
                text = text.replace(id, f"{id} ({facts})", 1)
        others = [self._holder_in_words(id) for id in holders if id not in mentioned]
        return f"{text}; held by {join_names([*dict.fromkeys(others)])}" if others else text

    def _without_values_from_heat(self, text: str, ids: Iterable[str]) -> str:
        """Take out of a message the names and addresses of these objects, if Heat owns them.

        Heat does not say which of another stack's values come from hidden parameters.
        """
        for id in ids:
            item = self.find(id)
            theirs = {*_ADDRESS.findall(json.dumps(item))} - self._own_addresses
            shown, named = (
                theirs.intersection(_ADDRESS.findall(text)),
                f"'{item.get('name')}' ({id})",
            )
            if (shown or named in text) and self.is_in_heat(id):
                text = _replace_addresses(text.replace(named, id), shown, MASK)
        return text

    @cached_property
    def _own_addresses(self) -> set[str]:
        """Return the addresses that this stack's template asks for."""
        given = [[r.properties, r.attempted] for r in self._run.writer.records.values()]
        texts = (value for value in leaves(reveal(given)) if isinstance(value, str))
        return {address for text in texts for address in _ADDRESS.findall(text)}

    def _range_to_show(self, id: str) -> str | None:
        """Return a subnet's range, unless it is made up or may come from any stack's secret."""
        item = self.find(id)
        if not item.get("cidr") or item.get(ASSUMED):
            return None
        records = (*self._prior.records, *self._run.writer.records.values())
        if own := [record for record in records if record.id == id and not record.external]:
            from_pool = id in self._objects.made and item.get("subnetpool_id")
            is_unfit = from_pool or any(has_secret(r.properties.get("cidr")) for r in own)
        else:
            is_unfit = self.owner_in_words(id)
        return None if is_unfit else self._run.scrubber.scrub(item["cidr"])

    def _holder_in_words(self, id: str) -> str:
        """Name an object's owner or, as for a group's rule, the owner of what it is part of."""
        if owner := self.owner_in_words(id):
            return owner
        item = self.find(id)
        whole = next(filter(None, map(self.owner_in_words, self.parents_of(id))), None)
        named = f"{in_words(item['kind'])} {id}" if item else id
        return f"{named} in {whole}" if whole else named

    def _made_up(self, id: str, block: str | None) -> str:
        """Return the words that stand for an object which exists only in the dry run."""
        path = self._objects.made[id][0]
        facts = f"new, {block}" if block else "new"
        return f"{path} ({facts})" if id in self._made_resources else f"of {path}"

    @cached_property
    def _made_resources(self) -> set[str | None]:
        return {record.id for record in self._run.writer.records.values()}
