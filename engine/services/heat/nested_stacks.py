"""The nested stacks whose template is a property: CloudFormation's, and Heat's remote stack."""

from collections.abc import Iterable, Mapping

from ...model.values import Value, has_unknown, reveal
from ...resources.containers import LOCATION, NamedTemplateType, RemoteStackType
from ...resources.contract import Consequence, Diagnostic, PlannedStep, Properties
from ...resources.object_type import BuiltInType


class TemplateStack(BuiltInType, NamedTemplateType):
    """A nested stack whose template is named by its `TemplateURL` property."""

    name = "AWS::CloudFormation::Stack"
    template_property, parameters_property, output_prefix = "TemplateURL", "Parameters", "Outputs."


class RemoteStack(BuiltInType, RemoteStackType):
    """A nested stack whose template is given as text, perhaps in another region or cloud."""

    name = "OS::Heat::Stack"

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        # A context that leads to the same place, as with a renewed credential, replaces nothing.
        return Consequence(replace=name == LOCATION)

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        context = reveal(planned_step.properties.get("context"))
        if planned_step.action not in ("CREATE", "UPDATE") or not isinstance(context, dict):
            return
        path, location = planned_step.path, planned_step.properties.get(LOCATION)
        if has_unknown(location):
            text = f"{path} will sign in to a place that is known only in the apply"
            yield Diagnostic("warning", text, ["context"])
        elif location and planned_step.guests.simulated:
            text = f"assuming that the region or cloud of {path} exists; the local cloud stands in"
            yield Diagnostic("warning", text, ["context"])
        if not context.get("credential_secret_id"):
            if context.get("insecure") or context.get("ca_cert"):
                text = "'insecure' and 'ca_cert' are ignored without a credential_secret_id"
                yield Diagnostic("warning", f"{text}; set them in clouds.yaml", ["context"])
        elif context.get("insecure"):
            text = f"{path} sends its credential without checking the server's certificate"
            yield Diagnostic("warning", text, ["context", "insecure"])

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        location = properties.get(LOCATION)
        return location if isinstance(location, str) else ""
