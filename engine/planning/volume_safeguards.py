"""The rules, shared by the preview and the runner, for which volumes must survive."""

from collections.abc import Mapping

from ..clouds import Cloud
from ..model.records import Record, is_within
from ..model.remedies import Remedy
from ..model.values import has_secret
from ..resources.contract import Collateral
from .context import PriorState
from .record_index import deletion_policy


class VolumeSafeguards:
    """Decides whether a volume must survive what is done to its server."""

    def __init__(
        self, stack: PriorState, stack_id: str, deleted: Mapping[str, Record], cloud: Cloud
    ) -> None:
        """Index the stack's records. `deleted` has those that are being deleted, by token."""
        self._stack, self._deleted = stack, deleted
        self._outside_claim = cloud.outside_claims(stack_id)
        self._records = {record.token: record for record in stack.records}
        self._by_id = {record.id: record for record in stack.records if record.id}

    def record_of(self, item: Collateral) -> Record | None:
        """Return the record of the volume, if it is a resource of this stack."""
        return self._by_id.get(item.id or "")

    def describe(self, item: Collateral) -> str:
        """Return words that name a volume or a disk in a message.

        The template's name is preferred, because the cloud's name for it could be somebody's
        secret.
        """
        record = self.record_of(item)
        name = record.properties.get("name") if record else item.name
        id = record.shown_id if record else item.id
        shown = [f"'{name}'" if name and not has_secret(name) else "", id or ""]
        details = ", ".join(filter(None, shown))
        if record:
            return f"{item.noun} {record.path} ({details})"
        return f"{item.noun} {details}" if details else f"its {item.noun}"

    def unprotecting(self, item: Collateral) -> Remedy | None:
        """Return the action that ends a volume's protection, or None if it has none."""
        record = self.record_of(item)
        paths = (p for p in self._stack.protected if record and is_within(record.path, p))
        return next((Remedy("unprotect", self._stack.name, (path,)) for path in paths), None)

    def reason_to_keep(self, item: Collateral) -> str | None:
        """Return why a volume must survive, as the end of a sentence, or None if it may go."""
        if item.id is None:
            return None
        if record := self.record_of(item):
            if remedy := self.unprotecting(item):
                return f"it is protected ({remedy} ends that)"
            if record.external:
                return "it is external to the stack"
            policy = deletion_policy(record, self._records if item.wiped else self._deleted)
            if policy != "Delete":
                return f"its deletion policy is {policy}"
            # A volume that is rebuilt is shown as changed, so the plan does not claim to keep it.
            return None if item.wiped or record.token in self._deleted else "the plan keeps it"
        if other := self._stack.find_other_stack(item.id):
            return f"it belongs to stack '{other}'"
        return None if item.built_in else self._outside_claim(item.id)


def why_unavoidable(item: Collateral) -> str | None:
    """Return why a volume cannot be left in place unharmed, or None if it can."""
    if item.wiped:
        return "a rebuild always overwrites it"
    return item.unavoidable and f"delete_on_termination cannot be turned off: {item.unavoidable}"


def data_loss_refusal(path: str, what: str, item: Collateral, reason: str, obstacle: str) -> str:
    """Return the refusal for a step that would destroy a volume that must survive."""
    harm = f"rebuilding {path} would wipe" if item.wiped else f"deleting {path} would delete"
    return f"{harm} {what}, but {reason}; {obstacle}"
