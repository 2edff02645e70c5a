"""The small faults that can be made in a file: an operator, a constant, a comparison, two swapped arguments."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from drills.support.shadowing import HOME

Function = ast.FunctionDef | ast.Lambda

_OPERATORS: dict[type[ast.AST], type[ast.AST]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitOr: ast.BitAnd,
    ast.BitAnd: ast.BitOr,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "least": "greatest", "greatest": "least"}
# Swapping the arguments of these changes nothing, or can only crash.
_ORDERLESS = {"min", "max", "least", "greatest", "isinstance", "getattr", "map", "filter", "sum", "enumerate"}
_NOT_RUN = ("annotation", "returns", "decorator_list")


@dataclass(frozen=True, eq=False)
class Fault:
    file: Path
    path: tuple[ast.AST, ...]  # from a statement of the module down to the node that changes
    changed: ast.AST

    @property
    def line(self) -> int:
        return int(vars(self.path[-1])["lineno"])

    @cached_property
    def function(self) -> Function | None:
        """The innermost whose body holds it."""
        inside = (n for n, child in zip(self.path, self.path[1:], strict=False) if child is not getattr(n, "args", 0))
        return next((node for node in reversed([*inside]) if isinstance(node, Function)), None)

    @cached_property
    def constant(self) -> str | None:
        """The module's name that it is assigned to, if it is in no function."""
        match self.path[0]:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                return None if self.function else name
        return None

    @property
    def statement(self) -> Any:
        """A copy of the module's statement with the fault in it. A class keeps only the member that changes."""
        node = self.changed
        for parent, child in reversed([*zip(self.path, self.path[1:], strict=False)]):
            node = _with(parent, body=[node]) if isinstance(parent, ast.ClassDef) else _replacing(parent, child, node)
        return node

    def __str__(self) -> str:
        was, now = (ast.unparse(node)[:90] for node in (self.path[-1], self.changed))
        place = self.file.relative_to(HOME) if self.file.is_relative_to(HOME) else self.file
        return f"{place}:{self.line}:{vars(self.path[-1])['col_offset']}: `{was}` as `{now}`"


@cache
def tree_of(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


@cache
def faults_in(file: Path) -> list[Fault]:
    """Those in functions and in the module's constants."""
    paths = (path for statement in tree_of(file).body for path in _paths((statement,)))
    faults = (Fault(file, path, changed) for path in paths for changed in _changes(path[-1]))
    return [fault for fault in faults if fault.function or fault.constant]


def _paths(path: tuple[ast.AST, ...]) -> Iterator[tuple[ast.AST, ...]]:
    yield path
    for field, value in ast.iter_fields(path[-1]):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in _NOT_RUN and not isinstance(child, ast.Raise | ast.pattern):
                yield from _paths((*path, child))


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in _OPERATORS:
            yield _with(node, op=_OPERATORS[type(op)]())
        case ast.UnaryOp(op=ast.USub() | ast.Not(), operand=operand):
            yield operand
        case ast.Compare(ops=ops):
            for place, old in enumerate(ops):
                yield from (
                    _with(node, ops=[*ops[:place], new(), *ops[place + 1 :]]) for new in _COMPARISONS[type(old)]
                )
        case ast.Constant(value=bool(truth)):
            yield _with(node, value=not truth)
        case ast.Constant(value=int(number)):
            yield _with(node, value=number + 1)
        case ast.Constant(value=float(number)):
            yield _with(node, value=2 * number or 1.0)
        case ast.Name(id=name, ctx=ast.Load()) if name in _OPPOSITES:
            yield _with(node, id=_OPPOSITES[name])
        case ast.Call(func=func, args=[first, second, *rest]) if ast.unparse(func) not in _ORDERLESS:
            yield _with(node, args=[second, first, *rest])


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacing(parent: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    def replaced(value: Any) -> Any:
        return [*map(replaced, value)] if isinstance(value, list) else new if value is old else value

    return _with(parent, **{field: replaced(value) for field, value in ast.iter_fields(parent)})
