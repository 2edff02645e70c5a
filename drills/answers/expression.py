"""A parser for typed arithmetic. It reads the whole text or none of it, and guesses at no ambiguity."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from drills.answers import arithmetic
from drills.answers.arithmetic import Number, combine
from drills.answers.numerals import NUMERAL, Expectation, read_numeral
from drills.answers.spelling import UnreadableError, quoted

DEEPEST_NESTING = 30

_FUNCTIONS: dict[str, Callable[[Number], Number]] = {
    "ln": arithmetic.logarithm,
    "sqrt": arithmetic.square_root,
    "exp": arithmetic.exponential,
    "abs": lambda number: Number(abs(number.value), number.exact),
    "floor": lambda number: Number(Fraction(math.floor(number.settled()))),
    "ceil": lambda number: Number(Fraction(math.ceil(number.settled()))),
}
_CONSTANTS = {"e": arithmetic.E, "pi": arithmetic.PI}
_BRACKETS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}
_ROUNDING = {"⌊": _FUNCTIONS["floor"], "⌈": _FUNCTIONS["ceil"]}
_SYNONYMS = {"**": "^", "x": "*", "·": "*", "√": "sqrt"}
_WORD = r"[a-z]_\d+|[a-z]+"
# `log2(3)` and `log_2 3` name a base; a bare `log2` is the logarithm of 2.
_TOKEN = re.compile(rf"log_(?:\d+|e)|log(?:\d+|e)(?= ?[(\[{{]| [\d.])|{NUMERAL}|x(?=l|s)|{_WORD}|\*\*|\S")
_ONE_NUMERAL = re.compile(rf"[-+(\s]*{NUMERAL}[)%\s]*")


@dataclass(frozen=True)
class _Applied:
    function: Callable[..., Number]
    operands: Sequence["Tree"]


Tree: TypeAlias = Number | str | _Applied  # a text is a variable


def evaluate(text: str, expected: Expectation) -> Fraction:
    """The value of normalised `text`."""
    if re.search(r"(?<![\d.,])0x", text):
        raise UnreadableError("it looks like a hexadecimal number")
    if re.search(r"(?:^|[^a-z ]) ?x ?\+|[^a-z ]x ?-|(?<![a-z])x(?:-| - )", text):
        raise UnreadableError("the x can be a letter or a times sign; give a number, with * for times")
    return value_of(parse(text, expected), {}).settled()


def parse(text: str, expected: Expectation, variables: Collection[str] = ()) -> Tree:
    return _Parser(text, expected, variables).whole_text()


def value_of(tree: Tree, variables: Mapping[str, Fraction]) -> Number:
    if isinstance(tree, _Applied):
        return tree.function(*(value_of(operand, variables) for operand in tree.operands))
    return Number(variables[tree]) if isinstance(tree, str) else tree


def _chain(symbols: Sequence[str], operands: Sequence[Tree]) -> Tree:
    """One node for a whole sum or product, so that a long one is not a deep one."""
    return _Applied(partial(_left_to_right, symbols), operands) if symbols else operands[0]


def _left_to_right(symbols: Sequence[str], result: Number, *others: Number) -> Number:
    for symbol, other in zip(symbols, others, strict=True):
        result = combine(result, symbol, other)
    return result


def _is_numeral(token: str) -> bool:
    return bool(re.match(r"[.,]?\d", token))


def _is_function(token: str) -> bool:
    return token in _FUNCTIONS or bool(re.fullmatch(r"log_?(\d*|e)", token))


class _Parser:
    def __init__(self, text: str, expected: Expectation, variables: Collection[str]) -> None:
        self._variables = variables
        self._typed = _TOKEN.findall(text)
        self._tokens = [_SYNONYMS.get(token, token) for token in self._typed]
        self._expected = expected
        self._alone = bool(_ONE_NUMERAL.fullmatch(text))
        self._place = 0
        self._depth = 0

    def whole_text(self) -> Tree:
        number = self._sum()
        if self._peek():
            raise self._unexpected(self._peek())
        return number

    def _peek(self, ahead: int = 0) -> str:
        place = self._place + ahead
        return self._tokens[place] if place < len(self._tokens) else ""

    def _take(self) -> str:
        self._place += 1
        return self._peek(-1)

    def _sum(self) -> Tree:
        symbols, terms = [], [self._product()]
        while self._peek() in ("+", "-"):
            symbols.append(self._take())
            terms.append(self._product())
        return _chain(symbols, terms)

    def _product(self) -> Tree:
        symbols: list[str] = []
        factors = [self._signed()]
        while self._peek() in ("*", "/") or self._factor_follows():
            if self._factor_follows() and symbols[-1:] == ["/"]:
                raise UnreadableError("it is not clear where the denominator ends; add brackets")
            symbols.append("*" if self._factor_follows() else self._take())
            factors.append(self._signed())
        return _chain(symbols, factors)

    def _factor_follows(self) -> bool:
        """As in `3 ln 2` and `2(1+3)`. Never a numeral, nor the `e` of a cut-off `2e-3`."""
        token = self._peek()
        if token == "e":
            return self._peek(1) == "^"
        return token in _BRACKETS or token in _CONSTANTS or _is_function(token)

    def _signed(self) -> Tree:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise UnreadableError(f"it nests deeper than the limit of {DEEPEST_NESTING}")
        if self._peek() in ("+", "-"):
            number = _chain([self._take()], [Number(Fraction()), self._signed()])
        else:
            number = self._power()
        self._depth -= 1
        return number

    def _power(self) -> Tree:
        base = self._operand()
        if self._peek() == "%":
            self._take()
            base = _chain(["/"], [base, Number(Fraction(100))])
        if self._peek() != "^":
            return base
        self._take()
        return _Applied(arithmetic.power, [base, self._signed()])

    def _operand(self) -> Tree:
        token = self._take()
        if token in _BRACKETS:
            return self._bracketed(token)
        if token in self._variables:
            return token
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if _is_function(token):
            return _Applied(self._function(token), [self._argument(token)])
        if not _is_numeral(token):
            raise self._unexpected(token and self._typed[self._place - 1])
        scaled = [self._peek(ahead) for ahead in range(3)] == ["*", "10", "^"]
        return Number(read_numeral(token, self._expected, alone=self._alone, scaled=scaled))

    def _bracketed(self, opening: str) -> Tree:
        inner = self._sum()
        closing = self._take()
        if closing != _BRACKETS[opening]:
            raise self._unexpected(closing) if closing else UnreadableError("a bracket is not closed")
        return _Applied(_ROUNDING[opening], [inner]) if opening in _ROUNDING else inner

    def _function(self, name: str) -> Callable[[Number], Number]:
        if name in _FUNCTIONS:
            return _FUNCTIONS[name]
        base = name.removeprefix("log").removeprefix("_") or self._expected.log_base
        return lambda number: arithmetic.logarithm(number, None if base == "e" else Number(Fraction(base)))

    def _argument(self, name: str) -> Tree:
        if _is_function(self._peek()):
            raise UnreadableError(f"put what {name} applies to in brackets")
        bracketed = self._peek() in _BRACKETS
        argument = self._operand()
        # `ln 4/3` is meant both ways; `√3/2` by custom only one.
        runs_on = self._peek() in ("^", "%") or (name != "sqrt" and (self._peek() == "/" or self._factor_follows()))
        if runs_on and not bracketed:
            raise UnreadableError(f"it is not clear how far {name} reaches; add brackets")
        return argument

    @staticmethod
    def _unexpected(token: str) -> UnreadableError:
        if not token:
            return UnreadableError("it ends where a number should follow")
        if _is_numeral(token):
            return UnreadableError(f"an operator is missing before {quoted(token)}; give one value")
        if token.isalpha():
            return UnreadableError(f"{quoted(token)} is not a number or a known function; give one value")
        return UnreadableError(f"{quoted(token)} does not belong there")
