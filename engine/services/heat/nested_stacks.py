"""CloudFormation's nested stack."""

from ...resources.containers import NamedTemplateType
from ...resources.object_type import BuiltInType


class TemplateStack(BuiltInType, NamedTemplateType):
    """A nested stack whose template is named by its `TemplateURL` property."""

    name = "AWS::CloudFormation::Stack"
    template_property, parameters_property, output_prefix = "TemplateURL", "Parameters", "Outputs."
