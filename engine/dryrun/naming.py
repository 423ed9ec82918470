"""Rewrites what a dry run says of cloud objects, so that it names stacks and resources."""

import json
import re
from collections.abc import Collection, Iterable
from functools import cached_property

from ..clouds import CloudObject
from ..clouds.kinds import find_kind, in_words
from ..clouds.simulated.copies import CloudCopy
from ..model.errors import join_names
from ..model.values import MASK, conceal
from ..model.views import Owner
from ..planning.context import PriorState
from ..running.context import UUID, values_of_stacks
from .run import DryRun

_ADDRESS = re.compile(r"(?<![\w.:])(?:\d+(?:\.\d+){3}|[0-9a-f:]*:[0-9a-f]+)(?!\w|\.\d)")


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

    def _find(self, id: str) -> CloudObject:
        text = self._first_versions.get(id)
        return dict(json.loads(text)) if text else self._objects.find_any(id) or {}

    def _devices_of(self, id: str) -> list[str]:
        """Return the id of the server, router or the like to which a port belongs, if any."""
        return UUID.findall(self._find(id).get("device_id") or "")

    def _parents_of(self, id: str) -> list[str]:
        """Return the ids of the objects with which an object is deleted, such as a rule's group."""
        item = self._find(id)
        kind = find_kind(item["kind"]) if item else None
        return [str(item.get(field)) for field in (kind.deleted_with if kind else ())]

    def direct_owner(self, id: str) -> Owner | None:
        """Return the resource, of any stack in the state, whose own object has this id."""
        return self._owners.get(id)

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
        """Return the ids of the objects with secret names, and teach the scrubber those names."""
        run = self._run
        run.scrubber.learn(conceal(sorted(run.writer.store.secret_ids())))
        run.scrubber.learn_names(self._find(id).get("name", "") for id in run.ids_with_secret_names)
        return run.ids_with_secret_names

    def _learn_secrets_of_owners(self, ids: Iterable[str]) -> None:
        """Teach the scrubber the secrets of the stacks that own these objects, or their wholes."""
        near = (each for id in ids for each in (id, *self._devices_of(id), *self._parents_of(id)))
        names = {owner.stack for owner in map(self.direct_owner, near) if owner}
        run = self._run
        run.scrubber.learn(values_of_stacks(run.writer.store, names - self._learned_stacks))
        self._learned_stacks |= names

    def explain(self, text: str, holders: Collection[str] = ()) -> str:
        """Return a message that is safe to show, with the owner beside each object in it.

        An address that the dry run chose is left out, since the apply may choose another.
        """
        chosen = {address for _, address in self._objects.chosen}
        text = self.explain_existing(text, holders)
        return _ADDRESS.sub(lambda found: "(new address)" if found[0] in chosen else found[0], text)

    def explain_existing(self, text: str, holders: Collection[str] = ()) -> str:
        """Like `explain`, for a message whose addresses were all in use before the dry run."""
        mentioned, secret_names = dict.fromkeys(UUID.findall(text)), self._secret_names
        self._learn_secrets_of_owners([*mentioned, *holders])
        # Secrets are masked first, while they are still whole.
        scrub = self._run.scrubber.scrub
        text = scrub(text)
        for id in mentioned:
            owner = self.owner_in_words(id)
            if id in self._objects.made:
                name = self._find(id).get("name") or self._objects.made[id][1]
                for spelling in (f"'{scrub(name)}' ({id})", f"'{MASK}' ({id})", id):
                    text = text.replace(spelling, self._made_up(id))
                continue
            if id in secret_names:
                text = text.replace(f"'{self._find(id).get('name')}' ({id})", f"'{MASK}' ({id})")
            if owner and f"({id})" in text:
                text = text.replace(f"({id})", f"({id}, {owner})", 1)
            elif owner:
                text = text.replace(id, f"{id} ({owner})", 1)
        others = [self._holder_in_words(id) for id in holders if id not in mentioned]
        return f"{text}; held by {join_names([*dict.fromkeys(others)])}" if others else text

    def _holder_in_words(self, id: str) -> str:
        """Name an object's owner or, as for a group's rule, the owner of what it is part of."""
        if owner := self.owner_in_words(id):
            return owner
        item = self._find(id)
        whole = next(filter(None, map(self.owner_in_words, self._parents_of(id))), None)
        named = f"{in_words(item['kind'])} {id}" if item else id
        return f"{named} in {whole}" if whole else named

    def _made_up(self, id: str) -> str:
        """Return the words that stand for an object which exists only in the dry run."""
        path = self._objects.made[id][0]
        return f"{path} (new)" if id in self._made_resources else f"of {path}"

    @cached_property
    def _made_resources(self) -> set[str | None]:
        return {record.id for record in self._run.writer.records.values()}
