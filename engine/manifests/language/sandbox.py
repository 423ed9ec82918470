"""A Jinja sandbox that resolves references, keeps values apart from text, and enforces limits."""

import re
from collections.abc import Callable, Iterator, MappingView, Sequence
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from ...model.errors import InvalidInput, did_you_mean
from ...model.values import Unknown, Value
from . import size_limits
from .pieces import (
    ROOTS,
    ExpressionError,
    InsertedValue,
    MissingReference,
    NameResolver,
    OutputNotKnown,
    Piece,
    has_blocks,
)

_current: ContextVar[tuple[NameResolver, list[Piece]]] = ContextVar("evaluation")
_NEVER = "\0never\0"
# Not bash's `${#name}`.
_COMMENT = re.compile(r"(?<!\$)\{#\s[^#]*#\}")
_DOTTED = re.compile(rf"(\$\{{\{{\s*)((?:{'|'.join(ROOTS)})(?:\.[\w-]+)+)")
_SUBTRACTION = re.compile(rf"-(\d*|{'|'.join(ROOTS)})$")
_BOOLEANS = {"true": True, "false": False}


class _Undefined(jinja2.ChainableUndefined, jinja2.StrictUndefined):
    """An undefined value. Any use is an error, but `a.b.c|default(x)` works without `a`."""

    __slots__ = ()
    __repr__ = jinja2.StrictUndefined._fail_with_undefined_error


def parse_boolean(value: Value) -> Value:
    """Return the text `true` or `false` as a boolean, and any other value unchanged.

    The command line and tables give booleans as text.
    """
    return _BOOLEANS.get(value.strip().lower(), value) if isinstance(value, str) else value


def _run_limited(
    name: str, subject: Value, arguments: list[Value], work: Callable[[], Value]
) -> Value:
    """Run a filter or a method of `subject` within the limits, and return its result."""
    names, _ = _current.get()
    names.spend()
    size_limits.check_call(name, subject, arguments)
    result = size_limits.limit_size(work())
    secrets = names.secrets
    # Text that is derived from a secret is a secret too.
    made = isinstance(subject, str) and isinstance(result, str | bytes)
    if made and secrets.occur_in(subject) and not secrets.occur_in(str(result)):
        secrets.add(result)
    return result


def _limit_filter(name: str, function: Callable[..., Value]) -> Callable[..., Value]:
    first = 1 if hasattr(function, "jinja_pass_arg") else 0

    @wraps(function)
    def metered(*args: Value, **kwargs: Value) -> Value:
        arguments = [*args[first + 1 :], *kwargs.values()]
        return _run_limited(name, args[first], arguments, lambda: function(*args, **kwargs))

    return metered


def _to_data(value: Value) -> Value:
    """Return a Jinja result as plain JSON data. Raises if it is undefined or not data."""
    if type(value) is jinja2.Undefined:
        return ""  # From `a if b` without an `else`.
    if isinstance(value, jinja2.Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, dict):
        return {str(key): _to_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | MappingView):
        return [_to_data(item) for item in value]  # type: ignore[union-attr]
    if hasattr(value, "__html__"):
        return "".join(value)
    if isinstance(value, str | int | float | None):
        return value
    raise ExpressionError(f"the result is a {type(value).__name__}, which is not data")


@jinja2.pass_context
def _find(_: Context, path: Sequence[Value]) -> Value:
    found = _current.get()[0].find([_to_data(key) for key in path])
    if isinstance(found, MissingReference):
        # Jinja only calls `exc` with the message, so a function will do.
        return _Undefined(found.message, exc=found.error)  # type: ignore[arg-type]
    return found


@jinja2.pass_context
def _emit(_: Context, value: Value, kind: str) -> str:
    """Append one piece of output to the current rendering, and return the empty string.

    `kind` is `words` for literal text, and `raw` for a value that is marked raw. If it is
    `captured`, as in a macro or a `set` block, the piece is returned as text instead.
    """
    names, pieces = _current.get()
    names.spend(size_limits.estimate_size(value))
    if kind == "captured":
        return str(value)
    pieces.append(value if kind == "words" else InsertedValue(_to_data(value), kind == "raw"))
    return ""


@jinja2.pass_context
def _each(_: Context, items: Value) -> Iterator[Value]:
    """Yield a loop's items, checking the time limit before each."""
    names = _current.get()[0]
    for item in items:
        names.spend()
        yield item


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self, blocks: bool) -> None:
        super().__init__(
            block_start_string="{%" if blocks else _NEVER + "%",
            variable_start_string="${{",
            comment_start_string=_NEVER + "#",
            keep_trailing_newline=True,
            optimized=False,
            undefined=_Undefined,
        )
        del self.globals["lipsum"]
        self.globals["range"] = size_limits.limited_range
        self.filters |= {
            "bool": lambda value: bool(parse_boolean(value)),
            "len": len,
            "raw": lambda value: value,
            "to_data": lambda value: value,
            "_made": lambda value: value,
            "_slice": lambda value, *ends: value[slice(*ends)],
        }
        self.filters = {name: _limit_filter(name, work) for name, work in self.filters.items()}
        self.filters |= {"_find": _find, "_emit": _emit, "_each": _each}

    def getitem(self, obj: Value, argument: Value) -> Value:
        """Look up a key. In a map, a missing key such as `items` never finds a method instead."""
        if not isinstance(obj, dict):
            return super().getitem(obj, argument)
        for key in (argument, str(argument)):
            if key in obj:
                return obj[key]
        return _Undefined(f"there is no key '{argument}'{did_you_mean(argument, obj)}")

    def call(__self, __context: Context, __obj: Value, *args: Value, **kwargs: Value) -> Value:
        subject = getattr(getattr(__obj, "__wrapped__", __obj), "__self__", None)
        given = [*args, *(value for key, value in kwargs.items() if not key.startswith("_"))]
        name, call = getattr(__obj, "__name__", ""), super().call
        return _run_limited(name, subject, given, lambda: call(__context, __obj, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Value, right: Value) -> Value:
        size_limits.check_operation(operator, left, right)
        return size_limits.limit_size(super().call_binop(context, operator, left, right))


@lru_cache
def jinja_environment(blocks: bool) -> _Sandbox:
    return _Sandbox(blocks)


def filter_node(node: nodes.Expr, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    """Return the Jinja node that applies a filter: `node|name(arguments)`."""
    return nodes.Filter(node, name, list(arguments), [], None, None, lineno=1)


class _JinjaRewriter(NodeTransformer):
    """Rewrites a Jinja tree so that lookups, output and loops go through this module's filters."""

    def __init__(self, tree: nodes.Node) -> None:
        own = {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
        self.roots = set(ROOTS) - own
        # Inside a macro or a `set` block, output is a value like any other.
        self._capturing = 0

    def get_visitor(self, node: nodes.Node) -> Any:
        if isinstance(node, nodes.Name | nodes.Getattr | nodes.Getitem):
            return self._rewrite_lookup
        if isinstance(node, nodes.Macro | nodes.AssignBlock | nodes.FilterBlock):
            return self._capture
        if isinstance(node, nodes.List | nodes.Dict | nodes.Concat | nodes.Tuple):
            stored = getattr(node, "ctx", "load") != "load"
            return None if stored else lambda made: filter_node(self.generic_visit(made), "_made")  # type: ignore[arg-type]
        foreign = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends, nodes.Block)
        if isinstance(node, (*foreign, nodes.CallBlock)) or getattr(node, "recursive", False):
            raise ExpressionError("include, import, extends, call and recursive are not supported")
        return super().get_visitor(node)

    def _rewrite_lookup(self, node: nodes.Expr) -> nodes.Node:
        if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            ends = (node.arg.start, node.arg.stop, node.arg.step)
            given = (self.visit(end) if end else nodes.Const(None) for end in ends)
            return filter_node(self.visit(node.node), "_slice", *given)
        keys: list[nodes.Expr] = []
        while isinstance(node, nodes.Getattr | nodes.Getitem):
            if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
                break
            named = isinstance(node, nodes.Getattr)
            keys.insert(0, nodes.Const(node.attr) if named else self.visit(node.arg))  # type: ignore[union-attr]
            node = node.node
        if isinstance(node, nodes.Name) and node.name in self.roots:
            return filter_node(nodes.List([nodes.Const(node.name), *keys]), "_find")
        node = node if isinstance(node, nodes.Name) else self.visit(node)
        for key in keys:
            node = nodes.Getitem(node, key, "load")
        return node

    def _capture(self, node: nodes.Node) -> nodes.Node:
        self._capturing += 1
        self.generic_visit(node)
        self._capturing -= 1
        if isinstance(node, nodes.FilterBlock) and not self._capturing:
            node.filter = filter_node(node.filter, "_emit", nodes.Const("value"))
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        method = node.node
        if not isinstance(method, nodes.Getattr):
            return self.generic_visit(node)
        node.node = method.node
        self.generic_visit(node)
        node.node = nodes.Getattr(node.node, method.attr, "load")
        return node

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter = filter_node(node.iter, "_each")  # type: ignore[arg-type]
        return node

    def visit_Output(self, node: nodes.Output) -> list[nodes.Node]:
        if self._capturing:
            captured = nodes.Const("captured")
            return [
                nodes.Output([filter_node(self.visit(n), "_emit", captured) for n in node.nodes])
            ]
        statements: list[nodes.Node] = []
        for part in node.nodes:
            if isinstance(part, nodes.TemplateData):
                value, kind = nodes.Const(part.data), "words"
            else:
                kind = "raw" if isinstance(part, nodes.Filter) and part.name == "raw" else "value"
                value = self.visit(part)
            statements.append(nodes.ExprStmt(filter_node(value, "_emit", nodes.Const(kind))))
        return statements


class JinjaProgram:
    """The compiled form of one expression, or of a whole text that has blocks."""

    def __init__(self, body: list[nodes.Node]) -> None:
        tree = nodes.Template(body)
        rewriter = _JinjaRewriter(tree)
        self._shadowed = set(ROOTS) - rewriter.roots
        tree = rewriter.visit(tree).set_lineno(1).set_environment(jinja_environment(True))
        self._template = jinja_environment(True).from_string(tree)

    def run(self, names: NameResolver, **given: Value) -> list[Piece]:
        """Evaluate it, with `given` as extra names, and return the pieces.

        Raises ExpressionError.
        """
        pieces: list[Piece] = []
        token = _current.set((names, pieces))
        try:
            for root in self._shadowed:
                if not isinstance(found := names.find([root]), MissingReference):
                    given[root] = found
            self._template.render(given)
        except OutputNotKnown:
            return [InsertedValue(Unknown())]
        except (ExpressionError, InvalidInput):
            raise
        except (MemoryError, RecursionError):
            raise size_limits.result_too_large() from None
        except jinja2.UndefinedError as error:
            raise ExpressionError(str(error)) from None
        except Exception as error:
            raise ExpressionError(f"cannot be evaluated: {error}") from None
        finally:
            _current.reset(token)
        return pieces


def _quote_hyphenated_keys(match: re.Match[str]) -> str:
    """Rewrite `tasks.first-step.output` with brackets, or Jinja would read a subtraction."""
    root, *keys = match[2].split(".")
    path = root
    for index, key in enumerate(keys):
        is_id = root == "tasks" and index == 0
        named = "-" in key and (is_id or not _SUBTRACTION.search(key))
        path += f"['{key}']" if named else f".{key}"
    return match[1] + path


def syntax_error(error: Exception) -> ExpressionError:
    if isinstance(error, jinja2.TemplateSyntaxError):
        reason = (error.message or "").replace("end of print statement", "}}")
        return ExpressionError(f"not a valid expression: {reason}")
    return ExpressionError("the expression is nested too deeply, or has too long a number")


@lru_cache(maxsize=1024)
def compile_text(source: str) -> tuple[str | JinjaProgram, ...]:
    """Compile a text into literal strings and programs. Raises ExpressionError.

    Each reference is a program of its own, so that an unknown one hides no error in the next.
    """
    source = _DOTTED.sub(_quote_hyphenated_keys, _COMMENT.sub("", source))
    try:
        body = jinja_environment(has_blocks(source)).parse(source).body
        outputs = [node for node in body if isinstance(node, nodes.Output)]
        if len(outputs) < len(body):
            return (JinjaProgram(body),)
        return tuple(
            part.data if isinstance(part, nodes.TemplateData) else _compile_expression(part)
            for output in outputs
            for part in output.nodes
        )
    except (jinja2.TemplateSyntaxError, RecursionError, SyntaxError, ValueError) as error:
        raise syntax_error(error) from None


_expression_cache: dict[str, JinjaProgram] = {}


def _compile_expression(node: nodes.Expr) -> JinjaProgram:
    """Compile one expression, with a cache: it is slow, and manifests repeat references."""
    key = repr(node)
    program = _expression_cache.get(key) or JinjaProgram([nodes.Output([node])])
    if len(_expression_cache) < 4096:
        _expression_cache[key] = program
    return program
