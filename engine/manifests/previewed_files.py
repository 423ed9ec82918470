"""Makes sure that a run uses the templates and Python files that its preview read.

A preview records a digest of each file. The run is refused if one has changed, and each task
checks its own files again when its turn comes.
"""

import ast
import hashlib
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..language.files import read_bytes
from ..model.errors import InvalidInput, StalePlan, join_names
from ..model.plan_inputs import TaskPlanInputs
from ..settings import global_environments
from .errors import TaskFailed

# A file's time can lag behind the clock by a few milliseconds.
_CLOCK_LAG_SECONDS = 0.02
# The folder of the environments that apply to every stack. One digest covers all its files.
SHARED_ENVIRONMENTS = "environment.d"


def _digest(file: str) -> str | None:
    if Path(file).name == SHARED_ENVIRONMENTS:
        each = [_digest(str(path)) for path in global_environments(Path(file).parent)]
        return hashlib.sha256(repr(each).encode()).hexdigest()
    try:
        return hashlib.sha256(read_bytes(Path(file))).hexdigest()
    except InvalidInput:
        return None


@dataclass(slots=True)
class FileRecorder:
    """Collects the digests of the files that a preview reads. A missing file has None."""

    digests: dict[str, str | None] = field(default_factory=dict)
    started: float = field(default_factory=time.time)

    def record(self, files: Iterable[Path | str]) -> None:
        for file in map(str, files):
            if file not in self.digests:
                self.digests[file] = _digest(file)


def refuse_if_changed(tasks: TaskPlanInputs) -> None:
    """Raise StalePlan if a file has changed since the preview. Call it before the first task."""
    if changed := [file for file, digest in tasks.files.items() if _digest(file) != digest]:
        raise StalePlan(f"{join_names(changed)} changed after the plan was made; preview again")


@dataclass(frozen=True, slots=True)
class FileGuard:
    """Checks during a run that each task's files are still those that were previewed."""

    tasks: TaskPlanInputs
    # When the run's first task began, in seconds since the epoch, if this process knows.
    started: float | None

    def check(self, files: Iterable[Path | str]) -> None:
        """Raise TaskFailed if one of these files has changed since the preview."""
        if changed := [file for file in map(str, files) if self._has_changed(file)]:
            raise TaskFailed(
                f"{join_names(changed)} changed after the plan was made, so this task did nothing; "
                "a retry previews it as it is now"
            )

    def _has_changed(self, file: str) -> bool:
        if digest := self.tasks.files.get(file):
            return _digest(file) != digest
        if Path(file).name == SHARED_ENVIRONMENTS:
            # A worker or another user has a folder of their own, which must hold the same.
            recorded = (d for f, d in self.tasks.files.items() if f.endswith(SHARED_ENVIRONMENTS))
            return any(digest != _digest(file) for digest in recorded)
        if file in self.tasks.files or not (self.tasks.read_at and self.started):
            return False  # An earlier task may write a file that the preview showed as absent.
        # The preview did not know this file, so only its time can reveal an edit before the run.
        with suppress(OSError):
            modified = Path(file).stat().st_mtime
            return self.tasks.read_at < modified < self.started - _CLOCK_LAG_SECONDS
        return False


def python_files(script: Path) -> list[Path]:
    """Return a script and the modules in its folder that it imports, directly or indirectly."""
    found = [script]
    for file in found:
        for module in _imported_paths(file, script.parent):
            options = (module.parent / f"{module.name}.py", module / "__init__.py")
            found += [path for path in options if path.is_file() and path not in found]
    return found


def _imported_paths(file: Path, root: Path) -> Iterator[Path]:
    """Yield the path, without a suffix, at which each module that `file` imports would be."""
    try:
        tree = ast.parse(read_bytes(file))
    except (InvalidInput, SyntaxError, ValueError, RecursionError):
        return  # Running the file reports the error.
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        start, package = root, ""
        if isinstance(node, ast.ImportFrom):
            package = node.module or ""
            if 0 < node.level <= len(file.parents):
                start = file.parents[node.level - 1]
        for alias in node.names:
            steps = [step for step in f"{package}.{alias.name}".split(".") if step]
            yield from (start.joinpath(*steps[: n + 1]) for n in range(len(steps)))
