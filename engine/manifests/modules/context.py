"""What a module is given to run a task, and what it tells a preview."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from os.path import expanduser
from pathlib import Path

from ...model.plan import Plan
from ...model.values import Value
from ..errors import TaskFailed, TaskInterrupted
from ..language.secrets import ManifestSecrets
from ..language.steps import TaskStep
from .watchdog import Watchdog

POLL_SECONDS = 0.05


@dataclass(slots=True)
class TaskContext:
    """Everything that a module needs to run or preview one task."""

    step: TaskStep
    # The working directory in which the manifest was previewed.
    folder: Path
    # The host's environment variables.
    environment: dict[str, str] = field(repr=False)
    secrets: ManifestSecrets
    stopped: Callable[[], bool] = lambda: False
    # Adds lines to the task's events.
    log: Callable[[str], None] = lambda text: None
    # Whether `environment` is just this process's, so that a child needs no copy of it.
    inherits_environment: bool = False
    # Raises if one of these templates or Python files is not as it was previewed.
    check_files: Callable[[Iterable[Path | str]], None] = lambda files: None
    watchdog: Watchdog = field(default_factory=Watchdog)

    @property
    def spec(self) -> dict[str, Value]:
        spec: dict[str, Value] = self.step.spec
        return spec

    def data_path(self, name: str | list[Value]) -> Path:
        """Return the path of a data file, relative to `folder`.

        A list gives the path's segments.
        """
        if isinstance(name, list):
            name = "/".join([*map(str, name[:-1]), *(str(n).replace("/", "") for n in name[-1:])])
        if "\0" in name:
            raise TaskFailed("a file's name cannot hold a NUL character")
        return self.folder / expanduser(name)  # noqa: PTH111

    def source_candidates(self, name: str) -> tuple[Path, Path]:
        """Return where a script or a template may be: beside the manifest, or in `folder`."""
        beside = Path(self.step.location.file or "").parent / expanduser(name)  # noqa: PTH111
        return beside, self.data_path(name)

    def source_path(self, name: str) -> Path:
        """Return the first of the `source_candidates` that exists, or else the first."""
        places = self.source_candidates(name)
        return next(filter(Path.exists, places), places[0])

    def stop_check(self, default_seconds: float | None = None) -> Callable[[], None]:
        """Return a function that raises TaskInterrupted once the task is cancelled or timed out."""
        seconds, start = self.spec.get("timeout") or default_seconds, time.monotonic()

        def check() -> None:
            if self.stopped():
                raise TaskInterrupted("cancelled")
            if seconds and time.monotonic() - start > seconds:
                raise TaskInterrupted(f"timed out after {seconds:g} seconds")

        return check


@dataclass(frozen=True, slots=True)
class TaskPreview:
    """What a module can tell about a task by reading only, without running it."""

    note: str = ""
    warnings: list[str] = field(default_factory=list)
    # The rest is for `@modules/stack`.
    plan: Plan | None = None
    before_dry_run: Plan | None = None
    deferred: bool = False
    # For a stack whose plan is deferred: the binding of the cloud that was shown.
    cloud: str = ""
