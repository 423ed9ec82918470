"""The rows of a form, each with a label, a value, and an error or a hint."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.containers import Horizontal
from textual.strip import Strip
from textual.suggester import SuggestFromList
from textual.widget import Widget

from stackview.engine import Field, counted

from ..wording import clean
from .drawing import to_strip
from .text_field import TextField

# This stands for a line end, so that a certificate or a script can be pasted and edited.
_BREAK = "↵"


def on_one_line(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", _BREAK)


def with_line_ends(text: str) -> str:
    return text.replace(_BREAK, "\n")


class MultilineField(TextField):
    def on_paste(self, event: events.Paste) -> None:
        """Put pasted lines on one line, since Textual's handler, which runs next, keeps only the
        first.
        """
        if len(event.text.strip().splitlines()) > 1:
            event.text = on_one_line(event.text)


class Caption(Widget):
    """One line of text. It is given either the text, or a function that draws it for a width."""

    def __init__(self, text: Text | Callable[[int], Text], classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self._text = text

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        return to_strip(self, self._text(width) if callable(self._text) else self._text, width)


class FieldRow(Horizontal):
    """The row for one parameter. `existing` says that the form is for an existing stack."""

    def __init__(self, field: Field, label_width: int, existing: bool) -> None:
        self.field, self.error = field, ""
        self._fixed = field.immutable and existing
        # A value with unprintable characters is shown cleaned, but is sent only if it is edited.
        self._initial = clean(on_one_line(field.value or ""))
        keeps = "unchanged" if existing else "the default"
        self.input = MultilineField(
            self._initial,
            placeholder=f"({keeps})" if field.hidden and not field.required else "",
            password=field.hidden,
            suggester=SuggestFromList([clean(c) for c in field.choices]) if field.choices else None,
            disabled=self._fixed,
            compact=True,
        )
        self._label = Caption(Text(f"  {clean(field.label)}"), "label")
        self._label.styles.width = label_width + 4
        self._note = Caption(lambda _: self._hint(), "note")
        super().__init__(self._label, self.input, self._note)

    @property
    def value(self) -> str:
        return with_line_ends(self.input.value)

    @property
    def changed(self) -> bool:
        return self.input.value != self._initial

    def set_value(self, value: str) -> None:
        self.input.put(on_one_line(value))

    def set_error(self, error: str) -> None:
        self.error = error
        self._note.refresh()

    def _hint(self) -> Text:
        field = self.field
        if self.error:
            return Text(f" ✖ {clean(self.error)}", "bad")
        if self.changed and field.value:
            return Text(f" ~ was {clean(field.value)}", "warn")
        if field.required and not self.value:
            return Text(" required", "warn")
        if self._fixed:
            return Text(" cannot be changed", "muted")
        hints = [f"▾ {counted(len(field.choices), 'choice')}"] if field.choices else field.rules
        return Text(f" {clean(', '.join(['secret'] * field.hidden + hints))}", "muted")
