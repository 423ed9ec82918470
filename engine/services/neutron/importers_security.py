"""Reads security groups and their rules for an import."""

from ...clouds import CloudObject
from ...importing.drafts import Draft, ObjectRef
from ...importing.importers import ObjectImporter
from ...importing.schema_values import to_property
from ...inventory.items import InventoryItem
from ...model.errors import Refused
from ...model.values import Value, reveal
from .security_groups import NO_DEFAULT_EGRESS, SecurityGroup
from .security_rules import OPEN_EGRESS, rule_key

_GROUP, _RULE = "security_group", "security_group_rule"
_OPEN_KEYS = {rule_key(rule) for rule in OPEN_EGRESS}
_ANY_PROTOCOL = "a rule for every protocol can only be listed in its group's `rules`"
_ADDRESS_GROUP = "remote_address_group_id"


class SecurityGroupImporter(ObjectImporter, kind="neutron.security_group"):
    """Lists a group's rules in its own properties, as far as they can stand there."""

    def refusal(self, item: InventoryItem) -> str | None:
        if item.fields["name"] == "default":
            return "it is the project's default group, which the cloud keeps"
        return super().refusal(item)

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        view, own = self.view, []
        for rule in fields["security_group_rules"]:
            ref, remote = ObjectRef(_RULE, rule["id"]), rule.get("remote_group_id")
            if rule.get(_ADDRESS_GROUP):
                draft.notes.append(f"the rule {ref.id} is left out: it names an address group")
            elif view.owner(ref):
                continue
            elif rule.get("protocol") and self._closes_loop(fields["id"], remote):
                # Two groups cannot both name the other, so the rule stands by itself.
                if item := view.items.get(ref):
                    view.take_along(item)
            else:
                own.append(rule)
                draft.parts.append(ref)
        egress = {rule_key(rule) for rule in own if rule["direction"] == "egress"}
        if egress == _OPEN_KEYS:
            own = [rule for rule in own if rule["direction"] != "egress"]
        elif not egress:
            draft.data[NO_DEFAULT_EGRESS] = True
            draft.notes.append("it lets nothing out, but a new group from this template would")
        draft.write("rules", [self._entry(draft, rule) for rule in sorted(own, key=rule_key)], [])

    def _closes_loop(self, own: str, remote: str | None) -> bool:
        """Say whether the rules of chosen groups lead from a `remote` group back to this one."""
        waiting, seen = [remote], {remote}
        while waiting:
            group = self.view.chosen.get(ObjectRef(_GROUP, waiting.pop() or ""))
            rules = group.fields["security_group_rules"] if group else ()
            named = {rule.get("remote_group_id") for rule in rules} - seen
            waiting += named
            seen |= named
        return remote != own and own in seen

    def _entry(self, draft: Draft, rule: CloudObject) -> Value:
        spec = draft.type.schema.properties["rules"]
        [entry] = to_property(draft.type, "rules", spec, [rule])
        if remote := rule.get("remote_group_id"):
            entry["remote_mode"] = "remote_group_id"
            if remote == rule["security_group_id"]:
                del entry["remote_group_id"]
        first = ("direction", "protocol", "port_range_min", "port_range_max")
        return {name: entry[name] for name in (*first, *entry) if name in entry}


class SecurityGroupRuleImporter(ObjectImporter, kind="neutron.security_group_rule"):
    def parent(self, item: InventoryItem) -> ObjectRef | None:
        return ObjectRef(_GROUP, item.fields["security_group_id"])

    def refusal(self, item: InventoryItem) -> str | None:
        group = ObjectRef(_GROUP, item.fields["security_group_id"])
        if item.fields.get(_ADDRESS_GROUP):
            return "it names an address group, which a template cannot"
        if owner := self.view.heat_owner(group):
            return f"it is a rule of {owner}"
        holder = self.view.holder(group)
        kind = holder and self.view.types.get(holder.record.type)
        if holder and isinstance(kind, SecurityGroup):
            existing = self.view.existing(group.id, reveal(holder.record.properties))
            existing.data = holder.record.data
            if rule_key(item.fields) in kind.rule_keys(existing):
                return f"it is a rule of {holder}"
        return _ANY_PROTOCOL if holder and not item.fields.get("protocol") else None

    def is_listed(self, item: InventoryItem) -> bool:
        return bool(self.view.owner(ObjectRef(_GROUP, item.fields["security_group_id"])))

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        if not (fields.get("protocol") or self.view.is_chosen(_GROUP, fields["security_group_id"])):
            raise Refused(f"the rule {fields['id']} cannot be imported: {_ANY_PROTOCOL}")
        port = fields.get("port_range_min")
        words = [str(fields.get("protocol") or ""), str(port or ""), "rule"]
        draft.named_after += words
