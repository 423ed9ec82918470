"""The JSON form of a plan, which docs/reference/json.md describes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .cloud_binding import CloudBinding
from .cpu_sets import cpu_numbers
from .host_claims import HostClaim

if TYPE_CHECKING:
    from .changes import Change, Diff
    from .plan import Plan


def plan_json(plan: Plan) -> dict[str, Any]:
    """Return the plan as it is printed and saved. Its secrets are masked already."""
    claims = {path: _claim_json(claim) for path, claim in plan.fit.claims.items()}
    return {
        "stack": plan.stack,
        "cloud": None if plan.is_manifest else CloudBinding.parse(plan.inputs.cloud).name,
        "region": plan.region,
        "action": plan.action,
        **({"in_heat": True} if plan.in_heat else {}),
        **({"message": plan.message} if plan.message else {}),
        **({"commit": plan.commit.id, "dirty": plan.commit.dirty} if plan.commit else {}),
        "changes": [_change_json(change) for change in plan.changes],
        "parameters": _diff_json(plan.parameters),
        "outputs": _diff_json(plan.outputs),
        "fit": {
            "verdict": plan.fit.verdict,
            "reasons": list(plan.fit.reasons),
            "placements": dict(plan.fit.placements),
            **({"claims": claims} if claims else {}),
        },
        "warnings": [warning.to_json() for warning in plan.warnings],
        "refusals": list(plan.refusals),
    }


def _change_json(change: Change) -> dict[str, Any]:
    return {
        "resource": change.resource,
        "type": change.type,
        "action": change.action,
        "certain": change.certain,
        "effects": list(change.effects),
        "cause": {change.cause.kind: change.cause.name} if change.cause else None,
        "diff": _diff_json(change.diff),
        "deferred": change.deferred,
        "deletion_policy": change.deletion_policy,
        "note": change.note,
        **({"losses": list(change.losses)} if change.losses else {}),
    }


def _diff_json(diff: tuple[Diff, ...]) -> list[dict[str, Any]]:
    return [{"property": d.property, "before": d.before, "after": d.after} for d in diff]


def _claim_json(claim: HostClaim) -> dict[str, Any]:
    cells = [
        {
            "cell": part.cell,
            "memory": part.memory,
            "shared_cpus": part.cpus,
            "pinned": cpu_numbers(part.pinned),
            "emulator": cpu_numbers(part.emulator),
            "idle": cpu_numbers(part.idle),
            "page_kib": part.page_kib or None,
        }
        for part in claim.cells
    ]
    return {"host": claim.host, "cells": cells, "devices": dict(claim.devices)}
