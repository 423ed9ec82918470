"""Build's keys for jumping to a problem, a search match or a line."""

from collections.abc import Callable, Iterable

from rich.text import Text

from ...actions import Action, declare
from .editor import YamlTextArea
from .panes import ProblemList


class Navigation:
    """Moves the editor's cursor to problems, search matches and line numbers."""

    ACTIONS = declare(
        "build",
        Action("next_problem", "right_square_bracket", "next problem", "Go to the next problem", 5),
        Action(
            "previous_problem",
            "left_square_bracket",
            "previous problem",
            "Go to the previous problem",
        ),
        Action("next_match", "n", "next match", "Go to the next match of the search", 6),
        Action("previous_match", "N", "previous match", "Go to the match before"),
        Action("line", "", "line", "Go to a line", command="line", argument="NUMBER"),
    )

    def __init__(
        self,
        area: YamlTextArea,
        problems: ProblemList,
        show_error: Callable[[str], None],
        jumped: Callable[[], None],
    ) -> None:
        """`jumped` is called after the cursor has gone to a problem or a line."""
        self._jumped = jumped
        self._area, self._problems, self._show_error = area, problems, show_error
        self.enabled = False
        # The search as the editor's border shows it. It is empty while there is no search.
        self.search_note = Text()

    def search(self, words: str) -> None:
        """Highlight `words` in the text, and go to the first match at or after the cursor."""
        self._area.set_search(words)
        found = self._area.find_matches()
        self._jump(found, forward=True, stay=True)
        self.search_note = Text((f"/{words}" + ": no match" * (not found)) * bool(words), "warn")

    def _jump(self, places: Iterable[tuple[int, int]], forward: bool, stay: bool = False) -> None:
        """Move the cursor to the next of `places`, or the previous unless `forward`.

        The search wraps around. With `stay`, the cursor does not move if it is already on one of
        them.
        """
        here, ordered = self._area.cursor_location, sorted(places, reverse=not forward)
        onward = (at for at in ordered if (stay if at == here else (at > here) == forward))
        if ordered:
            self._area.go_to(*next(onward, ordered[0]))

    def can_next_problem(self) -> bool:
        return bool(self._problems.found)

    can_previous_problem = can_next_problem

    def action_next_problem(self, forward: bool = True) -> None:
        rows = {one.row for one in self._problems.found if one.here}
        self._jump(map(self._area.text_start, rows), forward)
        if rows:
            self._jumped()
        else:
            self._problems.screen.set_focus(self._problems)

    def action_previous_problem(self) -> None:
        self.action_next_problem(forward=False)

    def can_next_match(self) -> bool:
        return bool(self.search_note)

    can_previous_match = can_next_match

    def action_next_match(self) -> None:
        self._jump(self._area.find_matches(), forward=True)

    def action_previous_match(self) -> None:
        self._jump(self._area.find_matches(), forward=False)

    def action_line(self, typed: str) -> None:
        if typed.isascii() and typed.isdigit() and len(typed) < 10:
            self._area.go_to(int(typed) - 1)
            self._jumped()
        else:
            self._show_error("A line is named by its number.")
