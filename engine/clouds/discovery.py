"""Finds the modules of a service under `services/`, and imports them when they are first needed.

No list of services is kept. Importing a module registers the kinds, types, drivers and simulators
that it declares. Modules named `rest*` are imported only for a real cloud, `simulator*` only for
the local one, and `importers*` only for an import, so that validating a template stays quick.
A module whose name begins with `_` declares nothing, and is left to the code that uses it.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Literal, get_args

SERVICES_PACKAGE = f"{__name__.rsplit('.', 2)[0]}.services"
_Part = Literal["rest", "simulator", "importers"]


def _module_names(package: ModuleType) -> list[str]:
    modules = iter_modules(getattr(package, "__path__", ()))
    return [module.name for module in modules if not module.name.startswith("_")]


@cache
def service_names() -> list[str]:
    """List the services, such as `neutron`, without importing any of them."""
    return _module_names(import_module(SERVICES_PACKAGE))


@cache
def load_service(service: str, part: _Part | Literal[""] = "") -> list[ModuleType]:
    """Import and return a service's modules: its types and kinds, or else the given `part`.

    A service is a package or a single module. An unknown service has no modules.
    """
    if service not in service_names():
        return []
    package = import_module(f"{SERVICES_PACKAGE}.{service}")
    return [package] + [
        import_module(f"{package.__name__}.{name}")
        for name in _module_names(package)
        if (name.startswith(part) if part else not name.startswith(get_args(_Part)))
    ]
