"""Type-ahead: queues keys so that each does what it would have done had the user waited."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App
from textual.errors import NoWidget
from textual.screen import Screen
from textual.widget import Widget

from .actions import BoundAction, actions_by_key

if TYPE_CHECKING:
    from .app import Stackview

# After this long, the operator is told that keys are waiting, and how to drop them.
_WARN_AFTER_SECONDS = 2
_POLL_SECONDS = 0.01
_CATCH_UP_SECONDS = 5
_STILL_LOADING = "Still loading. The keys that you typed are waiting; esc drops them."

UserInput = events.Key | events.Paste | events.MouseDown | events.MouseUp


class KeyBlocker:
    """Makes keys wait while background work is under way. It is true while any block is held."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._pending: set[object] = set()

    def __bool__(self) -> bool:
        return bool(self._pending)

    def block(self) -> Callable[[], object]:
        """Start to block keys, and return the function that ends this block.

        That function acts through the app's message queue, so anything queued earlier, such as a
        jump to another page, happens before keys are let through.
        """
        token = object()
        self._pending.add(token)
        return partial(self._app.call_later, lambda: self._pending.discard(token))

    def clear(self) -> None:
        self._pending.clear()


class KeyQueue:
    """Delivers keys, pastes and clicks in order, each once the one before has had its effect.

    A key waits for as long as the page is loading what the key would act on. The app's own
    message loop keeps running meanwhile.
    """

    def __init__(
        self, app: "Stackview", forward: Callable[[events.Event], Awaitable[None]]
    ) -> None:
        """Create the queue. `forward` is Textual's own handler, for input that runs no action."""
        self._app, self._forward = app, forward
        self._queue: deque[UserInput] = deque()
        self._scheduled = False
        self._settled_screen: Screen[Any] | None = None
        self._dropped_at = 0.0
        self._waiting_since: float | None = None
        self._warned = False
        # When the input that is being acted on was typed, on the clock of `time.monotonic`.
        self.typed_at = 0.0

    def drop(self) -> None:
        """Discard all input typed until now. Call this when what it was typed for has failed."""
        self._dropped_at = time.monotonic()

    async def receive(self, event: UserInput) -> None:
        """Queue an input event, and deliver whatever need not wait.

        While keys are waiting, Ctrl+C discards them. So does escape, once the user has been warned
        of the wait.
        """
        if self._waiting_since is not None and isinstance(event, events.Key):
            gives_up = self._warned and event.key == "escape"
            if gives_up or _id_of(self._action_for(event)) == "app.interrupt":
                self._queue.clear()
                self._waiting_since, self._warned = None, False
                self._app.stop_waiting()
                if gives_up:
                    return
        self._queue.append(event)
        if not self._scheduled:
            await self._deliver_queued()

    async def _deliver_queued(self) -> None:
        self._scheduled = False
        while self._queue and self._app.screen_stack:
            event = self._queue[0]
            offer = self._action_for(event)
            if self._app.screen is not self._settled_screen or not self._is_simple(event, offer):
                await self._settle()
                if not self._app.screen_stack:
                    return
                offer = self._action_for(event)
            dropped = event.time <= self._dropped_at
            if not dropped and self._must_wait(event, offer):
                self._wait()
                return
            self._queue.popleft()
            self._waiting_since, self._warned = None, False
            if dropped:
                continue
            simple = self._is_simple(event, offer)
            await self._deliver(event, offer)
            if not simple:
                await self._settle()
                # What the key put in the app's queue, such as a jump, comes before the next key.
                self._scheduled = self._app.call_later(self._deliver_queued)
                return

    def _wait(self) -> None:
        """Try the queue again shortly, and warn the user once keys have waited for long."""
        now = time.monotonic()
        self._waiting_since = self._waiting_since or now
        if not self._warned and now - self._waiting_since >= _WARN_AFTER_SECONDS:
            self._warned = True
            self._app.show_toast(_STILL_LOADING, "warning")
        self._scheduled = True
        loop = asyncio.get_running_loop()
        loop.call_later(_POLL_SECONDS, self._app.call_later, self._deliver_queued)

    def _is_text(self, event: UserInput) -> bool:
        """Return whether the event types or pastes text into the focused field."""
        printable = isinstance(event, events.Key) and event.is_printable
        in_field = is_text_field(self._app.focused)
        return in_field and (printable or isinstance(event, events.Paste))

    def _is_simple(self, event: UserInput, offer: BoundAction | None) -> bool:
        """Return whether the event only types or moves. A run of such events needs no pauses."""
        return self._is_text(event) or _id_of(offer).startswith("move.")

    def _action_for(self, event: UserInput) -> BoundAction | None:
        if isinstance(event, events.Key) and not self._is_text(event):
            return actions_by_key(self._app.screen).get(event.key)
        return None

    def _must_wait(self, event: UserInput, offer: BoundAction | None) -> bool:
        # A click is aimed at what is on the screen now.
        if isinstance(event, events.MouseEvent):
            return False
        page = self._app.page
        if _id_of(offer) == "app.interrupt":
            return False
        if self._app.jobs.hold or (page and page.hold):
            return True
        escape = isinstance(event, events.Key) and event.key == "escape"
        if not page or self._is_text(event) or (escape and _id_of(offer) == "page.close"):
            return False
        return page.must_wait(offer.action if offer else None)

    async def _deliver(self, event: UserInput, offer: BoundAction | None) -> None:
        app, self.typed_at = self._app, event.time
        if offer:
            await offer.run()
            return
        edits = is_text_field(app.focused) and not self._is_text(event)
        if edits and isinstance(event, events.Key):
            # Run the field's own binding now. Forwarded, the key could be overtaken by the next.
            active = app.screen.active_bindings.get(event.key)
            if active and await app.run_action(active.binding.action, active.node):
                return
        await self._forward(event)
        if isinstance(event, events.MouseEvent):
            with suppress(NoWidget):
                await _wait_for_bubbling(app.get_widget_at(*event.screen_offset)[0])

    async def _settle(self) -> None:
        """Wait until the screen and its focused widget have handled their messages."""
        while self._app.screen_stack:
            screen = self._app.screen
            if screen is not self._settled_screen:
                await _wait_for_messages(screen)
            await _wait_for_bubbling(screen.focused or screen)
            self._settled_screen = screen
            if self._app.screen_stack[-1:] == [screen]:
                return


def _id_of(offer: BoundAction | None) -> str:
    return offer.action.id if offer else ""


async def _wait_for_bubbling(widget: Widget) -> None:
    """Wait until the messages that a widget was sent, and those that it posts, reach the screen."""
    for node in (widget, *widget.ancestors_with_self):
        if isinstance(node, Widget):
            await _wait_for_messages(node)


async def _wait_for_messages(widget: Widget) -> None:
    """Wait until a widget has handled its messages, or for at most `_CATCH_UP_SECONDS`."""
    done = asyncio.Event()
    if widget.call_later(done.set):
        with suppress(TimeoutError):
            async with asyncio.timeout(_CATCH_UP_SECONDS):
                await done.wait()


def is_text_field(widget: object) -> bool:
    """Return whether it is an `Input` or a `TextArea`. Importing the latter slows the start."""
    return hasattr(widget, "action_delete_left")
