"""Evaluates a task's `if`. Values are inserted after parsing, so none can change its meaning."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import ge, gt, le, lt

import jinja2
from jinja2 import nodes
from jinja2.parser import Parser
from jinja2.visitor import NodeTransformer

from ...model.values import Unknown, Value, has_unknown
from .pieces import ExpressionError, InsertedValue, NameResolver, Piece
from .sandbox import JinjaProgram, filter_node, jinja_environment, parse_boolean, syntax_error

_PLACEHOLDER = re.compile(r"__value(\d+)__")
_NUMBER = re.compile(r"\s*-?\d{1,100}(\.\d+)?\s*")
# Conditions written for spacectl are Python.
_BUILT_INS = (abs, all, any, bool, dict, float, int, isinstance, len, list, max, min, sorted, str)
_FUNCTIONS: dict[str, Value] = {function.__name__: function for function in _BUILT_INS}
_ORDERINGS = {"lt": lt, "lteq": le, "gt": gt, "gteq": ge}


def _to_number(value: Value) -> Value:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return float(value) if "." in value else int(value)
    return value


def _coerce_like(value: Value, other: Value) -> Value:
    """Convert text such as `3` or `true` to the type of `other`, if that is a number or boolean."""
    if isinstance(other, bool):
        return parse_boolean(value)
    return _to_number(value) if isinstance(other, int | float) else value


def _compare(left: Value, operator: str, right: Value, quoted: bool = False) -> bool:
    """Apply a comparison operator, reading text as a number or a boolean where it spells one.

    If both sides were `quoted`, they are compared as text.
    """
    if operator in ("in", "notin"):
        if isinstance(right, list | tuple):
            return any(_compare(left, "eq", item) for item in right) == (operator == "in")
        return (left in right) == (operator == "in")
    left, right = _coerce_like(left, right), _coerce_like(right, left)
    if operator not in _ORDERINGS:
        return bool(left == right) == (operator == "eq")
    if not (quoted or any(isinstance(_to_number(v), str) for v in (left, right))):
        left, right = _to_number(left), _to_number(right)
    return bool(_ORDERINGS[operator](left, right))


def _call(name: str, *arguments: nodes.Expr) -> nodes.Call:
    return nodes.Call(nodes.Name(name, "load"), list(arguments), [], None, None)


def _both_quoted(*sides: nodes.Expr) -> nodes.Const:
    return nodes.Const(all(isinstance(side, nodes.Const | nodes.Concat) for side in sides))


def _value_node(index: str) -> nodes.Expr:
    return nodes.Getitem(nodes.Name("_values", "load"), nodes.Const(int(index)), "load")


class _ConditionRewriter(NodeTransformer):
    """Rewrites a parsed condition to read its inserted values, and to coerce their types."""

    def generic_visit(self, node: nodes.Node, *args: Value, **kwargs: Value) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.Not):
            node.node = filter_node(node.node, "bool")
        elif isinstance(node, nodes.And | nodes.Or):
            node.left, node.right = filter_node(node.left, "bool"), filter_node(node.right, "bool")
        elif isinstance(node, nodes.Test) and node.name in ("None", "True", "False"):
            node.name = node.name.lower()
        elif isinstance(node, nodes.Add):
            left, right = node.left, node.right
            node.left, node.right = _call("_like", left, right), _call("_like", right, left)
        elif isinstance(node, nodes.BinExpr):
            node.left, node.right = (_call("_number", node.left), _call("_number", node.right))
        elif isinstance(node, nodes.Compare):
            sides = pairwise([node.expr, *(operand.expr for operand in node.ops)])
            node, *rest = (
                _call("_compare", left, nodes.Const(operand.op), right, _both_quoted(left, right))
                for (left, right), operand in zip(sides, node.ops, strict=True)
            )
            for comparison in rest:
                node = nodes.And(node, comparison)
        return node

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if found := _PLACEHOLDER.fullmatch(node.name):
            return _value_node(found[1])
        if _PLACEHOLDER.search(node.name):
            raise ExpressionError("a reference touches other text; put both in quotes")
        return node

    def visit_Const(self, node: nodes.Const) -> nodes.Node:
        if not isinstance(node.value, str) or not _PLACEHOLDER.search(node.value):
            return node
        parts = enumerate(_PLACEHOLDER.split(node.value))
        return nodes.Concat(
            [_value_node(part) if n % 2 else nodes.Const(part) for n, part in parts]
        )


@lru_cache(maxsize=1024)
def _compile_condition(source: str) -> JinjaProgram:
    try:
        parser = Parser(jinja_environment(False), source, state="variable")
        expression = parser.parse_expression()
        if not parser.stream.eos:
            raise ExpressionError("not a valid condition: there is more after its end")
        return JinjaProgram([nodes.Output([_ConditionRewriter().visit(expression)])])
    except (jinja2.TemplateSyntaxError, RecursionError, SyntaxError, ValueError) as error:
        raise syntax_error(error) from None


def evaluate_condition(pieces: Sequence[Piece], names: NameResolver) -> bool | Unknown:
    """Return whether a rendered condition holds, or Unknown. Raises ExpressionError."""
    source, values = "", list[Value]()
    if any(isinstance(piece, InsertedValue) and piece.raw for piece in pieces):
        raise ExpressionError("`raw` has no place in a condition")
    for piece in pieces:
        if isinstance(piece, str):
            source += piece
        else:
            source += f"__value{len(values)}__"
            values.append(piece.value)
    program = _compile_condition(source.strip())
    if has_unknown(values):
        return Unknown()
    helpers = {"_compare": _compare, "_like": _coerce_like, "_number": _to_number}
    (result,) = program.run(names, null=None, _values=values, **_FUNCTIONS, **helpers)
    assert isinstance(result, InsertedValue)
    verdict = parse_boolean(result.value)
    if not isinstance(verdict, bool | Unknown):
        raise ExpressionError(
            "the condition is neither true nor false; compare it, or add `| bool`"
        )
    return verdict
