"""The command that begins the demo again."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from stackview.engine import Engine

from ..actions import Action, declare

if TYPE_CHECKING:
    from ..app import Stackview


class StartOver:
    """Switches the app to the engine that `open_fresh` returns, which is called on a thread."""

    ACTIONS = declare(
        "app", Action("start_over", "", "start over", "Begin the demo again", command="start-over")
    )

    def __init__(self, app: "Stackview", open_fresh: Callable[[], Engine]) -> None:
        self._app, self._open_fresh = app, open_fresh

    def can_start_over(self) -> bool:
        return not self._app.running_operations

    def action_start_over(self) -> None:
        app = self._app

        async def switch(engine: Engine) -> None:
            await app.switch_engine(engine)
            await app.show_tab("stacks")

        def begin() -> None:
            app.show_toast("Setting the demo up again…")
            app.jobs.ask_first(self._open_fresh, partial(app.call_later, switch))

        app.before_closing(begin)
