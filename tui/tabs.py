"""The tabs of the header, in order. Each tab's page is imported when it is first shown."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, cast

from textual.screen import Screen


@dataclass(frozen=True, slots=True)
class Tab:
    """One tab. `name` is also its module in `screens`, and `page` names its class there."""

    name: str
    title: str
    page: str

    def open(self) -> Screen[Any]:
        """Import the tab's module, and return a new page."""
        module = import_module(f".screens.{self.name}", __package__)
        return cast(Screen[Any], getattr(module, self.page)())


TABS = [
    Tab("stacks", "Stacks", "StacksPage"),
    Tab("capacity", "Capacity", "CapacityPage"),
    Tab("build", "Build", "BuildPage"),
    Tab("types", "Types", "TypesPage"),
]
