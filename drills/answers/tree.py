"""What typed text is parsed to, and its value. One tree serves numbers, cells, formulas and follow-through."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

from drills.answers import arithmetic
from drills.answers.arithmetic import Number, combine
from drills.answers.spelling import UnreadableError

CONSTANTS = {"e": arithmetic.E, "pi": arithmetic.PI}

_ONE, _TWO = Number(Fraction(1)), Number(Fraction(2))
_NUDGE = Number(Fraction(1, 10**15))  # with 60 digits, a central difference is then good to about 28


@dataclass(frozen=True)
class Applied:
    name: str
    operands: tuple["Tree", ...]


@dataclass(frozen=True)
class Chain:
    """A whole sum or product, so that a long one is not a deep one. A symbol stands between each two operands."""

    symbols: tuple[str, ...]
    operands: tuple["Tree", ...]


Tree: TypeAlias = Number | str | Applied | Chain  # a text is a variable or a constant
Values = Mapping[str, Fraction | Number]


def chained(symbols: Sequence[str], operands: Sequence[Tree]) -> Tree:
    return Chain(tuple(symbols), tuple(operands)) if symbols else operands[0]


def nodes_of(tree: Tree) -> Iterator[Tree]:
    yield tree
    for operand in tree.operands if isinstance(tree, Applied | Chain) else ():
        yield from nodes_of(operand)


def height_of(tree: Tree) -> int:
    """How many operations stand one inside another."""
    return 1 + max(map(height_of, tree.operands)) if isinstance(tree, Applied | Chain) else 0


def variables_of(tree: Tree) -> set[str]:
    return {node for node in nodes_of(tree) if isinstance(node, str)}


def rewritten(tree: Tree, change: Callable[[Tree], Tree]) -> Tree:
    """With `change` applied to each node, the innermost first."""
    if isinstance(tree, Applied | Chain):
        tree = replace(tree, operands=tuple(rewritten(operand, change) for operand in tree.operands))
    return change(tree)


def swapped(tree: Tree, old: Tree, new: Tree) -> Tree:
    return rewritten(tree, lambda node: new if node == old else node)


def value_of(tree: Tree, variables: Values) -> Number:
    """Raises `UnreadableError` where there is none, and `KeyError` for a variable that has no value."""
    if isinstance(tree, Number):
        return tree
    if isinstance(tree, str):
        value = variables[tree] if tree in variables else CONSTANTS[tree]
        return value if isinstance(value, Number) else Number(value)
    if isinstance(tree, Applied) and tree.name in _CALCULUS:
        return _CALCULUS[tree.name](variables, *tree.operands)
    result, *others = (value_of(operand, variables) for operand in tree.operands)
    if isinstance(tree, Applied):
        return FUNCTIONS[tree.name](result, *others)
    for symbol, other in zip(tree.symbols, others, strict=True):
        result = combine(result, symbol, other)
    return result


def _negated(x: Number) -> Number:
    return Number(-x.value, x.exact)


def _hyperbolic(x: Number, symbol: str) -> Number:
    return combine(combine(arithmetic.exponential(x), symbol, arithmetic.exponential(_negated(x))), "/", _TWO)


FUNCTIONS: dict[str, Callable[..., Number]] = {
    "neg": _negated,
    "^": arithmetic.power,
    "ln": arithmetic.logarithm,
    "log": arithmetic.logarithm,  # its second operand is the base
    "sqrt": arithmetic.square_root,
    "exp": arithmetic.exponential,
    "abs": lambda x: Number(abs(x.value), x.exact),
    "floor": lambda x: Number(Fraction(math.floor(x.settled()))),
    "ceil": lambda x: Number(Fraction(math.ceil(x.settled()))),
    "sign": lambda x: Number(Fraction((x.settled() > 0) - (x.settled() < 0))),
    "max": lambda *numbers: max(numbers, key=lambda x: x.value),
    "min": lambda *numbers: min(numbers, key=lambda x: x.value),
    "sinh": lambda x: _hyperbolic(x, "-"),
    "cosh": lambda x: _hyperbolic(x, "+"),
    "tanh": lambda x: combine(_hyperbolic(x, "-"), "/", _hyperbolic(x, "+")),
    "sech": lambda x: combine(_ONE, "/", _hyperbolic(x, "+")),
    "sigmoid": lambda x: combine(_ONE, "/", combine(_ONE, "+", arithmetic.exponential(_negated(x)))),
}


def _at(variables: Values, tree: Tree, name: Tree, value: Tree) -> Number:
    return value_of(tree, {**variables, str(name): value_of(value, variables)})


def _slope(variables: Values, tree: Tree, name: Tree) -> Number:
    here = Number(value_of(name, variables).value, exact=False)
    after, before = (_at(variables, tree, name, combine(here, symbol, _NUDGE)) for symbol in "+-")
    return combine(combine(after, "-", before), "/", combine(_TWO, "*", _NUDGE))


def _root(variables: Values, *_: Tree) -> Number:
    raise UnreadableError("a root is tested, and not worked out")


# Only in the rules by which one part follows from another. No student can type them.
_CALCULUS: dict[str, Callable[..., Number]] = {"subs": _at, "diff": _slope, "root": _root}
