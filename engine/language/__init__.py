"""The template language: load files into a Definition, and evaluate its resources and outputs.

Each name is imported when first used, so that running a manifest does not load them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .context import NoParent as NoParent
    from .context import NoSuchAttribute as NoSuchAttribute
    from .context import Undecided as Undecided
    from .context import UnknownContext as UnknownContext
    from .file_keys import file_key as file_key
    from .function_arguments import FunctionLimitError as FunctionLimitError
    from .function_arguments import check_size as check_size
    from .function_arguments import select_path as select_path
    from .inspection import HeatValidationContext as HeatValidationContext
    from .instance import ResourceDefinition as ResourceDefinition
    from .instance import TemplateInstance as TemplateInstance
    from .loading import load_definition as load_definition
    from .parameters import Parameter as Parameter
    from .registry import Registry as Registry
    from .registry import ResolvedType as ResolvedType
    from .sources import StackSources as StackSources
    from .template import Template as Template

_EXPORTS = {
    "context": "NoParent NoSuchAttribute Undecided UnknownContext",
    "file_keys": "file_key",
    "function_arguments": "FunctionLimitError check_size select_path",
    "inspection": "HeatValidationContext",
    "instance": "ResourceDefinition TemplateInstance",
    "loading": "load_definition",
    "parameters": "Parameter",
    "registry": "Registry ResolvedType",
    "sources": "StackSources",
    "template": "Template",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _EXPORTS.items():
            if name in names.split():
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
