"""The line on which a `/` filter or a `:` command is typed."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from os.path import commonprefix

from rich.text import Text
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Label

from ..actions import Action, BoundAction, actions_in_reach, declare, key_hint
from .header_footer import Footer
from .text_field import TextField

_MAX_SUGGESTIONS = 40
_VIM_COMMANDS = {"q": "quit", "w": "save", "wq": "save-and-quit"}


def does_not_apply(name: str) -> str:
    """Return what to say when an action is asked for that does not apply now."""
    return f"'{name}' does not apply to what is selected"


class CommandBar(Horizontal):
    """The input line for `/` and `:`.

    `on_refusal` is told why a typed command cannot be run. `on_filter_kept` is called when the line
    closes with its filter in force.
    """

    ACTIONS = declare(
        "command_line",
        Action("accept", "enter", "accept", "Keep the filter, or run the command", footer=1),
        Action("complete", "tab", "complete", "Complete the command or its argument"),
        Action("leave", "escape", "clear", "Clear the filter, or drop the command", footer=2),
    )

    def __init__(
        self, on_refusal: Callable[[str], None], on_filter_kept: Callable[[], None]
    ) -> None:
        self._on_refusal, self._on_filter_kept = on_refusal, on_filter_kept
        self._sign = Label()
        self._input = TextField(compact=True, select_on_focus=False)
        self._input.can_focus = False
        super().__init__(self._sign, self._input)
        self._return_focus: Widget | None = None
        self._filter: Callable[[str], None] | None = None
        self._commands: dict[str, BoundAction] = {}

    def on_mount(self) -> None:
        # Watching the value filters the rows in the same frame as the letter. A message would come
        # a frame late.
        self.watch(self._input, "value", self._input_changed, init=False)

    def open_filter(self, text: str, changed: Callable[[str], None]) -> None:
        self._filter = changed
        self._open("/", text)

    def open_command(self) -> None:
        self._filter, self._commands = None, {}
        for offer in actions_in_reach(self.screen):
            if offer.action.command:
                self._commands.setdefault(offer.action.command, offer)
        self._open(":", "")
        self._suggest()

    def _open(self, sign: str, text: str) -> None:
        self._return_focus = self.screen.focused
        self._sign.update(sign)
        self._input.put(text)
        self.display = self._input.can_focus = True
        self.screen.set_focus(self._input)

    def focus_afterwards(self, widget: Widget | None) -> None:
        """Set the widget that gets the focus when the line closes."""
        self._return_focus = widget

    def _close(self) -> None:
        if self.screen.focused is self._input:
            self.screen.set_focus(self._return_focus)
        self.display = self._input.can_focus = False
        self._hint(None)

    def _hint(self, text: Text | None) -> None:
        footer = self.screen.query_one(Footer)
        footer.hint = text
        footer.refresh()

    def _matches(self) -> tuple[str, list[str]]:
        """Return the part of the typed line that is settled, and the possible completions of the
        rest.
        """
        word, space, rest = self._input.value.lstrip().partition(" ")
        if not space:
            usable = (name for name, offer in self._commands.items() if offer.is_available)
            return "", _with_prefix(word, sorted(usable))
        offer = self._commands.get(word)
        return f"{word} ", _with_prefix(rest, offer.completions() if offer else ())

    def _suggest(self) -> None:
        head, matches = self._matches()
        word = head.strip() or (matches[0] if len(matches) == 1 else "")
        if word in self._commands and not (head and matches):
            action = self._commands[word].action
            usage = f" {word} {action.argument or ''}".rstrip()
            self._hint(Text.assemble((usage, "accent.bold"), f"  {action.help}"))
        else:
            key = f" {key_hint('command_line.complete')} "
            self._hint(Text.assemble((key, "accent.bold"), "  ".join(matches[:_MAX_SUGGESTIONS])))

    def suggest_again(self) -> None:
        """Update the suggestions, after more completions have become known."""
        if self.display and not self._filter:
            self._suggest()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()

    def _input_changed(self) -> None:
        if self.display and self._filter:
            self._filter(self._input.value)
        elif self.display:
            self._suggest()

    def on_descendant_blur(self) -> None:
        if self.screen.focused is not self._input:
            if self.display and self._filter:
                self._on_filter_kept()
            self._close()

    def action_complete(self) -> None:
        head, matches = ("", []) if self._filter else self._matches()
        if matches:
            takes_more = not head and len(matches) == 1
            space = " " if takes_more and self._commands[matches[0]].action.argument else ""
            self._input.put(head + commonprefix(matches) + space)  # noqa: RUF071

    def _commands_named(self, word: str) -> list[str]:
        """Return the commands that a word may mean: by their whole name, or by its start."""
        for name in (word, _VIM_COMMANDS.get(word, "")):
            if name in self._commands:
                return [name]
        return _with_prefix(word, self._commands)

    @property
    def typed_action(self) -> Action | None:
        """The action that enter would run. None for a filter, or for a command that is unknown."""
        names = [] if self._filter else self._commands_named(self._words[0])
        return self._commands[names[0]].action if len(names) == 1 else None

    @property
    def _words(self) -> tuple[str, str]:
        word, _, argument = self._input.value.strip().partition(" ")
        return word, argument.strip()

    async def action_accept(self) -> None:
        self._close()
        word, argument = self._words
        if self._filter:
            self._filter(self._input.value)
            return self._on_filter_kept()
        if not word:
            return None
        names = self._commands_named(word)
        if len(names) != 1:
            near = names or get_close_matches(word, self._commands, n=1)
            hint = f"; did you mean {' or '.join(near)}?" if near else ""
            return self._refuse(f"There is no command '{word}'{hint}")
        offer = self._commands[names[0]]
        if argument and not offer.action.argument:
            return self._refuse(f"'{names[0]}' acts on the selection, and takes no argument")
        if not offer.is_available:
            return self._refuse(does_not_apply(names[0]))
        return await offer.run(argument)

    def _refuse(self, why: str) -> None:
        """Report a bad command, and reopen the line with its text.

        Keys typed ahead then go into the line, and do not run actions.
        """
        self._open(":", self._input.value)
        self._on_refusal(why)

    def action_leave(self) -> None:
        self._close()
        if self._filter:
            self._filter("")


def _with_prefix(start: str, words: Iterable[str]) -> list[str]:
    return [word for word in words if word.startswith(start)]
