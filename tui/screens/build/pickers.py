"""Build's dialogs for choosing a type, a resource or a value."""

from collections.abc import Sequence
from typing import TypeVar

from rich.text import Text

from stackview.engine import PropertyField, ValueChoice

from ... import render
from ...widgets.drawing import cell_width
from ...widgets.form_fields import MultilineField, on_one_line, with_line_ends
from ...wording import clean
from ..dialogs import Option, Pick

_Answer = TypeVar("_Answer")
_WIDEST_LABEL = 38
_TYPED = "as typed"


def choice_option(choice: ValueChoice) -> Option[ValueChoice]:
    """Return a choice as a row that also says where it comes from."""
    label = f"+ {choice.label}" if choice.source == "new" else choice.label
    parts = (choice.detail, "in the cloud" * (choice.source == "cloud" and not choice.detail))
    return Option(choice, clean(label), clean("".join(parts)))


class RankedPick(Pick[_Answer]):
    """A `Pick` with the notes in a column, which lists the closest match of a label first."""

    def __init__(
        self, title: str, options: Sequence[Option[_Answer]], text: str = "", tone: str = "accent"
    ) -> None:
        super().__init__(clean(title), options, text, tone)
        widest = max((cell_width(option.label) for option in options), default=0)
        self._label_width = min(max(widest, 12), _WIDEST_LABEL)

    def _draw_option(self, number: int, width: int) -> Text:
        option = self._options[number]
        label = Text(option.label)
        label.pad_right(max(0, self._label_width - label.cell_len))
        return Text.assemble(label, "  ", (option.note, "muted"))

    def _matching(self) -> list[int]:
        typed = self._input.value.lower()
        words, whole = typed.split(), typed.replace(" ", "")

        def rank(number: int) -> tuple[bool, ...]:
            label = self._options[number].label.lower()
            last = label.rpartition("::")[2]
            in_label = all(word in label for word in words)
            return whole not in (label, last), not last.startswith(whole), not in_label

        return sorted(super()._matching(), key=rank)


class ValuePick(RankedPick[ValueChoice | str]):
    """Asks for a field's value, and answers with one of `choices` or with the typed text.

    If the field `is_free`, what is typed is the value unless a choice is selected. Otherwise typing
    searches the choices. `typed` and `error` are those of an attempt that was refused.
    """

    def __init__(
        self,
        title: str,
        field: PropertyField,
        choices: Sequence[ValueChoice],
        is_free: bool,
        typed: str | None = None,
        error: str = "",
    ) -> None:
        present = "" if field.secret or field.is_missing else field.text
        text = f"✖ {error}" if error else field.description or ", ".join(field.rules)
        options: list[Option[ValueChoice | str]] = [Option("", "", _TYPED)]
        options += [Option(o.value, o.label, o.note) for o in map(choice_option, choices)]
        super().__init__(title, options, clean(text)[:200], "bad" if error else "accent")
        self._is_free, self._is_secret = is_free, field.secret
        self._present = "\t".join(map(clean, on_one_line(present).split("\t")))
        # What the input starts with. While it holds that, the value stays as it is.
        self._initial = self._present if is_free else ""
        self._input = MultilineField(
            self._initial if typed is None else on_one_line(typed),
            placeholder="type a value" + ", or choose one" * bool(choices),
            password=field.secret,
            compact=True,
        )

    def _draw_option(self, number: int, width: int) -> Text:
        if number:
            return super()._draw_option(number, width)
        typed = self._input.value
        shown = "•" * len(typed) if self._is_secret else clean(typed) or "(remove it)"
        shown, note = (self._present, "as it is") if typed == self._initial else (shown, _TYPED)
        room = min(max(self._label_width, cell_width(shown)), width - 12)
        return Text.assemble(render.column(shown, room), "  ", (note, "muted"))

    def _matching(self) -> list[int]:
        typed = self._input.value
        if typed == self._initial:
            return list(range(0 if self._present else 1, len(self._options)))
        # A secret is not searched for, or the list would give it away.
        found = [] if self._is_secret else [n for n in super()._matching() if n]
        return [0, *found] if self._is_free else [*found, 0]

    def on_mount(self) -> None:
        self._rows.empty_text = ""

    def on_input_changed(self) -> None:
        self._rows.refresh()

    def action_accept(self) -> None:
        self._filter_options()
        if self._rows.selected:
            super().action_accept()
        else:
            typed = self._input.value
            self.answer(None if typed == self._initial else with_line_ends(typed))
