"""Finds what a dry run did to objects that existed before it, whoever owns them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..clouds.kinds import describe
from ..clouds.simulated.harms import Harm, harms_between
from ..model.records import Record, is_within
from ..model.remedies import Remedy
from ..model.values import leaves, reveal
from ..model.views import Owner
from ..planning.context import PriorState
from ..planning.record_index import deletion_policy
from .findings import Findings
from .naming import Namer
from .run import DryRun


def _change_first(owner: Owner) -> str:
    return f"first change stack '{owner.stack}' so that it does not need this, or delete that stack"


class SideEffects:
    """Adds each harm to the change that causes it, and refuses those that must not happen."""

    def __init__(self, run: DryRun, prior: PriorState, namer: Namer, found: Findings) -> None:
        self._run, self._prior, self._namer, self._found = run, prior, namer, found
        self._by_id = {record.id: record for record in prior.records if record.id}
        self._types = {r.path: r.type for r in (*prior.records, *run.writer.records.values())}
        deletable = run.inputs.deletable_records
        self._deleted = {r.token: r for r in prior.records if r.token in deletable}

    def collect(self, finished: bool) -> None:
        """Look at every harm. Unless the dry run `finished`, only what has vanished is final."""
        for path, harm, what in self._harms():
            if harm.vanished:
                self._add_deletion(path, harm, what)
            elif finished:
                self._add_loss(path, harm)

    def _harms(self) -> Iterator[tuple[str, Harm, str]]:
        """Yield each harm with the path of the step that began it, and the object that changed."""
        objects = self._run.objects
        versions: dict[str, list[tuple[str, str | None]]] = {}
        originals: dict[str, str | None] = {}
        for write in objects.writes:
            if originals.setdefault(write.id, write.before):
                versions.setdefault(write.id, []).append((write.actor, write.after))
        for id, history in versions.items():
            before = json.loads(originals[id] or "")
            for harm in harms_between(objects, before, objects.find_any(id)):
                causes = (
                    actor
                    for actor, text in history[:-1]
                    if harm in harms_between(objects, before, json.loads(text or "null"))
                )
                yield next(causes, history[-1][0]), harm, describe(before)

    def _owner_in_another_stack(self, id: str) -> Owner | None:
        owner = self._namer.direct_owner(id)
        return owner if owner and owner.stack != self._prior.name else None

    def _add_deletion(self, path: str, harm: Harm, what: str) -> None:
        record, found = self._by_id.get(harm.victim), self._found
        if record:
            if record.path != path and (why := self._reason_to_keep(record)):
                found.refusals.append((path, f"{record.path} would be deleted with it, but {why}"))
                found.refused_deletions.add(record.path)
        elif owner := self._owner_in_another_stack(harm.victim):
            self._add_foreign_deletion(path, harm, owner)
        elif harm.is_rule:
            self._add_lost_rule(path, harm, what)
        elif not harm.is_part and self._namer.is_in_heat(harm.victim):
            self._add_harm_in_heat(path, self._namer.explain_existing(f"{harm.text} with it"))
        elif harm.effect and harm.victim not in self._run.inputs.lost_volumes:
            found.effects.setdefault(path, set()).add(harm.effect)
            found.losses.setdefault(path, []).append(self._namer.explain_existing(what))
        elif not (harm.effect or harm.is_part):
            found.also_deleted.setdefault(path, []).append(self._namer.explain_existing(what))

    def _add_lost_rule(self, path: str, harm: Harm, what: str) -> None:
        """Report a rule that goes with its remote group, from a group that is not this stack's."""
        namer, objects = self._namer, self._run.objects
        parents = [namer.find(id) for id in namer.parents_of(harm.victim)]
        gone = [item for item in parents if not objects.find_any(item["id"])]
        group = next((item for item in parents if item not in gone), None)
        if not (gone and group) or group["id"] in self._by_id:
            return
        words = f"{describe(group)} would lose {what}"
        owner = self._owner_in_another_stack(group["id"])
        held = self._run.writer.store.find_resource(group["id"]) if owner else None
        written = leaves(reveal(held[1].properties)) if held else ()
        if owner and any(value in (gone[0]["id"], gone[0]["name"]) for value in written if value):
            self._add_foreign_deletion(path, replace(harm, text=words), owner)
        elif namer.is_in_heat(group["id"]):
            self._add_harm_in_heat(path, namer.explain_existing(f"{words} with it"))
        else:
            lost = namer.explain_existing(f"a rule of {describe(group)}")
            self._found.also_deleted.setdefault(path, []).append(lost)

    def _add_foreign_deletion(self, path: str, harm: Harm, owner: Owner) -> None:
        """Refuse to delete another stack's object. For an unprotected rule, `--force` may do it.

        Two stacks whose rules name each other's groups could otherwise never be deleted.
        """
        found, text = self._found, self._namer.explain_existing(f"{harm.text} with it")
        found.harms_to_others.append((path, text))
        stack = self._run.writer.store.find(owner.stack) if harm.is_rule else None
        if not stack:
            found.refusals.append((path, f"{text}; {_change_first(owner)}"))
        elif why := self._protection(stack.name, stack.protected, owner.resource):
            found.refusals.append((path, f"{text}, but {why}"))
        else:
            found.obstacles.append((path, text))

    def _suggest(self, remedy: Remedy) -> Remedy:
        self._found.remedies.append(remedy)
        return remedy

    def _forget(self, record: Record) -> Remedy:
        return self._suggest(self._prior.forgetting(record))

    def _protection(self, stack: str, protected: Iterable[str], resource: str) -> str | None:
        """Say that a resource is protected and how to end that, or return None if it is not."""
        path = next((each for each in protected if is_within(resource, each)), None)
        remedy = path and self._suggest(Remedy("unprotect", stack, (path,)))
        return f"it is protected ({remedy} ends that)" if remedy else None

    def _reason_to_keep(self, record: Record) -> str | None:
        """Return why a resource's object must outlive the plan and the way out, or else None."""
        prior = self._prior
        if why := self._protection(prior.name, prior.protected, record.path):
            return why
        is_deleted = record.token in self._deleted
        if record.external:
            first = "" if is_deleted else "once it is out of the template, "
            return f"it is external to the stack ({first}{self._forget(record)} lets it go)"
        if not is_deleted:
            # One that is repaired or replaced later in the plan has another object by now.
            now = self._run.writer.records.get(record.token)
            way_out = "take it out of the template, or make it refer to something that stays"
            return f"the plan keeps it ({way_out})" if now and now.id == record.id else None
        if deletion_policy(record, self._deleted) == "Retain":
            return f"its deletion policy is Retain ({self._forget(record)} lets it go)"
        return None

    def _add_loss(self, path: str, harm: Harm) -> None:
        found, owner = self._found, self._owner_in_another_stack(harm.victim)
        if harm.effect:
            found.effects.setdefault(path, set()).add(harm.effect)
        if not owner and (harm.victim in self._by_id or not self._namer.is_in_heat(harm.victim)):
            return
        text = self._namer.explain_existing(harm.text)
        if harm.maybe_unused:
            found.warnings.append((path, text))
        elif self._is_link(path):
            return
        elif owner:
            found.harms_to_others.append((path, text))
            found.refusals.append((path, f"{text}; {_change_first(owner)}"))
        else:
            self._add_harm_in_heat(path, text)

    def _add_harm_in_heat(self, path: str, text: str) -> None:
        """Make a plan `no-fit` for what it takes from one of Heat's stacks."""
        self._found.harms_to_others.append((path, text))
        self._found.obstacles.append((path, text))

    def _is_link(self, path: str) -> bool:
        """Say whether a resource is itself a link between objects, which it may take back."""
        kind = self._run.types.get(self._types.get(path, ""))
        return bool(kind and kind.is_link)
