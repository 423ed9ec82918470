"""Keeps secrets out of the list of Heat's stacks, and erases those of stacks that have left it."""

import json
from collections.abc import Mapping
from contextlib import suppress

from ..clouds.openstack.heat import HeatApi, Item, Ref, ref_of
from ..model.errors import StackviewError
from ..store.heat_secrets import HeatSecrets
from .polling import within
from .reasons import without_details
from .secrecy import may_have_secrets

_READING_SECONDS = 5.0
_REASON = "stack_status_reason"


def erase_deleted(api: HeatApi, secrets: HeatSecrets, listed: Mapping[str, Item]) -> None:
    """Erase the remembered secrets of the stacks that Heat has deleted."""
    for id, name in secrets.stacks().items():
        # A stack with one of Heat's hidden tags exists, but is not listed.
        if id not in listed and api.is_deleted(Ref(name, id)):
            secrets.erase(id)


def shortened(stack: Item) -> Item:
    return stack | {_REASON: without_details(stack.get(_REASON) or "")}


def safe_to_show(api: HeatApi, secrets: HeatSecrets, listed: Mapping[str, Item]) -> list[Item]:
    """Return the stacks with their reasons shortened, unless they are found to have no secrets."""
    shown = {id: shortened(stack) for id, stack in listed.items()}

    def read() -> None:
        for id, stack in listed.items():
            if shown[id][_REASON] != (stack.get(_REASON) or ""):
                kept = [api.document(ref_of(stack), which) for which in ("template", "files")]
                if not (may_have_secrets(json.dumps(kept)) or secrets.recall(id).parameters):
                    shown[id] = stack

    with suppress(StackviewError):
        within(_READING_SECONDS, read)
    return list(shown.values())
