"""Each module's work and its foresight. A module is imported when a task first uses it."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from ...model.errors import Refused, StackviewError
from ...model.values import Value
from ...planning.tasks import Outlook
from . import stack
from .call import Call, TaskFailed
from .previewed_files import FileRecorder, python_files

if TYPE_CHECKING:
    from .spaceone import Connections

_PLAIN = {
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


class Modules:
    """What the tasks of one preview or one run share."""

    def __init__(
        self, stacks: stack.Stacks, apply_stack: Callable[[Call], Value] | None = None
    ) -> None:
        self._stacks, self._apply_stack = stacks, apply_stack
        self._connections: Connections | None = None
        self._seen_stacks: set[str] = set()
        self._unreachable: set[str] = set()

    def close(self) -> None:
        if self._connections:
            self._connections.close()

    def _connected(self) -> "Connections":
        try:
            from .spaceone import Connections
        except ImportError:
            raise TaskFailed(NO_GRPC) from None
        self._connections = self._connections or Connections()
        return self._connections

    def run(self, call: Call) -> Value:
        """Blocks. Not for those that start a process."""
        name = call.turn.module
        if name == "stack":
            assert self._apply_stack
            return self._apply_stack(call)
        if name == "resource":
            connections = self._connected()
            from .resource import Task

            return Task(call, connections).run()
        module, function = _PLAIN[name].split(".")
        return getattr(import_module(f".{module}", __package__), function)(call)

    def record_files(self, call: Call, recorder: FileRecorder) -> None:
        """Record the templates and Python files of a task, as far as their names are known."""
        name, spec = call.turn.module, call.spec if isinstance(call.turn.spec, dict) else {}
        if name == "python":
            recorder.record(call.places(call.turn.uses)[:1])
            recorder.record(python_files(call.source(call.turn.uses)))
        elif name == "stack" and spec:
            stack.record_files(call, self._stacks, recorder)
        elif name == "resource" and isinstance(output := spec.get("output"), dict):
            options = output.get("options")
            file = options.get("file") if isinstance(options, dict) else None
            if output.get("template") == "file" and isinstance(file, str):
                recorder.record([call.file(file)])

    def foresee(self, call: Call, first: bool) -> Outlook:
        """What cannot be read now is a warning: an earlier task may yet bring it about."""
        name = call.turn.module
        if not isinstance(call.turn.spec, dict):
            return stack.deferred(self._stacks, None) if name == "stack" else Outlook()
        if name == "stack":
            return stack.foresee(call, self._stacks, first, self._seen_stacks)
        if name == "python" and not (path := call.source(call.turn.uses)).is_file():
            return Outlook(warnings=[f"there is no file {path} yet"])
        return self._foresee_resource(call) if name == "resource" else Outlook()

    def _foresee_resource(self, call: Call) -> Outlook:
        try:
            connections = self._connected()
        except TaskFailed:
            if call.turn.certain:
                raise Refused(NO_GRPC) from None
            return Outlook(warnings=[NO_GRPC])
        from .resource import Task, can_foresee
        from .spaceone import Unreachable

        service = str(call.spec["resource_type"]).partition(".")[0]
        if service in self._unreachable or not can_foresee(call.spec):
            return Outlook()
        try:
            return Outlook(Task(call, connections, previewing=True).foresee())
        except StackviewError as error:
            if isinstance(error, Unreachable) or not isinstance(error, TaskFailed):
                self._unreachable.add(service)
            return Outlook(warnings=[f"as things stand, this task would fail: {error}"])
