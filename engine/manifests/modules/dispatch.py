"""Hands each task to its module, to run or to preview. A module is imported on first use."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from ...model.errors import Refused, StackviewError
from ...model.values import Value
from ..errors import TaskFailed
from ..previewed_files import FileRecorder, python_files
from . import stack
from .context import TaskContext, TaskPreview

if TYPE_CHECKING:
    from .spaceone import SpaceOneConnections

_FUNCTIONS = {
    "web": "web.web",
    "excel": "tables.excel",
    "csv": "tables.read_csv",
    "export-excel": "tables.export_excel",
    "print": "tables.print_data",
    "concat": "data.concat",
    "join": "data.join",
    "date": "data.date",
}
NO_GRPC = (
    "'@modules/resource' needs the `spaceone` extra: install stackview again from where you got "
    "it, as in `pip install '.[spaceone]'`, or add it with `pip install grpcio grpcio-reflection`"
)


class ModuleDispatcher:
    """Calls the modules for one preview or one run, and holds the connections that they share."""

    def __init__(
        self, stacks: stack.StackEngine, apply_stack: Callable[[TaskContext], Value] | None = None
    ) -> None:
        self._stacks, self._apply_stack = stacks, apply_stack
        self._connections: SpaceOneConnections | None = None
        self._seen_stacks: set[str] = set()
        self._unreachable: set[str] = set()
        self.recorder = FileRecorder()

    def close(self) -> None:
        if self._connections:
            self._connections.close()

    def _open_connections(self) -> "SpaceOneConnections":
        try:
            from .spaceone import SpaceOneConnections
        except ImportError:
            raise TaskFailed(NO_GRPC) from None
        self._connections = self._connections or SpaceOneConnections()
        return self._connections

    def run(self, call: TaskContext) -> Value:
        """Run a task and return its output. It blocks. Shell and Python tasks do not come here."""
        name = call.step.module
        if name == "stack":
            assert self._apply_stack
            return self._apply_stack(call)
        if name == "resource":
            connections = self._open_connections()
            from .resource import ResourceTask

            return ResourceTask(call, connections).run()
        module, function = _FUNCTIONS[name].split(".")
        return getattr(import_module(f".{module}", __package__), function)(call)

    def record_files(self, call: TaskContext) -> None:
        """Record the templates and Python files of a task, as far as their names are known."""
        name, spec = call.step.module, call.spec if isinstance(call.step.spec, dict) else {}
        if name == "python":
            self.recorder.record(call.source_candidates(call.step.uses)[:1])
            self.recorder.record(python_files(call.source_path(call.step.uses)))
        elif name == "stack" and spec:
            stack.record_files(call, self._stacks, self.recorder)
        elif name == "resource" and isinstance(output := spec.get("output"), dict):
            options = output.get("options")
            file = options.get("file") if isinstance(options, dict) else None
            if output.get("template") == "file" and isinstance(file, str):
                self.recorder.record([call.data_path(file)])

    def preview(self, call: TaskContext, first: bool) -> TaskPreview:
        """Return what a task would do. `first` says that no task runs before it.

        A failed read is only a warning, since an earlier task may yet create what is missing.
        """
        name = call.step.module
        if not isinstance(call.step.spec, dict):
            return stack.deferred_preview(self._stacks, None) if name == "stack" else TaskPreview()
        if name == "stack":
            return stack.preview_stack(call, self._stacks, first, self._seen_stacks)
        if name == "python" and not (path := call.source_path(call.step.uses)).is_file():
            return TaskPreview(warnings=[f"there is no file {path} yet"])
        return self._preview_resource(call) if name == "resource" else TaskPreview()

    def _preview_resource(self, call: TaskContext) -> TaskPreview:
        try:
            connections = self._open_connections()
        except TaskFailed:
            if call.step.certain:
                raise Refused(NO_GRPC) from None
            return TaskPreview(warnings=[NO_GRPC])
        from .resource import ResourceTask, can_preview
        from .spaceone import SpaceOneUnreachable

        service = str(call.spec["resource_type"]).partition(".")[0]
        if service in self._unreachable or not can_preview(call.spec):
            return TaskPreview()
        try:
            return TaskPreview(ResourceTask(call, connections, previewing=True).preview())
        except StackviewError as error:
            if isinstance(error, SpaceOneUnreachable) or not isinstance(error, TaskFailed):
                self._unreachable.add(service)
            return TaskPreview(warnings=[f"as things stand, this task would fail: {error}"])
