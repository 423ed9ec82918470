"""Has resources give up what another step needs, such as a port, just before that step."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial

from ..model.errors import ResourceError
from ..model.plan import Plan
from ..model.records import Record
from ..model.sites import Site
from ..model.values import Unknown, Value, reveal
from ..planning.handovers import (
    DELETED_EARLY,
    early_deletion_refusal,
    held_by,
    left_to_release,
    needed_by,
)
from ..planning.record_index import deletion_policy
from ..planning.resource_plan import ResourcePlan
from ..resources.interactions import Claim, IdOf
from ..resources.step import Step
from .data_loss_guard import guard_against_data_loss
from .deletion import delete_resource
from .run import Run


class Handovers:
    """Takes claims from the resources that the plan changes or deletes, and shows with downtime.

    Each handover is a step of the holder, which is then `released`, so that a rollback restores it.
    Every method that returns a bool returns whether the operation may go on.
    """

    def __init__(self, run: Run, plan: Plan) -> None:
        self._run, self._plan, self._starting = run, plan, plan.inputs.starting_records
        records = run.writer.records
        ids = {record.id for record in records.values()}

        def look_up(site: Site, kind: str, name: str, field: str = "id") -> Value:
            return name if field == "id" and name in ids else run.id_of(site, kind, name, field)

        self._look_up = cache(look_up)
        self._deleted = {t: records[t] for t in plan.inputs.deletable_records & records.keys()}
        self._changes = {c.resource: c for c in plan.changes if c.action != "delete"}
        shown = {change.resource for change in plan.changes if "downtime" in change.effects}
        self._candidates = [r for r in records.values() if r.path in shown and self._may_give(r)]
        self._index: asyncio.Future[dict[str, list[tuple[Record, Claim]]]] | None = None
        # By path. A lock is held during any step on the path's records, and nobody holds two.
        self.locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        # The tokens of the records that have reached their new state, and so give up nothing.
        self.settled: set[str] = set()
        self._cleared_hooks: set[tuple[str, str]] = set()

    def _id_of(self, site: Site) -> IdOf:
        return partial(self._look_up, site)

    def _may_give(self, record: Record) -> bool:
        if record.token in self._deleted:
            return deletion_policy(record, self._deleted) != "Retain"
        return record.built and self._starting.get(record.path) == record.token

    def _find_holders(self) -> dict[str, list[tuple[Record, Claim]]]:
        found: dict[str, list[tuple[Record, Claim]]] = {}
        undoing = self._plan.inputs.is_rollback
        for record in self._candidates:
            for claim in held_by(record, self._run.types, self._id_of(record.site), undoing):
                found.setdefault(claim.what, []).append((record, claim))
        return found

    def _stays_at_its_path(self, holder: Record, claim: Claim) -> bool:
        """Say whether the holder, or its successor, has a claim through unchanged properties."""
        if self._starting.get(holder.path) != holder.token or not holder.built:
            return False
        kind = self._run.types.implemented(holder.type)
        changed = {entry.property: Unknown() for entry in self._changes[holder.path].diff}
        assert kind
        kept = kind.claims(reveal(holder.properties) | changed, holder.id, self._id_of(holder.site))
        return "type" not in changed and claim in kept

    async def wait_at_hook(self, record: Record, name: str) -> bool:
        """Pause at a record's hook, unless it was cleared earlier. Hold the path's lock for it."""
        if (record.token, name) not in self._cleared_hooks:
            self._cleared_hooks.add((record.token, name))
            await self._run.wait_at_hook(record, name)
        return not self._run.stopped

    async def check_replacement(self, planned: ResourcePlan) -> None:
        """Raise `ResourceError` if a replacement needs what its predecessor must not give up.

        The preview lets this pass while the replacement is uncertain.
        """
        old, desired = planned.record, planned.desired
        if not (old and planned.decision.action == "replace" and desired.kind.has_collateral):
            return
        if old.site.place != desired.site.place:
            return
        id_of = self._id_of(desired.site)

        def check() -> None:
            needed = needed_by(desired.kind, reveal(desired.properties), None, id_of)
            for claim in held_by(old, self._run.types, id_of):
                why = claim.for_life and early_deletion_refusal(
                    old, claim, self._deleted, self._plan
                )
                if why and claim.what in needed:
                    raise ResourceError(why)

        await asyncio.to_thread(check)

    async def free_for(self, planned: ResourcePlan, record: Record) -> bool:
        """Free all that a planned resource needs. `record` is the one that it will have."""
        if not self._candidates or planned.desired.kind.pure or planned.uses_existing_object:
            return True
        self._index = self._index or asyncio.ensure_future(asyncio.to_thread(self._find_holders))
        holders, desired, path = await self._index, planned.desired, record.path
        implied = self._plan.inputs.implied_handovers.get(path, ())
        if not (holders or implied):
            return True

        def find() -> dict[Record, set[Claim]]:
            wanted: dict[Record, set[Claim]] = {}
            id_of = self._id_of(desired.site)
            for what in needed_by(desired.kind, reveal(desired.properties), record.id, id_of):
                for holder, claim in holders.get(what, ()):
                    if holder.site.place != desired.site.place:
                        continue
                    if holder is record or left_to_release(holder, claim, path, desired.type):
                        continue
                    if holder.path == path or not self._stays_at_its_path(holder, claim):
                        wanted.setdefault(holder, set()).add(claim)
            for token, what in implied:
                if (giver := self._run.writer.records.get(token)) and giver is not record:
                    known = (claim for other, claim in holders.get(what, ()) if other is giver)
                    wanted.setdefault(giver, set()).add(next(known, Claim(what)))
            return wanted

        for holder, claims in (await asyncio.to_thread(find)).items():
            if not await self._take(holder, claims, path):
                return False
        return True

    async def take_all(self, holder: Record, taker: str) -> bool:
        """Have a resource that the plan deletes give up all its claims now."""
        if holder not in self._candidates:
            return True
        claims = await asyncio.to_thread(held_by, holder, self._run.types, self._id_of(holder.site))
        return await self._take(holder, claims, taker)

    async def _take(self, holder: Record, claims: Collection[Claim], taker: str) -> bool:
        run, deletable = self._run, holder.token in self._deleted
        async with self.locks[holder.path]:
            gone = holder.token not in run.writer.records or holder.status == DELETED_EARLY
            if gone or holder.token in self.settled:
                return True
            if not holder.built:
                return await delete_resource(run, holder, "Delete", {})
            lifelong = [claim for claim in claims if claim.for_life]
            for_life = bool(lifelong)
            refusals = (
                early_deletion_refusal(holder, c, self._deleted, self._plan) for c in lifelong
            )
            if for_life and (not deletable or any(refusals)):
                return True  # The cloud will refuse the step that needs it.
            if not await self.wait_at_hook(holder, "pre-delete" if deletable else "pre-update"):
                return False
            return await self._give_up(holder, {claim.what for claim in claims}, for_life, taker)

    async def _give_up(self, holder: Record, wanted: set[str], for_life: bool, taker: str) -> bool:
        run, kind = self._run, self._run.types.implemented(holder.type)
        assert kind
        pending, failure = holder.pending, holder.step_failed and (holder.status, holder.reason)

        async def work(step: Step) -> None:
            if for_life:
                await guard_against_data_loss(run, kind, step, self._deleted)
            # This is recorded first, so that a kill in the middle still leads to a restore.
            holder.released = True
            await step.save()
            await kind.give_up(step, wanted)

        action = "DELETE" if for_life else "UPDATE"
        prepare = partial(run.make_step, holder, undoing=run.inputs.is_rollback)
        reason = f"making way for {'its replacement' if taker == holder.path else taker}"
        if not await run.run_step(holder, action, kind, prepare, work, reason):
            return False
        run.set_status(holder, f"{action}_COMPLETE", reason)
        holder.pending = "delete" if for_life else pending
        if for_life:
            # The record stays until the clean-up. A rollback finds it gone, and makes it again.
            holder.released, holder.unhealthy = False, True
        elif failure:
            holder.status, holder.reason = failure
        return True
