"""Files to a Definition, and a Definition to resources and outputs."""

from .addresses import file_key
from .arguments import select_path
from .context import Context, NoParent, NoSuchAttribute, Undecided, UnknownContext
from .environment import Environment
from .gathering import load_definition
from .inspection import AsHeatValidates
from .instance import Instance, Resource
from .parameters import Parameter, ParameterGroup
from .registry import Registry, Resolved
from .sources import Sources
from .template import Template

__all__ = [
    "AsHeatValidates",
    "Context",
    "Environment",
    "Instance",
    "NoParent",
    "NoSuchAttribute",
    "Parameter",
    "ParameterGroup",
    "Registry",
    "Resolved",
    "Resource",
    "Sources",
    "Template",
    "Undecided",
    "UnknownContext",
    "file_key",
    "load_definition",
    "select_path",
]
