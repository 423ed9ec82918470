"""Finds what a dry run did to objects that existed before it, whoever owns them."""

import json
from collections.abc import Iterator
from shlex import join

from ..clouds.kinds import describe
from ..clouds.simulated.harms import Harm, harms_between
from ..model.records import Record, is_within
from ..planning.context import PriorState
from ..planning.record_index import deletion_policy
from ..resources.association_type import AssociationType
from .findings import Findings
from .naming import Namer
from .run import DryRun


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

    def _belongs_to_another_stack(self, id: str) -> bool:
        owner = self._namer.direct_owner(id)
        return owner is not None and owner.stack != self._prior.name

    def _add_deletion(self, path: str, harm: Harm, what: str) -> None:
        record, found, explain = self._by_id.get(harm.victim), self._found, self._namer.explain
        if record:
            if record.path != path and (why := self._reason_to_keep(record)):
                found.refusals.append((path, f"{record.path} would be deleted with it, but {why}"))
        elif self._belongs_to_another_stack(harm.victim):
            found.refusals.append((path, explain(f"{harm.text} with it")))
        elif harm.effect and harm.victim not in self._run.inputs.lost_volumes:
            found.effects.setdefault(path, set()).add(harm.effect)
            found.losses.setdefault(path, []).append(explain(what))
        elif not (harm.effect or harm.is_part):
            found.also_deleted.setdefault(path, []).append(explain(what))

    def _reason_to_keep(self, record: Record) -> str | None:
        """Return why a resource's object must outlive the plan, or None if it may go."""
        prior = self._prior
        if path := next((p for p in prior.protected if is_within(record.path, p)), None):
            command = join(["stackview", "unprotect", prior.name, path])
            return f"it is protected (`{command}` ends that)"
        if record.external:
            return "it is external to the stack"
        if record.token not in self._deleted:
            # One that is repaired or replaced later in the plan has another object by now.
            now = self._run.writer.records.get(record.token)
            return "the plan keeps it" if now and now.id == record.id else None
        retained = deletion_policy(record, self._deleted) == "Retain"
        return "its deletion policy is Retain" if retained else None

    def _add_loss(self, path: str, harm: Harm) -> None:
        found, foreign = self._found, self._belongs_to_another_stack(harm.victim)
        if harm.effect:
            found.effects.setdefault(path, set()).add(harm.effect)
        if foreign and harm.maybe_unused:
            found.warnings.append((path, self._namer.explain(harm.text)))
        elif foreign and not self._is_link(path):
            found.refusals.append((path, self._namer.explain(harm.text)))

    def _is_link(self, path: str) -> bool:
        """Say whether a resource is itself a link between objects, which it may take back."""
        kind = self._run.types.get(self._types.get(path, ""))
        return isinstance(getattr(kind, "inner", kind), AssociationType)
