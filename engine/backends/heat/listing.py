"""Keeps secrets out of the list of Heat's stacks, and erases those of stacks that have left it."""

import json
from collections.abc import Mapping
from contextlib import suppress

from ...clouds.openstack.heat_api import HeatApi, HeatItem, HeatStackRef, stack_ref
from ...model.errors import StackviewError
from ...store.heat_secrets import HeatSecrets
from .failure_secrets import without_details
from .polling import run_with_timeout
from .secret_flow import may_have_secrets

_READING_SECONDS = 5.0
_REASON = "stack_status_reason"


def erase_deleted(api: HeatApi, secrets: HeatSecrets, listed: Mapping[str, HeatItem]) -> None:
    """Erase the remembered secrets of the stacks that Heat has deleted."""
    for id, name in secrets.stacks().items():
        # A stack with one of Heat's hidden tags exists, but is not listed.
        if id not in listed and api.is_deleted(HeatStackRef(name, id)):
            secrets.erase(id)


def with_short_reason(stack: HeatItem) -> HeatItem:
    """Return the stack with its status reason cut to the part that cannot quote a secret."""
    return stack | {_REASON: without_details(stack.get(_REASON) or "")}


def with_safe_reasons(
    api: HeatApi, secrets: HeatSecrets, listed: Mapping[str, HeatItem]
) -> list[HeatItem]:
    """Return the stacks with their reasons shortened, unless they are found to have no secrets."""
    shown = {id: with_short_reason(stack) for id, stack in listed.items()}

    def read() -> None:
        for id, stack in listed.items():
            if shown[id][_REASON] != (stack.get(_REASON) or ""):
                kept = [api.document(stack_ref(stack), which) for which in ("template", "files")]
                if not (may_have_secrets(json.dumps(kept)) or secrets.load(id).parameters):
                    shown[id] = stack

    with suppress(StackviewError):
        run_with_timeout(_READING_SECONDS, read)
    return list(shown.values())
