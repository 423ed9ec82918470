"""The Stacks screen."""

from textual.app import ComposeResult

from ..widgets.rows import RowList
from .page import Page


class StacksPage(Page):
    def compose_body(self) -> ComposeResult:
        yield RowList[str](empty="No stacks.")

    def show_resource(self, stack: str, path: str | None) -> None:
        self.query_one(RowList).select(stack)
