"""What a module is given. A module that fails raises `TaskFailed`."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from os.path import expanduser
from pathlib import Path

from ...model import limits
from ...model.errors import ResourceError
from ...model.values import Value
from ..language.secrets import ManifestSecrets
from ..language.steps import TaskStep
from .watchdog import Watchdog

POLL_SECONDS = 0.05


class TaskFailed(ResourceError):
    """`output` is what the task had come to by then."""

    def __init__(self, reason: str, output: Value = None) -> None:
        super().__init__(reason)
        self.output = output


class TaskInterrupted(TaskFailed):
    """It was stopped part-way, so how much of its work is done is not known."""


def output_limit_message(what: str) -> str:
    return f"{what} is over the limit of {limits.TASK_OUTPUT_BYTES // 2**20} MiB"


@dataclass(slots=True)
class TaskContext:
    step: TaskStep
    # Where the manifest was previewed.
    folder: Path
    # The host's.
    environment: dict[str, str] = field(repr=False)
    secrets: ManifestSecrets
    stopped: Callable[[], bool] = lambda: False
    # Puts lines in the journal.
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
        """A file of data. A list gives the steps of its path."""
        if isinstance(name, list):
            name = "/".join([*map(str, name[:-1]), *(str(n).replace("/", "") for n in name[-1:])])
        if "\0" in name:
            raise TaskFailed("a file's name cannot hold a NUL character")
        return self.folder / expanduser(name)  # noqa: PTH111

    def source_candidates(self, name: str) -> tuple[Path, Path]:
        """Where code or a template may be: beside the file that names it, or else with the data."""
        beside = Path(self.step.location.file or "").parent / expanduser(name)  # noqa: PTH111
        return beside, self.data_path(name)

    def source_path(self, name: str) -> Path:
        """The first of its `places` that exists."""
        places = self.source_candidates(name)
        return next(filter(Path.exists, places), places[0])

    def stop_check(self, default_seconds: float | None = None) -> Callable[[], None]:
        """A check that raises once the task is cancelled, or past its `timeout`."""
        seconds, start = self.spec.get("timeout") or default_seconds, time.monotonic()

        def check() -> None:
            if self.stopped():
                raise TaskInterrupted("cancelled")
            if seconds and time.monotonic() - start > seconds:
                raise TaskInterrupted(f"timed out after {seconds:g} seconds")

        return check
