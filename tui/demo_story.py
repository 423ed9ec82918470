"""Works out the next step of the demo's story from what the app shows.

The stack `billing` has failed on an address that is taken. With another address its plan does not
fit, until a migration frees a NUMA cell. Nothing here remembers what the user has done, so any
order and any other fix will do. A page's module is imported only once that page may be open.
"""

from typing import TYPE_CHECKING

from stackview.engine import StackSummary, counted

from .actions import actions_by_key, key_hint
from .render import is_broken
from .screens.dialogs import Confirm, Dialog, Notice
from .screens.stacks import StacksPage
from .screens.stacks.selection import Selection
from .stack_reader import is_live
from .stack_status import has_only_drifted
from .type_ahead import is_text_field
from .widgets.guide_line import GuideStep

if TYPE_CHECKING:
    from .app import Stackview

_STACK, _PORT, _ADDRESS_HOLDER = "billing", "db/port", "monitoring"
_TAKEN_ADDRESS, _FREE_ADDRESS = "10.0.0.50", "10.0.0.51"
_CAUSE, _FIX, _NO_FIT, _ROOM, _APPLY = (f"Demo {number}/5" for number in range(1, 6))
# The actions that leave a text field, a dialog or a page, innermost first.
_WAYS_OUT = ("command_line.leave", "typing.stop", "dialog.close", "page.close", "page.back")
_READ_ONLY = GuideStep("End", "--read-only forbids this step.", "Run the demo without it to go on.")


def next_step(app: "Stackview") -> GuideStep:
    """Return what the guide line should say now."""
    pages = app.screens_of("stacks")
    if not (pages and isinstance(home := pages[0], StacksPage) and (selection := home.selection)):
        return GuideStep()
    listed = selection.stack_list.stacks.values()
    stacks = {stack.name: stack for stack in listed if is_live(stack)}
    billing = stacks.get(_STACK)
    if billing is None:
        if app.screen is not home or _is_typing(app):
            return _what_to_try(app, "End", "billing is gone.")
        return GuideStep("End", "billing is gone.", f"{_press('app.start_over')} to begin again.")
    if billing.latest.running or any(one.stack == _STACK for one in app.running_operations):
        label = _APPLY if billing.latest.action in ("create", "update") else "Demo"
        return GuideStep(label, "The plan is running.", "The tree shows each of its steps.")
    if not billing.failure and (has_only_drifted(billing) or not is_broken(billing)):
        return _what_to_try(app, "Done", "billing is up.")
    is_taken = _ADDRESS_HOLDER in stacks
    if isinstance(app.screen, Dialog):
        step = _in_dialog(app)
    elif len(app.screen_stack) > 1:
        step = _on_form(app, is_taken) or _on_preview(app)
    elif _is_typing(app):
        step = None
    elif isinstance(app.screen, StacksPage):
        step = None if app.screen.filter_text else _on_stacks(selection, billing, is_taken)
    else:
        step = _on_capacity(app) if app.current_mode == "capacity" else None
    return step or _way_back(app)


def _key(action_id: str) -> str:
    return f"`{key_hint(action_id)}`"


def _press(action_id: str) -> str:
    """Return the words for running an action: by its key or, if it has none, by its command."""
    hint = key_hint(action_id)
    return f"{'Enter' if hint.startswith(':') and len(hint) > 1 else 'Press'} `{hint}`"


def _is_typing(app: "Stackview") -> bool:
    return is_text_field(app.screen.focused)


def _way_back(app: "Stackview") -> GuideStep:
    """Return the step that leads from anywhere else toward the Stacks page."""
    action = "app.tab_stacks"
    if _is_typing(app) or len(app.screen_stack) > 1 or app.current_mode == "stacks":
        offered = {offer.action.id for offer in actions_by_key(app.screen).values()}
        action = next((id for id in _WAYS_OUT if id in offered), "page.back")
    go_back = f"{_press(action)} to go back to the story."
    return GuideStep("Demo", "Look around as you like.", go_back)


def _on_stacks(selection: Selection, billing: StackSummary, is_taken: bool) -> GuideStep | None:
    if selection.stack_list.selected != billing.id:
        return _select(selection, billing)
    failed = billing.failure.resource if billing.failure else None
    if billing.status.startswith("DELETE") or (failed == _PORT and not is_taken):
        situation = "The address is free now." if failed == _PORT else "Its delete did not finish."
        return GuideStep(_FIX, situation, f"{_press('stack.retry')} to retry.")
    change = _press("stack.parameters")
    if failed != _PORT:
        return GuideStep(_FIX, "billing is not finished.", f"{change} to check its parameters.")
    if selection.resource and selection.resource.path == _PORT:
        situation = "Its port wants an address that monitoring has."
        return GuideStep(_FIX, situation, f"{change} to change it.")
    if selection.tree_is_current and _PORT not in selection.tree.resources:
        return GuideStep(_FIX, "Its port's address was taken.", f"{change} to change it.")
    find = f"{_press('stack.root_cause')} to find the root cause."
    return GuideStep(_CAUSE, "The stack billing has failed.", find)


def _select(selection: Selection, billing: StackSummary) -> GuideStep | None:
    rows = selection.stack_list
    if not (rows.has_focus and billing.id in rows.keys):
        return None
    move = "move.up" if rows.keys.index(billing.id) < rows.cursor else "move.down"
    return GuideStep(_CAUSE, "The stack billing has failed.", f"{_press(move)} to go to it.")


def _on_form(app: "Stackview", is_taken: bool) -> GuideStep | None:
    from .screens.form import FormPage
    from .widgets.form_fields import FieldRow

    if not isinstance(app.screen, FormPage):
        return None
    rows = {row.field.name: row for row in app.screen.query(FieldRow)}
    if not rows:
        return GuideStep(_FIX)
    # Only the form for a new stack asks for a name.
    if "name" in rows or (address := rows.get("db_address")) is None:
        return None
    is_unsettled = address.changed or (is_taken and address.value == _TAKEN_ADDRESS)
    if is_unsettled and address.value != _FREE_ADDRESS:
        if not address.input.has_focus:
            go = f"{_press('form.next_pane')} to go to it."
            return GuideStep(_FIX, "The database's address must change.", go)
        type_it = f"Type `{_FREE_ADDRESS}` and press {_key('form.preview')}."
        return GuideStep(_FIX, "The database needs a free address.", type_it)
    preview = f"{_press('form.preview')} to see the plan."
    return GuideStep(_FIX, "A preview changes nothing.", preview)


def _on_preview(app: "Stackview") -> GuideStep | None:
    from .screens.preview import PreviewPage

    if not isinstance(app.screen, PreviewPage):
        return None
    plan = app.screen.plan
    if plan is None or plan.verdict_pending:
        return GuideStep("Demo", "", "The plan is being tried on a copy of the cloud.")
    if plan.stack != _STACK or plan.action not in ("create", "update"):
        return None
    back = _key("page.close")
    if plan.needs_room:
        make_room = f"{_press('preview.room')} to make room"
        if any(diff.property == "db_flavor" for diff in plan.parameters):
            return GuideStep(_NO_FIT, "It does not fit.", f"{make_room}, or {back} to change it.")
        return GuideStep(_NO_FIT, "Hosts have room, but no NUMA cell has 12 CPUs.", f"{make_room}.")
    if plan.refusals or plan.fit.verdict == "no-fit":
        return GuideStep(_FIX, "This plan would fail.", f"Press {back} to go back and change it.")
    if app.engine.read_only:
        return _READ_ONLY
    situation = "The plan fits now." if plan.fit.verdict == "fits" else "The plan may fit."
    return GuideStep(_APPLY, situation, f"{_press('preview.apply')} to apply it.")


def _awaits_room(app: "Stackview") -> bool:
    """Say whether a preview of the story's stack has sent the user to Capacity."""
    from .screens.capacity.migrate import previews_awaiting_room

    return any(plan.stack == _STACK for plan in previews_awaiting_room(app).values())


def _on_capacity(app: "Stackview") -> GuideStep | None:
    from .screens.capacity import CapacityPage

    if not (isinstance(app.screen, CapacityPage) and _awaits_room(app)):
        return None
    questions = app.screen.questions
    if not (questions.search and questions.pane.answer.title.startswith("Room")):
        return None
    if questions.is_working:
        return GuideStep(_ROOM, "", "stackview is looking for the fewest migrations.")
    plan = questions.pane.answer.plan
    if plan is None or not plan.steps:
        smaller = f"{_press('app.tab_stacks')} to go back, and choose a smaller flavor."
        return GuideStep(_ROOM, "No migration helps.", smaller)
    if not (plan.moves and plan.boots):
        return None
    if app.engine.read_only:
        return _READ_ONLY
    situation = f"{counted(len(plan.moves), 'migration')} would free a NUMA cell."
    return GuideStep(_ROOM, situation, f"{_press('capacity.migrate')} to migrate.")


def _in_dialog(app: "Stackview") -> GuideStep | None:
    if isinstance(app.screen, Confirm) and app.current_mode == "capacity":
        from .screens.capacity.migrate import ConfirmMigrations

        if isinstance(app.screen, ConfirmMigrations) and _awaits_room(app):
            confirm = f"{_press('dialog.yes')} to confirm."
            return GuideStep(_ROOM, "Nothing has changed yet.", confirm)
    if not isinstance(app.screen, Notice):
        return GuideStep("Demo", "", f"Answer this, or press {_key('dialog.close')} to close it.")
    return None


def _what_to_try(app: "Stackview", label: str, outcome: str) -> GuideStep:
    """Return the story's end, with things to try on the page that is shown."""
    if _is_typing(app) or len(app.screen_stack) > 1:
        return GuideStep(label, outcome, "Try anything: this cloud is thrown away when you quit.")
    tries = {
        "stacks": {"stack.new": "new stack", "app.tab_capacity": "Capacity", "app.quit": "quit"},
        "capacity": {"capacity.fit": "fit", "capacity.drain": "drain", "pane.choose": "host map"},
    }.get(app.current_mode, {"page.help": "all keys", "app.tab_stacks": "Stacks"})
    *first, last = (f"{_key(id)} ({what})" for id, what in tries.items())
    return GuideStep(label, outcome, f"Next, try {', '.join(first)} or {last}.")
