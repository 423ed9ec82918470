"""The keys that move up and down in a list or a text."""

from textual.widget import Widget

_ALL_ROWS = 10**9


class Movable(Widget):
    """Carries out the actions in `actions.MOVES`. A subclass defines `move_by`.

    Put this class after the widget's main base, since Textual takes default CSS from the first.
    """

    def move_by(self, rows: int) -> None:
        """Move down by so many rows, or up if `rows` is negative, and stop at either end."""
        raise NotImplementedError

    def action_down(self) -> None:
        self.move_by(1)

    def action_up(self) -> None:
        self.move_by(-1)

    def action_first(self) -> None:
        self.move_by(-_ALL_ROWS)

    def action_last(self) -> None:
        self.move_by(_ALL_ROWS)

    def action_next_page(self) -> None:
        self.move_by(self.size.height)

    def action_previous_page(self) -> None:
        self.move_by(-self.size.height)
