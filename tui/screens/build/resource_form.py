"""The pane that shows a resource's properties as a form."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rich.text import Text
from textual.containers import Vertical

from stackview.engine import Outcome, PropertyField, ResourceForm, counted

from ... import render
from ...actions import key_hint, no_match_text, shared
from ...type_wording import describe_outcome
from ...widgets.drawing import align_ends, cell_width, set_title
from ...widgets.form_fields import on_one_line
from ...widgets.row_list import RowList
from ...widgets.text_viewer import TextViewer
from ...wording import clean

FieldPath = tuple[str | int, ...]
_OUTCOMES = {"update": ("~", "ok"), "replace": ("±", "bad"), "refuse": ("!", "bad")}
_ROOM_FOR_EFFECTS = 90


def all_fields(fields: Iterable[PropertyField]) -> Iterator[PropertyField]:
    """Yield each field, and after it those within it."""
    for field in fields:
        yield field
        yield from all_fields(field.children)


def dotted(path: FieldPath) -> str:
    return clean(".".join(map(str, path)))


def has_parts(field: PropertyField) -> bool:
    """Say whether a field is a list or a map that is edited part by part."""
    return bool(field.children or field.grows_by)


def _outcome_text(outcome: Outcome, with_effects: bool) -> Text:
    glyph, tone = _OUTCOMES[outcome.action]
    words = describe_outcome(outcome if with_effects else replace(outcome, effects=()))
    return Text(f"{glyph} {words}", "warn" if outcome.effects and tone == "ok" else tone)


class FieldList(RowList[FieldPath]):
    """A resource's fields as a tree. Lists and maps that are not set start folded."""

    ACTIONS = (
        replace(shared("choose", "Change the value, or add to a list or map", 1), label="change"),
        shared("fold", "Fold a list or a map, or go to the one around"),
        shared("unfold", "Unfold it"),
    )

    def __init__(self) -> None:
        super().__init__(id="properties", classes=None, empty="This type has no properties.")
        self.resource: ResourceForm | None = None
        self._fields: dict[FieldPath, PropertyField] = {}
        # The fields that the user has unfolded (True) or folded (False).
        self._is_open: dict[FieldPath, bool] = {}
        self._words, self._label_width = "", 0

    @property
    def field(self) -> PropertyField | None:
        return self._fields.get(self.selected or ())

    def show(self, resource: ResourceForm) -> None:
        if not self.resource or self.resource.name != resource.name:
            self.keys, self.cursor, self._is_open = (), 0, {}
        self.resource = resource
        self._fields = {field.path: field for field in all_fields(resource.fields)}
        self._list_rows()

    def search(self, words: str) -> None:
        """List only the fields whose path holds `words`, or all of them if that is empty."""
        was, self._words = self.selected, words.lower()
        self._list_rows()
        if words:
            self.action_first()
        elif was:
            self.reveal(was)

    def describe_emptiness(self) -> str:
        return no_match_text() if self._words else self.empty_text

    def reveal(self, path: FieldPath) -> bool:
        """Select a field, and unfold it and all around it."""
        self._is_open |= {path[: n + 1]: True for n in range(len(path))}
        self._list_rows()
        return self.select(path)

    def _shows_parts(self, field: PropertyField) -> bool:
        return bool(field.children) and self._is_open.get(field.path, field.is_set)

    def _visible(self, fields: Iterable[PropertyField]) -> Iterator[FieldPath]:
        for field in fields:
            yield field.path
            yield from self._visible(field.children if self._shows_parts(field) else ())

    def _list_rows(self) -> None:
        if self._words:
            rows = [path for path in self._fields if self._words in dotted(path).lower()]
            rows.sort(key=lambda path: not str(path[-1]).lower().startswith(self._words))
        else:
            rows = list(self._visible(self.resource.fields if self.resource else ()))
        self._label_width = max((cell_width(self._label(path)) for path in rows), default=0)
        self.set_rows(rows)

    def _label(self, path: FieldPath) -> str:
        field = self._fields[path]
        if self._words:
            return f"  {dotted(path)}"
        arrow = "▾" if self._shows_parts(field) else "▸" if field.children else " "
        name = f"item {path[-1]}" if isinstance(path[-1], int) else clean(path[-1])
        return f"{'  ' * (len(path) - 1)}{arrow} {name}"

    def _value(self, field: PropertyField) -> Text:
        is_unfolded = self._shows_parts(field) and not self._words
        if field.is_missing and not (is_unfolded and field.is_set):
            return Text("✖ needs a value", "bad")
        if field.grows_by and field.path == self.selected:
            what = "an item" if field.grows_by == "item" else "a key"
            return Text(f"{key_hint('pane.choose')} adds {what}", "accent")
        if is_unfolded:
            return Text(
                counted(len(field.children), field.grows_by) if field.grows_by else "", "muted"
            )
        if field.is_set:
            return Text(clean(on_one_line(field.text[:300])), "needs" if field.is_call else "")
        has_default = field.default not in ("", "[]", "{}")
        return Text(f"default {clean(field.default)}" if has_default else "·", "muted")

    def draw_row(self, key: FieldPath, width: int) -> Text:
        field = self._fields[key]
        style = "bold" if field.is_set or field.is_missing else "muted"
        label = render.column(self._label(key), min(self._label_width, width * 2 // 5), style)
        row = Text.assemble(label, "  ", self._value(field))
        outer = self._fields.get(key[:-1])
        if not field.change or (outer and outer.change == field.change and not self._words):
            return row
        outcome = _outcome_text(field.change, width >= _ROOM_FOR_EFFECTS)
        return align_ends(row, outcome if width > 56 else outcome[:1], width - 1)

    def toggle(self) -> None:
        if field := self.field:
            self._is_open[field.path] = not self._shows_parts(field)
            self._list_rows()

    def action_fold(self) -> None:
        if self.field and self._shows_parts(self.field):
            self.toggle()
        elif self.selected:
            self.select(self.selected[:-1])

    def action_unfold(self) -> None:
        if self.field and not self._shows_parts(self.field):
            self.toggle()


class FormPane(Vertical):
    """The fields of one resource, above a description of the selected field."""

    def __init__(self) -> None:
        self.rows, self._about = FieldList(), TextViewer(id="explanation", classes=None)
        self._about.can_focus = False
        self._heading, self._status = Text(), Text()
        super().__init__(self.rows, self._about, id="form", classes="pane")

    def show(self, resource: ResourceForm) -> None:
        self.rows.show(resource)
        kind = render.short_type(render.short_file(resource.type), True)
        facts = f" · {clean(kind)}" + " · deployed" * resource.deployed
        self._heading = Text.assemble(clean(resource.name), (facts, "muted"))
        self.show_status(self._status)
        self._describe()

    def show_status(self, status: Text) -> None:
        """Show a few words on the file in the border, since the form may hide the editor's."""
        self._status = status
        set_title(self, self._heading, status)

    def on_row_list_highlighted(self) -> None:
        self._describe()

    def _describe(self) -> None:
        lines = []
        if field := self.rows.field:
            facts = ", ".join([field.type, *["required"] * field.required, *field.rules])
            lines.append(
                Text.assemble((dotted(field.path), "bold"), (f"  {clean(facts)}", "muted"))
            )
            lines[0].no_wrap = True
            if field.change:
                lines.append(Text.assemble("If changed: ", _outcome_text(field.change, True)))
            lines += [Text(clean(field.description))] * bool(field.description)
        self._about.show(lines, from_top=True)
