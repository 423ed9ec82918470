"""Holds a step back until the steps that its plan puts before it have succeeded."""

import asyncio
from collections.abc import Mapping, Sequence

from ..model.sites import HOME
from ..planning.context import CloudPlanContext, PriorState
from ..planning.member_outline import MemberOutline
from ..planning.races import waits_among
from ..planning.scopes import ResourceScope
from .run import Run


class StepWaits:
    """The waits between steps that the template's dependencies do not give."""

    def __init__(self, run: Run, planned: Mapping[str, Sequence[str]]) -> None:
        self._run = run
        self._awaited: dict[str, Sequence[str]] = {}
        self._ended: dict[str, asyncio.Event] = {}
        self._succeeded: set[str] = set()
        # By the path of a deferred container, or one within it: its expected members.
        self.outlined: dict[str, list[str]] = {}
        self._add(planned)

    def _add(self, waits: Mapping[str, Sequence[str]]) -> None:
        for path, awaited in waits.items():
            self._awaited[path] = [*self._awaited.get(path, ()), *awaited]
        for path in set[str]().union(*waits.values()):
            self._ended.setdefault(path, asyncio.Event())

    async def order_members(self, members: MemberOutline) -> None:
        """Add the waits among the members of a deferred container, now that they are known."""
        for scope in members.scopes:
            self.outlined[scope.path] = [node.path for node in scope.nodes.values()]
        run, prior = self._run, PriorState(self._run.writer.stack.name)
        context = CloudPlanContext(run.cloud_at(HOME), prior, cloud_at=run.cloud_at)
        self._add(await asyncio.to_thread(waits_among, members, context))

    def release_absent(self, scope: ResourceScope) -> None:
        """Let nothing wait for the members that a container was expected to have, and lacks."""
        absent = [*{*self.outlined.get(scope.path, ())} - {n.path for n in scope.nodes.values()}]
        while absent:
            self.end(path := absent.pop(), succeeded=True)
            absent += self.outlined.get(path, ())

    async def wait(self, path: str) -> bool:
        """Wait for the steps before the one at `path`, and return whether they succeeded."""
        for other in self._awaited.get(path, ()):
            if other not in self._succeeded:
                await self._run.wait_for(self._ended[other])
                if other not in self._succeeded:
                    return False
        return True

    def end(self, path: str, succeeded: bool) -> None:
        if not succeeded:
            # What depends on this resource will never start, so nothing may wait for that.
            for event in self._ended.values():
                event.set()
        elif path in self._ended:
            self._succeeded.add(path)
            self._ended[path].set()
