"""Tries a plan on a copy of its cloud, and adds the outcome to the plan."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from ..clouds import Cloud
from ..clouds.simulated.cloud import LocalCloud
from ..clouds.simulated.copies import CloudCopy
from ..clouds.sites import Sites
from ..model.errors import CloudError, StateError, join_names
from ..model.gc_pause import gc_paused
from ..model.plan import Plan
from ..model.records import Record, parent_path
from ..model.sites import HOME, Site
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
    return merge(plan, Findings(obstacles=obstacles, refusals=refusals, remedies=found.remedies))


def _try_on_copy(
    plan: Plan, prior: PriorState, types: TypeRegistry, cloud: Cloud, store: Store
) -> Findings:
    """Try the plan once for each site that it changes, on a copy of that site's cloud."""
    found, known, sites = Findings(), TypeFilter(types), Sites(cloud)
    if plan.action not in ("create", "update", "delete"):
        return found
    for site, changed in _changed_types(plan, prior):
        made, named = known.kinds_made_by(changed), known.kinds_named_by(changed)
        if not (made or named):
            continue
        records = _as_observed((r for r in prior.records if r.site.place == site.place), plan)
        try:
            copy = _copy_of(sites.cloud(site), store, made, named, records)
        except CloudError as error:
            found.doubts.append(("", f"the cloud could not be read: {error}"))
        else:
            found.add(try_plan(plan, prior, types, copy, store, sites, site))
    return found


def _changed_types(plan: Plan, prior: PriorState) -> Iterable[tuple[Site, set[str]]]:
    """Return each site in which the plan may take a step, with the types of those steps."""
    inputs = plan.inputs
    # The template's routes come first, since a recorded credential may have been revoked.
    found = {site.place: (site, set[str]()) for site in (HOME, *inputs.sites.values())}
    for change in plan.changes:
        if change.action not in ("keep", "delete"):
            outer = parent_path(change.resource)
            while outer and outer not in inputs.sites:
                outer = parent_path(outer)
            found[inputs.sites.get(outer, HOME).place][1].add(change.type)
    any_deferred = any(change.deferred for change in plan.changes)
    for record in prior.records:
        if any_deferred or record.token in inputs.deletable_records:
            found.setdefault(record.site.place, (record.site, set()))[1].add(record.type)
    return found.values()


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
    plan: Plan,
    prior: PriorState,
    types: TypeRegistry,
    copy: CloudCopy,
    store: Store,
    sites: Sites | None = None,
    site: Site = HOME,
) -> Findings:
    """Carry the plan out on the copy, which is of no use afterwards, and return what happened.

    If the stack has several `sites`, the copy is of the cloud of `site`.
    """
    if plan.fit.verdict == "no-fit":
        copy.store.ignore_capacity()  # The plan says already what there is no room for.
    run = DryRun(plan, prior, types, copy, store, sites or Sites(copy), site)
    start = copy.store.savepoint()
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
