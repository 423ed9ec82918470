"""The tabs of the header, in order. Each is imported when it is first shown."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, cast

from textual.screen import Screen


@dataclass(frozen=True, slots=True)
class Tab:
    """`name` is also its module in `screens`, and `page` the class there."""

    name: str
    title: str
    page: str

    def open(self) -> Screen[Any]:
        module = import_module(f".screens.{self.name}", __package__)
        return cast(Screen[Any], getattr(module, self.page)())


TABS = [
    Tab("stacks", "Stacks", "StacksPage"),
    Tab("capacity", "Capacity", "CapacityPage"),
    Tab("build", "Build", "BuildPage"),
    Tab("types", "Types", "TypesPage"),
]
