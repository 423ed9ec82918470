"""Compiles a template's data into expressions, by finding the function calls in it."""

from collections.abc import Mapping

from ..model.errors import Problem
from ..model.values import Value
from .calls import Expression, Function, FunctionCall
from .dialects import INTRODUCED, Dialect
from .document import Keys
from .function_arguments import FunctionError
from .reader import NonStringKey, line_of


class ExpressionCompiler:
    """Compiles the values and conditions of one template file."""

    def __init__(self, dialect: Dialect, file: str, warnings: list[Problem]) -> None:
        self._dialect = dialect
        self._file = file
        self._warnings = warnings
        self.file_calls: list[FunctionCall] = []

    def compile_value(self, data: Value, keys: Keys) -> Expression:
        """Compile the data found at `keys`, recognising the functions that a value may use."""
        calls: list[FunctionCall] = []
        if type(data) is str:
            return Expression(data, calls)
        return Expression(self._compile(data, keys, self._dialect.functions, calls), calls)

    def compile_condition(self, data: Value, keys: Keys) -> Expression:
        """Compile the data found at `keys`, recognising the functions that a condition may use."""
        calls: list[FunctionCall] = []
        return Expression(
            self._compile(data, keys, self._dialect.condition_functions, calls), calls
        )

    def _compile(
        self, data: Value, keys: Keys, functions: Mapping[str, Function], calls: list[FunctionCall]
    ) -> Value:
        if isinstance(data, list):
            return [
                item if type(item) is str else self._compile(item, (*keys, i), functions, calls)
                for i, item in enumerate(data)
            ]
        if not isinstance(data, dict):
            return data
        if len(data) == 1:
            (name,) = data
            if name in functions:
                call = FunctionCall(
                    name, functions[name], self._file, line_of(data, name), (*keys, name)
                )
                self._compile_arguments(call, data[name], functions)
                calls.append(call)
                if call.function.kind == "file":
                    self.file_calls.append(call)
                return call
            self._warn_if_function(name, data, keys)
        return {str(k): self._compile(v, (*keys, k), functions, calls) for k, v in data.items()}

    def _compile_arguments(
        self, call: FunctionCall, args: Value, functions: Mapping[str, Function]
    ) -> None:
        if call.function.kind == "choice" and isinstance(args, list):
            parts = [
                (self.compile_value if place else self.compile_condition)(arg, (*call.keys, place))
                for place, arg in enumerate(args)
            ]
            call.args = [part.tree for part in parts]
            call.branches = [part.calls for part in parts]
        else:
            call.args = self._compile(args, call.keys, functions, call.inner)
        try:
            if call.function.shape:
                call.function.shape(call.args)
            if call.name.startswith("str_replace") and call.keys[0] == "resources":
                _check_placeholders(args["params"])
        except FunctionError as error:
            call.malformed = error.text()

    def _warn_if_function(self, name: str, data: Value, keys: Keys) -> None:
        """Warn if a map's only key looks like a function that this template version lacks."""
        if name.startswith("Fn::") or (name in INTRODUCED and not self._dialect.hot):
            reason = "is not a function here in this template format"
        elif name in INTRODUCED:
            reason = f"needs heat_template_version {INTRODUCED[name]} or later"
        else:
            return
        # A property may be called 'filter'.
        if keys[2:] not in (("properties",), ("Properties",)):
            path = ".".join(map(str, (*keys, name)))
            message = f"'{name}' {reason}, so it is kept as plain data"
            self._warnings.append(Problem(message, self._file, line_of(data, name), path))


def _check_placeholders(params: dict[str, Value]) -> None:
    for key in params:
        if isinstance(key, NonStringKey):
            raise FunctionError(f"the key {key} of 'params' must be a string; quote it")
