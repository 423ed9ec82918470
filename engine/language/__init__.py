"""Files to a Definition, and a Definition to resources and outputs.

Each name is imported when first used, since a manifest needs none of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .addresses import file_key as file_key
    from .arguments import Excess as Excess
    from .arguments import check_size as check_size
    from .arguments import select_path as select_path
    from .context import NoParent as NoParent
    from .context import NoSuchAttribute as NoSuchAttribute
    from .context import Undecided as Undecided
    from .context import UnknownContext as UnknownContext
    from .gathering import load_definition as load_definition
    from .inspection import AsHeatValidates as AsHeatValidates
    from .instance import Instance as Instance
    from .instance import Resource as Resource
    from .parameters import Parameter as Parameter
    from .registry import Registry as Registry
    from .registry import Resolved as Resolved
    from .sources import Sources as Sources
    from .template import Template as Template

_EXPORTS = {
    "addresses": "file_key",
    "arguments": "Excess check_size select_path",
    "context": "NoParent NoSuchAttribute Undecided UnknownContext",
    "gathering": "load_definition",
    "inspection": "AsHeatValidates",
    "instance": "Instance Resource",
    "parameters": "Parameter",
    "registry": "Registry Resolved",
    "sources": "Sources",
    "template": "Template",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _EXPORTS.items():
            if name in names.split():
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
