"""Tries a plan on a copy of its cloud, and adds the outcome to the plan."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from ..clouds import Cloud
from ..clouds.simulated.cloud import LocalCloud
from ..clouds.simulated.copies import CloudCopy
from ..model.errors import CloudError, StateError, join_names
from ..model.gc_pause import gc_paused
from ..model.plan import Plan
from ..model.records import Record
from ..model.time_limit import no_time_limit
from ..planning.context import PriorState
from ..planning.scopes import Node
from ..resources.registry import TypeRegistry
from ..running.apply import converge_plan, delete_obsolete
from ..running.context import describe_error
from ..store import Store
from .aftermath import Aftermath, reads_outputs
from .converge import DryConverger
from .event_loop import Stalled, run_instantly
from .findings import Findings, merge
from .naming import Namer
from .readers import plan_readers
from .run import DryRun
from .selection import NeededResources, TypeFilter
from .side_effects import SideEffects


def add_verdict(
    plan: Plan,
    prior: PriorState,
    types: TypeRegistry,
    cloud: Cloud,
    store: Store,
    replan: Callable[[Plan], Plan],
) -> Plan:
    """Return the plan with all that its dry run finds. Neither `cloud` nor `store` is written.

    `replan` makes a plan again from its inputs. It is called if a step changes what others read.
    """
    attempt = partial(_try_on_copy, prior=prior, types=types, cloud=cloud, store=store)
    return plan_readers(plan, attempt, replan)


def add_new_obstacles(
    plan: Plan, placed: Plan, prior: PriorState, types: TypeRegistry, cloud: Cloud, store: Store
) -> Plan:
    """Try a saved plan again, and return it with what has come to stand in its way since.

    `placed` is the same plan with its placements brought up to date.
    """
    found = _try_on_copy(placed, prior, types, cloud, store)
    shown = {change.resource for change in plan.changes if "data-loss" in change.effects}
    refusals = found.refusals + [
        (path, f"it would now destroy the data of {join_names(lost)}; preview again")
        for path, lost in found.losses.items()
        if path not in shown and "data-loss" in found.effects[path]
    ]
    obstacles = [] if plan.fit.verdict == "no-fit" else found.obstacles
    if not (refusals or obstacles):
        return plan
    return merge(plan, Findings(obstacles=obstacles, refusals=refusals))


def _try_on_copy(
    plan: Plan, prior: PriorState, types: TypeRegistry, cloud: Cloud, store: Store
) -> Findings:
    deletable = plan.inputs.deletable_records
    changed = {change.type for change in plan.changes if change.action != "keep"}
    changed |= {record.type for record in prior.records if record.token in deletable}
    if any(change.deferred for change in plan.changes):
        changed |= {record.type for record in prior.records}
    known = TypeFilter(types)
    made, named = known.kinds_made_by(changed), known.kinds_named_by(changed)
    if not (made or named) or plan.action not in ("create", "update", "delete"):
        return Findings()
    try:
        copy = _copy_of(cloud, store, made, named, _as_observed(prior.records, plan))
    except CloudError as error:
        return Findings(doubts=[("", f"the cloud could not be read: {error}")])
    return try_plan(plan, prior, types, copy, store)


def _as_observed(records: Iterable[Record], plan: Plan) -> Iterator[Record]:
    """Yield the records with the properties that the plan read from the cloud, where it did."""
    for record in records:
        seen = plan.inputs.observations.get(record.token)
        yield (replace(record, properties=seen.corrected(record.properties)) if seen else record)


def _copy_of(
    cloud: Cloud,
    store: Store,
    made: Collection[str],
    named: Collection[str],
    records: Iterable[Record],
) -> CloudCopy:
    """Return a copy that holds at least what a plan that makes and names these kinds can touch."""
    if isinstance(cloud, LocalCloud):
        return cloud.copy_to_memory()
    from ..inventory.copying import copy_cloud  # This imports the OpenStack client.

    return copy_cloud(cloud, store, made, named, records)


@no_time_limit()
@gc_paused()
def try_plan(
    plan: Plan, prior: PriorState, types: TypeRegistry, copy: CloudCopy, store: Store
) -> Findings:
    """Carry the plan out on the copy, which is of no use afterwards, and return what happened."""
    if plan.fit.verdict == "no-fit":
        copy.store.ignore_capacity()  # The plan says already what there is no room for.
    run, start = DryRun(plan, prior, types, copy, store), copy.store.savepoint()
    namer = Namer(run, prior, copy)
    found = Findings(doubts=[("", namer.explain(why)) for why in copy.doubts])
    try:
        nodes = run_instantly(_execute(run, plan, prior), run.progress)
        _add_failures(run, namer, found)
        SideEffects(run, prior, namer, found).collect(finished=nodes is not None)
        if nodes is not None:
            Aftermath(run, plan, prior, nodes, namer).collect(start, found)
    except StateError:
        raise
    except Stalled:
        waiting = [record.path for record in run.writer.records.values() if record.in_progress]
        why = "it waits for something that the dry run lacks"
        found.doubts += [(path, why) for path in waiting or [""]]
    except Exception as error:
        # A fault of the dry run must not keep anybody from applying a plan.
        found.doubts.append(("", namer.explain(f"the dry run ended: {describe_error(error)}")))
    return replace(found, failures=run.failures)


async def _execute(run: DryRun, plan: Plan, prior: PriorState) -> dict[str, Node] | None:
    """Carry out the plan. Return its nodes by path, or None if it could not be finished."""
    needed = NeededResources(plan, prior.records if reads_outputs(plan, prior) else (), run.filter)
    converged, converger, _ = await converge_plan(run, plan, partial(DryConverger, needed, run))
    if converged and await delete_obsolete(run, plan, converger):
        return converger.nodes if converger else {}
    return None


def _add_failures(run: DryRun, namer: Namer, found: Findings) -> None:
    objects = run.objects
    for failure in run.failures:
        text = namer.explain(failure.text, failure.holders)
        text = f"it cannot be deleted: {text}" if failure.deleting else text
        if failure.path in run.placeholders:
            found.doubts.append((failure.path, str(failure.doubt)))
        elif failure.doubt:
            found.doubts.append((failure.path, f"{namer.explain(failure.doubt)} ({text})"))
        else:
            found.obstacles.append((failure.path, text))
    failed = {failure.path for failure in run.failures}
    for path, why in (objects.blind_spots | run.doubts).items():
        if path and path not in failed:
            found.doubts.append((path, namer.explain(why)))
    found.isolated_doubts += [
        (path, namer.explain(why)) for path, why in objects.doubts.items() if path not in failed
    ]
    found.warnings += [(path, namer.explain(text)) for path, text in objects.warnings]
    if run.failure and not found.doubts:
        found.doubts.append(("", namer.explain(f"the dry run ended: {run.failure.reason}")))
