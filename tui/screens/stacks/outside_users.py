"""Reads, for the Stacks page, who uses the selection from outside its stack."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from stackview.engine import Stack

from ... import crash, render
from ...background import JobRunner
from ...project_wording import unread_notes, users_by_resource
from ...wording import clean

if TYPE_CHECKING:
    from stackview.engine import ProjectSnapshot

_MOST_USERS = 12


class OutsideUsers:
    """Keeps the snapshot of the project that the selected stack is in. `changed` is then called."""

    def __init__(self, jobs: JobRunner, changed: Callable[[], None]) -> None:
        self._jobs, self._engine, self._changed = jobs, jobs.app.engine, changed
        # By the name of a cloud: its latest snapshot, or why there is none.
        self._known: dict[str, ProjectSnapshot | str] = {}

    def read(self, stack: Stack, *, anything_runs: bool) -> None:
        """Bring the snapshot up to date in the background, unless an operation would outdate it."""
        if not stack.kind.on_cloud or anything_runs:
            return
        engine = self._engine

        def arrived(found: "ProjectSnapshot | str") -> None:
            if self._known.get(stack.cloud) != found:
                self._known[stack.cloud] = found
                self._changed()

        self._jobs.ask(
            lambda: engine.project.read(engine.binding_for(stack.name)).prepare(),
            arrived,
            failed=lambda error: arrived(crash.format_error(error)),
            queue="project",
        )

    def addresses(self, stack: Stack) -> dict[str, list[str]]:
        """Return, by path, the addresses and ids of a stack's objects, as far as they are read."""
        known = self._known.get(stack.cloud, "")
        return {} if isinstance(known, str) else known.addresses_in(stack.name)

    def lines(self, stack: Stack, path: str | None = None) -> Iterator[Text]:
        """Yield the section on the users of a stack, or of one of its resources, if it has any."""
        known = self._known.get(stack.cloud, "") if stack.kind.on_cloud else ""
        uses = [] if isinstance(known, str) else known.used_by(stack.name, path)
        doubts = [known] * bool(known) if isinstance(known, str) else unread_notes(known)
        users = list(dict.fromkeys(u for some in users_by_resource(uses).values() for u in some))
        if users or doubts:
            yield from render.heading("Used from outside the stack")
        yield from (Text(clean(user), "needed") for user in users[:_MOST_USERS])
        if len(users) > _MOST_USERS:
            yield Text(f"… and {len(users) - _MOST_USERS:,} more", "muted")
        if doubts:
            yield Text(f"! Not known in full: {clean(doubts[0])}", "warn")
