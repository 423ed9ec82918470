"""Tracks the selected stack and resource, and has the base class of the actions on them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stackview.engine import Resource, StackSummary

from ...actions import Action
from ...background import JobRunner
from ...stack_reader import StacksQuery, is_live
from ...widgets.resource_tree import ResourceTree
from ...widgets.stack_list import StackList
from ..dialogs import Confirm, Prompt

if TYPE_CHECKING:
    from stackview.engine import Plan


@dataclass
class Selection:
    """The cursors of the stack list and the resource tree, and the options of the view."""

    stack_list: StackList
    tree: ResourceTree
    # Whether actions concern the resource under the tree's cursor, and not only its stack.
    in_tree: bool = False
    with_deleted: bool = False
    only_its_events: bool = False
    # A stack's name and a resource's path, to be selected as soon as they have been read.
    destination: tuple[str, str | None] | None = None

    @property
    def stack(self) -> StackSummary | None:
        return self.stack_list.stacks.get(self.stack_list.selected or "")

    @property
    def tree_is_current(self) -> bool:
        """Whether the tree shows the selected stack. It lags behind until that has been read."""
        return bool(self.tree.stack and self.tree.stack.id == self.stack_list.selected)

    @property
    def resource(self) -> Resource | None:
        shown = self.in_tree and self.tree_is_current
        return self.tree.resources.get(self.tree.selected or "") if shown else None

    @property
    def hides_all_stacks(self) -> bool:
        """Whether there are stacks, and the filter matches none of them."""
        return bool(self.stack_list.stacks and not self.stack_list.keys)

    @property
    def hides_all_resources(self) -> bool:
        """Whether the cursor is in the tree, and the filter matches none of its resources."""
        return self.in_tree and self.tree.has_no_match

    @property
    def has_target(self) -> bool:
        """Whether a visible row is selected for an action to act on."""
        return self.stack is not None and not self.hides_all_resources

    def query(self) -> StacksQuery:
        """Return what must be read from the state to show this selection."""
        stack = self.destination[0] if self.destination else self.stack_list.selected
        events_of = self.resource.path if self.resource and self.only_its_events else None
        only_list = self.hides_all_stacks and not self.destination
        return StacksQuery(stack, self.with_deleted, self.tree.flipped, events_of, only_list)


class SelectionActions:
    """The base of `StackActions` and `ResourceActions`: their conditions and common steps.

    Each action notes its target when it starts, so a dialog acts on what it was opened with.
    `changed` is called after an action has changed the state.
    """

    def __init__(self, jobs: JobRunner, selection: Selection, changed: Callable[[], None]) -> None:
        self._app, self._engine, self._jobs = jobs.app, jobs.app.engine, jobs
        self._selection, self._changed = selection, changed

    @property
    def _stack(self) -> StackSummary:
        assert self._selection.stack
        return self._selection.stack

    def _do(self, work: Callable[[], object]) -> None:
        self._jobs.ask_first(work, lambda _: self._changed())

    def _preview(self, title: str, make: Callable[[], "Plan"]) -> None:
        from ..preview import PreviewPage

        self._app.push_screen(PreviewPage(title, make))

    def _with_text(self, given: str, prompt: Prompt, then: Callable[[str], None]) -> None:
        """Call `then` with the command's argument, or ask for it if none was typed."""
        if given:
            then(given)
        else:
            prompt.open(then)

    def _confirm(self, dialog: Confirm | Prompt, work: Callable[[], object]) -> None:
        dialog.open(lambda _: self._do(work))

    # These conditions decide which actions are offered. The engine may still refuse one.

    def _has_stack(self) -> bool:
        return self._selection.has_target

    def _is_live(self) -> bool:
        return self._has_stack() and is_live(self._stack)

    def _is_idle(self) -> bool:
        return self._is_live() and not self._stack.latest.running

    def _is_idle_with_records(self) -> bool:
        return self._is_idle() and self._stack.kind.edits_records


def command_only(name: str, help: str, argument: str | None = None) -> Action:
    """Return an action that has no key, and is run by typing its name after `:`."""
    return Action(name, "", name, help, command=name, argument=argument)
