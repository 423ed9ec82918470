"""CloudFormation's user and access key. As in Heat, they are a Keystone user with no role, and an
EC2 credential of that user.
"""

import secrets
from collections.abc import Iterable
from typing import Any

from ...clouds import CloudObject
from ...model.errors import ResourceError
from ...model.values import Secret, Value, conceal, reveal
from ...resources.contract import Diagnostic, PlannedStep, Properties
from ...resources.object_type import ObjectType
from ...resources.step import Existing, Step
from . import identities  # noqa: F401  It declares the kind for users.
from .credentials import CREDENTIAL

_NOT_A_STACK_USER = "it must be the Ref of an AWS::IAM::User of this stack"


class StackUser(ObjectType):
    """A user with a generated name. Heat ignores `Path`, `Groups` and IAM's policies too."""

    name = "AWS::IAM::User"
    kind = "keystone.user"
    reference_attribute = "name"
    sent = ("name",)
    unsupported = ("LoginProfile",)

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        if planned_step.action == "CREATE":
            text = (
                "making a user takes an admin, and its keys cannot call Heat's API as cfn-hup does"
            )
            yield Diagnostic("warning", text)

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        return {"name": existing.default_name, "domain_id": "default"}

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        return {"name": item["name"]}


class AccessKey(ObjectType):
    """An EC2 credential. A user from outside the stack is refused, since it may have roles."""

    name = "AWS::IAM::AccessKey"
    kind = CREDENTIAL
    reference_attribute = "access"

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        given = planned_step.properties.get("UserName")
        if planned_step.action == "CREATE" and isinstance(reveal(given), str):
            user = planned_step.peer(given)
            if user is None or user.type != StackUser.name:
                yield Diagnostic("error", _NOT_A_STACK_USER, ["UserName"])

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return {"UserName": properties["UserName"]}

    def read_own(self, existing: Existing) -> CloudObject | None:
        if existing.id:
            return existing.cloud.read(self.kind, existing.id)
        owner = {key: existing.data[key] for key in ("user_id", "access") if key in existing.data}
        return next(iter(existing.cloud.search(self.kind, **owner)), None) if owner else None

    async def create_object(self, step: Step) -> CloudObject:
        if "access" not in step.data:
            user = step.runtime.peer(step.properties["UserName"])
            if user is None or user.type != StackUser.name:
                raise ResourceError(f"UserName: {_NOT_A_STACK_USER}")
            step.data["user_id"] = reveal(user.attributes["show"])["id"]
            step.data |= {"access": secrets.token_hex(16), "secret": Secret(secrets.token_hex(16))}
            await step.save()
        item = await step.call(self.read_own, step) if step.resumed else None
        if item is None:
            step.runtime.scrubber.learn(step.data["secret"])
            fields = {name: reveal(step.data[name]) for name in ("user_id", "access", "secret")}
            item = await step.call(step.cloud.create, self.kind, fields, step.token)
        step.id = item["id"]
        return item

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        secret = conceal(existing.data.get("secret"))
        return {"access": item["access"], "SecretAccessKey": secret}
