"""Writes a formula's tree: as it would be typed, with no doubt about its grouping, and as LaTeX."""

import re
from collections.abc import Callable

from drills.answers.arithmetic import Number
from drills.answers.symbols import GREEK, VARIABLE
from drills.answers.tree import Applied, Chain, Tree, chained, rewritten
from drills.support.numbers import exactly

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_FENCES = {"abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_OPERATORS = {"sigmoid": r"\sigma", "sign": r"\operatorname{sign}", "sech": r"\operatorname{sech}"}


def as_people_write(tree: Tree) -> Tree:
    """SymPy sorts a sum by name, and so writes `-k + n`."""
    return rewritten(tree, _led_by_a_positive_term)


def _led_by_a_positive_term(tree: Tree) -> Tree:
    if not (isinstance(tree, Chain) and "+" in tree.symbols and (first := _without_minus(tree.operands[0]))):
        return tree
    terms = sorted(zip(("-", *tree.symbols), (first, *tree.operands[1:]), strict=True), key=lambda term: term[0])
    return chained([symbol for symbol, _ in terms[1:]], [term for _, term in terms])


def _without_minus(tree: Tree) -> Tree | None:
    if isinstance(tree, Chain) and _binding(tree) == _PRODUCT and (first := _without_minus(tree.operands[0])):
        return Chain(tree.symbols, (first, *tree.operands[1:]))
    return tree.operands[0] if isinstance(tree, Applied) and tree.name == "neg" else None


def _binding(tree: Tree) -> int:
    if isinstance(tree, Chain):
        return _SUM if tree.symbols[0] in "+-" else _PRODUCT
    if isinstance(tree, Number):
        return _PRODUCT if "/" in exactly(tree.value) else _ATOM
    return {"neg": _PRODUCT, "^": _POWER, "exp": _POWER}.get(tree.name, _ATOM) if isinstance(tree, Applied) else _ATOM


def _within(tree: Tree, binding: int, write: Callable[[Tree], str], *, leads: bool = False) -> str:
    """Only what `leads` may begin with a minus sign."""
    text = write(tree)
    return text if _binding(tree) >= binding and (leads or not text.startswith("-")) else _bracketed(text)


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)" if r"\frac" in text else f"({text})"


def as_typed(tree: Tree) -> str:
    if isinstance(tree, Number | str):
        return tree if isinstance(tree, str) else exactly(tree.value)
    if isinstance(tree, Chain):
        first = _within(tree.operands[0], _PRODUCT, as_typed, leads=True)
        others = zip(tree.symbols, tree.operands[1:], strict=True)
        rest = "".join(symbol + _within(each, _binding(tree) + 1, as_typed) for symbol, each in others)
        # `2p`, though not `2e`, which could begin `2e-3`.
        return first + (re.sub(r"^\*(?=[A-DF-Za-df-z(])", "", rest) if re.fullmatch(r"-?[\d.]+", first) else rest)
    match tree.name, tree.operands:
        case "neg", (x,):
            return "-" + _within(x, _POWER, as_typed)
        case "^", (base, power):
            return _typed_power(base, power)
        case "exp", (power,):
            return _typed_power("e", power)
        case "log", (x, base):
            return f"log_{as_typed(base)}({as_typed(x)})"
    return f"{tree.name}({','.join(map(as_typed, tree.operands))})"


def _typed_power(base: Tree, power: Tree) -> str:
    """A first power is bracketed, since `x^1/2` is not read."""
    text = f"{_within(base, _ATOM, as_typed)}^{_within(power, _ATOM, as_typed)}"
    return f"({text})" if text.endswith("^1") else text


def as_latex(tree: Tree) -> str:
    if isinstance(tree, Number | str):
        return _variable(tree) if isinstance(tree, str) else exactly(tree.value)
    if positive := _without_minus(tree):
        return "-" + _within(positive, _PRODUCT, as_latex)
    if isinstance(tree, Applied):
        return _function(tree)
    if _binding(tree) == _PRODUCT:
        return _quotient(tree)
    terms = (f" {s} {_within(x, _PRODUCT, as_latex)}" for s, x in zip(tree.symbols, tree.operands[1:], strict=True))
    return as_latex(tree.operands[0]) + "".join(terms)


def _quotient(product: Chain) -> str:
    factors = list(zip(("*", *product.symbols), product.operands, strict=True))
    above, below = ([factor for symbol, factor in factors if symbol == side] for side in "*/")
    if not below:
        return _side_by_side(above)
    top, bottom = (as_latex(side[0]) if len(side) == 1 else _side_by_side(side) for side in (above, below))
    return rf"\frac{{{top}}}{{{bottom}}}"


def _side_by_side(factors: list[Tree]) -> str:
    first, *others = (_within(factor, _PRODUCT, as_latex) for factor in factors)
    return first + "".join((r" \cdot " if re.match(r"\d|\\frac", text) else " ") + text for text in others)


def _raised(power: Tree) -> str:
    """A stacked fraction would be too small to read there."""
    if not (isinstance(power, Chain) and power.symbols == ("/",)):
        return as_latex(power)
    top, bottom = power.operands
    return f"{_within(top, _PRODUCT, as_latex, leads=True)}/{_within(bottom, _POWER, as_latex)}"


def _function(tree: Applied) -> str:
    """Each operand is set once, or the time would double with each level of nesting."""
    name, first, *others = tree.name, *tree.operands
    if name == "^":
        return f"{{{_within(first, _ATOM, as_latex)}}}^{{{_raised(others[0])}}}"
    inner = as_latex(first)
    if name in _FENCES:
        left, right = _FENCES[name]
        return rf"\left{left} {inner} \right{right}" if r"\frac" in inner else f"{left} {inner} {right}"
    match name, tree.operands:
        case "exp", _ if r"\frac" not in inner:
            return f"e^{{{inner}}}"
        case "sqrt", _:
            return rf"\sqrt{{{inner}}}"
        case "log", (_, base):
            return rf"\log_{{{as_latex(base)}}}{_bracketed(inner)}"
    return _OPERATORS.get(name, f"\\{name}") + _bracketed(", ".join([inner, *map(as_latex, others)]))


def _variable(name: str) -> str:
    found = VARIABLE.fullmatch(name)
    if found is None:
        return _word(name.replace("_", ""))
    head = rf"\{found['accent']}{{{_word(found['head'])}}}" if found["accent"] else _word(found["head"])
    return head + (f"_{{{_index(found['index'])}}}" if found["index"] else "") + found["prime"]


def _index(text: str) -> str:
    """Two letters are two indices, as in `S_xy`, unless they are a word."""
    return text if len(text) == 2 and text not in ("in", *GREEK) else _word(text)


def _word(word: str) -> str:
    return f"\\{word}" if word in GREEK else word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"
