"""Finds the secrets that Heat may quote when it says why something failed."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ...clouds.openstack.errors import suppress_status
from ...clouds.openstack.heat_api import HeatApi, HeatItem, HeatStackRef
from ...model.values import Scrubber, Secret, Value
from .secret_flow import HeatDocuments, SecretFlow, get_entry
from .views import HeatResourceRow

# Heat's answers for what is invalid, forbidden or gone.
UNREADABLE = (400, 403, 404)
_GENERATOR = "OS::Heat::RandomString"
# Heat's own words, up to the path of the resource. What follows them may quote any value.
_OPENING = re.compile(r"[^:'\"]*(?:: \w+(?=:))?(?:: resources[\w.\[\]-]*)?")


def without_details(reason: str) -> str:
    """Cut a status reason down to Heat's opening words, which cannot quote a secret.

    This is for a stack whose secrets have not been read, and so cannot be masked.
    """
    opening = _OPENING.match(reason)
    assert opening
    return (
        reason
        if opening[0] == reason
        else f"{opening[0].strip()}; the stack's root cause has the details"
    )


class QuotedSecrets:
    """Collects the secrets of one stack that its failure messages may quote."""

    def __init__(self) -> None:
        self._values: dict[str, Secret] = {}
        self._generators: set[str | None] = set()

    def _add(self, values: Iterable[Value]) -> None:
        self._values |= {repr(value): Secret(value) for value in values}

    def scrubber(
        self,
        api: HeatApi,
        documents: HeatDocuments,
        rows: Mapping[str, HeatResourceRow],
        failures: Iterable[tuple[HeatStackRef, str, HeatItem]],
        output_failed: bool,
    ) -> Scrubber:
        """Return a scrubber for all the stack's secrets that are known by now.

        `failures` are the new events of failed resources, each with its stack and its path. Heat is
        asked for values only if something that may have been given a secret has failed.
        """
        self._add(documents.secret_values)
        exposed = output_failed
        for stack, path, event in failures:
            scope, name = documents.secret_flow.scope_at(path), event["resource_name"]
            written = get_entry(scope.definition(name), "properties") if scope else None
            if not (scope and scope.definition(name)):
                exposed = True
            elif scope.uses_secret(written):
                exposed = True
                with suppress_status(*UNREADABLE):
                    given = api.event_properties(stack, name, event["id"])
                    self._add(_secret_parts(scope.uses_secret, written, given))
        for path, row in rows.items() if exposed else ():
            unread = row.id and row.id not in self._generators
            if unread and _is_random_string(documents, path, row):
                with suppress_status(*UNREADABLE):
                    name = row.item["resource_name"]
                    self._add([api.attributes(row.stack, name, ["value"]).get("value")])
                self._generators.add(row.id)
        return Scrubber(self._values.values())


def _is_random_string(documents: HeatDocuments, path: str, row: HeatResourceRow) -> bool:
    scope: SecretFlow | None = documents.secret_flow.scope_at(path)
    mapped = scope and scope.type_of(row.item["resource_name"])
    return _GENERATOR in (row.item["resource_type"], mapped)


def _secret_parts(taints: Callable[[Value], bool], written: Value, given: Any) -> Iterator[Value]:
    """Yield the parts of the resolved properties that the template makes from a secret."""
    if not taints(written):
        return
    if isinstance(written, dict) and isinstance(given, dict) and written.keys() & given.keys():
        for key in written.keys() & given.keys():
            yield from _secret_parts(taints, written[key], given[key])
    elif isinstance(written, list) and isinstance(given, list) and len(written) == len(given):
        for one, other in zip(written, given, strict=True):
            yield from _secret_parts(taints, one, other)
    elif not (isinstance(given, dict) and given.keys() == {"Error"}):
        yield given
