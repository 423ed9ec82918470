"""Security groups and their rules."""

from collections.abc import Collection, Iterable, Mapping

from ...clouds import NO_STATUS, CloudObject, InDescription, Rest
from ...model.plurals import counted
from ...model.values import Value, has_unknown, reveal
from ...resources.contract import PlanContext, Properties, PropertyError
from ...resources.demand import Demand
from ...resources.interactions import Claim, IdOf, Rank, Turn
from ...resources.object_type import ObjectType
from ...resources.property_values import is_new_id, is_text, map_entries, may_equal
from ...resources.references import resolve_references
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import DeleteFirstType
from .security_rules import OPEN_EGRESS, rule_error, rule_key

_RULE = "security_group_rule"
_MATCH = (
    *("direction", "ethertype", "protocol", "port_range_min", "port_range_max"),
    "remote_ip_prefix",
)
# Stands for the group's own id, which is not known when its rules are worked out.
_ITSELF = "itself"
# In the data of a group that was imported without any egress rule. No update gives it the default.
NO_DEFAULT_EGRESS = "no_default_egress"


def _rule_errors(rule: Properties) -> Iterable[str]:
    if any(isinstance(rule.get(f"port_range_{end}"), str) for end in ("min", "max")):
        yield "a port must be a number"
    elif not has_unknown([rule.get(name) for name in _MATCH]) and (error := rule_error(rule)):
        yield error


def _on_rule(key: str, group: Value) -> Claim:
    return Claim(f"the rule '{key}' of security group {group}")


class SecurityGroup(ObjectType):
    """A security group, whose rules are kept in line with those in its properties.

    The resource's data lists the rules that it made. Any other rule of the group is left alone.
    Under `borrowed`, it lists those that it needs and found there already.
    """

    rule_lists: tuple[str, ...] = ("rules",)
    deletes_by_id = True

    def as_rule(self, listed_in: str, entry: Properties) -> Properties:
        """Return Neutron's fields for one entry of the list property `listed_in`."""
        rule = {n: entry[n] for n in (*_MATCH, "description") if entry.get(n) not in (None, "")}
        group = entry.get("remote_group_id")
        if entry["remote_mode"] == "remote_group_id" or (group and "remote_ip_prefix" not in rule):
            rule.pop("remote_ip_prefix", None)
            rule["remote_group_id"] = group or _ITSELF
        return rule

    def _rules(self, properties: Properties) -> list[Properties]:
        """Return all the rules that the group should have, with the default egress if none is
        given.
        """
        rules = [
            self.as_rule(n, e) for n in self.rule_lists for e in map_entries(properties.get(n))
        ]
        return rules if any(r["direction"] == "egress" for r in rules) else [*rules, *OPEN_EGRESS]

    def _rules_by_key(self, existing: Existing, properties: Properties) -> dict[str, Properties]:
        lists = {name: properties.get(name, []) for name in self.rule_lists}
        rules = self._rules(resolve_references(self, lists, existing.id_of))
        if existing.data.get(NO_DEFAULT_EGRESS):
            rules = [rule for rule in rules if not any(rule is usual for usual in OPEN_EGRESS)]
        for rule in rules:
            if rule.get("remote_group_id") == _ITSELF:
                rule["remote_group_id"] = existing.id
        return {rule_key(rule): rule for rule in rules}

    def rule_keys(self, existing: Existing) -> Collection[str]:
        """Return the `rule_key` of each rule that the group's properties ask for. It blocks."""
        return self._rules_by_key(existing, existing.properties).keys()

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        for name in self.rule_lists:
            listed = reveal(properties.get(name))
            for index, entry in enumerate(listed if isinstance(listed, list) else ()):
                if isinstance(entry, dict):
                    yield from (
                        ([name, index], why) for why in _rule_errors(self.as_rule(name, entry))
                    )

    def descriptions(self, properties: Properties) -> Iterable[tuple[list[str | int], str, Value]]:
        yield from super().descriptions(properties)
        for name in self.rule_lists:
            listed = properties.get(name)
            for index, entry in enumerate(listed if isinstance(listed, list) else ()):
                if isinstance(entry, dict):
                    yield [name, index], "security_group_rule", entry.get("description")

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        for rule in self._rules(properties) if is_text(id) else ():
            if not has_unknown(rule):
                if group := rule.get("remote_group_id"):
                    remote = id if group == _ITSELF else id_of(self.kind, group)
                    rule = rule | {"remote_group_id": remote}
                yield _on_rule(rule_key(rule), id)

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return Demand({"security_groups": 1, "security_group_rules": len(self._rules(properties))})

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        count = sum(len(properties.get(name, ())) for name in self.rule_lists)
        return counted(count, "rule")

    def is_observable(self, name: str) -> bool:
        return name not in self.rule_lists and super().is_observable(name)

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().find_drift(existing, item)
        present = {rule_key(rule) for rule in item["security_group_rules"]}
        if not existing.id or present.issuperset(self._rules_by_key(existing, existing.properties)):
            return found
        for name in self.rule_lists:
            listed = existing.properties.get(name, [])
            # `_rules_by_key` returns the entry's own rule first, before any default egress rules.
            left = [
                e
                for e in listed
                if next(iter(self._rules_by_key(existing, {name: [e]}))) in present
            ]
            if left != listed:
                found[name] = left
        if not found.keys() & self.rule_lists:
            # A default egress rule is missing, and no entry corresponds to it.
            found[self.rule_lists[-1]] = None
        return found

    async def create(self, step: Step) -> None:
        await super().create(step)
        step.data.setdefault("rules", [rule_key(rule) for rule in OPEN_EGRESS])
        await self._sync_rules(step)

    async def update(self, step: Step) -> None:
        await super().update(step)
        if "rules" not in step.data:  # It was adopted.
            step.data["rules"] = [*await step.call(self._rules_by_key, step, step.before)]
        await self._sync_rules(step)

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        if "rules" not in step.data:  # It was adopted.
            step.data["rules"] = [*await step.call(self._rules_by_key, step, step.properties)]
        leaving = {key for key in step.data["rules"] if _on_rule(key, step.id).what in wanted}
        for rule in (await step.wait_ready(self.kind, str(step.id)))["security_group_rules"]:
            if rule_key(rule) in leaving:
                await step.call(step.cloud.delete, _RULE, rule["id"])
        step.data["rules"] = [key for key in step.data["rules"] if key not in leaving]

    async def _sync_rules(self, step: Step) -> None:
        """Delete and create rules until the group has the given ones."""
        wanted = await step.call(self._rules_by_key, step, step.properties)
        group = await step.wait_ready(self.kind, str(step.id))
        present = {rule_key(rule): rule for rule in group["security_group_rules"]}
        ours = step.data["rules"] = sorted({*step.data["rules"], *(wanted.keys() - present)})
        await step.save()
        # A rule cannot be changed in place. Delete before creating, to leave room in the quota.
        for key in sorted(present.keys() & ours):
            described = present[key].get("description") or None
            if key not in wanted or wanted[key].get("description") != described:
                await step.call(step.cloud.delete, _RULE, present.pop(key)["id"])
        for key, rule in wanted.items():
            if key not in present:
                fields = rule | {"security_group_id": step.id}
                await step.call(step.cloud.create, _RULE, fields, f"{step.token}-{key}")
        step.data["rules"] = [key for key in ours if key in wanted]
        step.data["borrowed"] = sorted(wanted.keys() - ours)


ResourceSpec(
    "OS::Neutron::SecurityGroup",
    kind="neutron.security_group",
    api=Rest(
        "/security-groups", needs="security-group", mark=InDescription(), deletes_at_once=True
    ),
    status=NO_STATUS,
    quota="security_groups",
    not_sent=["rules"],
    when_removed={"description": "", "stateful": True},
    features={"stateful": "stateful-security-group"},
    hooks=SecurityGroup,
    example={"rules": [{"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}]},
    update_example={"description": "ping", "rules": [{"protocol": "icmp"}]},
)


class SecurityGroupRule(DeleteFirstType):
    """One rule. It is deleted before its replacement if Neutron would see a duplicate."""

    deletes_by_id = True

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        return (([], why) for why in _rule_errors(reveal(properties)))

    def _key(self, properties: Properties) -> str | None:
        rule = {name: properties.get(name) for name in _MATCH}
        rule["remote_group_id"] = properties.get("remote_group")
        return None if has_unknown(rule) else rule_key(rule)

    def collides(self, before: Properties, after: Properties) -> bool:
        same_group = may_equal(before["security_group"], after["security_group"])
        return same_group and self._key(after) in (None, self._key(before))

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["security_group"], str) and (key := self._key(properties)):
            yield _on_rule(key, properties["security_group"]).what

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        given = resolve_references(self, properties, id_of)
        return map(Claim, self.holds(given))

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        # Neutron lets two equal rules through if they arrive together.
        given, key = properties["security_group"], self._key(properties)
        if key and (is_text(given) or is_new_id(given)):
            yield Turn(("rule", given, key), Rank.ALONE)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        ports = dict.fromkeys(properties.get(f"port_range_{end}") for end in ("min", "max"))
        span = "-".join(str(port) for port in ports if port is not None)
        return f"{properties['direction']} {properties['protocol']} {span}".strip()

    def creation_fields(self, existing: Existing) -> CloudObject:
        return {name: v for name, v in super().creation_fields(existing).items() if v != ""}

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        await super().delete(step)
        step.data["given_up"] = True

    async def delete(self, step: Step) -> None:
        """Delete the rule or, if its group's own list needs it, leave it to the group."""
        reference = step.properties["security_group"]
        group = step.runtime.peer(reference)
        borrowed = group.data.get("borrowed", ()) if group else ()
        rule = await step.call(self.read_own, step) if borrowed else None
        # The group is read again, since another rule may have been left to it meanwhile.
        if rule and rule_key(rule) in borrowed and (group := step.runtime.peer(reference)):
            made = sorted({*group.data["rules"], rule_key(rule)})
            step.runtime.set_peer_data(reference, group.data | {"rules": made})
        else:
            await super().delete(step)


ResourceSpec(
    "OS::Neutron::SecurityGroupRule",
    kind="neutron.security_group_rule",
    api=Rest(
        "/security-group-rules", needs="security-group", mark=InDescription(), deletes_at_once=True
    ),
    status=NO_STATUS,
    quota="security_group_rules",
    addresses=["remote_ip_prefix"],
    rename={"security_group": "security_group_id", "remote_group": "remote_group_id"},
    deleted_with=["security_group", "remote_group"],
    hooks=SecurityGroupRule,
    example={"security_group": Example("OS::Neutron::SecurityGroup"), "protocol": "udp"},
    update_example={"description": "changed"},
)
