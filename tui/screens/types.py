"""The Types tab: the properties of each resource type, and what changing them does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from stackview.engine import Engine, Outcome, StackviewError, TypeDetail, TypeProperty

from .. import render
from .. import type_wording as words
from ..actions import Action, declare, key_hint, no_match_text, shared
from ..highlighting import highlight
from ..widgets.drawing import align_ends, set_title
from ..widgets.row_list import RowList
from ..widgets.text_viewer import LabelledLine, TextViewer
from ..wording import ACTION_GLYPHS, STATE_GLYPHS, clean
from .help import CHANGE_MARKS
from .page import Page

_ROOM_FOR_COLUMNS, _SUMMARY_WIDTH = 76, 26


class TypesPage(Page):
    """Lists and searches the resource types, beside a description of the selected one."""

    FILTERS = True
    AUTO_FOCUS = "#types"
    MARKS = (("✔", "stackview can create this type"), *CHANGE_MARKS)
    ACTIONS = declare(
        "types",
        Action("insert", "a", "add", "Add a resource of this type in Build", 2, "add"),
        Action("template", "y", "template", "Show a template for it, or not", 3),
        Action("retired", "H", "retired", "Show retired types and old names, or not", 45),
        shared("describe", "Show the type at full size"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._rows = _TypeList(self._draw, id="types", empty="Reading the catalog…")
        self._viewer = TextViewer(id="type")
        self._details: dict[str, TypeDetail] = {}
        # For each type: all the text that a search looks through, in lower case.
        self._texts: dict[str, str] = {}
        self._with_retired = self._as_template = False
        self._reading = True

    def compose_body(self) -> ComposeResult:
        yield Container(self._rows, self._viewer, id="body")

    def on_mount(self) -> None:
        set_title(self._rows, "Types")
        self.ask(partial(_read_catalog, self.engine), self._arrived, failed=self._cannot_read)

    def is_loading(self, action: Action | None) -> bool:
        return self._reading

    def _cannot_read(self, error: Exception) -> None:
        self._reading = False
        self.shell.show_error(error)

    def _arrived(self, found: tuple[list[TypeDetail], list[StackviewError]]) -> None:
        details, errors = found
        self._reading = False
        self._details = {detail.name: detail for detail in details}
        self._texts = {
            detail.name: " ".join(_searchable_texts(detail)).lower() for detail in details
        }
        self._rows.empty_text = no_match_text()
        self.filter_changed()
        self.shell.show_new_warnings()
        if errors:
            self.shell.show_error("\n".join(map(str, errors)), "Some types were left out")

    @property
    def _words(self) -> list[str]:
        return self.filter_text.lower().split()

    def filter_changed(self) -> None:
        wanted = self._words

        def rank(detail: TypeDetail) -> tuple[int, bool, bool, bool, str]:
            name = detail.name.lower()
            exact = bool(wanted) and name.endswith(f"::{wanted[-1]}")
            missing = sum(word not in name for word in wanted)
            return missing, not detail.creatable, not exact, name.startswith("aws::"), name

        known = [d for d in self._details.values() if self._with_retired or d.status != "hidden"]
        found = [d for d in known if all(word in self._texts[d.name] for word in wanted)]
        self._rows.set_rows([detail.name for detail in sorted(found, key=rank)])
        if wanted:
            self._rows.action_first()
        number = f"{len(found)} of {len(known)}" if wanted else str(len(known))
        legend = f"{STATE_GLYPHS['complete']} can be created"
        set_title(self._rows, f"Types · {number}", f"/{self.filter_text}" if wanted else legend)
        self._show()

    def _draw(self, name: str, width: int) -> Text:
        detail = self._details[name]
        glyph = (STATE_GLYPHS["complete"], "ok") if detail.creatable else " "
        family, colons, last = clean(name).rpartition("::")
        label = Text.assemble(
            (family + colons, "muted"), (last, "" if detail.creatable else "muted")
        )
        if label.cell_len > width - 2:
            label = label[name.find("::") + 2 :] if colons else label
        row = Text.assemble(glyph, " ", label)
        elsewhere = [word for word in self._words if word not in name.lower()]
        hits = (
            p.name
            for p in _flatten(detail.properties)
            if any(w in p.name.lower() for w in elsewhere)
        )
        note = next(hits, "") or ("" if detail.status == "supported" else detail.status)
        fits = note and row.cell_len + len(note) + 2 < width
        return align_ends(row, Text(f"{clean(note)} ", "muted"), width) if fits else row

    def _show(self) -> None:
        name = self._rows.selected
        other = "properties" if self._as_template else "template"
        set_title(self._viewer, name or "", f"{key_hint('types.template')} {other}" if name else "")
        self.update_footer()
        if name and self._as_template:
            read = partial(self.engine.type_template, name)
            self.ask(read, partial(self._show_text, name), queue="template")
        else:
            lines = partial(type_lines, self._details[name], self._words) if name else ()
            self._viewer.show(lines, from_top=True)

    on_row_list_highlighted = _show

    def _show_text(self, name: str, text: str) -> None:
        if self._as_template and name == self._rows.selected:
            self._viewer.show(highlight(clean(text, lines=True)), from_top=True)

    def on_row_list_chosen(self) -> None:
        if self.has_class("-narrow"):
            self.action_describe()
        else:
            self.set_focus(self._viewer)

    def action_describe(self) -> None:
        self.zoom(self._viewer)

    def action_back(self) -> None:
        if self.focused is self._viewer:
            self.unzoom()
            self.set_focus(self._rows)
        else:
            super().action_back()

    def can_insert(self) -> bool:
        return self._rows.selected is not None

    can_template = can_describe = can_insert

    async def action_insert(self) -> None:
        await self.shell.insert_resource(str(self._rows.selected))

    def action_template(self) -> None:
        self._as_template = not self._as_template
        self._show()

    def action_retired(self) -> None:
        selected, self._with_retired = self._rows.selected, not self._with_retired
        self.filter_changed()
        self._rows.select(selected or "")


class _TypeList(RowList[str]):
    ACTIONS = (
        replace(shared("choose", "Read about the type", footer=1), label="read"),
        replace(shared("copy", "Copy a template for the type", footer=4), label="copy template"),
    )

    def can_copy(self) -> bool:
        return self.selected is not None

    def action_copy(self) -> None:
        page = self.screen
        assert isinstance(page, Page)
        page.ask(partial(page.engine.type_template, str(self.selected)), self.app.copy_to_clipboard)


def _read_catalog(engine: Engine) -> tuple[list[TypeDetail], list[StackviewError]]:
    details, errors = [], []
    for row in engine.types():
        try:
            details.append(engine.describe_type(row.name))
        except StackviewError as error:  # Such as a name that is mapped to a faulty template.
            errors.append(error)
    return details, errors


def _flatten(properties: Sequence[TypeProperty]) -> Iterator[TypeProperty]:
    """Yield the properties and all their nested parts."""
    for item in properties:
        yield item
        yield from _flatten(item.parts)


def _searchable_texts(detail: TypeDetail) -> Iterator[str]:
    yield from (detail.name, detail.description, *detail.attributes)
    yield from (_text_of(item) for item in _flatten([*detail.properties, *detail.update_policy]))


def _text_of(item: TypeProperty) -> str:
    return f"{item.name} {item.description}".lower()


def type_lines(detail: TypeDetail, search_words: Sequence[str], width: int) -> Iterator[Text]:
    """Yield a type's description.

    Properties that match the search come first, then required ones.
    """
    search_words = [word for word in search_words if word not in detail.name.lower()]

    def hit(item: TypeProperty) -> bool:
        return any(word in _text_of(one) for one in _flatten([item]) for word in search_words)

    if detail.description:
        yield Text(" ".join(clean(detail.description).split()))
    yield Text(clean(words.describe_support(detail)), "muted" if detail.creatable else "warn")
    if testing := words.describe_testing(detail):
        yield Text(testing, "muted" if detail.tested_on == "real" else "warn")
    if detail.inert:
        yield Text(words.INERT_NOTE, "muted")
    if detail.notes and detail.properties:
        yield Text("Notes on this type follow its properties.", "muted")
    for title, properties in words.property_sections(detail):
        yield from render.heading(title)
        first = sorted(properties, key=lambda p: (not hit(p), not p.required, bool(p.successor)))
        widest = max(len(item.name) for item in properties) + 2
        for line in _property_lines(first, "", widest if width >= _ROOM_FOR_COLUMNS else 0):
            if search_words:
                line.highlight_words(search_words, "underline", case_sensitive=False)
            yield line
    if detail.notes:
        yield from render.heading("Notes")
        yield from (LabelledLine(Text("- ", "muted"), note) for note in detail.notes)
    if names := words.describe_attributes(detail):
        yield from (*render.heading("Attributes"), Text(clean(names)))
    yield from (*render.heading("Deletion policies"), Text(", ".join(detail.deletion_policies)))


def _property_lines(properties: Sequence[TypeProperty], indent: str, column: int) -> Iterator[Text]:
    """Yield the lines for some properties.

    Details start at `column`, or under the name if it is 0.
    """
    for item in properties:
        style = "muted" if item.successor else "accent.bold" if item.required else "accent"
        refused = ("" if item.supported else f"  {words.UNSUPPORTED}", "bad")
        name = Text(f"{indent}{clean(item.name)}  ".ljust(column), "muted" if indent else style)
        summary = Text.assemble(clean(words.describe_property(item)), refused)
        changes = [
            Text(f"{ACTION_GLYPHS.get(outcome.action, '!')} {clean(text)}", _outcome_style(outcome))
            for outcome, text in words.describe_changes(item)
        ]
        if column and len(changes) == 1:
            summary.pad_right(max(_SUMMARY_WIDTH - summary.cell_len, 2))
            summary += changes.pop()
        yield LabelledLine(name, summary)
        inner = Text(" " * (column or len(indent) + 4))
        for note in filter(None, (item.description, *item.rules)):
            yield LabelledLine(inner, Text(clean(note), "muted"))
        yield from (LabelledLine(inner, change) for change in changes)
        yield from _property_lines(item.parts, f"{indent}  ", column)


def _outcome_style(outcome: Outcome) -> str:
    if outcome.action == "refuse" or "data-loss" in outcome.effects:
        return "bad"
    return "warn" if outcome.action == "replace" or outcome.effects else "ok"
